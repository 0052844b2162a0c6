"""Checks of parameters and labels that all estimators share."""

from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray


def check_count(name: str, value: Any, lowest: int = 1) -> int:
    whole = isinstance(value, int | Integral) and not isinstance(value, bool)
    if not whole or not lowest <= value < 2**31:
        raise ValueError(f"{name} must be an integer from {lowest} to 2**31 - 1, got {value!r}")
    return int(value)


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
    labels = column_or_1d(y, warn=True)
    if len(labels) != n_samples:
        raise ValueError(f"X has {n_samples} rows but y has {len(labels)} labels")
    if labels.dtype.kind in "fO":
        from pandas import isna

        if (missing := np.flatnonzero(isna(labels))).size:
            raise ValueError(f"y has a missing label (NaN) in row {missing[0]}; drop or label it")
        if labels.dtype.kind == "f" and np.isinf(labels).any():
            raise ValueError(f"y contains infinity in row {np.isinf(labels).argmax()}")
    check_classification_targets(labels)
    return np.unique(labels, return_inverse=True)


def require_two_classes(classes: NDArray[Any]) -> None:
    if len(classes) < 2:
        raise ValueError(f"y has only one class, {classes.tolist()[0]!r}; at least two are needed")


def draw_seed(random_state: Any) -> int:
    """One seed for the core, which derives all of its streams from it."""
    from sklearn.utils import check_random_state

    return int(check_random_state(random_state).randint(2**63, dtype=np.int64))


def check_jobs(n_jobs: Any) -> int | None:
    if n_jobs is not None and not (hasattr(n_jobs, "__index__") and abs(int(n_jobs)) < 2**31):
        raise ValueError(f"n_jobs must be None or an integer, got {n_jobs!r}")
    return None if n_jobs is None else int(n_jobs)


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
