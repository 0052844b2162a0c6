"""Stretches of a signal that are missing or flat."""

import numpy as np
from numpy.typing import NDArray

from evomark._signals import Floats

# A lead that is off may still flicker by a bit. This share of a busy second's range allows that.
_FLICKER = 0.015


def runs(mask: NDArray[np.bool_]) -> NDArray[np.intp]:
    """The start and end of each run of True."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)


def still_runs(samples: Floats, fs: float) -> NDArray[np.intp]:
    """The start and end of each stretch that stays the same for a second or more."""
    still = runs(samples[1:] == samples[:-1])
    return np.asarray(still[still[:, 1] - still[:, 0] >= fs] + np.array([0, 1]))


def unusable(samples: Floats, fs: float) -> NDArray[np.bool_]:
    """The samples of an ECG lead that are missing or flat."""
    bad, second = ~np.isfinite(samples), round(fs)
    for start, end in still_runs(samples, fs):
        bad[start:end] = True
    seconds = np.where(bad, np.nan, samples)[: len(samples) // second * second].reshape(-1, second)
    ranges = np.ptp(seconds, axis=1)
    if (known := ranges[~np.isnan(ranges)]).size:
        # One quiet second is only a slow heart.
        for start, end in runs(ranges < _FLICKER * np.percentile(known, 90)):
            bad[start * second : end * second] |= end - start > 2
    return bad


def bridged(samples: Floats, bad: NDArray[np.bool_]) -> Floats:
    """With straight lines across the bad samples, so that a filter can pass over them."""
    if bad.all() or not bad.any():
        return samples
    good = np.flatnonzero(~bad)
    return np.asarray(np.interp(np.arange(len(samples)), good, samples[good]))
