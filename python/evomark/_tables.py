"""The one place where users' tables become the contiguous floats that the core reads."""

from typing import Any

import numpy as np
from scipy.sparse import issparse
from sklearn.utils.validation import validate_data

FLOATS = (np.dtype(np.float64), np.dtype(np.float32))


def as_table(estimator: Any, X: Any, *, reset: bool, accept_sparse: str | bool = False) -> Any:
    """Check `X` without copying float32 or float64. The core finds infinities as it reads."""
    if isinstance(X, np.ma.MaskedArray):
        X = np.ma.filled(X.astype(np.float64), np.nan)
    options = {"dtype": FLOATS, "ensure_all_finite": False, "accept_sparse": accept_sparse}
    table = validate_data(estimator, X, reset=reset, **options)
    return table if issparse(table) or is_ready(table) else np.array(table, order="C")


def is_ready(X: Any) -> bool:
    plain = type(X) is np.ndarray and X.dtype in FLOATS and X.ndim == 2 and X.size > 0
    return plain and X.flags.forc and X.flags.aligned
