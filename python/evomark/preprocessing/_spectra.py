"""Raw mass spectra onto one grid, without their baseline and to one scale."""

from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.integrate import cumulative_trapezoid
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from evomark._extras import require
from evomark._names import input_names
from evomark._signals import Floats, is_ragged
from evomark._validation import check_count, check_option, check_size

_MAX_POINTS = 10_000_000
_LEAST_OVERLAP = 0.99


class SpectrumPreprocessor(TransformerMixin, BaseEstimator):
    """Put profile spectra on a common m/z grid, remove their baseline, and normalise them.

    `X` is either an array of intensities of shape (n_spectra, n_points), or a list of
    (m/z, intensities) pairs, as `evomark.io.read_spectra` and `read_signal` give them. Labels are
    not used, and only the grid is learned.

    Parameters
    ----------
    mz : array-like of shape (n_points,) or None, default=None
        The m/z of the columns of an array. None numbers them from 0.
    mz_range : (lowest, highest) or None, default=None
        It is narrowed to what all training spectra cover.
    n_points : int or None, default=None
        The size of an even grid, on which each point is the mean over its cell, so that no narrow
        peak is missed. None interpolates on the first spectrum's own m/z.
    baseline : str or None, default="snip"
        A method of `pybaselines.Baseline`, such as "snip", "tophat" or "asls".
    baseline_options : dict or None, default=None
        Its keyword arguments. SNIP's default window is a hundredth of the grid to each side.
    normalize : {"tic", "max"} or None, default="tic"
        Scale each spectrum to a mean absolute intensity of 1, or to a highest intensity of 1.

    Attributes
    ----------
    mz_ : ndarray
        The m/z of the output columns.

    Examples
    --------
    >>> spectra = [([1, 2, 3, 4], [0, 2, 4, 2]), ([2, 4, 6], [1, 3, 1])]
    >>> SpectrumPreprocessor(baseline=None, normalize=None).fit_transform(spectra)
    array([[2., 4., 2.],
           [1., 2., 3.]])
    """

    def __init__(
        self,
        mz: ArrayLike | None = None,
        *,
        mz_range: tuple[float, float] | None = None,
        n_points: int | None = None,
        baseline: str | None = "snip",
        baseline_options: dict[str, Any] | None = None,
        normalize: Literal["tic", "max"] | None = "tic",
    ) -> None:
        self.mz = mz
        self.mz_range = mz_range
        self.n_points = n_points
        self.baseline = baseline
        self.baseline_options = baseline_options
        self.normalize = normalize

    def fit(self, X: Any, y: ArrayLike | None = None) -> Self:
        """Settle the grid."""
        self.__dict__.pop("mz_", None)
        if self.normalize is not None:
            check_option("normalize", self.normalize, "tic", "max")
        spectra = self._spectra(X, reset=True)
        covered = max(mz[0] for mz, _ in spectra), min(mz[-1] for mz, _ in spectra)
        wanted = covered if self.mz_range is None else self.mz_range
        if np.shape(wanted) != (2,):
            raise ValueError(f"mz_range must be None or a pair (lowest, highest), got {wanted!r}")
        low, high = max(wanted[0], covered[0]), min(wanted[1], covered[1])
        grid = spectra[0][0][(spectra[0][0] >= low) & (spectra[0][0] <= high)]
        if len(grid) < 2:
            raise ValueError(
                f"the common range is too short (n_features = {len(grid)}): all spectra cover m/z "
                f"{covered[0]:g} to {covered[1]:g}, and mz_range is {self.mz_range}"
            )
        if self.n_points is not None:
            check_count("n_points", self.n_points, 2, _MAX_POINTS)
            grid = low + (np.arange(self.n_points) + 0.5) * (high - low) / self.n_points
        self.mz_: Floats = grid
        return self

    def transform(self, X: Any) -> Floats:
        """Return intensities of shape (n_spectra, len(mz_))."""
        check_is_fitted(self, "mz_")
        spectra = self._spectra(X, reset=False)
        check_size("spectra x points", len(spectra), len(self.mz_))
        table = np.array([self._on_grid(row, *spectrum) for row, spectrum in enumerate(spectra)])
        # Two points are a straight line, with nothing above it to tell from a baseline.
        if self.baseline is not None and len(self.mz_) > 2:
            fitter = require("pybaselines", "ms").Baseline(self.mz_)
            if not callable(method := getattr(fitter, str(self.baseline), None)):
                raise ValueError(f"baseline must be a method of pybaselines, got {self.baseline!r}")
            window = {"max_half_window": max(1, len(self.mz_) // 100)}
            options = (window if self.baseline == "snip" else {}) | (self.baseline_options or {})
            for intensities in table:
                intensities -= method(intensities, **options)[0]
        if self.normalize is not None:
            sizes = np.abs(table).mean(axis=1) if self.normalize == "tic" else table.max(axis=1)
            table /= np.where(sizes > 0, sizes, 1)[:, None]
        return table

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> NDArray[Any]:
        check_is_fitted(self, "mz_")
        if input_features is not None and hasattr(self, "n_features_in_"):
            input_names(self, input_features)
        return np.array([f"mz_{mz:.10g}" for mz in self.mz_], dtype=object)

    def _spectra(self, X: Any, *, reset: bool) -> list[tuple[Floats, Floats]]:
        """Each spectrum's m/z in rising order, and its intensities."""
        listed = isinstance(X, list | tuple) and len(X) and _is_pair(X[0])
        if listed or getattr(X, "ndim", 0) == 3:
            pairs = list(X)
            if reset:
                self.__dict__.pop("n_features_in_", None)
        elif isinstance(X, list) and X and isinstance(X[0], list) and X[0] and _is_pair(X[0][0]):
            raise ValueError("X holds a list of spectra for each file; join them into one list")
        elif self.mz is None and self.mz_range is not None:
            raise ValueError(
                "mz_range needs the m/z of the columns; pass mz, or (mz, intensities) pairs"
            )
        elif is_ragged(X):
            raise ValueError(
                "spectra of different lengths need their m/z: pass (mz, intensities) pairs"
            )
        else:
            table = validate_data(self, X, reset=reset, dtype=np.float64)
            mz = np.arange(table.shape[1]) if self.mz is None else self.mz
            pairs = [(mz, intensities) for intensities in table]
        return [_checked(row, pair) for row, pair in enumerate(pairs)]

    def _on_grid(self, row: int, mz: Floats, intensities: Floats) -> Floats:
        grid = self.mz_
        if min(mz[-1], grid[-1]) - max(mz[0], grid[0]) < _LEAST_OVERLAP * (grid[-1] - grid[0]):
            raise ValueError(
                f"the spectrum in row {row} covers m/z {mz[0]:g} to {mz[-1]:g}, but the grid runs "
                f"from {grid[0]:g} to {grid[-1]:g}; set mz_range to what all spectra cover"
            )
        if self.n_points is None:
            is_on_grid = np.array_equal(mz, grid) and bool(np.diff(mz).all())
            return intensities if is_on_grid else np.asarray(np.interp(grid, mz, intensities))
        step = grid[1] - grid[0]
        edges = np.r_[grid - step / 2, grid[-1] + step / 2]
        knots = np.union1d(mz, edges)
        area = cumulative_trapezoid(np.interp(knots, mz, intensities), knots, initial=0)
        return np.asarray(np.diff(area[np.searchsorted(knots, edges)]) / step)


def _is_pair(spectrum: Any) -> bool:
    return (
        isinstance(spectrum, list | tuple | np.ndarray)
        and len(spectrum) == 2
        and np.ndim(spectrum[1]) == 1
    )


def _checked(row: int, pair: Any) -> tuple[Floats, Floats]:
    if not _is_pair(pair) or np.shape(pair[0]) != np.shape(pair[1]):
        raise ValueError(f"the spectrum in row {row} needs one m/z for each intensity")
    mz, intensities = (np.asarray(it, dtype=np.float64) for it in pair)
    if not mz.size:
        raise ValueError(f"the spectrum in row {row} is empty")
    if not (finite := np.isfinite(mz) & np.isfinite(intensities)).all():
        raise ValueError(f"the spectrum in row {row} has NaN or inf at position {finite.argmin()}")
    order = slice(None) if (mz[1:] >= mz[:-1]).all() else np.argsort(mz, kind="stable")
    return mz[order], intensities[order]
