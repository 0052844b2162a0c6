"""Turns users' measure, m, r and scales into the plain values that the core takes."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import islice, product
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from evomark._validation import check_count, check_flag, check_option, check_real

Measure: TypeAlias = Literal[
    "sample",
    "approximate",
    "fuzzy",
    "permutation",
    "weighted_permutation",
    "dispersion",
    "distribution",
]
Method: TypeAlias = Literal["standard", "composite", "refined"]
NanPolicy: TypeAlias = Literal["raise", "omit"]

MAX_AXIS = 100_000
MAX_COLUMNS = 1_000_000
MAX_RESULTS = 200_000_000
# Each measure's own options, with their defaults.
OPTIONS: dict[str, dict[str, Any]] = {
    "sample": {},
    "approximate": {},
    "fuzzy": {"n": 2.0},
    "permutation": {"normalize": False},
    "weighted_permutation": {"normalize": False},
    "dispersion": {"n_classes": 6, "normalize": False},
    "distribution": {"n_bins": 512},
}
WITHOUT_R = ("permutation", "weighted_permutation", "dispersion", "distribution")
_MAX_CLASSES = 256


class MeasureSettings(NamedTuple):
    name: str
    power: float = 2.0
    edges: tuple[float, ...] = ()
    bins: int = 0
    normalize: bool = False


class Grid(NamedTuple):
    measure: MeasureSettings
    m: list[int]
    r: list[float]
    scales: list[int]
    relative: bool
    delay: int
    method: str
    allow_gaps: bool

    def triples(self) -> NDArray[np.float64]:
        """Every (m, r, scale), with the scale changing fastest."""
        if not 0 < (count := len(self.m) * len(self.r) * len(self.scales)) <= MAX_COLUMNS:
            raise ValueError(f"m, r and scales must give 1 to {MAX_COLUMNS} triples, got {count}")
        return np.array(list(product(self.m, self.r, self.scales)), dtype=np.float64)


def make_grid(
    measure: str,
    m: int | Iterable[int | None] | None,
    r: float | Iterable[float],
    scales: int | Iterable[int],
    relative: bool,
    delay: int,
    nan_policy: NanPolicy,
    method: Method = "standard",
    options: Mapping[str, Any] | None = None,
) -> Grid:
    check_option("nan_policy", nan_policy, "raise", "omit")
    check_option("method", method, "standard", "composite", "refined")
    if not np.iterable(scales):
        scales = range(1, check_count("scales", scales) + 1)
    settings = _measure_settings(measure, options or {})
    usual_m = 3 if measure.endswith("permutation") else 2
    return Grid(
        settings,
        [usual_m if it is None else check_count("m", it) for it in _listed("m", m)],
        [check_real("r", value) for value in _listed("r", r)],
        [check_count("scales", value) for value in _listed("scales", scales)],
        check_flag("relative", relative),
        check_count("delay", delay),
        method,
        nan_policy == "omit",
    )


def point_grid(measure: str, m: int | None, r: float, *conventions: Any, **options: Any) -> Grid:
    """One m and r at scale 1. On a short signal, checking them takes as long as measuring it."""
    try:
        return _cached_point_grid(measure, m, r, *conventions, **options)
    except TypeError:
        return _cached_point_grid.__wrapped__(measure, m, r, *conventions, **options)


@lru_cache(typed=True)
def _cached_point_grid(
    measure: str,
    m: int | None,
    r: float,
    relative: bool,
    delay: int,
    nan_policy: NanPolicy,
    **options: Any,
) -> Grid:
    return make_grid(measure, [m], [r], [1], relative, delay, nan_policy, options=options)


def _measure_settings(measure: str, given: Mapping[str, Any]) -> MeasureSettings:
    check_option("measure", measure, *OPTIONS)
    if unknown := given.keys() - OPTIONS[measure].keys():
        raise ValueError(
            f"{measure} entropy has no option {min(unknown)!r}; it takes {list(OPTIONS[measure])}"
        )
    options = OPTIONS[measure] | dict(given)
    if not options:
        return MeasureSettings(measure)
    if not 0 < (power := check_real("n", options.get("n", 2.0))) < np.inf:
        raise ValueError(f"n must be finite and above 0, got {power}")
    edges: tuple[float, ...] = ()
    if "n_classes" in options:
        from statistics import NormalDist

        classes = check_count("n_classes", options["n_classes"], 2, _MAX_CLASSES)
        edges = tuple(NormalDist().quantiles(classes))
    bins = check_count("n_bins", options.get("n_bins", 2), 2)
    return MeasureSettings(
        measure, power, edges, bins, check_flag("normalize", options.get("normalize", False))
    )


def _listed(name: str, values: Any) -> list[Any]:
    if isinstance(values, int | float | str) or not np.iterable(values):
        return [values]
    listed = list(islice(values, MAX_AXIS + 1))
    if len(listed) > MAX_AXIS:
        raise ValueError(f"{name} has more than the limit of {MAX_AXIS} values")
    return listed
