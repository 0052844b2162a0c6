"""The plain models that a score is set against, each with the table it reads."""

from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.sparse import issparse
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import ThreadpoolController

from evomark._signals import is_ragged

_thread_pools = cache(ThreadpoolController)


class _Logistic(LogisticRegression):
    def fit(self, X: Any, y: Any) -> Any:
        # NumPy and SciPy each bring a BLAS, and their idle threads fight over the cores.
        with _thread_pools().limit(limits=1, user_api="blas"):
            return super().fit(X, y)


def baselines(X: Any, batch: ArrayLike | None, n_rows: int) -> dict[str, tuple[Any, Any]]:
    rivals = {}
    table = (
        X.select_dtypes(["number", "bool"]).to_numpy(float, na_value=np.nan)
        if hasattr(X, "iloc")
        else X
    )
    if isinstance(table, list):
        table = None if is_ragged(table) else np.array(table)
    if table is not None and table.dtype.kind in "biuf" and 0 not in table.shape:
        scale, impute = (
            StandardScaler(with_mean=not issparse(table)),
            SimpleImputer(keep_empty_features=True),
        )
        logistic = make_pipeline(impute, scale, _Logistic(class_weight="balanced"))
        rivals["logistic"] = (logistic, table if issparse(table) else table.reshape(n_rows, -1))
    if batch is not None:
        if np.shape(batch) != (n_rows,):
            raise ValueError(f"batch has shape {np.shape(batch)}, but X has {n_rows} rows")
        column = pd.Series(np.asarray(batch))
        coded = column.to_frame() if column.dtype.kind in "iuf" else pd.get_dummies(column)
        if column.dtype.kind == "M":
            coded = column.rank().to_frame()
        tree = DecisionTreeClassifier(
            min_samples_leaf=3, max_leaf_nodes=32, class_weight="balanced", random_state=0
        )
        rivals["batch"] = (tree, coded.to_numpy(float))
    return rivals
