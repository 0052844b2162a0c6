"""Correlation-based feature selection."""

import warnings
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import issparse
from sklearn.utils.validation import validate_data

from evomark import _core
from evomark._tables import as_table
from evomark._validation import (
    MAX_CLASSES,
    check_classes,
    check_count,
    check_flag,
    check_jobs,
    check_option,
    encode_classes,
    optional_count,
)
from evomark.feature_selection._base import EmptySelectionWarning, Selector


class CfsSettings(NamedTuple):
    locally_predictive: bool
    missing_is_level: bool
    max_features: int | None
    nominal: list[bool]
    n_jobs: int | None


class CFSSelector(Selector):
    """Features that are related to the class but not to each other, as Weka's CFS selects them.

    Numeric columns are discretised by minimum description length, and a best-first search
    maximises the merit. The selector sees the labels, so score it only inside cross-validation.

    Parameters
    ----------
    locally_predictive : bool, default=True
        Whether to add, after the search, each feature that says more about the class than any
        selected feature says about it.
    nominal : sequence of int or str, boolean mask or None, default=None
        Columns whose values are codes for categories. A DataFrame's text, categorical and boolean
        columns are always nominal.
    missing : {"share", "level"}, default="share"
        Whether NaN is shared out among a column's levels, or is a level of its own.
    max_features : int or None, default=None
    min_features : int, default=0
        Where no column is informative, nothing is selected and `EmptySelectionWarning` is given.
        With 1, the first column is kept all the same, so that later steps can run.
    n_jobs : int or None, default=-1

    Attributes
    ----------
    support_ : ndarray of shape (n_features,)
    order_ : ndarray of int
        The selected columns, in the order in which they were added.
    merit_ : float
        Of the selected subset, on the training data.
    scores_ : ndarray of shape (n_features,)
        Each column's symmetrical uncertainty with the class.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> CFSSelector().fit(*load_iris(return_X_y=True)).get_support(indices=True)
    array([2, 3])
    """

    def __init__(
        self,
        locally_predictive: bool = True,
        *,
        nominal: Sequence[int] | Sequence[str] | Sequence[bool] | None = None,
        missing: Literal["share", "level"] = "share",
        max_features: int | None = None,
        min_features: Literal[0, 1] = 0,
        n_jobs: int | None = -1,
    ) -> None:
        self.locally_predictive = locally_predictive
        self.nominal = nominal
        self.missing = missing
        self.max_features = max_features
        self.min_features = min_features
        self.n_jobs = n_jobs

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Select from `X`, which is dense or sparse and of shape (n_samples, n_features)."""
        self.__dict__.pop("support_", None)
        check_option("missing", self.missing, "share", "level")
        if check_count("min_features", self.min_features, 0) > 1:
            raise ValueError(f"min_features must be 0 or 1, got {self.min_features}")
        coded, categories = _code_categories(X)
        table = as_table(self, coded, reset=True, accept_sparse="csc")
        self.classes_, classes = encode_classes(y, table.shape[0])
        check_classes(self.classes_, most=MAX_CLASSES)
        nominal = self._nominal_mask()
        nominal[categories] = True
        if issparse(table):
            parts = (table.indptr.astype(np.int64), table.indices.astype(np.int64))
            table = (table.shape[0], *parts, table.data.astype(np.float64))
        settings = CfsSettings(
            check_flag("locally_predictive", self.locally_predictive),
            self.missing == "level",
            optional_count("max_features", self.max_features),
            nominal.tolist(),
            check_jobs(self.n_jobs),
        )
        members, self.merit_, self.scores_ = _core.select_cfs(settings, table, classes.tolist())
        if not members:
            members = [0] * self.min_features
            outcome = "the first is kept as a stand-in" if members else "none is selected"
            message = f"No feature is informative about the class, so {outcome}."
            warnings.warn(message, EmptySelectionWarning, stacklevel=2)
        self.order_ = np.array(members, dtype=np.intp)
        self._select(members)
        return self

    def transform(self, X: Any) -> Any:
        """Keep the selected columns. Text and categories come through as they are."""
        if not _category_columns(X):
            return super().transform(X)
        support = self.get_support()
        validate_data(self, X, reset=False, skip_check_array=True)
        return X.iloc[:, support]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _nominal_mask(self) -> NDArray[np.bool_]:
        mask = np.zeros(self.n_features_in_, dtype=bool)
        if self.nominal is None or not np.size(self.nominal):
            return mask
        given = np.atleast_1d(self.nominal)
        if given.dtype.kind in "OU":
            names = getattr(self, "feature_names_in_", [])
            if unknown := set(given.tolist()) - set(names):
                raise ValueError(f"nominal names columns that X lacks: {sorted(map(str, unknown))}")
            return np.isin(names, given)
        try:
            mask[given] = True
        except IndexError as error:
            raise ValueError(f"nominal does not fit the {len(mask)} columns: {error}") from error
        return mask


def _category_columns(X: Any) -> list[int]:
    if not isinstance(X, pd.DataFrame):
        return []
    # A transposed table often holds its numbers as objects.
    numeric = ("floating", "integer", "mixed-integer-float", "empty")
    suspects = [column for column, dtype in enumerate(X.dtypes) if dtype.kind in "ObSU"]
    return [it for it in suspects if pd.api.types.infer_dtype(X.iloc[:, it]) not in numeric]


def _code_categories(X: Any) -> tuple[Any, list[int]]:
    columns = _category_columns(X)
    coded = X.copy() if columns else X
    for column in columns:
        values = X.iloc[:, column]
        codes, levels = pd.factorize(values)
        if values.dtype.name != "category" and len(levels) > max(20, len(values) // 2):
            raise ValueError(
                f"column {X.columns[column]!r} is text with {len(levels)} values; drop it "
                'if it is an id, convert it if it holds numbers, or give it the dtype "category"'
            )
        coded.isetitem(column, np.where(codes < 0, np.nan, codes))
    return coded, columns
