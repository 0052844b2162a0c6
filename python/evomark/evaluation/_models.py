"""Fitting any estimator on one fold: groups for its inner steps, and what it selected."""

import re
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn import config_context
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, RandomizedSearchCV, StratifiedGroupKFold
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from evomark._signals import Floats
from evomark.evaluation._folds import Indices

_SEARCHES = (GridSearchCV, RandomizedSearchCV)


@dataclass
class FoldResult:
    predicted: Indices
    scores: Floats
    markers: list[str] | None
    is_empty: bool
    warnings: list[tuple[str, type[Warning]]]


def take(X: Any, rows: Indices) -> Any:
    if isinstance(X, list):
        return [X[row] for row in rows]
    return X.iloc[rows] if hasattr(X, "iloc") else X[rows]


def fit_with_groups(model: Any, X: Any, y: Any, units: Indices) -> Any:
    """Fit in place. If any unit repeats, every step that can use groups gets them."""
    names = _group_parameters(model) if len(np.unique(units)) < len(units) else []
    with config_context(enable_metadata_routing=False):
        return model.fit(X, y, **dict.fromkeys(names, units))


def _group_parameters(model: Any) -> list[str]:
    if isinstance(model, Pipeline):
        return [f"{name}__{it}" for name, step in model.steps for it in _group_parameters(step)]
    if isinstance(model, _SEARCHES):
        # Its default splitter would ignore the groups.
        if model.cv is None or isinstance(model.cv, int):
            model.set_params(cv=StratifiedGroupKFold(model.cv or 5))
        return ["groups", *_group_parameters(model.estimator)]
    return ["groups"] if hasattr(model, "fit") and has_fit_parameter(model, "groups") else []


def _steps(model: Any) -> list[Any]:
    if isinstance(model, Pipeline):
        return [it for _, step in model.steps for it in _steps(step)]
    return _steps(model.best_estimator_) if hasattr(model, "best_estimator_") else [model]


def chosen_markers(model: Any, X: Any) -> list[str] | None:
    """The names that the last choosing step kept; None if no step chooses."""
    names: Any = [str(it) for it in X.columns] if hasattr(X, "columns") else None
    chosen = None
    for step in _steps(model):
        if hasattr(step, "tree_") and hasattr(step, "feature_importances_"):
            used = np.unique(step.tree_.feature[step.tree_.feature >= 0])
            return [f"x{it}" if names is None else str(names[it]) for it in used]
        if hasattr(step, "get_feature_names_out"):
            names = step.get_feature_names_out(
                None if hasattr(step, "feature_names_in_") else names
            )
            if hasattr(step, "get_support") or hasattr(step, "fitness_"):
                chosen = [str(it) for it in names]
        elif hasattr(step, "transform"):
            names = None
    return chosen


def predict_and_score(model: Any, X: Any) -> tuple[Any, Floats]:
    """A pipeline's transforms run once for both."""
    if type(model) is Pipeline:
        *steps, model = (step for _, step in model.steps if step not in (None, "passthrough"))
        for step in steps:
            X = step.transform(X)
    if np.isnan(scores := _class_scores(model, X)).any():
        raise ValueError(f"{type(model).__name__} gave NaN as a score, so it cannot be ranked")
    return model.predict(X), scores


def _class_scores(model: Any, X: Any) -> Floats:
    """A column for each of the model's classes: probabilities, or else decision values."""
    if hasattr(model, "predict_proba"):
        return np.asarray(model.predict_proba(X))
    if not hasattr(model, "decision_function"):
        return np.asarray(model.predict(X)[:, None] == model.classes_, dtype=np.float64)
    values = model.decision_function(X)
    return np.asarray(np.c_[-values, values] if values.ndim == 1 else values)


def run_fold(
    estimator: Any,
    X: Any,
    y: Indices,
    classes: NDArray[Any],
    units: Indices,
    fold: tuple[Indices, Indices],
) -> FoldResult:
    (train, test), model = fold, clone(estimator)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            fit_with_groups(model, take(X, train), classes[y[train]], units[train])
        except ValueError as error:
            if not any(map(_selected_nothing, _steps(model))):
                error.args = (_renumbered(error, train),)
                raise
            prior = np.bincount(y[train], minlength=len(classes)) / len(train)
            # Decision values centre on 0, and the prior must rank beside them.
            level = prior if hasattr(model, "predict_proba") else prior - 1 / len(classes)
            return FoldResult(
                np.full(len(test), prior.argmax()), np.tile(level, (len(test), 1)), [], True, []
            )
        fitting, held_out = len(caught), take(X, test)
        try:
            answers, scores = predict_and_score(model, held_out)
        except ValueError as error:
            error.args = (_renumbered(error, test),)
            raise
    said = [
        (_renumbered(it.message, train if at < fitting else test), it.category)
        for at, it in enumerate(caught)
    ]
    return FoldResult(
        np.searchsorted(classes, answers), scores, chosen_markers(model, X), False, said
    )


def _selected_nothing(step: Any) -> bool:
    try:
        return not step.get_support().any()
    except AttributeError:
        return False


def _renumbered(message: object, rows: Indices) -> str:
    """Estimators number the rows of one fold, which mean nothing to the user."""
    return rename_rows(str(message), lambda row: str(rows[row]) if row < len(rows) else "?", "row ")


def rename_rows(message: str, name: Any, prefix: str = "") -> str:
    def renamed(match: re.Match[str]) -> str:
        return prefix + ", ".join(name(int(row)) for row in match[1].split(", "))

    return re.sub(r"\brows? (\d+(?:, \d+)*)", renamed, message)
