"""Finding heartbeats, and pairing them with annotations."""

import warnings
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.ndimage import percentile_filter
from scipy.signal import butter, sosfilt

from evomark._extras import require
from evomark._signals import Floats
from evomark._validation import check_real
from evomark.signals._stretches import bridged, runs, unusable

_LOWEST_RATE = 80
# A long recording is worked through in parts of about this many seconds, to bound memory.
_PART = 1800
_MARGIN = 10
_BRIDGED = 0.5
_SHORTEST_STRETCH = 3.0
_WIDE_BAND = (3.0, 15.0)


# A missed beat reaches this share of the usual height in that band.
_TALL = 0.6
# Sooner than this after a beat, in seconds, a slow deflection is its T wave.
_T_WAVE = 0.38


def detect_beats(signal: ArrayLike, fs: float) -> NDArray[np.intp]:
    """Find the R peaks of one ECG lead, with sleepecg's Pan-Tompkins detector.

    Long intervals are then searched again for wide ventricular beats.
    Flat and missing (NaN) stretches hold no beats, and the detector starts afresh after any
    that lasts over half a second.

    Returns
    -------
    ndarray of int
        Sample numbers in rising order.
    """
    detect = require("sleepecg", "ecg").detect_heartbeats
    peaks = [np.empty(0, dtype=np.intp)]
    skipped = 0
    for first, own, samples in parts(as_lead(signal, fs), fs):
        bad = unusable(samples, fs)
        samples = bridged(samples, bad)
        for start, end in runs(bad):
            bad[start:end] = end - start > _BRIDGED * fs
        for start, end in runs(~bad):
            if end - start >= _SHORTEST_STRETCH * fs:
                stretch = samples[start:end]
                found = first + start + _corrected(stretch, fs, detect(stretch, fs))
                peaks.append(found[(found >= own.start) & (found < own.stop)])
            else:
                skipped += len(range(max(first + start, own.start), min(first + end, own.stop)))
    if skipped:
        warnings.warn(
            f"{skipped / fs:.1f} s of the signal lie in stretches under {_SHORTEST_STRETCH:g} s, "
            "which are too short to search for beats",
            stacklevel=2,
        )
    return np.concatenate(peaks)


def _corrected(samples: Floats, fs: float, peaks: NDArray[np.intp]) -> NDArray[np.intp]:
    """Mend the detector's two faults around wide beats: it misses them, or marks a P or T wave."""
    if len(peaks) < 3:
        return peaks
    slow = sosfilt(butter(1, _WIDE_BAND, "bandpass", fs=fs, output="sos"), samples - samples[0])
    around = np.arange(-round(0.08 * fs), round(0.08 * fs))
    # After a pause it may settle for the P wave, with the far taller complex just behind.
    behind = np.arange(around[-1], round(0.25 * fs))
    own, later = (np.abs(slow.take(peaks[:, None] + it, mode="clip")) for it in (around, behind))
    is_p_wave = later.max(axis=1) > 4 * own.max(axis=1)
    peaks = np.unique((peaks + is_p_wave * behind[later.argmax(axis=1)]).clip(max=len(slow) - 1))
    near = slow.take(peaks[:, None] + around, mode="clip")
    tall, slopes = _TALL * np.median(np.abs(near).max(axis=1)), np.abs(np.diff(near)).max(axis=1)
    is_t_wave = (np.diff(peaks) < _T_WAVE * fs) & (slopes[1:] < slopes[:-1] / 2)
    peaks = peaks[np.r_[True, ~is_t_wave & (np.diff(peaks) > 0.15 * fs)]]
    intervals = np.diff(peaks)
    longest = 1.4 * percentile_filter(intervals, 25, 31)
    gaps = [(peaks[at], peaks[at + 1], longest[at]) for at in np.flatnonzero(intervals > longest)]
    added = []
    while gaps:
        before, after, limit = gaps.pop()
        start = before + round(_T_WAVE * fs)
        heights = np.abs(slow[start : max(start, after - round(0.3 * fs))])
        if after - before > limit and heights.size and heights.max() > max(tall, heights[0]):
            added.append(found := start + heights.argmax())
            gaps += [(before, found, limit), (found, after, limit)]
    return np.sort(np.r_[peaks, added]).astype(np.intp)


def match_beats(
    peaks: ArrayLike, annotated: ArrayLike, fs: float, tolerance: float = 0.15
) -> NDArray[np.intp]:
    """Pair each peak with an annotated beat within `tolerance` seconds, if mutually nearest.

    Returns
    -------
    ndarray of shape (n_peaks,)
        An index into `annotated`, or -1. No index occurs twice.

    Examples
    --------
    >>> match_beats([98, 130, 500], [100, 900], fs=360)
    array([ 0, -1, -1])
    """
    found, marked = as_positions("peaks", peaks), as_positions("annotated", annotated)
    if not (found.size and marked.size):
        return np.full(len(found), -1)
    # Unlike a binary search, interpolation starts from its last answer. Ties go to the earlier.
    halves = np.arange(0.5, len(marked))
    nearest: NDArray[np.intp] = np.interp(found - 0.25, marked, halves).astype(np.intp)
    beat = marked[nearest]
    lost = np.abs(beat - found) > tolerance * fs
    # Of the peaks around one beat, the nearest wins, or the earlier of two.
    borders = (found[1:] + found[:-1]) >> 1
    lost[1:] |= beat[1:] <= borders
    lost[:-1] |= beat[:-1] > borders
    nearest[lost] = -1
    return nearest


def as_lead(signal: ArrayLike, fs: float) -> NDArray[Any]:
    if not _LOWEST_RATE <= check_real("fs", fs) <= 1e6:
        raise ValueError(f"fs must be at least {_LOWEST_RATE} and at most 1,000,000 Hz, got {fs}")
    lead = (
        np.ma.filled(signal.astype(float), np.nan)
        if isinstance(signal, np.ma.MaskedArray)
        else np.asarray(signal)
    )
    lead = lead[:, 0] if lead.shape[1:] == (1,) else lead
    if lead.ndim != 1 or lead.dtype.kind not in "fiu":
        raise ValueError(
            f"expected the numbers of one lead, got {lead.dtype} of shape {lead.shape}"
        )
    if len(lead) < fs:
        raise ValueError(f"the signal is too short: {len(lead)} samples are under a second")
    return lead


def as_positions(name: str, values: ArrayLike) -> NDArray[np.intp]:
    given = np.asarray(values)
    kind = given.dtype.kind
    if given.ndim != 1 or kind not in "fiu" or (kind == "f" and np.any(given % 1 != 0)):
        raise ValueError(f"{name} must be a list of whole sample numbers, not of seconds")
    positions = given.astype(np.intp, copy=False)
    if (back := (positions[1:] <= positions[:-1]).nonzero()[0]).size:
        raise ValueError(f"{name} must rise, but entry {back[0] + 1} is {positions[back[0] + 1]}")
    return positions


def parts(lead: NDArray[Any], fs: float) -> Iterator[tuple[int, range, Floats]]:
    """Each part's first sample, the samples that it answers for, and its values with margins."""
    count = max(1, round(len(lead) / (_PART * fs)))
    for start, stop in pairwise(np.linspace(0, len(lead), count + 1).astype(int).tolist()):
        first = max(0, start - round(_MARGIN * fs))
        yield first, range(start, stop), lead[first : stop + round(_MARGIN * fs)].astype(np.float64)
