"""Runs a measure on a grid, and explains values that are undefined."""

import warnings

import numpy as np

from evomark import _core
from evomark._signals import Floats, Signals
from evomark.entropy._grid import Grid, Measure


class UndefinedEntropyWarning(RuntimeWarning):
    """Too few templates matched, so an entropy is inf or nan."""


def measure_grid(measure: Measure, signals: Signals, grid: Grid, n_jobs: int | None) -> Floats:
    """Return values of shape (*signals.shape, m, r, scale)."""
    flat = _core.entropy(measure, signals, grid, n_jobs)
    shape = (*signals.shape, len(grid.scales), len(grid.r), len(grid.m))
    return np.ascontiguousarray(flat.reshape(shape).swapaxes(-1, -3))


def warn_if_undefined(measure: Measure, values: Floats, signals: Signals, grid: Grid) -> None:
    defined = np.isfinite(values)
    if defined.all():
        return
    first = int(defined.argmin())
    signal, *place = np.unravel_index(first, (len(signals.ends), *values.shape[-3:]))
    m, r, scale = grid.m[place[0]], grid.r[place[1]], grid.scales[place[2]]
    if measure == "approximate":
        cause = f"nan: NaN leaves no whole template of length {m + 1}"
    elif np.isinf(values.flat[first]):
        cause = f"inf: templates match at length {m} but none at length {m + 1} (A = 0)"
    else:
        cause = f"nan: no two templates match at length {m} (B = 0)"
    count = f"{(~defined).sum()} of {values.size} values are undefined. " if values.size > 1 else ""
    warnings.warn(
        f"{count}The {measure} entropy of {signals.name(int(signal))} at m={m}, r={r:g}, "
        f"scale {scale} is {cause}. Use a larger r, a smaller m or scale, or a longer signal.",
        UndefinedEntropyWarning,
        stacklevel=4,
    )
