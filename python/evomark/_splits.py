"""The folds that an estimator uses inside its own fit."""

from numbers import Integral
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.model_selection import check_cv

from evomark._validation import check_count, check_size

Rows: TypeAlias = NDArray[np.uint32]


def inner_folds(
    cv: Any, X: Any, classes: NDArray[np.intp], groups: ArrayLike | None, seed: int
) -> list[tuple[Rows, Rows]]:
    """Stratified folds that keep each group whole, or those of a splitter or list of splits.

    Unlike scikit-learn's splitters, a number of folds copes with any size of class or group.
    """
    units = None if groups is None else number_groups(groups, len(classes))
    if isinstance(cv, Integral):
        fold_of = deal(classes, units, check_count("cv", cv, 2), np.random.default_rng(seed))
        check_size("folds x rows", fold_of.max() + 1, len(classes))
        splits = [(fold_of != fold, fold_of == fold) for fold in np.unique(fold_of)]
    else:
        splits = list(check_cv(cv, classes, classifier=True).split(X, classes, units))
    rows = np.arange(len(classes), dtype=np.uint32)
    try:
        folds = [(rows[train], rows[test]) for train, test in splits]
    except IndexError as error:
        raise ValueError(f"cv gave a split that does not fit X: {error}") from error
    if not folds:
        raise ValueError("cv gave no splits; a generator can be used only once, so pass a list")
    if units is not None and any(np.isin(units[test], units[train]).any() for train, test in folds):
        raise ValueError("cv puts a group on both sides of a split; pass a number or GroupKFold")
    return folds


def number_groups(groups: ArrayLike, n_samples: int) -> NDArray[np.intp]:
    from pandas import factorize

    if np.shape(groups) != (n_samples,):
        raise ValueError(f"groups has shape {np.shape(groups)}, but X has {n_samples} rows")
    units, names = factorize(np.asarray(groups))
    if units.min() < 0:
        raise ValueError(f"groups has a missing value in row {units.argmin()}")
    if len(names) < 2:
        raise ValueError("groups holds only one group, so nothing can be held out")
    return units


def deal(
    classes: NDArray[np.intp],
    units: NDArray[np.intp] | None,
    n_folds: int,
    random: np.random.Generator,
) -> NDArray[np.intp]:
    """Deal units out like cards, sorted by their rarest class and its share of them."""
    if units is None:
        units = np.arange(len(classes))
    rarity = np.argsort(np.argsort(np.bincount(classes), kind="stable"))[classes]
    rarest = np.full(units.max() + 1, len(classes))
    np.minimum.at(rarest, units, rarity)
    held = np.bincount(units, rarity == rarest[units])
    order = random.permutation(len(rarest))
    order = order[np.lexsort((-held[order], rarest[order]))]
    fold_of_unit = np.empty_like(order)
    fold_of_unit[order] = np.arange(len(order)) % n_folds
    return fold_of_unit[units]
