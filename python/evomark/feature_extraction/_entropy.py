"""Entropy features on a fixed grid."""

from collections.abc import Iterable
from itertools import combinations, product
from math import comb
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from evomark._signals import Floats, Signals, SignalsLike
from evomark._validation import check_size
from evomark.entropy._grid import (
    MAX_COLUMNS,
    MAX_RESULTS,
    WITHOUT_R,
    Grid,
    Measure,
    Method,
    NanPolicy,
    make_grid,
)
from evomark.entropy._joint import cross, multivariate, prepared
from evomark.entropy._surface import measure_grid
from evomark.feature_extraction._base import EntropyTransformer, Undefined
from evomark.feature_extraction._ranges import largest_scale

_TEXTBOOK_SCALES = 20
_BETWEEN_CHANNELS = {"cross_sample": cross, "multivariate_sample": multivariate}


class EntropyFeatures(EntropyTransformer):
    """Multiscale entropy of each channel, at every combination of m, r and scale.

    The defaults give textbook multiscale entropy. Labels are not used.

    Parameters
    ----------
    m : int, sequence of int or None, default=None
        None means 2, or 3 for permutation entropy.
    r : float or sequence of float, default=0.15
    scales : "auto", int or sequence of int, default="auto"
        An int means 1 to `scales`. "auto" means 1 to 20, less the scales that would leave the
        shortest training signal under 50 points.
    measure : str, default="sample"
        Any measure of `evomark.entropy.multiscale_entropy`; or "cross_sample", for each pair of
        channels; or "multivariate_sample", for all channels together.
    method : {"standard", "composite", "refined"}, default="standard"
        As in `multiscale_entropy`. The measures between channels take only "standard".
    measure_options : dict or None, default=None
        The measure's own, such as ``{"n_classes": 4}``.
    relative, delay, nan_policy, n_jobs
        As in `evomark.entropy.sample_entropy`.
    undefined : {"replace", "nan", "raise"}, default="replace"
        What to do where too few templates match. "replace" uses the column's largest finite
        training value. It and "nan" warn, naming the rows.

    Attributes
    ----------
    parameters_ : ndarray of shape (n_columns, 3)
        The (m, r, scale) of each output column.
    channels_ : ndarray of shape (n_columns,)
        The channel of each output column; for a measure between channels, a row of them.
    fill_values_ : ndarray of shape (n_columns,)
        The largest finite training value of each column.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(6, 1000))
    >>> EntropyFeatures(scales=2).fit(X).get_feature_names_out().tolist()
    ['sampen_m2_r0.15_s1', 'sampen_m2_r0.15_s2']
    """

    nan_policy: NanPolicy

    def __init__(
        self,
        m: int | Iterable[int] | None = None,
        r: float | Iterable[float] = 0.15,
        scales: Literal["auto"] | int | Iterable[int] = "auto",
        *,
        measure: Measure | Literal["cross_sample", "multivariate_sample"] = "sample",
        method: Method = "standard",
        measure_options: dict[str, Any] | None = None,
        relative: bool = True,
        delay: int = 1,
        nan_policy: NanPolicy = "raise",
        undefined: Undefined = "replace",
        n_jobs: int | None = -1,
    ) -> None:
        self.m = m
        self.r = r
        self.scales = scales
        self.measure = measure
        self.method = method
        self.measure_options = measure_options
        self.relative = relative
        self.delay = delay
        self.nan_policy = nan_policy
        self.undefined = undefined
        self.n_jobs = n_jobs

    def _choose_columns(self, signals: Signals, X: SignalsLike, y: ArrayLike | None) -> None:
        automatic = isinstance(self.scales, str) and self.scales == "auto"
        grid = self._grid(self.m, self.r, 1 if automatic else self.scales)  # type: ignore[arg-type]
        if automatic:
            grid = self._grid(grid.m, grid.r, min(_TEXTBOOK_SCALES, largest_scale(signals)))
        for name, axis in (("m", grid.m), ("r", grid.r), ("scales", grid.scales)):
            if len(set(axis)) < len(axis):
                raise ValueError(f"{name} repeats a value, which would repeat a column: {axis}")
        if self.measure in WITHOUT_R:
            grid = grid._replace(r=[0.0])
        count = {"cross_sample": comb(self.n_channels_, 2), "multivariate_sample": 1}
        per_triple, triples = count.get(self.measure, self.n_channels_), grid.triples()
        check_size("the number of columns", per_triple, len(triples), limit=MAX_COLUMNS)
        sources = self._sources()
        self.parameters_ = np.tile(triples, (len(sources), 1))
        self.channels_ = np.repeat(sources, len(triples), axis=0)

    def _sources(self) -> list[Any]:
        channels = range(self.n_channels_)
        if self.measure not in _BETWEEN_CHANNELS:
            return list(channels)
        if self.method != "standard":
            raise ValueError(f'{self.measure} entropy takes only method="standard"')
        if self.measure == "multivariate_sample":
            return [tuple(channels)]
        if len(channels) < 2:
            raise ValueError(
                "cross_sample entropy needs X of shape (n_samples, 2 or more, n_times)"
            )
        return list(combinations(channels, 2))

    def _measure(self, signals: Signals) -> Floats:
        m, r, scales = (dict.fromkeys(axis) for axis in self.parameters_.T.tolist())
        grid = self._grid(map(int, m), r, map(int, scales))
        if self.measure in _BETWEEN_CHANNELS:
            return self._measure_between(signals, grid)
        return measure_grid(signals, grid, self.n_jobs).reshape(signals.shape[0], -1)

    def _measure_between(self, signals: Signals, grid: Grid) -> Floats:
        check_size("rows x columns", signals.shape[0], len(self.parameters_), limit=MAX_RESULTS)
        series, measure = prepared(signals, grid, self.n_jobs), _BETWEEN_CHANNELS[self.measure]
        places = list(product(range(0, len(series), self.n_channels_), self._sources()))
        by_scale = []
        for scale in grid.scales:
            coarse = [
                it[: len(it) // scale * scale].reshape(-1, scale).mean(axis=1) for it in series
            ]
            rows = [[coarse[first + channel] for channel in source] for first, source in places]
            grids = (grid._replace(m=[m], r=[r]) for m, r in product(grid.m, grid.r))
            by_scale.append([measure(rows, it, self.n_jobs) for it in grids])
        return np.transpose(by_scale).reshape(signals.shape[0], -1)

    def _grid(
        self, m: int | Iterable[int] | None, r: float | Iterable[float], scales: int | Iterable[int]
    ) -> Grid:
        measure = "sample" if self.measure in _BETWEEN_CHANNELS else self.measure
        conventions = (
            self.relative,
            self.delay,
            self.nan_policy,
            self.method,
            self.measure_options,
        )
        return make_grid(measure, m, r, scales, *conventions)
