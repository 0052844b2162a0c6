"""The one place where users' tables become the contiguous floats that the core reads."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import issparse
from sklearn.utils import assert_all_finite
from sklearn.utils.validation import validate_data

FLOATS = (np.dtype(np.float64), np.dtype(np.float32))


def as_table(estimator: Any, X: Any, *, reset: bool, accept_sparse: str | bool = False) -> Any:
    """Check `X` without copying float32 or float64. The core finds infinities as it reads."""
    # scikit-learn's checks take longer than most predictions, and plain floats need none.
    values = X.to_numpy() if _is_numeric_frame(X) else X
    if _is_plain(values):
        if reset and type(X) is pd.DataFrame and _are_names(X.columns):
            estimator.feature_names_in_ = X.columns.to_numpy(object, copy=True)
            estimator.n_features_in_ = X.shape[1]
        elif reset or not _has_fitted_columns(estimator, X):
            validate_data(estimator, X, reset=reset, skip_check_array=True)
        return contiguous(values)
    if isinstance(X, np.ma.MaskedArray):
        X = np.ma.filled(X.astype(np.float64), np.nan)
    options = {"dtype": FLOATS, "ensure_all_finite": False, "accept_sparse": accept_sparse}
    table = validate_data(estimator, X, reset=reset, **options)
    return table if issparse(table) else contiguous(table)


def as_intensities(estimator: Any, X: Any, *, reset: bool) -> NDArray[Any]:
    """Dense, with NaN allowed but no infinity."""
    checked = as_table(estimator, X, reset=reset, accept_sparse="csr")
    table: NDArray[Any] = checked.toarray() if issparse(checked) else checked
    if np.isinf(table).any():
        assert_all_finite(table, allow_nan=True, input_name="X")
    return table


def contiguous(table: NDArray[Any]) -> NDArray[Any]:
    return table if table.flags.forc and table.flags.aligned else np.array(table, order="C")


def _is_numeric_frame(X: Any) -> bool:
    """Any other frame would become an array of objects."""
    return type(X) is pd.DataFrame and all(
        isinstance(it, np.dtype) and it.kind in "fiu" for it in X.dtypes.unique()
    )


def _is_plain(X: Any) -> bool:
    return type(X) is np.ndarray and X.dtype in FLOATS and X.ndim == 2 and X.size > 0


def _are_names(columns: pd.Index) -> bool:
    return columns.inferred_type == "string" and not columns.hasnans and columns.is_unique


def _has_fitted_columns(estimator: Any, X: Any) -> bool:
    names = getattr(estimator, "feature_names_in_", None)
    if type(X) is pd.DataFrame:
        return names is not None and np.array_equal(X.columns.to_numpy(object), names)
    return names is None and X.shape[1] == estimator.n_features_in_
