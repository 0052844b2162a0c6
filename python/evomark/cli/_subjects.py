"""Who each sample came from: as far as its name or folder shows."""

import os
import re
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

# The part that names the patient in TCGA's barcodes and Sleep-EDF's files.
_PATIENT = re.compile(r"TCGA-\w\w-\w{4}(?=[-.]|$)|TCGA\.\w\w\.\w{4}(?=\.|$)|S[CT]\d{3}(?=\d[A-Z]0)")
# R and pandas number the repeats of a name in this way.
_REPEAT = re.compile(r"\.\d+$")


def subjects_in_names(names: Sequence[str]) -> Any:
    known = set(names)

    def subject(name: str) -> str:
        if found := _PATIENT.match(name):
            return found[0]
        return first if (first := _REPEAT.sub("", name)) in known else name

    return joined(names, [subject(it) for it in names])


def joined(names: Sequence[str], subjects: Sequence[str]) -> Any:
    """Say so if `subjects` join any names, because nobody asked for that."""
    first: dict[str, str] = {}
    pairs = [
        (first[subject], name)
        for name, subject in zip(names, subjects, strict=True)
        if first.setdefault(subject, name) != name
    ]
    if pairs:
        warnings.warn(
            f"took {pairs[0][0]} and {pairs[0][1]} for one subject"
            + f", and joined {len(pairs) - 1} more likewise" * (len(pairs) > 1)
            + "; --groups overrides this",
            stacklevel=1,
        )
    return np.array(subjects)


def record_names(root: Path, files: list[Path]) -> list[str]:
    """Each file's stem, with its folders only if stems repeat."""
    if len({it.stem for it in files}) == len(files):
        return [it.stem for it in files]
    return [it.relative_to(root).with_suffix("").as_posix() for it in files]


def subfolders(files: list[Path]) -> list[str]:
    """The first folder in which the files part ways, or the stem of a file that is in none."""
    shared = len(Path(os.path.commonpath([it.parent for it in files])).parts)
    return [it.with_suffix("").parts[shared] for it in files]
