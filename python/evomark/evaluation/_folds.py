"""Stratified folds that keep a subject, and copies of a signal, on one side."""

from hashlib import blake2b
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

Indices = NDArray[np.intp]


def independent_units(X: Any, groups: NDArray[Any] | None) -> Indices:
    """Number the rows so that those linked by a group or by identical values share a number."""
    # Adding 0.0 gives -0.0 and 0.0 the same bytes.
    keys: list[Any] = [[blake2b((row + 0.0).tobytes()).hexdigest() for row in X]]
    if groups is not None:
        keys.append(groups)
    firsts = []
    for key in keys:
        _, first, inverse = np.unique(key, return_index=True, return_inverse=True)
        firsts.append(first[inverse])
    rows = np.tile(np.arange(len(X)), len(keys))
    links = coo_array((np.ones(len(rows)), (rows, np.concatenate(firsts))), shape=(len(X),) * 2)
    return np.asarray(connected_components(links, directed=False)[1], dtype=np.intp)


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
