"""A labelled set of signals: a folder for each class, a file for each signal."""

import os
import warnings
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from evomark._signals import Floats
from evomark.io._text_signal import read_signal

SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".asc", ".xy")
_SYSTEM_FILES = ("__macosx", "thumbs.db", "desktop.ini")
# Only the parsing runs without the GIL, so more would gain nothing.
# Smaller files spend their time in Python, where threads only wait for each other.
_WORTH_THREADS = 2**17
_MAX_THREADS = 4


@dataclass(frozen=True)
class SignalFolder:
    """What `read_signal_folder` found, in the order of the files' paths.

    Attributes
    ----------
    X : ndarray of shape (n_files, n_points), or a list of ndarrays if lengths differ
    y : ndarray of str
        The name of each file's class folder.
    groups : ndarray of str
        The subject: the file's folder inside the class folder, or else its name without suffix.
    files : list of Path
    """

    X: Floats | list[Floats]
    y: NDArray[np.str_]
    groups: NDArray[np.str_]
    files: list[Path]


def read_signal_folder(path: str | PathLike[str]) -> SignalFolder:
    """Read ``path/CLASS/FILE`` or ``path/CLASS/SUBJECT/FILE`` with `read_signal`.

    Files of one column may differ in length. Spectra, which have two, may not. Hidden files are
    ignored, and any other file that is not read is named in a warning.
    """
    root = Path(path)
    files = _find_files(root)
    with ThreadPoolExecutor(min(_MAX_THREADS, os.cpu_count() or 1)) as pool:
        each = pool.map if files[0].stat().st_size > _WORTH_THREADS else map
        has_positions, spans, signals = zip(*each(_read, files), strict=True)
    if len(set(has_positions)) > 1:
        one, two = (files[has_positions.index(it)] for it in (False, True))
        raise ValueError(f"{one} has one column of numbers but {two} has two; is one missing?")
    lengths = [len(values) for values in signals]
    usual = Counter(lengths).most_common(1)[0][0]
    odd = [index for index, length in enumerate(lengths) if length != usual]
    if odd and any(has_positions):
        raise ValueError(
            f"spectra differ in length: {files[odd[0]]} has {lengths[odd[0]]} points but "
            f"{files[lengths.index(usual)]} has {usual}; put them on one m/z grid first"
        )
    narrowest, widest = int(np.argmin(spans)), int(np.argmax(spans))
    if spans[widest] > 1.05 * spans[narrowest]:
        warnings.warn(
            f"the first column spans {spans[narrowest]:g} in {files[narrowest]} but "
            f"{spans[widest]:g} in {files[widest]}; different sampling alone changes entropy",
            stacklevel=2,
        )
    places = [file.relative_to(root).with_suffix("").parts for file in files]
    return SignalFolder(
        X=list(signals) if odd else np.stack(signals),
        y=np.array([place[0] for place in places]),
        groups=np.array([place[1] for place in places]),
        files=files,
    )


def _read(file: Path) -> tuple[bool, float, Floats]:
    """Whether it has positions, their span, and the values."""
    positions, values = read_signal(file)
    span = 0.0 if positions is None else float(positions[-1]) - float(positions[0])
    return positions is not None, span, np.ascontiguousarray(values)


def _find_files(root: Path) -> list[Path]:
    layout = f"expected a folder for each class, holding files that end in {', '.join(SUFFIXES)}"
    if not root.is_dir():
        raise ValueError(
            f"{root} {'is no folder' if root.exists() else 'does not exist'}; {layout}"
        )
    files, skipped = [], []
    for entry in _visible(root):
        found = files_below(entry)
        signals = [file for file in found if entry.is_dir() and file.suffix.lower() in SUFFIXES]
        files += signals
        skipped += [it for it in found if it.suffix.lower() not in SUFFIXES] if signals else [entry]
    if not files:
        raise ValueError(f"found no signals in {root}; {layout}")
    if skipped:
        names = ", ".join(str(file.relative_to(root)) for file in skipped[:5])
        more = f" and {len(skipped) - 5} more" if len(skipped) > 5 else ""
        warnings.warn(f"not read from {root}: {names}{more}; {layout}", stacklevel=3)
    return files


def files_below(path: Path, parents: tuple[Path, ...] = ()) -> list[Path]:
    if not path.is_dir():
        return [path]
    if (real := path.resolve()) in parents:
        raise ValueError(f"{path} links back to a folder that contains it")
    return [file for entry in _visible(path) for file in files_below(entry, (*parents, real))]


def _visible(folder: Path) -> list[Path]:
    try:
        entries = sorted(folder.iterdir(), key=lambda entry: entry.name)
    except OSError as error:
        raise ValueError(f"cannot read {folder}: {error.strerror}") from error
    return [it for it in entries if it.name[0] != "." and it.name.lower() not in _SYSTEM_FILES]
