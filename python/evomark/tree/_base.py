"""What the two tree estimators share: colony settings, fitted state and routing."""

import copy
import time
from math import ceil
from numbers import Integral
from typing import Any, ClassVar, Literal, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from evomark._progress import ProgressMixin
from evomark._signals import Floats
from evomark._tables import as_table
from evomark._validation import (
    check_count,
    check_flag,
    check_jobs,
    check_option,
    check_real,
    check_size,
    draw_seed,
    optional_count,
)
from evomark.tree._structure import Tree

Algorithm: TypeAlias = Literal["refined", "paper"]
MaxIter: TypeAlias = Literal["auto"] | int | None

_HISTORY = (
    "seconds",
    "best_loss",
    "mean_loss",
    "n_leaves",
    "mean_pheromone",
    "lay_rate",
    "evaporation_rate",
)


class ColonySettings(NamedTuple):
    paper: bool
    max_depth: int | None
    min_leaf: int
    use_pheromone: bool
    population: int | None
    iterations: int | None
    until_time: bool
    seconds: float | None
    seed: int
    n_jobs: int | None


class ColonyTree(ProgressMixin, BaseEstimator):
    _allows_missing: ClassVar[bool]
    algorithm: Algorithm
    max_depth: int | None
    min_samples_leaf: int | float
    use_pheromone: bool
    population_size: int | None
    max_iter: MaxIter
    max_time: float | None
    random_state: int | np.random.RandomState | None
    n_jobs: int | None

    def apply(self, X: ArrayLike) -> NDArray[np.intp]:
        """Return the index in `tree_` of the leaf that each row reaches."""
        if not hasattr(self, "tree_"):
            check_is_fitted(self, "tree_")
        table = as_table(self, X, reset=False)
        return self.tree_.apply(table, check_jobs(self.n_jobs), self._allows_missing)

    def get_n_leaves(self) -> int:
        return self._checked_tree().n_leaves

    def get_depth(self) -> int:
        return max(map(len, self._checked_tree().paths()))

    def with_leaves(self, n_leaves: int) -> Self:
        """Return a copy that uses the best tree found with at most `n_leaves` leaves."""
        check_is_fitted(self, "tree_")
        sizes = [size for size in self.trees_ if size <= check_count("n_leaves", n_leaves)]
        if not sizes:
            raise ValueError(f"the sizes found are {list(self.trees_)}, none at most {n_leaves}")
        resized = copy.copy(self)
        resized.tree_ = self.trees_[max(sizes)]
        return resized

    @property
    def pheromone_(self) -> Floats:
        """The pheromone from each parent feature (row) to each child feature (column).

        It is made on demand. On a wide table, read `trails_` instead.
        """
        check_is_fitted(self, "tree_")
        check_size("pheromone_ (use trails_)", self.n_features_in_, self.n_features_in_)
        matrix = np.full((self.n_features_in_,) * 2, self.trails_["background"])
        matrix[self.trails_["parent"], self.trails_["child"]] = self.trails_["level"]
        return matrix

    def _checked_tree(self) -> Tree:
        check_is_fitted(self, "tree_")
        self.tree_.apply(np.zeros((1, self.n_features_in_)), 1)
        return self.tree_

    def _colony_settings(self, n_samples: int, started: float) -> ColonySettings:
        check_option("algorithm", self.algorithm, "refined", "paper")
        if isinstance(self.min_samples_leaf, Integral):
            min_leaf = check_count("min_samples_leaf", self.min_samples_leaf)
        elif 0 < check_real("min_samples_leaf", self.min_samples_leaf) < 1:
            min_leaf = ceil(self.min_samples_leaf * n_samples)
        else:
            raise ValueError(
                "min_samples_leaf must be an integer, or a share between 0 and 1, got "
                f"{self.min_samples_leaf!r}"
            )
        seconds = None
        if self.max_time is not None:
            if not 0 < check_real("max_time", self.max_time) < 1e9:
                raise ValueError(
                    f"max_time must be None or above 0 and finite, got {self.max_time}"
                )
            seconds = max(0.0, self.max_time - (time.perf_counter() - started))
        return ColonySettings(
            paper=self.algorithm == "paper",
            max_depth=optional_count("max_depth", self.max_depth),
            min_leaf=min_leaf,
            use_pheromone=check_flag("use_pheromone", self.use_pheromone),
            population=optional_count("population_size", self.population_size),
            iterations=None
            if self.max_iter == "auto"
            else optional_count("max_iter", self.max_iter),
            until_time=self.max_iter is None,
            seconds=seconds,
            seed=draw_seed(self.random_state),
            n_jobs=check_jobs(self.n_jobs),
        )

    def _store(self, fitted: dict[str, Any]) -> dict[int, float]:
        """Keep what the core found, and return the score of each size."""
        sizes = [(Tree._from_core(record), score) for record, score in fitted["sizes"]]
        self.tree_: Tree = Tree._from_core(fitted["tree"])
        self.trees_ = {tree.n_leaves: tree for tree, _ in sizes}
        self.history_ = {
            name: np.array([step[field] for step in fitted["history"]])
            for field, name in enumerate(_HISTORY)
        }
        self.n_iter_ = len(fitted["history"])
        parent, child, level = np.array(fitted["trails"]).reshape(-1, 3).T
        self.trails_: dict[str, Any] = {
            "parent": parent.astype(np.intp),
            "child": child.astype(np.intp),
            "level": level,
            "background": fitted["background"],
        }
        return {tree.n_leaves: score for tree, score in sizes}
