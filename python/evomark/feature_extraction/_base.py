"""What the entropy transformers share: input checks, column names and undefined values."""

import warnings
from abc import ABC, abstractmethod
from typing import Any, Literal, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import check_array
from sklearn.utils.validation import check_is_fitted, validate_data

from evomark._names import input_names
from evomark._signals import Floats, Signals, SignalsLike, as_signals, is_ragged
from evomark._validation import check_option, check_state
from evomark.entropy import UndefinedEntropyWarning
from evomark.entropy._grid import WITHOUT_R

Undefined: TypeAlias = Literal["replace", "nan", "raise"]

_PREFIXES = {
    "sample": "sampen",
    "approximate": "apen",
    "fuzzy": "fuzzen",
    "permutation": "permen",
    "weighted_permutation": "wpermen",
    "dispersion": "dispen",
    "distribution": "disten",
    "cross_sample": "xsampen",
    "multivariate_sample": "mvsampen",
}
_ROWS_NAMED = 10


class EntropyTransformer(TransformerMixin, BaseEstimator, ABC):
    """One column for each row of `parameters_` and entry of `channels_`."""

    measure: str
    nan_policy: str
    undefined: Undefined
    parameters_: Floats
    channels_: NDArray[np.intp]

    @abstractmethod
    def _choose_columns(self, signals: Signals, X: SignalsLike, y: ArrayLike | None) -> None:
        """Set `parameters_` and `channels_`."""

    @abstractmethod
    def _measure(self, signals: Signals) -> Floats:
        """The columns, with inf or nan where undefined."""

    def fit(self, X: SignalsLike, y: ArrayLike | None = None) -> Self:
        """Settle the columns, and learn the values that stand in for undefined ones.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_times) or (n_samples, n_channels, n_times)
            Or a list of such rows that differ in `n_times`.
        y : array-like of shape (n_samples,)
            Class labels, for the transformers that use them.
        """
        self._fit(X, y)
        return self

    def fit_transform(self, X: SignalsLike, y: ArrayLike | None = None) -> Floats:
        """Fit and transform, measuring the training signals only once."""
        return self._settle_undefined(self._fit(X, y))

    def transform(self, X: SignalsLike) -> Floats:
        """Return the entropies, of shape (n_samples, n_columns)."""
        check_is_fitted(self, "fill_values_")
        check_state(self, "parameters_", bool(np.isfinite(self.parameters_).all()))
        check_state(self, "channels_", set(np.ravel(self.channels_)) <= {*range(self.n_channels_)})
        return self._settle_undefined(self._measure(self._as_signals(X, reset=False)))

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> NDArray[Any]:
        """Names such as ``sampen_m2_r0.15_s3``, after ``ch0_`` if there are several channels."""
        check_is_fitted(self, "parameters_")
        if input_features is not None and hasattr(self, "n_features_in_"):
            input_names(self, input_features)
        names = []
        for channels, (m, r, scale) in zip(self.channels_, self.parameters_, strict=True):
            source = "".join(f"ch{it}_" for it in np.ravel(channels) if self.n_channels_ > 1)
            source = "" if self.measure == "multivariate_sample" else source
            tolerance = "" if self.measure in WITHOUT_R else f"_r{r:.15g}"
            names.append(f"{source}{_PREFIXES[self.measure]}_m{m:.0f}{tolerance}_s{scale:.0f}")
        return np.array(names, dtype=object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        tags.input_tags.allow_nan = self.nan_policy == "omit"
        return tags

    def _fit(self, X: SignalsLike, y: ArrayLike | None) -> Floats:
        check_option("measure", self.measure, *_PREFIXES)
        check_option("undefined", self.undefined, "replace", "nan", "raise")
        self.__dict__.pop("fill_values_", None)
        signals = self._as_signals(X, reset=True)
        self._choose_columns(signals, X, y)
        values = self._measure(signals)
        largest = np.fmax.reduce(np.where(np.isfinite(values), values, np.nan), axis=0)
        if self.undefined == "replace" and np.isnan(largest).any():
            raise ValueError(
                f"{self.get_feature_names_out()[np.isnan(largest).argmax()]} is undefined on every "
                "training signal, so nothing can stand in for it: the signals are too short for "
                'it, or r is too small. Change those, or pass undefined="nan".'
            )
        self.fill_values_: Floats = largest
        return values

    def _as_signals(self, X: SignalsLike, *, reset: bool) -> Signals:
        # A list of arrays may differ in length in the next fold, even if this one does not.
        listed = isinstance(X, list | tuple) and all(
            np.ndim(it) and hasattr(it, "dtype") for it in X
        )
        if listed or is_ragged(X):
            signals = as_signals(X)
            if reset:
                self.__dict__.pop("n_features_in_", None)
                self.__dict__.pop("feature_names_in_", None)
        else:
            # The core checks the values, because it can say where a bad one is.
            array = check_array(X, allow_nd=True, ensure_all_finite=False, estimator=self)
            validate_data(self, X, reset=reset, skip_check_array=True)
            signals = as_signals(X if isinstance(X, np.ma.MaskedArray) else array)
        if len(signals.shape) > 2:
            raise ValueError(
                "X must be (n_samples, n_times) or (n_samples, n_channels, n_times), but it has "
                f"{len(signals.shape) + 1} dimensions"
            )
        n_channels = len(signals.ends) // signals.shape[0]
        if reset:
            self.n_channels_ = n_channels
        elif n_channels != self.n_channels_:
            raise ValueError(f"X has {n_channels} channels, but fit saw {self.n_channels_}")
        return signals

    def _settle_undefined(self, values: Floats) -> Floats:
        undefined = ~np.isfinite(values)
        if not undefined.any():
            return values
        rows = np.flatnonzero(undefined.any(axis=1))
        listed = ", ".join(map(str, rows[:_ROWS_NAMED]))
        more = f" and {len(rows) - _ROWS_NAMED} more" if len(rows) > _ROWS_NAMED else ""
        column = self.get_feature_names_out()[undefined[rows[0]].argmax()]
        problem = (
            f"Entropy is undefined in row{'s' * (len(rows) > 1)} {listed}{more} (first in "
            f"{column}), because too few templates match"
        )
        if self.undefined == "raise":
            raise ValueError(f"{problem}; use a larger r, or a smaller m or scale")
        replace = self.undefined == "replace"
        outcome = "the column's largest training value" if replace else "nan"
        warnings.warn(f"{problem}; using {outcome}.", UndefinedEntropyWarning, stacklevel=4)
        return np.where(undefined, self.fill_values_ if replace else np.nan, values)
