"""Stratified folds that keep a subject, and copies of a signal, on one side."""

from hashlib import sha1
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import coo_array, issparse
from scipy.sparse.csgraph import connected_components
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

Indices = NDArray[np.intp]


def independent_units(X: Any, groups: NDArray[Any] | None) -> Indices:
    """Number the rows so that those linked by a group or by identical values share a number."""
    keys: list[Any] = [_fingerprints(X)]
    if groups is not None:
        keys.append(groups)
    firsts = []
    for key in keys:
        _, first, inverse = np.unique(key, return_index=True, return_inverse=True)
        firsts.append(first[inverse])
    rows = np.tile(np.arange(len(keys[0])), len(keys))
    links = coo_array(
        (np.ones(len(rows)), (rows, np.concatenate(firsts))), shape=(len(keys[0]),) * 2
    )
    return np.asarray(connected_components(links, directed=False)[1], dtype=np.intp)


def _fingerprints(X: Any) -> Any:
    if hasattr(X, "iloc"):
        numbers, others = X.select_dtypes("number"), X.select_dtypes(exclude="number")
        texts = (
            pd.util.hash_pandas_object(others, index=False) if others.shape[1] else [""] * len(X)
        )
        rows = _fingerprints(numbers.to_numpy(float, na_value=np.nan))
        return [f"{row}{text}" for row, text in zip(rows, texts, strict=True)]
    if issparse(X):
        return _fingerprints(X[[row]].toarray() for row in range(X.shape[0]))

    def content(row: Any) -> bytes:
        row = np.asarray(row)
        # Adding 0.0 gives -0.0 and 0.0 the same bytes.
        return (
            bytes((row + 0.0).tobytes())
            if row.dtype.kind in "biuf"
            else repr(row.tolist()).encode()
        )

    return [sha1(content(row), usedforsecurity=False).hexdigest() for row in X]


def shuffled_labels(y: Indices, units: Indices, random: np.random.Generator) -> Indices:
    """Units of one class trade labels with each other; the others shuffle their own."""
    first = np.unique(units, return_index=True)[1]
    pure = np.bincount(units, y != y[first][units]) == 0
    label_of = y[first]
    label_of[pure] = random.permutation(label_of[pure])
    within = np.empty_like(y)
    within[np.argsort(units, kind="stable")] = y[np.lexsort((random.random(len(y)), units))]
    return np.where(pure[units], label_of[units], within)


def make_folds(
    y: NDArray[Any], units: Indices, n_folds: int, seed: int
) -> list[tuple[Indices, Indices]]:
    for label in np.unique(y).tolist():
        if (count := len(np.unique(units[y == label]))) < n_folds:
            raise ValueError(
                f"class {label!r} has {count} independent samples, but {n_folds} folds need "
                f"{n_folds}; rows of one subject, and identical rows, count once"
            )
    if len(np.unique(units)) == len(y):
        return list(StratifiedKFold(n_folds, shuffle=True, random_state=seed).split(y, y))
    return list(StratifiedGroupKFold(n_folds, shuffle=True, random_state=seed).split(y, y, units))
