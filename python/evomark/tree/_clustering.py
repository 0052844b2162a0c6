"""Clusters that rules describe."""

import time
from math import ceil
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClusterMixin
from sklearn.utils import assert_all_finite

from evomark import _core
from evomark._progress import with_callbacks
from evomark._tables import as_table
from evomark._validation import check_count, check_flag, check_option
from evomark.tree._base import Algorithm, ColonyTree, MaxIter

# The last two need all pairs of rows.
_SEARCH_ROWS = {"davies_bouldin": 5000, "silhouette": 2000, "dunn": 2000}
_DISTANCE_TERMS = 5e8
_LARGEST_FINITE_DUNN = 1e100


class ACOTreeClustering(ClusterMixin, ColonyTree):
    """Clusters that are the leaves of a small tree, chosen by a validity index.

    Distances are Euclidean. The search sees a random 2,000 rows of a larger table (5,000 for
    Davies-Bouldin, or fewer under a short `max_time`), and then routes them all.

    Parameters
    ----------
    n_clusters : int or None, default=None
        None lets the index choose, from 2 to `max_clusters`.
    max_clusters : int, default=8
    index : {"silhouette", "davies_bouldin", "dunn"}, default="silhouette"
    standardize : bool, default=False
        Whether to measure distances in each feature's SDs. Rules stay in the original units.
    min_samples_leaf : int or float, default=0.02
        A number of rows, or a share of them. Every index rewards setting a few outliers apart,
        which this prevents. It holds in proportion on the rows that the search sees, so only
        roughly on a larger table.
    max_depth, max_time, max_iter, algorithm, use_pheromone, population_size, random_state, n_jobs
        As in `ACOTreeClassifier`.

    Attributes
    ----------
    labels_ : ndarray of shape (n_samples,)
        Leaves are numbered from the left.
    n_clusters_ : int
    index_ : float
        The index on the rows that the search saw.
    trees_ : dict of int to Tree
        The best tree found of each size. See `with_leaves`.
    tree_, pheromone_, trails_, history_
        As in `ACOTreeClassifier`. Losses in `history_` are negated where higher is better.
    indices_ : dict of int to float
        The index of each tree in `trees_`.

    Examples
    --------
    >>> X = [[0.0], [0.1], [5.0], [5.1], [9.0], [9.1]]
    >>> ACOTreeClustering(random_state=0).fit_predict(X).tolist()
    [0, 0, 1, 1, 2, 2]
    """

    _allows_missing = False

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        max_clusters: int = 8,
        index: Literal["silhouette", "davies_bouldin", "dunn"] = "silhouette",
        standardize: bool = False,
        max_depth: int | None = None,
        min_samples_leaf: int | float = 0.02,
        max_time: float | None = None,
        max_iter: MaxIter = "auto",
        algorithm: Algorithm = "refined",
        use_pheromone: bool = True,
        population_size: int | None = None,
        random_state: int | np.random.RandomState | None = None,
        n_jobs: int | None = -1,
    ) -> None:
        self.n_clusters = n_clusters
        self.max_clusters = max_clusters
        self.index = index
        self.standardize = standardize
        self.max_depth = max_depth
        self.min_samples_leaf = min_samples_leaf
        self.max_time = max_time
        self.max_iter = max_iter
        self.algorithm = algorithm
        self.use_pheromone = use_pheromone
        self.population_size = population_size
        self.random_state = random_state
        self.n_jobs = n_jobs

    @classmethod
    def paper(cls, **overrides: Any) -> Self:
        """The colony of `ACOTreeClassifier.paper`, with the Davies-Bouldin index as its fitness."""
        settings: dict[str, Any] = {"algorithm": "paper", "index": "davies_bouldin", "max_depth": 5}
        return cls(**settings | overrides)

    @with_callbacks
    def fit(self, X: ArrayLike, y: None = None) -> Self:
        """Search for the tree. `X` has shape (n_samples, n_features), and no missing values."""
        started = time.perf_counter()
        self.__dict__.pop("tree_", None)
        check_option("index", self.index, *_SEARCH_ROWS)
        clusters = (2, check_count("max_clusters", self.max_clusters, 2))
        if self.n_clusters is not None:
            clusters = (check_count("n_clusters", self.n_clusters),) * 2
        table = seen = as_table(self, X, reset=True)
        assert_all_finite(table, input_name="X")
        settings = self._colony_settings(len(table), started)
        limit = _SEARCH_ROWS[self.index]
        if self.max_time is not None:
            # The distances must be ready well within the time.
            limit = min(limit, 200 + int((self.max_time * _DISTANCE_TERMS / table.shape[1]) ** 0.5))
        if len(table) > limit:
            seen = table[
                np.random.default_rng(settings.seed).choice(len(table), limit, replace=False)
            ]
            settings = settings._replace(min_leaf=ceil(settings.min_leaf * limit / len(table)))
        # Distances are kept in float32, so they are brought near 1. No index depends on the unit.
        centres = np.median(seen, axis=0).astype(np.float64)
        scales = np.abs(seen - centres).max(axis=0).clip(np.finfo(float).tiny)
        if check_flag("standardize", self.standardize):
            scales = np.where(
                np.ptp(seen, axis=0) > 0, scales * ((seen - centres) / scales).std(axis=0), 1
            )
        else:
            scales = np.full_like(scales, scales.max())

        data = (seen, centres.tolist(), scales.tolist())
        with self._reporting(_core.COLONY_STEPS, X, y) as on_step:
            fitted = _core.fit_cluster_tree(settings, data, clusters, self.index, on_step)
            # Clusters of identical rows have no width, which the search rates as merely huge.
            self.indices_ = {
                size: value if value < _LARGEST_FINITE_DUNN else np.inf
                for size, value in self._store(fitted).items()
            }
            self.index_: float = self.indices_[self.tree_.n_leaves]
        for tree in (self.tree_, *self.trees_.values()):
            sizes = np.bincount(tree.apply(table, self.n_jobs), minlength=tree.node_count)
            for node in np.flatnonzero(~tree.is_leaf)[::-1]:
                sizes[node] = sizes[tree.children_left[node]] + sizes[tree.children_right[node]]
            tree.counts, tree.value = sizes[:, None], sizes[:, None].astype(np.float64)
        self.n_clusters_ = self.tree_.n_leaves
        self.labels_ = self.tree_.leaf_numbers[self.tree_.apply(table, self.n_jobs)]
        return self

    def predict(self, X: ArrayLike) -> NDArray[np.intp]:
        """Return the cluster whose rule each row meets."""
        leaves = self.apply(X)
        return self.tree_.leaf_numbers[leaves]

    def with_leaves(self, n_leaves: int) -> Self:
        """Return a copy that predicts with the best tree of that size. It has no `labels_`."""
        resized = super().with_leaves(n_leaves)
        resized.n_clusters_ = resized.tree_.n_leaves
        resized.index_ = self.indices_[resized.n_clusters_]
        resized.__dict__.pop("labels_", None)
        return resized
