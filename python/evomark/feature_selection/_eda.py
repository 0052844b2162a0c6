"""The search for modules with an estimation-of-distribution algorithm."""

import warnings
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from evomark import _core
from evomark._progress import ProgressMixin, with_callbacks
from evomark._splits import deal, number_groups
from evomark._tables import as_table
from evomark._validation import (
    check_classes,
    check_count,
    check_flag,
    check_jobs,
    check_option,
    check_real,
    check_size,
    draw_seed,
    encode_classes,
    optional_count,
)
from evomark.feature_selection._base import EmptySelectionWarning, Selector
from evomark.feature_selection._judge import Judge

_LARGEST_UNCAPPED = 50
_MAX_CLASSES = 100
_MAX_POPULATION = 100_000
_MAX_RESAMPLES = 10_000


class EdaSettings(NamedTuple):
    paper: bool
    max_size: int
    population: int
    generations: int
    tournament: int
    smoothing: float
    elitism: bool
    seed: int
    n_jobs: int | None


class EDASelector(ProgressMixin, Selector):
    """A small panel of features, including those that matter only together.

    Each generation selects panels by tournament, fits a dependency tree to them, and samples the
    next from it. The default first screens features alone and in pairs, and works on ranks, so
    units and logarithms change nothing. NaN is a missing value. The selector sees the labels, so
    score it only inside cross-validation.

    "Together" means a contrast between correlated features. The screen does not see an XOR, for
    which `ACOTreeClassifier` is the tool, nor that a value's being missing follows the class.

    Parameters
    ----------
    max_features : int or None, default=10
        At most 200. Each feature must earn its place, so the panel may be smaller, but noise
        can still get in: see `stability_`. None means 50, or no cap for the paper's algorithm.
    estimator : scikit-learn classifier or None, default=None
        If given, a panel's fitness is its cross-validated score, which is far slower. The default
        algorithm still searches only the 200 or so features that pass its screen.
    scoring : str or callable, default="balanced_accuracy"
    cv : int, splitter or iterable of splits, default=3
        These two are used with `estimator`. A number makes stratified folds that keep groups whole.
    n_resamples : "auto" or int, default="auto"
        How often the whole search is repeated on half of the rows or groups, for
        `stability_`. It does not change the panel. "auto" is 20, but 0 with an `estimator` or the
        paper's algorithm.
    algorithm : {"refined", "paper"}, default="refined"
        See `paper`.
    population_size : int or None, default=None
        None means 128, or 32 with an `estimator`.
    n_generations : int or None, default=None
        None means 25, or 10 with an `estimator`.
    tournament_size : int, default=3
    smoothing : float, default=0.1
        The share of each probability that comes from the starting distribution.
    elitism : bool, default=True
        Whether the best tenth lives on.
    random_state : int, RandomState or None, default=None
        One seed gives one panel on any number of threads.
    n_jobs : int or None, default=-1

    Attributes
    ----------
    support_ : ndarray of shape (n_features,)
    fitness_ : float
        On the training data. It is no estimate of accuracy.
    panels_ : dict of int to ndarray
        The columns of the fittest panel of each size.
    panel_fitness_ : dict of int to float
    stability_ : ndarray of shape (n_features,)
        The share of resamples that chose each feature; NaN without resamples.
    history_ : dict of ndarray
        For each generation: "min_fitness", "mean_fitness", "max_fitness", "min_size", "mean_size"
        and "max_size".
    dependency_tree_ : dict of ndarray
        The last model's edges: "parent" and "child" columns, and their "information" in nats.
        They describe the search, not biology.

    Examples
    --------
    >>> from evomark.datasets import make_methylation
    >>> X, y, planted = make_methylation(n_features=500, random_state=0)
    >>> bool(EDASelector(random_state=0).fit(X, y).support_[planted].all())
    True
    """

    def __init__(
        self,
        max_features: int | None = 10,
        *,
        estimator: Any = None,
        scoring: Any = "balanced_accuracy",
        cv: Any = 3,
        n_resamples: Literal["auto"] | int = "auto",
        algorithm: Literal["refined", "paper"] = "refined",
        population_size: int | None = None,
        n_generations: int | None = None,
        tournament_size: int = 3,
        smoothing: float = 0.1,
        elitism: bool = True,
        random_state: int | np.random.RandomState | None = None,
        n_jobs: int | None = -1,
    ) -> None:
        self.max_features = max_features
        self.estimator = estimator
        self.scoring = scoring
        self.cv = cv
        self.n_resamples = n_resamples
        self.algorithm = algorithm
        self.population_size = population_size
        self.n_generations = n_generations
        self.tournament_size = tournament_size
        self.smoothing = smoothing
        self.elitism = elitism
        self.random_state = random_state
        self.n_jobs = n_jobs

    @classmethod
    def paper(cls, **overrides: Any) -> Self:
        """The search of Rhee, Kim and Zhang (2018), over all features from a density of 0.5.

        The fitness is a perceptron's training accuracy, less the share of features used. It
        overfits readily. The paper gives no population or tournament size; these are ours.
        """
        settings: dict[str, Any] = {
            "algorithm": "paper",
            "max_features": None,
            "population_size": 200,
            "n_generations": 60,
            "tournament_size": 4,
            "smoothing": 0.0,
            "elitism": False,
        }
        return cls(**settings | overrides)

    @with_callbacks
    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Search for the panel.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
        y : array-like of shape (n_samples,)
        groups : array-like of shape (n_samples,), default=None
            Patients, say. A group's rows of one class count as one sample, and a group stays on
            one side of every inner split and resample.
        """
        self.__dict__.pop("support_", None)
        table = as_table(self, X, reset=True)
        self.classes_, classes = encode_classes(y, len(table))
        check_classes(self.classes_, most=_MAX_CLASSES)
        units = np.arange(len(table)) if groups is None else number_groups(groups, len(table))
        _, cell, repeats = np.unique(
            units * len(self.classes_) + classes, return_inverse=True, return_counts=True
        )
        settings, rows = self._settings(), np.arange(len(table))
        population = check_count("population_size", settings.population, 2, _MAX_POPULATION)
        check_size("population_size x max_features", population, settings.max_size)
        resamples = self._resamples(classes, units, settings.seed)
        judge = None
        if self.estimator is not None:
            labels = self.classes_[classes]
            judge = Judge(self, table, labels, groups, [rows, *resamples], settings.seed)

        data = (table, classes.tolist(), (1 / repeats[cell]).tolist())
        samples = (rows.tolist(), [it.tolist() for it in resamples])
        with self._reporting(settings.generations + len(resamples), X, y) as on_step:
            found, panels = _core.search_modules(settings, data, samples, judge, on_step)
            self._store(found, panels)
        if not found["stands_out"]:
            warnings.warn(
                "No feature or pair stands out from what noise would give among "
                f"{self.n_features_in_} features, so the panel is probably chance.",
                EmptySelectionWarning,
                stacklevel=3,
            )
        return self

    def _settings(self) -> EdaSettings:
        check_option("algorithm", self.algorithm, "refined", "paper")
        paper, slow = self.algorithm == "paper", self.estimator is not None
        uncapped = self.n_features_in_ if paper else _LARGEST_UNCAPPED
        return EdaSettings(
            paper=paper,
            max_size=min(
                optional_count("max_features", self.max_features) or uncapped, self.n_features_in_
            ),
            population=optional_count("population_size", self.population_size)
            or (32 if slow else 128),
            generations=optional_count("n_generations", self.n_generations) or (10 if slow else 25),
            tournament=check_count("tournament_size", self.tournament_size),
            smoothing=check_real("smoothing", self.smoothing),
            elitism=check_flag("elitism", self.elitism),
            seed=draw_seed(self.random_state),
            n_jobs=check_jobs(self.n_jobs),
        )

    def _resamples(
        self, classes: NDArray[np.intp], units: NDArray[np.intp], seed: int
    ) -> list[NDArray[np.intp]]:
        """Stratified halves and their complements, less any that would hold one class."""
        if isinstance(self.n_resamples, str) and self.n_resamples == "auto":
            count = 20 if self.estimator is None and self.algorithm == "refined" else 0
        else:
            count = check_count("n_resamples", self.n_resamples, 0, _MAX_RESAMPLES)
        check_size("n_resamples x rows", count, len(classes))
        random = np.random.default_rng(seed)
        deals = [deal(classes, units, 2, random) for _ in range(0, count, 2)]
        subsets = [np.flatnonzero(parts != part) for parts in deals for part in range(2)]
        return [rows for rows in subsets[:count] if np.ptp(classes[rows])]

    def _store(self, found: dict[str, Any], resampled: list[list[int]]) -> None:
        self.fitness_: float = found["fitness"]
        self.panels_ = {len(panel): np.array(panel) for panel, _ in found["panels"]}
        self.panel_fitness_ = {len(panel): fitness for panel, fitness in found["panels"]}
        self.stability_ = np.full(self.n_features_in_, np.nan)
        if resampled:
            picks = np.bincount(np.concatenate(resampled), minlength=self.n_features_in_)
            self.stability_ = picks / len(resampled)
        names = [f"{it}_{curve}" for curve in ("fitness", "size") for it in ("min", "mean", "max")]
        self.history_ = dict(zip(names, np.reshape(found["curves"], (-1, 6)).T, strict=True))
        parent, child, information = np.reshape(found["edges"], (-1, 3)).T
        self.dependency_tree_ = {
            "parent": parent.astype(np.intp),
            "child": child.astype(np.intp),
            "information": information,
        }
        self._select(found["best"])
