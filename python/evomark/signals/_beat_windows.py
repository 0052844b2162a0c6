"""Each beat on one time grid, upright, and in units of the recording's typical beat."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.signal import butter, sosfiltfilt

from evomark._signals import Floats

STEP = 0.005
BEFORE, AFTER = 0.28, 0.42
TIMES = np.arange(-round(BEFORE / STEP), round(AFTER / STEP) + 1) * STEP
# Baseline wander lies below this band; mains hum and muscle noise lie above it.
_BAND = (0.5, 35.0)


def span(start: float, end: float) -> slice:
    """The grid points from `start` to `end`, in seconds from the beat's centre."""
    return slice(round((BEFORE + start) / STEP), round((BEFORE + end) / STEP) + 1)


QRS = span(-0.08, 0.08)


def beat_windows(samples: Floats, fs: float, peaks: NDArray[np.intp]) -> NDArray[np.float32]:
    """Filtered beats of shape (n_peaks, n_times), centred on their steepest part.

    Annotators and detectors mark a wide beat at different points, and centring evens that out.
    """
    sections = butter(2, _BAND, "bandpass", fs=fs, output="sos")
    filtered = sosfiltfilt(sections, samples - samples[0], padlen=round(fs) - 1)
    filtered = (filtered / (np.abs(filtered).max() or 1)).astype(np.float32)

    def around(centres: Any, times: Any) -> Any:
        whole = np.floor(centres).astype(np.intp)
        places = (centres - whole).astype(np.float32)[:, None] + (times * fs).astype(np.float32)
        steps = np.floor(places)
        indices = whole[:, None] + steps.astype(np.intp)
        below = filtered.take(indices, mode="clip")
        return below + (places - steps) * (filtered.take(indices + 1, mode="clip") - below)

    centres, near = peaks.astype(np.float64), TIMES[span(-0.09, 0.09)]
    for _ in range(2):
        energy = np.diff(around(centres, near)) ** 2
        centres += fs * (energy @ (near[1:] - STEP / 2)) / energy.sum(axis=1).clip(1e-30)
    windows: NDArray[np.float32] = around(centres, TIMES)
    # The level just before the QRS complex is the beat's baseline.
    windows -= windows[:, span(-0.12, -0.08)].mean(axis=1, keepdims=True)
    return windows


def normalised(
    windows: NDArray[np.float32], on_time: NDArray[np.bool_]
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """The beats and the typical one, scaled so that its largest deflection is +1.

    The typical beat is the median of those that are not early, so frequent ectopic beats do not
    shape it. No labels are used.
    """
    typical = np.median(windows[on_time] if on_time.any() else windows, axis=0)
    peak = typical[QRS][np.abs(typical[QRS]).argmax()] or 1
    return windows / peak, typical / peak
