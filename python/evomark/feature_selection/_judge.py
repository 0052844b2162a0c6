"""A panel's fitness as the cross-validated score of the user's estimator."""

from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import clone
from sklearn.metrics import check_scoring
from sklearn.utils.parallel import Parallel, delayed

from evomark._splits import Rows, inner_folds
from evomark._validation import check_processes, seeded


class Judge:
    """Scores panels on one of several sets of rows, each panel once."""

    def __init__(
        self,
        selector: Any,
        table: NDArray[Any],
        labels: NDArray[Any],
        groups: ArrayLike | None,
        samples: list[NDArray[np.intp]],
        seed: int,
    ) -> None:
        self.estimator = seeded(selector.estimator, seed)
        self.n_jobs = check_processes(selector.n_jobs)
        self.scorer = check_scoring(self.estimator, selector.scoring)
        self.table, self.labels = table, labels
        classes = np.unique(labels, return_inverse=True)[1]
        given = (
            None
            if isinstance(selector.cv, Integral)
            else inner_folds(selector.cv, table, classes, groups, seed)
        )

        def folds(rows: NDArray[np.intp]) -> list[tuple[Rows, Rows]]:
            if given is not None:
                return [
                    (np.intersect1d(train, rows), np.intersect1d(test, rows))
                    for train, test in given
                ]
            units = None if groups is None else np.asarray(groups)[rows]
            own = inner_folds(selector.cv, rows, classes[rows], units, seed)
            return [
                (rows[train].astype(np.uint32), rows[test].astype(np.uint32)) for train, test in own
            ]

        self.folds = [[it for it in folds(rows) if len(it[0]) and len(it[1])] for rows in samples]
        self.known: dict[tuple[int, ...], float] = {}

    def __call__(self, sample: int, panels: list[list[int]]) -> list[float]:
        keys = [(sample, *panel) for panel in panels]
        new = [key for key in dict.fromkeys(keys) if key not in self.known]
        shared = (self.estimator, self.scorer, self.labels, self.folds[sample])
        jobs = (delayed(_score)(self.table[:, list(key[1:])], *shared) for key in new)
        self.known.update(zip(new, Parallel(self.n_jobs)(jobs), strict=True))
        return [self.known[key] for key in keys]


def _score(
    X: NDArray[Any], estimator: Any, scorer: Any, y: NDArray[Any], folds: list[tuple[Rows, Rows]]
) -> float:
    fitted = ((clone(estimator).fit(X[train], y[train]), test) for train, test in folds)
    return float(np.mean([scorer(model, X[test], y[test]) for model, test in fitted]))
