"""Checks of parameters and labels that all estimators share."""

from math import prod
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

MAX_CLASSES = 1000
MAX_VALUES = 2_000_000_000
_MAX_PROCESSES = 256


def check_count(name: str, value: Any, lowest: int = 1, highest: int | None = None) -> int:
    whole = isinstance(value, int | Integral) and not isinstance(value, bool)
    if not whole or not lowest <= value < 2**31:
        span = f"{lowest} to {highest or '2**31 - 1'}"
        raise ValueError(f"{name} must be an integer from {span}, got {value!r}")
    if highest is not None and value > highest:
        raise ValueError(f"{name} must be at most {highest}, got {value}")
    return int(value)


def check_size(what: str, *factors: float, limit: int = MAX_VALUES) -> None:
    """Refuses a result before its memory is asked for. `what` names the factors."""
    if not (size := prod(map(float, factors))) <= limit:
        raise ValueError(f"{what} would be {size:,.0f}, over the limit of {limit:,}")


def check_real(name: str, value: Any) -> float:
    if isinstance(value, bool) or not isinstance(value, float | Real):
        raise ValueError(f"{name} must be a number, got {value!r}")
    return float(value)


def check_flag(name: str, value: Any) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise ValueError(f"{name} must be True or False, got {value!r}")
    return bool(value)


def check_option(name: str, value: Any, *options: str) -> None:
    if not isinstance(value, str) or value not in options:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, options))}; got {value!r}")


def encode_classes(y: Any, n_samples: int) -> tuple[NDArray[Any], NDArray[np.intp]]:
    """Return the sorted classes and each row's index into them, matched by position."""
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import column_or_1d

    if y is None:
        raise ValueError("this estimator requires y to be passed, but the target y is None")
    # scikit-learn's checks take longer than many a fit, and plain labels cannot fail them.
    plain = type(y) is np.ndarray and y.ndim == 1 and y.dtype.kind in "biuU"
    labels = y if plain else column_or_1d(y, warn=True)
    if len(labels) != n_samples:
        raise ValueError(f"X has {n_samples} rows but y has {len(labels)} labels")
    if labels.dtype.kind in "fO":
        from pandas import isna

        if (missing := np.flatnonzero(isna(labels))).size:
            raise ValueError(f"y has a missing label (NaN) in row {missing[0]}; drop or label it")
        if labels.dtype.kind == "f" and np.isinf(labels).any():
            raise ValueError(f"y contains infinity in row {np.isinf(labels).argmax()}")
    if not plain:
        check_classification_targets(labels)
    return np.unique(labels, return_inverse=True)


def check_classes(classes: NDArray[Any], fewest: int = 2, most: int | None = None) -> None:
    if len(classes) < fewest:
        raise ValueError(f"y has only one class, {classes.tolist()[0]!r}; at least two are needed")
    if most is not None and len(classes) > most:
        raise ValueError(f"y has {len(classes)} classes, over the limit of {most}")


def check_state(estimator: Any, name: str, is_whole: bool) -> None:
    if not is_whole:
        raise ValueError(f"the fitted {type(estimator).__name__} is corrupted in {name}; fit again")


def draw_seed(random_state: Any) -> int:
    """One seed for the core, which derives all of its streams from it."""
    from sklearn.utils import check_random_state

    return int(check_random_state(random_state).randint(2**63, dtype=np.int64))


def check_jobs(n_jobs: Any) -> int | None:
    if n_jobs is not None and not (hasattr(n_jobs, "__index__") and abs(int(n_jobs)) < 2**31):
        raise ValueError(f"n_jobs must be None or an integer below 2**31, got {n_jobs!r}")
    return None if n_jobs is None else int(n_jobs)


def check_processes(n_jobs: Any) -> int | None:
    """`n_jobs` for joblib, which would start however many it is told to."""
    jobs = check_jobs(n_jobs)
    return jobs and min(jobs, _MAX_PROCESSES)


def optional_count(name: str, value: Any) -> int | None:
    return None if value is None else check_count(name, value)


def seeded(estimator: Any, seed: int) -> Any:
    """A clone in which every step without a seed has this one, so that its results repeat."""
    from sklearn.base import clone

    model = clone(estimator)
    unseeded = [
        name
        for name, it in model.get_params().items()
        if name.endswith("random_state") and it is None
    ]
    return model.set_params(**dict.fromkeys(unseeded, seed % 2**32))
