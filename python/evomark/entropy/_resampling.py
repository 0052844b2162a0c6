"""Entropy of parts of a signal: sliding windows, and a standard error."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from evomark import _core
from evomark._signals import Floats, Signals, SignalsLike, as_signals, is_ragged
from evomark._validation import check_count
from evomark.entropy._grid import Grid, Measure, NanPolicy, point_grid
from evomark.entropy._surface import require_length, unwrap, warn_if_undefined

_SAMPLES_AT_ONCE = 1 << 22
_WINDOWS_AT_ONCE = 1 << 16


def windowed_entropy(
    x: SignalsLike,
    window: int,
    step: int | None = None,
    m: int | None = None,
    r: float = 0.2,
    *,
    measure: Measure = "sample",
    relative: bool = True,
    delay: int = 1,
    axis: int = -1,
    nan_policy: NanPolicy = "raise",
    n_jobs: int | None = -1,
    **options: Any,
) -> Floats | list[Floats]:
    """Entropy in windows of `window` samples that start every `step` (by default, every `window`).

    Each window is measured as a signal of its own, so a relative `r` follows its SD. A trailing
    partial window is dropped. Other parameters are those of `multiscale_entropy`.

    Returns
    -------
    ndarray of shape (..., n_windows), or a list of them for signals of different lengths

    Examples
    --------
    >>> windowed_entropy([1, 2] * 50, window=40, step=20)
    array([0., 0., 0., 0.])
    """
    grid = point_grid(measure, m, r, relative, delay, nan_policy, **options)
    signals, stride = as_signals(x, axis), check_count("step", window if step is None else step)
    _core.spreads(signals, grid.allow_gaps, n_jobs)
    require_length(signals, check_count("window", window, grid.m[0] * delay + 2))
    bounds = zip(signals.starts.tolist(), signals.ends.tolist(), strict=True)
    firsts = [np.arange(start, end - window + 1, stride) for start, end in bounds]
    values = _in_windows(signals.samples, np.concatenate(firsts), window, grid, n_jobs)

    def ends() -> Any:
        return np.cumsum([0, *map(len, firsts)])

    def name(index: int) -> str:
        owner = int(np.searchsorted(ends(), index, side="right")) - 1
        return f"window {index - ends()[owner]} of {signals.name(owner)}"

    warn_if_undefined(values[:, None, None, None], name, grid, stacklevel=3)
    return np.split(values, ends()[1:-1]) if is_ragged(x) else values.reshape(*signals.shape, -1)


def _in_windows(
    samples: Floats, firsts: NDArray[np.intp], window: int, grid: Grid, n_jobs: int | None
) -> Floats:
    """NaN for a window that holds nothing else."""
    values, measurable = np.full(len(firsts), np.nan), np.arange(len(firsts))
    if grid.allow_gaps:
        present = np.r_[0, np.cumsum(~np.isnan(samples))]
        measurable = measurable[present[firsts + window] > present[firsts]]
    for done in range(0, len(measurable), _WINDOWS_AT_ONCE):
        starts = firsts[batch := measurable[done : done + _WINDOWS_AT_ONCE]]
        windows = Signals(samples, starts, starts + window, starts.shape)
        values[batch] = _core.entropy(windows, grid, n_jobs)
    return values


def sample_entropy_error(
    x: SignalsLike,
    m: int = 2,
    r: float = 0.2,
    *,
    n_blocks: int = 20,
    relative: bool = True,
    delay: int = 1,
    axis: int = -1,
    nan_policy: NanPolicy = "raise",
    n_jobs: int | None = -1,
) -> float | Floats:
    """The standard error of `sample_entropy`, by leaving out each of `n_blocks` blocks in turn.

    This jackknife allows for dependence within a block, so a block should be long beside the
    signal's memory. It errs on the large side when there are few matches.

    Examples
    --------
    >>> noise = np.random.default_rng(0).normal(size=5000)
    >>> round(sample_entropy_error(noise), 2)
    0.01
    """
    grid = point_grid("sample", m, r, relative, delay, nan_policy)
    signals = as_signals(x, axis)
    _core.spreads(signals, grid.allow_gaps, n_jobs)
    require_length(signals, check_count("n_blocks", n_blocks, 2) * (m * delay + 2))
    values, errors = np.empty((len(signals.ends), n_blocks)), []
    for own, signal in zip(values, signals.split(), strict=True):
        block = np.arange(len(signal)) * n_blocks // len(signal)
        size = max(1, _SAMPLES_AT_ONCE // len(signal))
        for first in range(0, n_blocks, size):
            left_out = np.arange(first, min(first + size, n_blocks))[:, None]
            copies: Signals = as_signals(np.where(block == left_out, np.nan, signal))
            own[first : first + size] = _core.entropy(
                copies, grid._replace(allow_gaps=True), n_jobs
            )
        errors.append(np.sqrt((n_blocks - 1) * own.var()) if np.isfinite(own).all() else own.sum())
    result = np.reshape(errors, signals.shape)
    warn_if_undefined(result[..., None, None, None], signals.name, grid, stacklevel=3)
    return unwrap(result)
