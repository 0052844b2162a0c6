"""Scores of held-out predictions, and their intervals."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evomark._signals import Floats
from evomark.evaluation._folds import Indices

_DRAWS = 200
# Poisson weights of mean 1, as 256 equally likely values: looking one up beats drawing it.
_POISSON = np.repeat(np.arange(6, dtype=np.float32), [94, 94, 47, 16, 4, 1])
_Z = 1.96
# Resampling predictions misses how the models themselves vary from cohort to cohort.
_WIDENING = 1.3


@dataclass
class HeldOut:
    """One pass of cross-validation. Classes are numbered, and `scores` has a column for each."""

    predicted: Indices
    scores: Floats


def point_scores(y: Indices, passes: list[HeldOut], positive: int | None) -> dict[str, float]:
    """Means over the passes. Without a positive class, each class is set against the rest."""
    once = np.ones((1, 1))
    rows = [_weighted(y, np.zeros_like(y), held, positive, once) for held in passes]
    return {name: float(np.mean([row[name] for row in rows])) for name in rows[0]}


def intervals(
    y: Indices,
    units: Indices,
    passes: list[HeldOut],
    positive: int | None,
    scores: dict[str, float],
) -> dict[str, tuple[float, float]]:
    """Wilson intervals for the number of samples that a bootstrap over whole units implies."""
    count, size, random = passes[0].scores.shape[1], units.max() + 1, np.random.default_rng(0)
    draws: dict[str, list[Any]] = {name: [] for name in scores}
    for held in passes:
        times = _POISSON.take(
            random.integers(256, size=(-(-_DRAWS // len(passes)), size), dtype=np.uint8)
        )
        with np.errstate(divide="ignore", invalid="ignore"):
            found = _weighted(y, units, held, positive, times)
        for name, values in found.items():
            draws[name].extend(values[np.isfinite(values)])

    # A perfect score has no spread, so the number of units bounds the precision too.
    per_class = np.array([len(np.unique(units[y == it])) for it in range(count)])
    most = dict.fromkeys(scores, count**2 / (1 / per_class).sum()) | {"accuracy": size}
    if positive is not None:
        most |= {"sensitivity": per_class[positive], "specificity": per_class[1 - positive]}
    result = {}
    for name, score in scores.items():
        lowest = -1 if name == "mcc" else 0
        share, error = (
            (score - lowest) / (1 - lowest),
            _WIDENING * np.std(draws[name]) / (1 - lowest),
        )
        cap = most[name] * (2 if name == "roc_auc" else 1)
        n = min(cap, share * (1 - share) / error**2) if error > 1e-9 and 0 < share < 1 else cap
        centre = (share + _Z**2 / (2 * n)) / (1 + _Z**2 / n)
        half = _Z * np.sqrt(share * (1 - share) / n + _Z**2 / (4 * n * n)) / (1 + _Z**2 / n)
        low, high = lowest + (1 - lowest) * np.clip([centre - half, centre + half], 0, 1)
        result[name] = (float(min(low, score)), float(max(high, score)))
    return result


def _weighted(
    y: Indices, units: Indices, held: HeldOut, positive: int | None, times: Any
) -> dict[str, Floats]:
    """Every score under each row of unit weights."""
    count = held.scores.shape[1]
    cells = y * count + held.predicted
    confusion = np.array([np.bincount(cells, it[units], count**2) for it in times])
    areas = [_areas(y == it, held.scores[:, it], units, times) for it in _targets(count, positive)]
    found = _from_confusion(confusion.reshape(-1, count, count), positive)
    return found | {"roc_auc": np.mean(areas, axis=0)}


def _targets(count: int, positive: int | None) -> range | list[int]:
    return range(count) if positive is None else [positive]


def _from_confusion(confusion: NDArray[Any], positive: int | None) -> dict[str, Any]:
    """For any number of matrices at once, which scikit-learn's metrics cannot do."""
    table = confusion.astype(np.float64)
    actual, guessed, hits = table.sum(-1), table.sum(-2), np.diagonal(table, axis1=-2, axis2=-1)
    total = actual.sum(-1)
    recall, others = hits / actual, total[..., None] - actual
    spread = np.sqrt((total**2 - (guessed**2).sum(-1)) * (total**2 - (actual**2).sum(-1)))
    targets = list(_targets(table.shape[-1], positive))
    return {
        "accuracy": hits.sum(-1) / total,
        "balanced_accuracy": recall.mean(-1),
        "mcc": (hits.sum(-1) * total - (actual * guessed).sum(-1))
        / np.where(spread > 0, spread, np.inf),
        "sensitivity": recall[..., targets].mean(-1),
        "specificity": (1 - (guessed - hits) / others)[..., targets].mean(-1),
    }


def _areas(is_target: NDArray[np.bool_], scores: Floats, units: Indices, times: Any) -> Floats:
    """The AUC under each row of unit weights."""
    levels, place = np.unique(scores, return_inverse=True)
    areas = []
    for weights in times:
        both = np.bincount(2 * place + is_target, weights[units], 2 * len(levels))
        others, targets = both[::2], both[1::2]
        areas.append(targets @ (others.cumsum() - others / 2) / (targets.sum() * others.sum()))
    return np.array(areas)
