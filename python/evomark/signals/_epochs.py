"""Cutting a recording into epochs with labels."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.signal import resample_poly

from evomark._recording import STAGE, Annotations, Recording
from evomark._signals import Floats
from evomark._validation import check_real, check_size
from evomark.signals._stretches import still_runs

_DAY = 86_400


@dataclass(frozen=True)
class Epochs:
    """What `cut_epochs` returns.

    Attributes
    ----------
    X : ndarray of shape (n_epochs, n_channels, n_times)
    y : ndarray of str
        "" where no single label covers most of the epoch. Select with ``epochs.y != ""``.
    onsets : ndarray
        In seconds.
    channels : list of str
    fs : float
    """

    X: Floats
    y: NDArray[np.str_]
    onsets: Floats
    channels: list[str]
    fs: float


def cut_epochs(
    recording: Recording,
    labels: Annotations | None = None,
    *,
    duration: float = 30.0,
    step: float | None = None,
    fs: float | None = None,
) -> Epochs:
    """Bring all channels to one rate, and cut them into epochs.

    Only a trailing part shorter than an epoch is left out.

    Parameters
    ----------
    recording : Recording
        From `evomark.io.read_edf`.
    labels : Annotations or None, default=None
        From `evomark.io.read_hypnogram`, or the recording's own `annotations`.
    duration : float, default=30.0
        In seconds.
    step : float or None, default=None
        Seconds from one epoch's start to the next; None means `duration`. Overlapping epochs give
        a small cohort more to train on, but then folds must be split by subject.
    fs : float or None, default=None
        None means the highest rate among the channels.
    """
    if not recording.signals:
        raise ValueError(f"{recording.source} holds no signals, only annotations")
    rate = max(recording.rates.values()) if fs is None else check_real("fs", fs)
    if not (check_real("duration", duration) > 0 and 0 < rate < np.inf):
        raise ValueError(f"duration and fs must be above 0, got {duration} and {rate}")
    stride = duration if step is None else check_real("step", step)
    if not stride >= duration / 100:
        raise ValueError(f"step must be at least a hundredth of duration={duration}, got {step}")
    count = int((recording.duration - duration) / stride + 1 + 1e-9)
    if count < 1 or duration * rate < 1:
        raise ValueError(
            f"{recording.source} is too short: {recording.duration:g} s at {rate:g} Hz give no "
            f"epoch of {duration:g} s"
        )
    check_size(
        "the samples of all epochs",
        len(recording.signals),
        rate,
        max(count * duration, recording.duration),
    )
    onsets = np.arange(count, dtype=np.float64) * stride
    y = np.full(count, "") if labels is None else _label(recording, labels, onsets, duration)
    X = np.empty((count, len(recording.signals), int(duration * rate + 1e-9)))
    starts = np.round(onsets * rate).astype(np.intp)
    for channel, (name, signal) in enumerate(recording.signals.items()):
        samples = _resampled(signal, recording.rates[name], rate)
        # Rounding may put the last epoch's end a sample past the signal's.
        if (lacking := starts[-1] + X.shape[2] - len(samples)) > 0:
            samples = np.pad(samples, (0, lacking), mode="edge")
        for epoch, start in zip(X[:, channel], starts.tolist(), strict=True):
            epoch[:] = samples[start : start + len(epoch)]
    return Epochs(X, y, onsets, list(recording.signals), rate)


def _resampled(signal: Any, own: float, rate: float) -> Floats:
    values, ratio = (
        np.asarray(signal, dtype=np.float64),
        Fraction(rate / own).limit_denominator(10_000),
    )
    if ratio == 1:
        return values
    # The filter's ripple would turn a large offset into a false rhythm, so the mean is set aside.
    offset = np.nanmean(values)
    up, down = ratio.numerator, ratio.denominator
    resampled: Floats = resample_poly(values - offset, up, down, padtype="edge") + offset
    # It would also disguise a dead channel as a faint live one.
    for start, end in still_runs(values, own):
        resampled[start * up // down : end * up // down] = values[start]
    return resampled


def _label(
    recording: Recording, labels: Annotations, onsets: Floats, duration: float
) -> NDArray[np.str_]:
    starts = labels.onsets
    if labels.start is not None and recording.start is not None:
        starts = starts + (labels.start - recording.start + _DAY / 2) % _DAY - _DAY / 2
    ends = starts + labels.durations
    # Files often close with a long stretch marked "?", for unscored.
    scored = (labels.durations > 0) & ~np.char.endswith(labels.texts, "?")
    last = ends[scored].max(initial=0)
    too_long = last > recording.duration + max(duration, 30)
    # Scoring may leave out a last partial epoch, but a whole missing stage would shift the rest.
    too_short = labels.covers_all and last <= recording.duration - labels.durations.max(initial=20)
    if too_long or too_short or last <= 0:
        raise ValueError(
            f"the labels in {labels.source} do not line up with {recording.source}: they end at "
            f"{last:g} s and the recording at {recording.duration:g} s; check the pair of files, "
            "and the seconds for each label"
        )
    y = np.full(len(onsets), "", dtype=labels.texts.dtype)
    # Where a sleep stage and an event both cover an epoch, the stage is its label.
    ranks = np.zeros(len(onsets), dtype=np.intp)
    for text in np.unique(labels.texts[scored]):
        own, rank = scored & (labels.texts == text), 2 if STAGE.fullmatch(text) else 1
        before, through = (
            _time_before(starts[own], ends[own], onsets + it) for it in (0, duration)
        )
        covers_most = through - before > duration / 2 + 1e-6
        y[covers_most & (ranks == rank)] = ""
        y[covers_most & (ranks < rank)] = text
        ranks[covers_most] = ranks[covers_most].clip(rank)
    return y


def _time_before(starts: Floats, ends: Floats, moments: Floats) -> Floats:
    """The total length of the spans up to each moment."""

    def since(times: Floats) -> Floats:
        passed = np.searchsorted(ordered := np.sort(times), moments)
        return np.asarray(passed * moments - np.r_[0, np.cumsum(ordered)][passed])

    return since(starts) - since(ends)
