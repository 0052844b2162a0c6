"""Signals in text files, one in each."""

from pathlib import Path
from typing import Any

import numpy as np

from evomark import io
from evomark._signals import Floats
from evomark.cli import _rr
from evomark.cli._data import Data, Layout
from evomark.cli._files import each, name_below
from evomark.cli._sheet import NO_CLASSES, of_signals
from evomark.report._settings import Settings


def labelled(root: Path, files: list[Path], settings: Settings) -> Data:
    if settings.labels and files:
        facts = of_signals(root, files, settings)
        axes, X = _read(files)
        if len({it is None for it in axes}) > 1 or (axes[0] is not None and not _length(X)):
            raise ValueError(f"the spectra in {root} differ in length, or in their columns")
    else:
        if files and all(it.parent == root for it in files):
            raise ValueError(f"{root} {NO_CLASSES}")
        folder = io.read_signal_folder(root)
        files, X = folder.files, list(folder.X)
        facts = of_signals(root, files, settings)
        axes = [io.read_signal(files[at])[0] for at in (0, -1)]
    ids = [name_below(root, it) for it in files]
    rr = settings.rr
    if rr is None and axes[0] is None and settings.method == "entropy":
        rr = _rr.is_named_rr(root, files) and _rr.could_be_rr(X)
        if not rr:
            _rr.warn_of_gaps(X, ids)
    if rr:
        X = _rr.cleaned(X, ids)
    # Cleaning shortens each series by its own amount, so no length binds new ones.
    length = None if rr else _length(X)
    if settings.method != "entropy" and not length:
        raise ValueError(
            f"the {settings.method} method needs signals of one length; try --method entropy"
        )
    # Time series may each start elsewhere, and then no range binds new ones.
    first, last = _range(axes[0]), _range(axes[-1])
    shared = None if _ranges_differ(first, last) else first
    layout = Layout(settings.method, length=length, range=shared, rr=bool(rr), fs=settings.fs)
    table = np.array(X) if length else X
    return Data(table, np.array(ids), layout, facts.y, facts.groups, facts.batch)


def new(root: Path, files: list[Path], layout: Layout) -> Data:
    axes, X = _read(files)
    for file, own, signal in zip(files, map(_range, axes), X, strict=True):
        if _ranges_differ(own, layout.range):
            raise ValueError(f"{file} has the m/z range {own}, but the model's is {layout.range}")
        if layout.length and len(signal) != layout.length:
            raise ValueError(
                f"{file} has {len(signal)} points, but the model was fitted on {layout.length}"
            )
    ids = [name_below(root, it) for it in files]
    if layout.rr:
        X = _rr.cleaned(X, ids)
    return Data(np.array(X) if layout.length else X, np.array(ids), layout)


def simulated(seed: int) -> Data:
    from evomark.datasets import make_spectra

    X, y = make_spectra(random_state=seed)
    ids = np.array([f"spectrum{row}" for row in range(len(y))])
    return Data(X, ids, Layout("entropy", length=X.shape[1]), np.array(["control", "case"])[y])


def _read(files: list[Path]) -> tuple[list[Floats | None], list[Floats]]:
    axes, X = zip(*each(io.read_signal, files), strict=True)
    return list(axes), list(X)


def _length(X: list[Floats]) -> int | None:
    return len(X[0]) if len(set(map(len, X))) == 1 else None


def _range(axis: Any) -> list[float] | None:
    return None if axis is None else [float(axis[0]), float(axis[-1])]


def _ranges_differ(one: list[float] | None, other: list[float] | None) -> bool:
    return bool(one and other and not np.allclose(one, other, rtol=0, atol=0.02 * np.ptp(other)))
