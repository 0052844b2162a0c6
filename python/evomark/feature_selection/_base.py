"""What the selectors share."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted

from evomark._validation import check_state


class EmptySelectionWarning(UserWarning):
    """No feature tells the classes apart better than noise would."""


class Selector(SelectorMixin, BaseEstimator):
    def _select(self, columns: Iterable[int]) -> None:
        self.support_: NDArray[np.bool_] = np.zeros(self.n_features_in_, dtype=bool)
        self.support_[list(columns)] = True

    def _get_support_mask(self) -> NDArray[np.bool_]:
        check_is_fitted(self, "support_")
        check_state(self, "support_", np.shape(self.support_) == (self.n_features_in_,))
        return self.support_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = tags.input_tags.allow_nan = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
