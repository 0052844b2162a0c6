"""Turns users' m, r and scales into the plain values that the core takes and range-checks."""

from collections.abc import Iterable
from itertools import islice, product
from numbers import Integral, Real
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

Measure: TypeAlias = Literal["sample", "approximate"]
NanPolicy: TypeAlias = Literal["raise", "omit"]

MAX_AXIS = 100_000


class Grid(NamedTuple):
    m: list[int]
    r: list[float]
    scales: list[int]
    relative: bool
    delay: int
    allow_gaps: bool

    def triples(self) -> list[tuple[int, float, int]]:
        return list(product(self.m, self.r, self.scales))


def make_grid(
    m: int | Iterable[int],
    r: float | Iterable[float],
    scales: int | Iterable[int],
    relative: bool,
    delay: int,
    nan_policy: NanPolicy,
) -> Grid:
    if nan_policy not in ("raise", "omit"):
        raise ValueError(f'nan_policy must be "raise" or "omit", got {nan_policy!r}')
    if not isinstance(relative, bool | np.bool_):
        raise ValueError(f"relative must be True or False, got {relative!r}")
    if not np.iterable(scales):
        scales = range(1, _count("scales", scales) + 1)
    return Grid(
        [_count("m", value) for value in _listed("m", m)],
        [_real("r", value) for value in _listed("r", r)],
        [_count("scales", value) for value in _listed("scales", scales)],
        bool(relative),
        _count("delay", delay),
        nan_policy == "omit",
    )


def _listed(name: str, values: Any) -> list[Any]:
    if isinstance(values, int | float | str) or not np.iterable(values):
        return [values]
    listed = list(islice(values, MAX_AXIS + 1))
    if len(listed) > MAX_AXIS:
        raise ValueError(f"{name} has more than the limit of {MAX_AXIS} values")
    return listed


def _count(name: str, value: Any) -> int:
    if isinstance(value, bool) or not isinstance(value, int | Integral) or not 0 < value < 2**31:
        raise ValueError(f"{name} must be a positive integer below 2**31, got {value!r}")
    return int(value)


def _real(name: str, value: Any) -> float:
    if isinstance(value, bool) or not isinstance(value, float | Real):
        raise ValueError(f"{name} must be a number, got {value!r}")
    return float(value)
