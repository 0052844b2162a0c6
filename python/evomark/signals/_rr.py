"""Cleaning a series of intervals between heartbeats."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy.ndimage import median_filter

from evomark._signals import Floats
from evomark._validation import check_option, check_real

_NEIGHBOURS = 41


def clean_rr(
    rr: ArrayLike,
    *,
    limits: tuple[float, float] = (0.3, 2.0),
    max_change: float | None = None,
    unit: Literal["auto", "s", "ms"] = "auto",
    rejected: Literal["drop", "nan"] = "drop",
) -> Floats:
    """Remove the intervals that gaps and detection errors leave in an RR series.

    One gap can multiply the SD, and with it a relative r, so clean before measuring entropy.

    Parameters
    ----------
    rr : array-like of shape (n_intervals,)
    limits : (shortest, longest), default=(0.3, 2.0)
        In seconds, whatever the unit. These suit adult humans.
    max_change : float or None, default=None
        The largest share by which an interval may differ from the median of the 41 around it. 0.2
        removes most ectopic beats, as studies of sinus rhythm need; they can be signs of disease.
    unit : {"auto", "s", "ms"}, default="auto"
        "auto" means milliseconds if the median is above 10. The result keeps the unit.
    rejected : {"drop", "nan"}, default="drop"
        "nan" keeps their places, for ``nan_policy="omit"``.

    Examples
    --------
    >>> clean_rr([569.1, 0.80, 0.82, 0.45, 0.81, 0.79], max_change=0.2)
    array([0.8 , 0.82, 0.81, 0.79])
    """
    check_option("unit", unit, "auto", "s", "ms")
    check_option("rejected", rejected, "drop", "nan")
    series = np.ma.filled(np.ma.asarray(rr, dtype=np.float64), np.nan)
    if series.ndim != 1 or not np.isfinite(series).any():
        raise ValueError(
            f"expected one series of intervals, got shape {series.shape} or no numbers"
        )
    typical = float(np.median(series[np.isfinite(series)]))
    per_second = 1000 if unit == "ms" or (unit == "auto" and typical > 10) else 1
    kept = (series >= limits[0] * per_second) & (series <= limits[1] * per_second)
    if not limits[0] <= typical / per_second <= limits[1]:
        raise ValueError(
            f"the median interval is {typical / per_second:g} s, outside limits={limits}; check "
            "that these are intervals, not beat times or rates, and check the unit"
        )
    if max_change is not None:
        if not check_real("max_change", max_change) > 0:
            raise ValueError(f"max_change must be above 0 or None, got {max_change}")
        local = median_filter(series[kept], _NEIGHBOURS, mode="reflect")
        kept[kept] = np.abs(series[kept] - local) <= max_change * local
    cleaned: Floats = series[kept] if rejected == "drop" else np.where(kept, series, np.nan)
    return cleaned
