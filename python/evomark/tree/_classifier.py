"""The ant-colony decision tree classifier."""

import time
import warnings
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_array
from sklearn.utils.class_weight import compute_class_weight

from evomark import _core
from evomark._progress import with_callbacks
from evomark._signals import Floats
from evomark._splits import inner_folds, number_groups
from evomark._tables import as_table
from evomark._validation import (
    MAX_CLASSES,
    check_classes,
    check_real,
    encode_classes,
    optional_count,
)
from evomark.tree._base import Algorithm, ColonyTree, MaxIter

# With fewer rows, a held-out fold says nothing about the size.
_FEWEST_TO_VALIDATE = 20
# Fewer patients could never show a split to be real, however clear it is.
_FEWEST_UNITS = 12
# Even a validated leaf must put right this share of the weight.
_NEGLIGIBLE = 1e-6


class ACOTreeClassifier(ClassifierMixin, ColonyTree):
    """A small decision tree with nearly the fewest training errors for its size.

    The search minimises the weighted error rate plus ``leaf_penalty`` for each leaf. It starts from
    CART, so it never does worse than CART on that objective. NaN is a missing value, and each split
    learns where to send it.

    Parameters
    ----------
    max_depth : int or None, default=None
        At most 200, which is what None means.
    max_leaf_nodes : int or None, default=16
    leaf_penalty : "auto" or float, default="auto"
        The share of the total weight that a leaf must put right to be kept. "auto" chooses the
        number of leaves (up to 256) by cross-validation instead, given at least 20 rows. 0.0
        minimises the training error.
    min_samples_leaf : int or float, default=1
        A number of rows, or a share of them.
    class_weight : dict, "balanced" or None, default=None
        "balanced" gives each class the same total weight, so the objective is balanced error.
    max_time : float or None, default=None
        Seconds after which `fit` returns its best tree so far. A fit that is cut short does not
        reproduce exactly.
    max_iter : "auto", int or None, default="auto"
        "auto" is a fixed amount of work, about two seconds on one core for 16 leaves, or less if
        the search stalls; for the paper's algorithm it is 200 iterations. An int is a number of
        iterations, of which validation takes 60%. None runs until `max_time`.
    cv : int, splitter or iterable of splits, default=5
        The folds that choose the size. A number makes stratified folds that keep groups whole.
    algorithm : {"refined", "paper"}, default="refined"
        See `paper`.
    use_pheromone : bool, default=True
        If False, ants choose features uniformly.
    population_size : int or None, default=None
        None means 32, or for the paper's algorithm the number of features, but at least 10.
    random_state : int, RandomState or None, default=None
        One seed gives one tree on any number of threads.
    n_jobs : int or None, default=-1

    Attributes
    ----------
    tree_ : Tree
    trees_ : dict of int to Tree
        The best tree found of each size that beats all smaller ones. See `with_leaves`.
    training_errors_ : dict of int to float
        Their weighted error rates.
    validation_errors_ : dict of int to float
        The held-out error rate with at most so many leaves; empty without validation. The size
        was chosen on these, so they are a little optimistic.
    classes_ : ndarray of shape (n_classes,)
    feature_importances_ : ndarray of shape (n_features,)
    pheromone_ : ndarray of shape (n_features, n_features)
    trails_ : dict
        The same, sparse: arrays "parent", "child" and "level", and the "background" elsewhere.
    history_ : dict of ndarray
        For each iteration of the final search: "seconds", "best_loss", "mean_loss", "n_leaves",
        "mean_pheromone", "lay_rate" and "evaporation_rate".

    Examples
    --------
    >>> X, y = [[0, 0], [0, 1], [1, 0], [1, 1]] * 10, [0, 1, 1, 0] * 10
    >>> tree = ACOTreeClassifier(random_state=0).fit(X, y)
    >>> tree.get_n_leaves(), tree.score(X, y)
    (4, 1.0)
    """

    _allows_missing = True

    def __init__(
        self,
        max_depth: int | None = None,
        max_leaf_nodes: int | None = 16,
        *,
        leaf_penalty: Literal["auto"] | float = "auto",
        min_samples_leaf: int | float = 1,
        class_weight: dict[Any, float] | Literal["balanced"] | None = None,
        max_time: float | None = None,
        max_iter: MaxIter = "auto",
        cv: Any = 5,
        algorithm: Algorithm = "refined",
        use_pheromone: bool = True,
        population_size: int | None = None,
        random_state: int | np.random.RandomState | None = None,
        n_jobs: int | None = -1,
    ) -> None:
        self.max_depth = max_depth
        self.max_leaf_nodes = max_leaf_nodes
        self.leaf_penalty = leaf_penalty
        self.min_samples_leaf = min_samples_leaf
        self.class_weight = class_weight
        self.max_time = max_time
        self.max_iter = max_iter
        self.cv = cv
        self.algorithm = algorithm
        self.use_pheromone = use_pheromone
        self.population_size = population_size
        self.random_state = random_state
        self.n_jobs = n_jobs

    @classmethod
    def paper(cls, **overrides: Any) -> Self:
        """ACO DTree as Bursa, Huptych and Lhotska (2008) describe it, to a depth of 5.

        Ants build random trees along the pheromone, and a particle swarm tunes the thresholds.
        There is no greedy seed, exact refit or validation. The population grows with the features,
        so on a wide table set `max_time` or `population_size`.
        """
        settings = {
            "algorithm": "paper",
            "max_depth": 5,
            "max_leaf_nodes": None,
            "leaf_penalty": 0.0,
        }
        return cls(**settings | overrides)  # type: ignore[arg-type]

    @with_callbacks
    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Search for the tree.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
        y : array-like of shape (n_samples,)
        sample_weight : array-like of shape (n_samples,), default=None
            Only the proportions matter. Rows of weight 0 are left out.
        groups : array-like of shape (n_samples,), default=None
            Patients, say. A group stays on one side of the folds that choose the size.
        """
        started = time.perf_counter()
        self.__dict__.pop("tree_", None)
        table = as_table(self, X, reset=True)
        self.classes_, classes = encode_classes(y, len(table))
        check_classes(self.classes_, 1, MAX_CLASSES)
        weights = self._weights(classes, sample_weight)
        n_rows = int(np.count_nonzero(weights))
        max_leaves = optional_count("max_leaf_nodes", self.max_leaf_nodes)
        seed = self._colony_settings(n_rows, started).seed
        penalty, folds = _NEGLIGIBLE, []
        if not (isinstance(self.leaf_penalty, str) and self.leaf_penalty == "auto"):
            penalty = check_real('leaf_penalty, unless "auto",', self.leaf_penalty)
        elif n_rows >= _FEWEST_TO_VALIDATE or not isinstance(self.cv, int):
            folds = inner_folds(self.cv, table, classes, groups, seed)

        settings = self._colony_settings(n_rows, started)._replace(seed=seed)
        data = (table, classes.astype(np.uint16), weights)
        validation = (folds, _rows_per_unit(classes, groups) if folds else 1.0)
        n_runs = len(folds) + 2 if folds else 1
        with self._reporting(n_runs * _core.COLONY_STEPS, X, y) as on_step:
            fitted = _core.fit_classifier_tree(
                settings, data, max_leaves, penalty, validation, on_step
            )
            self.training_errors_ = self._store(fitted)
            self.validation_errors_ = dict(enumerate(fitted["validation"], 1))
        if folds and not self.validation_errors_:
            warnings.warn(
                "the search ended before any fold could validate the size, so the tree may be too "
                "large; raise max_time, or set leaf_penalty",
                ConvergenceWarning,
                stacklevel=3,
            )
        return self

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Return the heaviest class of each row's leaf."""
        leaves = self.apply(X)
        return np.asarray(self.classes_[self._class_weights().argmax(axis=1)].take(leaves))

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Return the weighted share of each class among the training rows of each row's leaf."""
        leaves, value = self.apply(X), self._class_weights()
        return np.asarray((value / value.sum(axis=1, keepdims=True)).take(leaves, axis=0))

    @property
    def feature_importances_(self) -> Floats:
        """Gini gains that sum to 1. Half of a split's gain goes to the splits above it."""
        return self._checked_tree().importances(self.n_features_in_)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = self._allows_missing
        return tags

    def _class_weights(self) -> Floats:
        value = self.tree_.value
        totals = value.sum(axis=1)
        if value.shape[1] != len(self.classes_) or not 0 < totals.min() <= totals.max() < np.inf:
            raise ValueError("the fitted tree is corrupted: its class weights are invalid")
        return value

    def _weights(self, classes: NDArray[np.intp], sample_weight: ArrayLike | None) -> Floats:
        weights = np.ones(len(classes))
        if sample_weight is not None:
            given = np.asarray(sample_weight)
            if given.shape not in ((), weights.shape):
                raise ValueError(
                    f"sample_weight has shape {given.shape}, but X has {len(classes)} rows"
                )
            weights *= check_array(
                given.reshape(-1),
                ensure_2d=False,
                ensure_non_negative=True,
                input_name="sample_weight",
            )
        if self.class_weight == "balanced":
            totals = np.bincount(classes, weights)
            weights *= (totals.mean() / np.where(totals > 0, totals, 1))[classes]
        elif self.class_weight is not None:
            labels = self.classes_[classes]
            weights *= compute_class_weight(self.class_weight, classes=self.classes_, y=labels)[
                classes
            ]
        return weights


def _rows_per_unit(classes: NDArray[np.intp], groups: ArrayLike | None) -> float:
    """The rows of a group that is all of one class are together one piece of evidence."""
    if groups is None:
        return 1.0
    units = number_groups(groups, len(classes))
    first = np.unique(units, return_index=True)[1]
    is_pure = np.bincount(units, classes != classes[first][units]) == 0
    alike = np.where(is_pure, np.bincount(units), 1)[units].mean()
    return float(max(1, min(alike, len(classes) / _FEWEST_UNITS)))
