"""Intensities as the class probability of their bin."""

from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from evomark._names import input_names
from evomark._signals import Floats
from evomark._splits import inner_folds
from evomark._tables import as_intensities
from evomark._validation import (
    check_classes,
    check_count,
    check_flag,
    check_option,
    check_real,
    check_size,
    check_state,
    draw_seed,
    encode_classes,
)

CLASS_MARK = "__"
_MAX_BINS = 1000


class BinProbabilityEncoder(TransformerMixin, BaseEstimator):
    """Replace each intensity by the class probability of its bin.

    Each column's range of log intensities is cut into bins of equal width. Zero and NaN mean "not
    detected", which is a bin of its own. Values outside the fitted range join the end bins.

    `fit_transform` encodes each row from the other folds alone, so it differs from
    ``fit(X, y).transform(X)``. Otherwise a row's own label would leak into its features, and the
    next step would learn to trust noise.

    Parameters
    ----------
    n_bins : int, default=10
    encoding : {"class", "frequency"}, default="class"
        "class" gives P(second class | bin) for two classes, and for more a column for each class,
        named ``column__class``. "frequency" gives the bin's share of rows, and needs no labels.
    log : bool, default=True
        Whether to take logarithms first, which negative values do not allow.
    smooth : float, default=5.0
        How many rows' worth of the class prior each bin starts with.
    cv : int, splitter, iterable of splits or None, default=5
        The folds of `fit_transform`. A number makes stratified folds that keep groups whole. None
        turns cross-fitting off, as the source method has it.
    random_state : int, RandomState or None, default=None

    Attributes
    ----------
    range_ : ndarray of shape (2, n_features)
        The lowest and highest detected training value, after the logarithm.
    encodings_ : ndarray of shape (n_features, n_bins + 1, n_outputs)
        The output for each bin. Bin 0 is "not detected".
    classes_ : ndarray of shape (n_classes,)
        Empty for "frequency".

    Examples
    --------
    >>> encoder = BinProbabilityEncoder(2, smooth=0).fit([[0], [0], [1], [100]], [0, 1, 0, 1])
    >>> encoder.transform([[0], [2], [500]]).ravel().round(3)
    array([0.5, 0. , 1. ])
    """

    def __init__(
        self,
        n_bins: int = 10,
        *,
        encoding: Literal["class", "frequency"] = "class",
        log: bool = True,
        smooth: float = 5.0,
        cv: Any = 5,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.n_bins = n_bins
        self.encoding = encoding
        self.log = log
        self.smooth = smooth
        self.cv = cv
        self.random_state = random_state

    def fit(
        self, X: ArrayLike, y: ArrayLike | None = None, groups: ArrayLike | None = None
    ) -> Self:
        """Learn the bins and their probabilities. Only `fit_transform` uses `groups`."""
        self._fit(X, y)
        return self

    def fit_transform(
        self, X: ArrayLike, y: ArrayLike | None = None, groups: ArrayLike | None = None
    ) -> Floats:
        """Fit, and encode each row without its own label or those of its group."""
        cells, classes = self._fit(X, y)
        encoded = _look_up(self.encodings_, cells)
        if self.encoding == "class" and self.cv is not None:
            folds = inner_folds(self.cv, cells, classes, groups, draw_seed(self.random_state))
            tested = np.sort(np.concatenate([test for _, test in folds]))
            leaks = any(np.isin(test, train).any() or not len(train) for train, test in folds)
            if leaks or not np.array_equal(tested, np.arange(len(cells))):
                raise ValueError("cv must hold out each row exactly once, as KFold does")
            for train, test in folds:
                encoded[test] = _look_up(
                    self._encodings(cells[train], classes[train], classes), cells[test]
                )
        return encoded

    def transform(self, X: ArrayLike) -> Floats:
        """Encode new rows with the probabilities from all training rows."""
        check_is_fitted(self, "encodings_")
        shape = (self.n_features_in_, self.n_bins + 1)
        check_state(self, "encodings_", np.shape(self.encodings_)[:-1] == shape)
        return _look_up(self.encodings_, self._cells(self._detected(X, reset=False)))

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> NDArray[Any]:
        check_is_fitted(self, "encodings_")
        names = input_names(self, input_features)
        if self.encodings_.shape[2] == 1:
            return names
        return np.array(
            [f"{it}{CLASS_MARK}{c}" for it in names for c in self.classes_], dtype=object
        )

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = self.encoding == "class"
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        tags.input_tags.positive_only = bool(self.log)
        return tags

    def _fit(self, X: ArrayLike, y: ArrayLike | None) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        self.__dict__.pop("encodings_", None)
        check_option("encoding", self.encoding, "class", "frequency")
        check_count("n_bins", self.n_bins, highest=_MAX_BINS)
        if not 0 <= check_real("smooth", self.smooth) < np.inf:
            raise ValueError(f"smooth must be finite and at least 0, got {self.smooth}")
        values = self._detected(X, reset=True)
        self.classes_, classes = np.empty(0), np.zeros(len(values), dtype=np.intp)
        if self.encoding == "class":
            self.classes_, classes = encode_classes(y, len(values))
            check_classes(self.classes_)
        check_size(
            "columns x bins x classes", values.shape[1], self.n_bins + 1, len(self.classes_) or 1
        )
        self.range_ = np.array([np.fmin.reduce(values), np.fmax.reduce(values)])
        cells = self._cells(values)
        self.encodings_ = self._encodings(cells, classes, classes)
        return cells, classes

    def _detected(self, X: Any, *, reset: bool) -> Floats:
        """The values to bin, with NaN where nothing was detected."""
        table = as_intensities(self, X, reset=reset).astype(np.float64, copy=False)
        if check_flag("log", self.log):
            refuse_negative(table, self, "if the intensities are already logged, pass log=False")
        with np.errstate(divide="ignore"):
            return np.where(table == 0, np.nan, np.log(table) if self.log else table)

    def _cells(self, values: Floats) -> NDArray[np.intp]:
        """Each value's index among the bins of all columns."""
        low, high = np.nan_to_num(self.range_)
        bins = values - low
        bins *= self.n_bins / np.where(high > low, high - low, np.inf)
        # NaN passes through the clip, and fmax then sends it to bin 0.
        bins.clip(0, self.n_bins - 1, out=bins)
        cells: NDArray[np.intp] = np.fmax(bins, -1, out=bins).astype(np.intp)
        cells += 1 + np.arange(values.shape[1]) * (self.n_bins + 1)
        return cells

    def _encodings(
        self, cells: NDArray[np.intp], classes: NDArray[np.intp], all_classes: NDArray[np.intp]
    ) -> Floats:
        shape, n_classes = (cells.shape[1], self.n_bins + 1), max(1, len(self.classes_))
        by_class = (cells[classes == it].ravel("K") for it in range(n_classes))
        counts = np.stack(
            [np.bincount(it, minlength=shape[0] * shape[1]) for it in by_class], axis=-1
        )
        counts = counts.reshape(*shape, n_classes)
        if self.encoding == "frequency":
            return counts / len(cells)
        # A fold that lacks a class's rows would betray them, so it takes the overall prior.
        prior, sizes = (
            np.bincount(all_classes) / len(all_classes),
            np.bincount(classes, minlength=n_classes),
        )
        weights = counts * (prior * len(classes) / sizes if sizes.all() else 0.0)
        # The least smoothing gives an empty bin the prior.
        smooth = self.smooth or 1e-200
        shares = (weights + smooth * prior) / (weights.sum(axis=2, keepdims=True) + smooth)
        return np.asarray(shares[..., 1:] if n_classes == 2 else shares)


def refuse_negative(table: NDArray[Any], estimator: Any, remedy: str) -> None:
    if (negative := table < 0).any():
        row, column = divmod(int(negative.argmax()), table.shape[1])
        raise ValueError(
            f"Negative values in data: row {row} of column {input_names(estimator)[column]!r} is "
            f"{table[row, column]:g}, which has no logarithm; {remedy}"
        )


def _look_up(encodings: Floats, cells: NDArray[np.intp]) -> Floats:
    check_size("rows x columns x classes", cells.size, encodings.shape[2])
    return encodings.reshape(-1, encodings.shape[2]).take(cells, axis=0).reshape(len(cells), -1)
