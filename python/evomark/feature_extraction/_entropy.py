"""Entropy features on a fixed grid."""

from collections.abc import Iterable
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from evomark._signals import Floats, Signals, SignalsLike
from evomark.entropy._grid import Grid, Measure, NanPolicy, make_grid
from evomark.entropy._surface import measure_grid
from evomark.feature_extraction._base import EntropyTransformer, Undefined
from evomark.feature_extraction._ranges import largest_scale

_TEXTBOOK_SCALES = 20


class EntropyFeatures(EntropyTransformer):
    """Multiscale entropy of each channel, at every combination of m, r and scale.

    The defaults give textbook multiscale entropy. Labels are not used.

    Parameters
    ----------
    m : int or sequence of int, default=2
    r : float or sequence of float, default=0.15
    scales : "auto", int or sequence of int, default="auto"
        An int means 1 to `scales`. "auto" means 1 to 20, less the scales that would leave the
        shortest training signal under 50 points.
    measure : {"sample", "approximate"}, default="sample"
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
        The channel of each output column.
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
        m: int | Iterable[int] = 2,
        r: float | Iterable[float] = 0.15,
        scales: Literal["auto"] | int | Iterable[int] = "auto",
        *,
        measure: Measure = "sample",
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
        triples = grid.triples()
        self.parameters_ = np.tile(triples, (self.n_channels_, 1))
        self.channels_ = np.repeat(np.arange(self.n_channels_), len(triples))

    def _measure(self, signals: Signals) -> Floats:
        m, r, scales = (dict.fromkeys(axis) for axis in self.parameters_.T.tolist())
        grid = self._grid(map(int, m), r, map(int, scales))
        return measure_grid(self.measure, signals, grid, self.n_jobs).reshape(signals.shape[0], -1)

    def _grid(
        self, m: int | Iterable[int], r: float | Iterable[float], scales: int | Iterable[int]
    ) -> Grid:
        return make_grid(m, r, scales, self.relative, self.delay, self.nan_policy)
