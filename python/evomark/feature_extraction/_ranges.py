"""The values of m, r and scale that a search may try. None of them depends on labels."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from evomark._signals import Floats, Signals
from evomark._validation import check_count, check_real
from evomark.entropy._grid import MAX_AXIS

_Number = TypeVar("_Number", int, float)

_FEWEST_POINTS = 50
_LARGEST_M = 8
_LARGEST_FUZZY_M = 3
_MOST_FUZZY_POINTS = 1000
_MOST_SCALES = 100
_STEPS_PER_DECADE = 10
# Below this share of a typical step between samples, hardly anything matches even at coarse
# scales; above this many SDs, nearly everything does.
_SHARE_OF_STEP = 1 / 30
_MOST_SDS = 3.2


def largest_scale(signals: Signals) -> int:
    """The coarsest scale that leaves every signal enough points to measure."""
    return max(1, int(signals.lengths.min()) // _FEWEST_POINTS)


def dimensions(m_range: Any, fuzzy: bool) -> range:
    largest = _LARGEST_FUZZY_M if fuzzy else _LARGEST_M
    low, high = (1, largest) if m_range is None else _bounds("m_range", m_range, check_count)
    return range(low, high + 1)


def scales(scale_range: Any, signals: Signals, fuzzy: bool) -> list[int] | range:
    low, high = 1, largest_scale(signals)
    if fuzzy:
        low = min(high, -(-int(signals.lengths.max()) // _MOST_FUZZY_POINTS))
    if scale_range is not None:
        low, high = _bounds("scale_range", scale_range, check_count)
        high = max(low, min(high, int(signals.lengths.min())))
        if high - low < _MOST_SCALES:
            return range(low, high + 1)
    # Neighbouring coarse scales say much the same, so they are thinned.
    return sorted({low, *(round(scale) for scale in _decade_steps(low, high))})


def tolerances(
    r_range: Any, count: int | None, spreads: Floats, relative: bool, fuzzy: bool
) -> list[float]:
    """Log-spaced values, rounded to read well. `spreads` holds each signal's SD and mean step."""
    if r_range is None:
        low, high = _natural_range(spreads, relative)
        if fuzzy:
            # Its r divides a squared distance, and a tighter one would all but count matches.
            low, high = (10 * low) ** 2, high**2
            low = min(low, high / 100)
        if count is None:
            return sorted({_rounded(r, 2) for r in _decade_steps(low, high)})
    else:
        low, high = _bounds("r_range", r_range, check_real)
        if not 0 < low <= high < np.inf:
            raise ValueError(f"r_range must be above 0 and finite, got {r_range!r}")
    if count is None:
        count = int(np.ceil(_STEPS_PER_DECADE * (np.log10(high) - np.log10(low)))) + 1
    check_count("n_tolerances", count, highest=MAX_AXIS)
    inner = (_rounded(r, max(3, len(str(count)))) for r in np.geomspace(low, high, count)[1:-1])
    return sorted({*(low, high)[:count], *(r for r in inner if low < r < high)})


def _natural_range(spreads: Floats, relative: bool) -> tuple[float, float]:
    sd, step = spreads[(spreads > 0).all(axis=1)].T
    if not sd.size:
        raise ValueError("every signal is constant or too short, so no r can tell them apart")
    if relative:
        sd, step = sd / sd, step / sd
    # Quartiles, so that channels in other units are in reach but one odd signal is ignored.
    return float(np.quantile(step, 0.25) * _SHARE_OF_STEP), float(np.quantile(sd, 0.75) * _MOST_SDS)


def _decade_steps(low: float, high: float) -> list[float]:
    """Powers of ten on one fixed ladder, so that all folds choose among the same values."""
    first, last = _STEPS_PER_DECADE * np.log10([low, high])
    return [
        10 ** (step / _STEPS_PER_DECADE) for step in range(int(np.ceil(first)), int(last // 1) + 1)
    ]


def _rounded(value: float, digits: int) -> float:
    return float(f"{value:.{digits}g}")


def _bounds(name: str, pair: Any, check: Callable[[str, Any], _Number]) -> tuple[_Number, _Number]:
    if np.shape(pair) != (2,):
        raise ValueError(f"{name} must be None or a pair (lowest, highest), got {pair!r}")
    low, high = (check(f"each end of {name}", end) for end in pair)
    if low > high:
        raise ValueError(f"{name} is empty: its lowest value {low} is above its highest {high}")
    return low, high
