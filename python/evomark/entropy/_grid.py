"""Turns users' m, r and scales into the plain values that the core takes and range-checks."""

from collections.abc import Iterable
from itertools import islice, product
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from evomark._validation import check_count, check_flag, check_option, check_real

Measure: TypeAlias = Literal["sample", "approximate"]
NanPolicy: TypeAlias = Literal["raise", "omit"]

MAX_AXIS = 100_000
MAX_COLUMNS = 1_000_000


class Grid(NamedTuple):
    m: list[int]
    r: list[float]
    scales: list[int]
    relative: bool
    delay: int
    allow_gaps: bool

    def triples(self) -> NDArray[np.float64]:
        """Every (m, r, scale), with the scale changing fastest."""
        if not 0 < (count := len(self.m) * len(self.r) * len(self.scales)) <= MAX_COLUMNS:
            raise ValueError(f"m, r and scales must give 1 to {MAX_COLUMNS} triples, got {count}")
        return np.array(list(product(self.m, self.r, self.scales)), dtype=np.float64)


def make_grid(
    m: int | Iterable[int],
    r: float | Iterable[float],
    scales: int | Iterable[int],
    relative: bool,
    delay: int,
    nan_policy: NanPolicy,
) -> Grid:
    check_option("nan_policy", nan_policy, "raise", "omit")
    if not np.iterable(scales):
        scales = range(1, check_count("scales", scales) + 1)
    return Grid(
        [check_count("m", value) for value in _listed("m", m)],
        [check_real("r", value) for value in _listed("r", r)],
        [check_count("scales", value) for value in _listed("scales", scales)],
        check_flag("relative", relative),
        check_count("delay", delay),
        nan_policy == "omit",
    )


def _listed(name: str, values: Any) -> list[Any]:
    if isinstance(values, int | float | str) or not np.iterable(values):
        return [values]
    listed = list(islice(values, MAX_AXIS + 1))
    if len(listed) > MAX_AXIS:
        raise ValueError(f"{name} has more than the limit of {MAX_AXIS} values")
    return listed
