"""Runs a measure on a grid, and explains values that are undefined."""

import warnings
from collections.abc import Callable
from math import isfinite
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evomark import _core
from evomark._signals import Floats, Signals, SignalsLike, as_signals
from evomark._validation import check_jobs
from evomark.entropy._grid import Grid


class UndefinedEntropyWarning(RuntimeWarning):
    """Too few templates matched, so an entropy is inf or nan."""


def measure_grid(signals: Signals, grid: Grid, n_jobs: int | None) -> Floats:
    """Return values of shape (*signals.shape, m, r, scale)."""
    flat = _core.entropy(signals, grid, check_jobs(n_jobs))
    shape = (*signals.shape, len(grid.scales), len(grid.r), len(grid.m))
    return np.ascontiguousarray(flat.reshape(shape).swapaxes(-1, -3))


def surface(x: SignalsLike, axis: int, grid: Grid, n_jobs: int | None) -> Floats:
    signals = as_signals(x, axis)
    values = measure_grid(signals, grid, n_jobs)
    warn_if_undefined(values, signals.name, grid, stacklevel=4)
    return values


def single_value(x: SignalsLike, axis: int, grid: Grid, n_jobs: int | None) -> float | Floats:
    signals = as_signals(x, axis)
    flat = _core.entropy(signals, grid, check_jobs(n_jobs))
    if signals.shape or not isfinite(flat.item()):
        warn_if_undefined(flat.reshape(-1, 1, 1, 1), signals.name, grid, stacklevel=4)
    return flat.reshape(signals.shape) if signals.shape else float(flat.item())


def unwrap(values: NDArray[Any]) -> float | Floats:
    return values if values.ndim else float(values)


def require_length(signals: Signals, needed: int) -> None:
    if (lengths := signals.lengths).min() < needed:
        name = signals.name(int(lengths.argmin()))
        raise ValueError(
            f"{name} is too short: it has {lengths.min()} samples, and {needed} are needed"
        )


def warn_if_undefined(
    values: Floats, name: Callable[[int], str], grid: Grid, stacklevel: int
) -> None:
    """`values` has the shape (..., m, r, scale), and `name` names a signal by its flat index."""
    defined = np.isfinite(values)
    if defined.all():
        return
    first, measure = int(defined.argmin()), grid.measure.name
    signal, *place = np.unravel_index(first, values.reshape(-1, *values.shape[-3:]).shape)
    m, r, scale = grid.m[place[0]], grid.r[place[1]], grid.scales[place[2]]
    if measure not in ("sample", "fuzzy"):
        cause = "nan: NaN leaves too few whole templates"
    elif np.isinf(values.flat[first]):
        cause = f"inf: templates match at length {m} but none at length {m + 1} (A = 0)"
    else:
        cause = f"nan: no two templates match at length {m} (B = 0)"
    count = f"{(~defined).sum()} of {values.size} values are undefined. " if values.size > 1 else ""
    warnings.warn(
        f"{count}The {measure} entropy of {name(int(signal))} at m={m}, r={r:g}, "
        f"scale {scale} is {cause}. Use a larger r, a smaller m or scale, or a longer signal.",
        UndefinedEntropyWarning,
        stacklevel=stacklevel,
    )
