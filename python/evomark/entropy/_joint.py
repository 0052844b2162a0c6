"""Sample entropy between channels.

Both measures lay their templates end to end with gaps between them, and count them with the same
kernels as sample entropy.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from evomark import _core
from evomark._signals import Floats, Signals, SignalsLike, as_signals
from evomark.entropy._grid import Grid, NanPolicy, point_grid
from evomark.entropy._surface import require_length, unwrap, warn_if_undefined

_SAMPLES_AT_ONCE = 1 << 23
_MAX_LAID_OUT = 50_000_000


def cross_sample_entropy(
    x: SignalsLike,
    y: SignalsLike,
    m: int = 2,
    r: float = 0.2,
    *,
    relative: bool = True,
    delay: int = 1,
    axis: int = -1,
    nan_policy: NanPolicy = "raise",
    n_jobs: int | None = -1,
) -> float | Floats:
    """Sample entropy from matches between templates of `x` and of `y` (Richman and Moorman, 2000).

    It is symmetric, and the two may differ in length. With `relative`, each is standardised first.
    Other parameters are those of `sample_entropy`.

    Examples
    --------
    >>> cross_sample_entropy([1, 2] * 10, [20, 10] * 15)
    0.0
    """
    grid = point_grid("sample", m, r, relative, delay, nan_policy)
    first, second = as_signals(x, axis), as_signals(y, axis)
    if first.shape != second.shape:
        raise ValueError(f"x holds signals in the shape {first.shape}, but y in {second.shape}")
    rows = list(zip(prepared(first, grid, n_jobs), prepared(second, grid, n_jobs), strict=True))
    values = cross(rows, grid, n_jobs).reshape(*first.shape, 1, 1, 1)
    warn_if_undefined(values, first.name, grid, stacklevel=3)
    return unwrap(values[..., 0, 0, 0])


def multivariate_sample_entropy(
    x: SignalsLike,
    m: int = 2,
    r: float = 0.2,
    *,
    relative: bool = True,
    delay: int = 1,
    nan_policy: NanPolicy = "raise",
    n_jobs: int | None = -1,
) -> float | Floats:
    """Sample entropy of channels taken together (Ahmed and Mandic, 2011).

    `x` has shape (..., n_channels, n_times). A template joins `m` samples of every channel. Each
    is extended by one channel at a time, and all extended templates are compared with each other.
    With `relative`, each channel is standardised first; `r` is not multiplied by their number.
    Other parameters are those of `sample_entropy`.

    Examples
    --------
    >>> multivariate_sample_entropy([[1, 2] * 10])
    0.0
    """
    grid = point_grid("sample", m, r, relative, delay, nan_policy)
    signals = as_signals(x)
    if not signals.shape:
        raise ValueError("x must have the shape (n_channels, n_times), but it is one signal")
    series, (*shape, count) = prepared(signals, grid, n_jobs), signals.shape
    rows = [series[first : first + count] for first in range(0, len(series), count)]
    values = multivariate(rows, grid, n_jobs).reshape(*shape, 1, 1, 1)
    named = replace(signals, shape=tuple(shape))
    warn_if_undefined(values, named.name, grid, stacklevel=3)
    return unwrap(values[..., 0, 0, 0])


def prepared(signals: Signals, grid: Grid, n_jobs: int | None) -> list[Floats]:
    """Each signal checked, and standardised if r is relative."""
    spreads = _core.spreads(signals, grid.allow_gaps, n_jobs)
    require_length(signals, (max(grid.m) * grid.delay + 2) * max(grid.scales))
    if not grid.relative:
        return signals.split()
    return [
        (it - np.nanmean(it)) / (sd or 1)
        for it, (sd, _) in zip(signals.split(), spreads, strict=True)
    ]


def cross(rows: list[Any], grid: Grid, n_jobs: int | None) -> Floats:
    """The matches between two signals are those of both together, less each one's own."""

    def lay_out(x: Floats, y: Floats) -> list[Floats]:
        return [np.concatenate([x, np.full(grid.delay, np.nan), y]), x, y]

    a, b = (it @ [1, -1, -1] for it in _counts(rows, lambda row: lay_out(*row), grid, n_jobs))
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.asarray(np.log(b / a))


def multivariate(rows: list[Any], grid: Grid, n_jobs: int | None) -> Floats:
    m, count = grid.m[0], len(rows[0])
    width, templates = m * count, []
    if width > 255:
        raise ValueError(f"m={m} times {count} channels is over the limit of 255")

    def lay_out(channels: list[Floats]) -> list[Floats]:
        lengths = {len(it) for it in channels}
        if len(lengths) > 1 or lengths.pop() * count * (width + 2) > _MAX_LAID_OUT:
            raise ValueError(
                f"channels must be equally long, with n_times * channels * (m * channels + 2) at "
                f"most {_MAX_LAID_OUT}; got {count} channels of {len(channels[0])} samples"
            )
        extended = sliding_window_view(np.array(channels), m * grid.delay + 1, axis=1)[
            ..., :: grid.delay
        ]
        extended = extended[:, ~np.isnan(extended).any(axis=(0, 2))]
        shorter = np.hstack([*extended[..., :m], np.full((extended.shape[1], 1), np.nan)])
        templates.append(len(shorter))
        longer = [
            np.insert(shorter, m * (at + 1), extended[at, :, m], axis=1) for at in range(count)
        ]
        # A constant after the shorter templates lets one call count both lengths.
        padding = np.r_[0.0, np.full(width + 2, np.nan)]
        return [
            np.r_[np.ravel(it), np.nan, padding]
            for it in (np.insert(shorter, width, 0, axis=1), longer)
        ]

    matches, _ = _counts(rows, lay_out, grid._replace(m=[width], delay=1), n_jobs)
    sizes = np.array(templates)[:, None] * [1, count]
    with np.errstate(divide="ignore", invalid="ignore"):
        shares = matches / (sizes * (sizes - 1))
        return np.asarray(np.log(shares[:, 0] / shares[:, 1]))


def _counts(
    rows: list[Any], lay_out: Callable[[Any], list[Floats]], grid: Grid, n_jobs: int | None
) -> tuple[Any, Any]:
    """A and B of shape (n_rows, n_laid_out), in batches that bound the memory."""
    exact, results = grid._replace(relative=False, allow_gaps=True, scales=[1]), []
    batch: list[Floats] = []
    size = 0
    for done, row in enumerate(rows, 1):
        batch += (laid_out := lay_out(row))
        size += sum(map(len, laid_out))
        if size > _SAMPLES_AT_ONCE or done == len(rows):
            results.append(_core.match_counts(as_signals(batch), exact, n_jobs))
            batch, size = [], 0
    a, b = np.concatenate(results, axis=1).reshape(2, len(rows), -1)
    return a, b
