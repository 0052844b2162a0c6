"""Cross-validation of a whole pipeline, with everything needed to judge its score."""

import warnings
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import issparse
from sklearn.utils.parallel import Parallel, delayed

from evomark._signals import is_ragged
from evomark._splits import inner_folds, number_groups
from evomark._validation import (
    check_classes,
    check_count,
    check_processes,
    check_size,
    draw_seed,
    encode_classes,
    seeded,
)
from evomark.evaluation._baselines import baselines
from evomark.evaluation._folds import Indices, independent_units, make_folds, shuffled_labels
from evomark.evaluation._models import FoldResult, run_fold
from evomark.evaluation._scores import HeldOut, intervals, point_scores

Folds = list[tuple[Indices, Indices]]
_MOST_PASSES = 100_000
_WARNINGS_REPEATED = 5


@dataclass(frozen=True)
class Evaluation:
    """What `evaluate` found.

    Attributes
    ----------
    scores, intervals : dict
        "accuracy", "balanced_accuracy", "mcc", "roc_auc", "sensitivity" and "specificity" of the
        pooled held-out predictions, averaged over repeats; and a 95% interval for each.
    baselines : dict of dict
        The same scores for "majority", and for "logistic" on all the raw columns.
    batch_scores : dict or None
        The same scores from the batch column alone.
    classes : ndarray
    positive_class : label or None
        None with more than two classes: AUC, sensitivity and specificity then average over each
        class against the rest.
    predictions : DataFrame
        For each row and repeat: "row", "repeat", "fold", "label", "predicted", and "score_<class>".
    marker_frequency : Series
        The share of folds that chose each marker; empty if the model chooses none.
    p_value : float or None
        Of the balanced accuracy, against `permutation_scores`.
    units : ndarray of shape (n_samples,)
        Each row's group as a number, after joining those that share an identical row.
    n_units : int
    n_folds, n_empty_folds : int
        All folds, and those that selected nothing and were scored from the class prior.
    """

    scores: dict[str, float]
    intervals: dict[str, tuple[float, float]]
    baselines: dict[str, dict[str, float]]
    batch_scores: dict[str, float] | None
    classes: NDArray[Any]
    positive_class: Any
    predictions: pd.DataFrame
    marker_frequency: "pd.Series[float]"
    p_value: float | None
    permutation_scores: NDArray[np.float64]
    units: Indices
    n_folds: int
    n_empty_folds: int

    @property
    def n_units(self) -> int:
        return int(self.units.max()) + 1


def evaluate(
    estimator: Any,
    X: Any,
    y: ArrayLike,
    *,
    groups: ArrayLike | None = None,
    cv: Any = 5,
    n_repeats: int = 3,
    n_permutations: int = 0,
    batch: ArrayLike | None = None,
    positive_class: Any = None,
    join_duplicates: bool = True,
    random_state: int | np.random.RandomState | None = None,
    n_jobs: int | None = None,
    progress: Callable[[int, int], object] | None = None,
) -> Evaluation:
    """Refit a classifier or `Pipeline` from scratch in repeated stratified folds, and score it.

    Parameters
    ----------
    estimator : classifier
    X : array, DataFrame, sparse matrix or list of signals
    y : array-like of shape (n_samples,)
    groups : array-like or None, default=None
        Patients, say. A group stays in one fold, counts once in the intervals, and is passed to
        every step that takes `groups`, without metadata routing.
    cv : int, splitter or iterable of splits, default=5
        Anything but a number must hold out each row once, and is used for one repeat.
    n_repeats : int, default=3
    n_permutations : int, default=0
        Each costs one more cross-validation. Labels move between whole groups, or within groups
        that hold several classes.
    batch : array-like or None, default=None
        A batch name or run order for each row, to see how well it alone predicts the label.
    positive_class : label or None, default=None
        For two classes. None means the later in sorted order.
    join_duplicates : bool, default=True
        Whether identical rows stay in one fold. Turn it off for a table of a few discrete columns,
        where different patients often look the same.
    random_state : int, RandomState or None, default=None
        Seeds the folds, and any step that has no seed of its own.
    n_jobs : int or None, default=None
        Folds at once, through joblib, and so through Dask under ``parallel_config("dask")``.
        evomark's own estimators already use all cores.
    progress : callable or None, default=None
        Called with the numbers of fits done and planned.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.linear_model import LogisticRegression
    >>> X, y = load_iris(return_X_y=True)
    >>> result = evaluate(LogisticRegression(max_iter=500), X, y, random_state=0)
    >>> result.scores["accuracy"] > 0.9 > result.baselines["majority"]["accuracy"]
    True
    """
    data, seed = _indexable(X), draw_seed(random_state) % 2**31
    classes, labels = encode_classes(y, len(data) if isinstance(data, list) else data.shape[0])
    check_classes(classes)
    positive = _positive(classes, positive_class)
    units = np.arange(len(labels)) if groups is None else number_groups(groups, len(labels))
    units = independent_units(data, units) if join_duplicates else units
    if (
        check_count("n_repeats", n_repeats) + check_count("n_permutations", n_permutations, 0)
        > _MOST_PASSES
    ):
        raise ValueError(f"n_repeats and n_permutations must add up to at most {_MOST_PASSES}")
    check_size(
        "folds x rows",
        (n_repeats + n_permutations)
        * (min(int(cv), len(labels)) if isinstance(cv, Integral) else 1),
        len(labels),
    )

    def split(labels: Indices, repeat: int) -> Folds:
        if isinstance(cv, Integral):
            return make_folds(classes[labels], units, check_count("cv", cv, 2), seed + repeat)
        return repeats[0]

    repeats = [] if isinstance(cv, Integral) else [_given_folds(cv, data, labels, units)]
    repeats = repeats or [split(labels, repeat) for repeat in range(n_repeats)]
    random = np.random.default_rng(seed)
    shuffles = [shuffled_labels(labels, units, random) for _ in range(n_permutations)]
    model = seeded(estimator, seed)
    plans = {
        "model": [(model, data, labels, folds) for folds in repeats],
        "shuffled": [(model, data, it, split(it, 0)) for it in shuffles],
    }
    # One repeat is enough for a yardstick, and keeps its cost small.
    for name, (rival, table) in baselines(data, batch, len(labels)).items():
        plans[name] = [(rival, table, labels, repeats[0])]
    results = _run(plans, classes, units, n_jobs, progress)
    passes = {
        name: [_pooled(plan[3], it) for plan, it in zip(plans[name], results[name], strict=True)]
        for name in plans
    }

    fits = [fold for repeat in results["model"] for fold in repeat]
    for message, category in list(dict.fromkeys(it for fold in fits for it in fold.warnings))[
        :_WARNINGS_REPEATED
    ]:
        warnings.warn(message, category, stacklevel=2)
    if empty := sum(fold.is_empty for fold in fits):
        warnings.warn(
            f"{empty} of {len(fits)} folds selected nothing, and were scored from the class prior",
            stacklevel=2,
        )
    prior = np.bincount(labels) / len(labels)
    passes["majority"] = [
        HeldOut(np.full(len(labels), prior.argmax()), np.tile(prior, (len(labels), 1)))
    ]
    scored = {
        name: point_scores(labels, it, positive)
        for name, it in passes.items()
        if name != "shuffled"
    }
    chance = np.array([_balanced(*it) for it in zip(shuffles, passes["shuffled"], strict=True)])
    beaten = np.sum(chance >= _balanced(labels, passes["model"][0]) - 1e-12)
    picks = Counter(marker for fold in fits for marker in fold.markers or [])
    return Evaluation(
        scores=scored["model"],
        intervals=intervals(labels, units, passes["model"], positive, scored["model"]),
        baselines={name: scored[name] for name in ("majority", "logistic") if name in scored},
        batch_scores=scored.get("batch"),
        classes=classes,
        positive_class=None if positive is None else classes.tolist()[positive],
        predictions=_predictions(classes, labels, repeats, passes["model"]),
        marker_frequency=pd.Series(dict(picks.most_common()), dtype=float) / len(fits),
        p_value=float((1 + beaten) / (1 + n_permutations)) if n_permutations else None,
        permutation_scores=chance,
        units=units,
        n_folds=len(fits),
        n_empty_folds=empty,
    )


def _indexable(X: Any) -> Any:
    if issparse(X):
        return X.tocsr()
    if is_ragged(X) or (isinstance(X, list) and all(hasattr(it, "dtype") for it in X)):
        return list(X)
    return X if hasattr(X, "iloc") else np.asanyarray(X)


def _positive(classes: NDArray[Any], wanted: Any) -> int | None:
    if wanted is None:
        return 1 if len(classes) == 2 else None
    if len(classes) != 2 or wanted not in classes.tolist():
        raise ValueError(
            f"positive_class must be one of two classes; got {wanted!r} of {classes.tolist()}"
        )
    return int(classes.tolist().index(wanted))


def _given_folds(cv: Any, X: Any, labels: Indices, units: Indices) -> Folds:
    given = inner_folds(cv, X, labels, units if units.max() + 1 < len(units) else None, 0)
    folds = [(train.astype(np.intp), test.astype(np.intp)) for train, test in given]
    tested = np.sort(np.concatenate([test for _, test in folds]))
    if not np.array_equal(tested, np.arange(len(labels))) or any(
        np.isin(*it).any() for it in folds
    ):
        raise ValueError("cv must hold out each row exactly once; use n_repeats to repeat")
    return folds


def _run(
    plans: dict[str, list[Any]],
    classes: NDArray[Any],
    units: Indices,
    n_jobs: int | None,
    progress: Callable[[int, int], object] | None,
) -> dict[str, list[list[FoldResult]]]:
    every = [plan for named in plans.values() for plan in named]
    if any(len(np.unique(y[train])) < len(classes) for *_, y, folds in every for train, _ in folds):
        raise ValueError("a fold has a class missing from its training rows; use fewer folds")
    # As arguments, joblib would park the arrays on one Dask worker, and they would die with it.
    jobs = [
        delayed(partial(run_fold, model, X, y, classes, units, it))()
        for model, X, y, folds in every
        for it in folds
    ]
    done: list[FoldResult] = []
    if progress:
        progress(0, len(jobs))
    for result in Parallel(check_processes(n_jobs), return_as="generator")(jobs):
        done.append(result)
        if progress:
            progress(len(done), len(jobs))
    results = iter(done)
    return {
        name: [[next(results) for _ in plan[3]] for plan in named] for name, named in plans.items()
    }


def _pooled(folds: Folds, results: list[FoldResult]) -> HeldOut:
    order = np.argsort(np.concatenate([test for _, test in folds]))
    predicted, scores = ([getattr(it, name) for it in results] for name in ("predicted", "scores"))
    return HeldOut(np.concatenate(predicted)[order], np.concatenate(scores)[order])


def _balanced(labels: Indices, held: HeldOut) -> float:
    return float(np.mean(np.bincount(labels, held.predicted == labels) / np.bincount(labels)))


def _predictions(
    classes: NDArray[Any], labels: Indices, repeats: list[Folds], passes: list[HeldOut]
) -> pd.DataFrame:
    tables = []
    for repeat, (folds, held) in enumerate(zip(repeats, passes, strict=True)):
        fold_of = np.empty(len(labels), dtype=np.intp)
        for fold, (_, test) in enumerate(folds):
            fold_of[test] = fold
        columns = {"row": np.arange(len(labels)), "repeat": repeat, "fold": fold_of}
        columns |= {"label": classes[labels], "predicted": classes[held.predicted]}
        columns |= {f"score_{name}": it for name, it in zip(classes, held.scores.T, strict=True)}
        tables.append(pd.DataFrame(columns))
    return pd.concat(tables, ignore_index=True)
