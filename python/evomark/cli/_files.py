"""Finding the files of each kind, and working through them."""

import re
import warnings
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar

from evomark.io._folder import SUFFIXES as TEXT
from evomark.io._folder import files_below

__all__ = ["EDF", "SPECTRA", "TEXT", "WFDB"]

EDF = (".edf", ".bdf")
SPECTRA = (".mzml", ".mzxml")
WFDB = (".hea",)

_Result = TypeVar("_Result")


def find(path: Path) -> list[Path]:
    if not path.exists():
        raise ValueError(f"{path} does not exist")
    return files_below(path)


def of_kind(files: Iterable[Path], suffixes: tuple[str, ...]) -> list[Path]:
    return [it for it in files if it.suffix.lower() in suffixes]


def name_below(root: Path, file: Path) -> str:
    return str(file.relative_to(root) if root.is_dir() else file)


def is_hypnogram(path: Path) -> bool:
    return "hypno" in path.stem.lower()


def hypnograms_of(recording: Path, hypnograms: Iterable[Path]) -> list[Path]:
    name = re.escape(re.sub("(?i)[-_]psg$", "", recording.stem))
    # Sleep-EDF ends a hypnogram's name with its scorer's letter.
    name = re.sub(r"^(S[CT]\d{4}[A-Z])0$", r"\1.", name)
    own = re.compile(rf"(?<![^\W_]){name}(?![^\W_])")
    return [it for it in hypnograms if it.parent == recording.parent and own.search(it.stem)]


def each(task: Callable[..., _Result], paths: list[Path], *arguments: Any) -> list[_Result]:
    """Recordings are independent, so joblib may send them to a cluster."""
    from joblib import Parallel, delayed

    results = Parallel()(
        delayed(_with_warnings)(task, path.absolute(), *arguments) for path in paths
    )
    for path, (_, said) in zip(paths, results, strict=True):
        for message in said:
            warnings.warn(_about(path, message), stacklevel=1)
    return [result for result, _ in results]


def _with_warnings(task: Callable[..., Any], path: Path, *arguments: Any) -> tuple[Any, list[str]]:
    with warnings.catch_warnings(record=True) as caught:
        try:
            return task(path, *arguments), [str(it.message) for it in caught]
        except ValueError as error:
            raise ValueError(_about(path, str(error))) from error


def _about(path: Path, message: str) -> str:
    return message if path.name in message else f"{path}: {message}"
