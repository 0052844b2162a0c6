"""The names of an estimator's input columns."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import OneToOneFeatureMixin


def input_names(estimator: Any, given: ArrayLike | None = None) -> NDArray[Any]:
    """`given`, once checked against what was fitted; or else the fitted names, or x0, x1, ..."""
    return np.asarray(OneToOneFeatureMixin.get_feature_names_out(estimator, given))
