"""A row of features for each heartbeat."""

import warnings
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.ndimage import percentile_filter
from scipy.signal import detrend

from evomark._signals import Floats
from evomark._validation import check_option
from evomark.signals._beat_windows import AFTER, BEFORE, QRS, TIMES, beat_windows, normalised, span
from evomark.signals._beats import as_lead, as_positions, detect_beats, parts
from evomark.signals._stretches import bridged, unusable

if TYPE_CHECKING:
    import pandas as pd

_LOCAL_BEATS = 21
# The percentile that stands for normal beats, even where many are ectopic.
_USUAL = 30
_TINY = 1e-6


def beat_features(
    signal: ArrayLike,
    fs: float,
    peaks: ArrayLike | None = None,
    feature_set: Literal["full", "paper"] = "full",
) -> "pd.DataFrame":
    """Describe each beat of one ECG lead. The result does not depend on its units or polarity.

    Amplitudes and shapes are relative to the typical beat of the same half hour.

    Parameters
    ----------
    signal : array-like of shape (n_times,)
        NaN marks missing samples.
    fs : float
        The sampling rate in Hz, at least 80.
    peaks : array-like of int or None, default=None
        The sample number of every beat, in rising order. None calls `detect_beats`. Rhythm is
        read from these, so choose classes of beat afterwards, not before.
    feature_set : {"full", "paper"}, default="full"
        "paper" gives the amplitudes of Q, R, S and both T waves and three of their ratios, each
        mapped into 0 to 1. "full" gives rhythm and shape.

    Returns
    -------
    DataFrame with one row for each peak
        The index has the levels "sample" and "status". The status is "ok", "edge" for a beat too
        near an end, or "gap" for one that touches a flat or missing stretch. What cannot be
        measured is NaN, which `ACOTreeClassifier` accepts.
    """
    import pandas as pd

    check_option("feature_set", feature_set, "full", "paper")
    lead = as_lead(signal, fs)
    beats = detect_beats(lead, fs) if peaks is None else as_positions("peaks", peaks)
    if beats.size and not 0 <= beats[0] <= beats[-1] < len(lead):
        raise ValueError(
            f"peaks run from {beats[0]} to {beats[-1]}, but the signal has {len(lead)} samples; "
            "are they from another recording or sampling rate?"
        )
    describe = _shape if feature_set == "full" else _paper
    blank = np.ones((1, len(TIMES)), dtype=np.float32)
    columns = {name: np.full(len(beats), np.nan) for name in describe(blank, blank[0])}
    starts, ends = beats - round(BEFORE * fs), beats + round(AFTER * fs) + 1
    status = np.where((starts < 0) | (ends > len(lead)), "edge", "ok").astype(object)
    intervals = np.diff(beats, prepend=np.nan) / fs
    lost = 0
    for first, own, samples in parts(lead, fs):
        bad, rows = unusable(samples, fs), np.arange(*np.searchsorted(beats, [own.start, own.stop]))
        if bad.any():
            lost += int(bad[own.start - first : own.stop - first].sum())
            bad_before = np.r_[0, np.cumsum(bad)]
            at = [bad_before.take(it - first, mode="clip") for it in (starts[rows], ends[rows])]
            status[rows[at[1] > at[0]]] = "gap"
            at = [
                bad_before.take(beats[it] - first, mode="clip") for it in ((rows - 1).clip(0), rows)
            ]
            intervals[rows[at[1] > at[0]]] = np.nan
        if (rows := rows[status[rows] == "ok"]).size:
            windows = beat_windows(bridged(samples, bad), fs, beats[rows] - first)
            on_time = intervals[rows] >= 0.95 * _local(intervals[rows], 50)
            for name, values in describe(*normalised(windows, on_time)).items():
                columns[name][rows] = values
    if lost or not beats.size:
        warnings.warn(
            f"{lost / fs:.3g} s of the signal are flat or missing; of {len(beats)} beats, "
            f'{np.sum(status == "gap")} touch such a stretch and have the status "gap"',
            stacklevel=2,
        )
    if feature_set == "full":
        columns = _rhythm(intervals) | columns
        columns["ectopy"] = _ectopy(columns)
    index = pd.MultiIndex.from_arrays([beats, status.astype(str)], names=["sample", "status"])
    return pd.DataFrame(columns, index=index)


def _local(intervals: Floats, percentile: float) -> Floats:
    known, local = np.isfinite(intervals), np.full(len(intervals), np.nan)
    if known.any():
        smooth = percentile_filter(intervals[known], percentile, _LOCAL_BEATS, mode="reflect")
        local = np.interp(np.arange(len(intervals)), np.flatnonzero(known), smooth)
    return local


def _rhythm(before: Floats) -> dict[str, Floats]:
    after, local = np.roll(before, -1), _local(before, 50)
    return {
        "rr_before": before / local,
        "rr_before_over_slow": before / _local(before, 80),
        "rr_after": after / local,
        "rr_before_over_after": before / after,
    }


def _correlation(beats: Any, typical: Any) -> Any:
    own, usual = beats - beats.mean(axis=1, keepdims=True), typical - typical.mean()
    return own @ usual / (np.linalg.norm(own, axis=1) * np.linalg.norm(usual) + _TINY)


def _relative(values: Any) -> Any:
    """The last value is the typical beat's."""
    return values[:-1] / (values[-1] + _TINY)


def _shape(beats: Any, typical: Any) -> dict[str, Any]:
    both, wide, t_wave = np.vstack([beats, typical]), span(-0.1, 0.14), span(0.14, 0.4)
    height = np.ptp(both[:, QRS], axis=1)
    slopes = np.diff(both[:, wide])
    # Two views of width: the time to climb the complex at its steepest, and at its usual slope.
    rise = height / (np.abs(slopes).max(axis=1) + _TINY)
    width = both[:, wide].std(axis=1) / (_root_mean_square(slopes) + _TINY)
    p_waves = detrend(both[:, span(-0.26, -0.08)])
    qrs_distance, t_distance = (
        _root_mean_square(beats[:, it] - typical[it]) for it in (wide, t_wave)
    )
    return {
        "qrs_likeness": _correlation(beats[:, wide], typical[wide]),
        "beat_likeness": _correlation(beats, typical),
        "qrs_distance": qrs_distance / (_root_mean_square(typical[wide]) + _TINY),
        "qrs_oddness": qrs_distance / (np.percentile(qrs_distance, _USUAL) + _TINY),
        "qrs_local_oddness": qrs_distance / (_local(qrs_distance, _USUAL) + _TINY),
        "t_oddness": t_distance / (np.percentile(t_distance, _USUAL) + _TINY),
        "p_wave": p_waves[:-1] @ p_waves[-1] / (p_waves[-1] @ p_waves[-1] + _TINY**2),
        "qrs_height": _relative(height),
        "qrs_width": _relative(width),
        "qrs_rise": _relative(rise),
    }


def _root_mean_square(values: Any) -> Any:
    return np.sqrt((values**2).mean(axis=-1))


def _ectopy(columns: dict[str, Floats]) -> Floats:
    """Oddness x width x earliness. A tree cannot let one sign make up for another; this does."""
    oddness = np.cbrt(columns["qrs_oddness"] * columns["qrs_local_oddness"] * columns["t_oddness"])
    width = np.sqrt(columns["qrs_width"] * columns["qrs_rise"])
    pause = np.sqrt(np.nan_to_num(columns["rr_after"], nan=1).clip(0.5, 2))
    on_time = np.nan_to_num(columns["rr_before_over_slow"], nan=1).clip(0.5, 1.1)
    return np.asarray(oddness * width * pause / on_time)


def _paper(beats: Any, _: Any) -> dict[str, NDArray[Any]]:
    r, t_wave = beats[:, span(-0.04, 0.04)].max(axis=1), beats[:, span(0.14, 0.4)]
    q, s = beats[:, span(-0.08, 0)].min(axis=1), beats[:, span(0, 0.1)].min(axis=1)
    t_up, t_down = t_wave.max(axis=1), t_wave.min(axis=1)
    amplitudes = {"q": q, "r": r, "s": s, "t_positive": t_up, "t_negative": t_down}
    ratios = {"q_over_r": (q, r), "r_over_s": (r, s), "r_over_t": (r, np.maximum(t_up, -t_down))}
    # Fixed, order-preserving maps: scaling by a recording's own range would not carry to the next.
    return {name: 0.5 + 0.5 * it / (1 + np.abs(it)) for name, it in amplitudes.items()} | {
        name: np.abs(a) / (np.abs(a) + np.abs(b) + _TINY) for name, (a, b) in ratios.items()
    }
