"""Entropy features whose parameters are searched for."""

from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.spatial.distance import pdist

from evomark import _core
from evomark._progress import ProgressMixin, with_callbacks
from evomark._signals import Floats, Signals, SignalsLike
from evomark._validation import (
    MAX_CLASSES,
    check_classes,
    check_count,
    check_flag,
    check_option,
    check_real,
    draw_seed,
    encode_classes,
)
from evomark.entropy._grid import NanPolicy, make_grid
from evomark.feature_extraction import _ranges
from evomark.feature_extraction._base import EntropyTransformer, Undefined

_ALL_GENERATIONS = 30
_FEWEST_GENERATIONS = 4


class GAMultiscaleEntropy(ProgressMixin, EntropyTransformer):
    """The few (m, r, scale) triples whose entropies best separate the classes.

    The search sees the labels, so score it only inside cross-validation, as a `Pipeline` step.
    A triple that is undefined on any training signal is never chosen.

    Parameters
    ----------
    n_components : int, default=5
        The number of output columns. With several channels, the search also picks the channel.
    measure : {"sample", "approximate", "fuzzy"}, default="sample"
        Fuzzy entropy takes time quadratic in the length, so its default ranges are narrower: m up
        to 3, and scales that leave at most 1,000 points.
    objective : {"joint", "paper"}, default="joint"
        "joint" chooses triples that separate the classes together, by a regularised Fisher
        criterion, with one search for each. "paper" is the squared difference of class means; it
        runs one search and keeps the best triple of each of the best scales.
    search : {"ga", "ecga", "islands", "random", "exhaustive"}, default="islands"
    m_range, r_range, scale_range : (lowest, highest) or None, default=None
        None follows the data: m from 1 to 8; r from a thirtieth of the mean step between samples
        to 3.2 SD; ten scales a decade, up to the one that leaves 50 points. A given
        `scale_range` includes every integer, unless it spans more than 100.
    n_tolerances : int or None, default=None
        How many log-spaced values of r to consider. None means ten a decade.
    population_size : int, default=16
    n_generations : int or None, default=None
        For each search, the random first generation included. None shares 30 among the searches,
        with at least 4 for each.
    crossover_rate : float, default=0.9
        The share of children made by crossover; the rest are copies.
    mutation_rate : float, default=0.1
        For each gene. Above 0, a child also mutates until it is new, and moves to the best of the
        eight values of m that one pass measures.
    elitism : bool, default=True
        Whether parents compete with their children for a place.
    n_islands : int, default=4
        For ``search="islands"``; they share `population_size`.
    relative, delay, nan_policy, n_jobs
        As in `evomark.entropy.sample_entropy`.
    undefined : {"replace", "nan", "raise"}, default="replace"
        For new signals, as in `EntropyFeatures`.
    random_state : int, RandomState or None, default=None
        One seed gives one result on any number of threads.

    Attributes
    ----------
    parameters_ : ndarray of shape (n_components, 3)
        The (m, r, scale) of each output column, by rising scale.
    channels_ : ndarray of shape (n_components,)
    classes_ : ndarray of shape (n_classes,)
    fitness_ : float
        The objective on the training data. It is no estimate of accuracy.
    group_means_, group_sds_ : ndarray of shape (n_classes, n_components)
        Of the training entropies (ddof 1).
    distance_ : float
        The Euclidean distance between rows of `group_means_`, averaged over pairs of classes.
    curves_ : dict
        The best single triple found at each scale: arrays "scale", "m", "r", "channel" and
        "fitness"; "mean" and "sd" of shape (n_classes, n_scales); and their "distance".
    history_ : dict of ndarray
        For each generation: "component", "generation", "best_fitness", "mean_fitness", and
        "n_measured", the distinct triples so far.
    fill_values_ : ndarray of shape (n_components,)

    Examples
    --------
    >>> from evomark.datasets import make_spectra
    >>> X, y = make_spectra(30, 1000, random_state=0)
    >>> GAMultiscaleEntropy(3, random_state=0).fit_transform(X, y).shape
    (30, 3)
    """

    nan_policy: NanPolicy

    def __init__(
        self,
        n_components: int = 5,
        *,
        measure: Literal["sample", "approximate", "fuzzy"] = "sample",
        objective: Literal["joint", "paper"] = "joint",
        search: Literal["ga", "ecga", "islands", "random", "exhaustive"] = "islands",
        m_range: tuple[int, int] | None = None,
        r_range: tuple[float, float] | None = None,
        scale_range: tuple[int, int] | None = None,
        n_tolerances: int | None = None,
        population_size: int = 16,
        n_generations: int | None = None,
        crossover_rate: float = 0.9,
        mutation_rate: float = 0.1,
        elitism: bool = True,
        n_islands: int = 4,
        relative: bool = True,
        delay: int = 1,
        nan_policy: NanPolicy = "raise",
        undefined: Undefined = "replace",
        random_state: int | np.random.RandomState | None = None,
        n_jobs: int | None = -1,
    ) -> None:
        self.n_components = n_components
        self.measure = measure
        self.objective = objective
        self.search = search
        self.m_range = m_range
        self.r_range = r_range
        self.scale_range = scale_range
        self.n_tolerances = n_tolerances
        self.population_size = population_size
        self.n_generations = n_generations
        self.crossover_rate = crossover_rate
        self.mutation_rate = mutation_rate
        self.elitism = elitism
        self.n_islands = n_islands
        self.relative = relative
        self.delay = delay
        self.nan_policy = nan_policy
        self.undefined = undefined
        self.random_state = random_state
        self.n_jobs = n_jobs

    @classmethod
    def paper(cls, **overrides: Any) -> Self:
        """The search of To and Pham (2011): 1,000 x 500, crossover 0.9 and no mutation.

        The paper gives no ranges; these cover every triple in its tables.
        """
        settings: dict[str, Any] = {
            "objective": "paper",
            "search": "ga",
            "population_size": 1000,
            "n_generations": 500,
            "crossover_rate": 0.9,
            "mutation_rate": 0.0,
            "elitism": False,
            "m_range": (1, 50),
            "r_range": (0.01, 0.5),
            "scale_range": (1, 50),
            "n_tolerances": 1000,
        }
        return cls(**settings | overrides)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags

    @with_callbacks
    def _choose_columns(self, signals: Signals, X: SignalsLike, y: ArrayLike | None) -> None:
        self._check_search_settings()
        self.classes_, class_of_row = encode_classes(y, signals.shape[0])
        check_classes(self.classes_, most=MAX_CLASSES)
        fuzzy = self.measure == "fuzzy"
        spreads = np.array(_core.spreads(signals, self.nan_policy == "omit", self.n_jobs))
        grid = make_grid(
            self.measure,
            _ranges.dimensions(self.m_range, fuzzy),
            _ranges.tolerances(self.r_range, self.n_tolerances, spreads, self.relative, fuzzy),
            _ranges.scales(self.scale_range, signals, fuzzy),
            self.relative,
            self.delay,
            self.nan_policy,
        )
        n_searches = self.n_components if self.objective == "joint" else 1
        generations = max(_FEWEST_GENERATIONS, -(-_ALL_GENERATIONS // n_searches))
        if self.n_generations is not None:
            generations = check_count("n_generations", self.n_generations)
        seed = draw_seed(self.random_state)
        with self._reporting(n_searches * generations, X, y) as on_step:
            tuned = _core.tune_entropy(
                self, signals, class_of_row.tolist(), grid, (generations, seed), on_step
            )
            chosen = _as_curves(tuned["chosen"])
            self.parameters_ = np.column_stack([chosen["m"], chosen["r"], chosen["scale"]])
            self.channels_ = chosen["channel"]
            self.group_means_, self.group_sds_ = chosen["mean"], chosen["sd"]
            self.distance_: float = chosen["distance"]
            self.fitness_: float = tuned["fitness"]
            self.curves_ = _as_curves(tuned["best_per_scale"])
            self.history_ = _as_columns(tuned["history"])

    def _check_search_settings(self) -> None:
        for name in ("n_components", "population_size", "n_islands"):
            check_count(name, getattr(self, name))
        for name in ("crossover_rate", "mutation_rate"):
            check_real(name, getattr(self, name))
        check_flag("elitism", self.elitism)
        check_option("measure", self.measure, "sample", "approximate", "fuzzy")
        check_option("objective", self.objective, "joint", "paper")
        check_option("search", self.search, "ga", "ecga", "islands", "random", "exhaustive")

    def _measure(self, signals: Signals) -> Floats:
        columns = []
        for channel, (m, r, scale) in zip(self.channels_, self.parameters_, strict=True):
            grid = make_grid(
                self.measure, int(m), r, [int(scale)], self.relative, self.delay, self.nan_policy
            )
            columns.append(_core.entropy(signals.channel(channel), grid, self.n_jobs))
        return np.column_stack(columns)


def _as_columns(records: list[dict[str, Any]]) -> dict[str, NDArray[Any]]:
    return {key: np.array([record[key] for record in records]).T for key in records[0]}


def _as_curves(choices: list[dict[str, Any]]) -> dict[str, Any]:
    columns = _as_columns(choices)
    return {**columns, "distance": float(pdist(columns["mean"]).mean())}
