"""A simulated ECG lead."""

import numpy as np
from numpy.typing import NDArray

from evomark._signals import Floats
from evomark._validation import check_size

# Each wave's time from the R peak and width in seconds, and its height in mV.
_WAVES = {
    "N": [
        (-0.17, 0.025, 0.12),
        (-0.025, 0.008, -0.12),
        (0, 0.011, 1),
        (0.03, 0.01, -0.25),
        (0.26, 0.05, 0.25),
    ],
    "V": [(0, 0.03, 1.3), (0.07, 0.03, -0.4), (0.25, 0.06, -0.4)],
}


def make_ecg(
    seconds: float = 300.0,
    fs: float = 360.0,
    *,
    ectopic_share: float = 0.1,
    random_state: int | None = None,
) -> tuple[Floats, NDArray[np.intp], NDArray[np.str_]]:
    """Normal beats and early, wide ventricular ones, with baseline wander and noise.

    Returns
    -------
    signal : ndarray
        In mV.
    peaks : ndarray of int
    symbols : ndarray of "N" and "V"
    """
    if not (seconds > 0 and fs > 0 and 0 <= ectopic_share <= 1):
        raise ValueError("seconds and fs must be above 0, and ectopic_share 0 to 1")
    check_size("the samples or beats", seconds, max(fs, 2))
    random = np.random.default_rng(random_state)
    period = random.uniform(0.75, 0.95)
    beats = np.arange(0.5, seconds - 0.6, period)
    symbols = np.where(random.random(len(beats)) < ectopic_share, "V", "N")
    beats += 0.03 * np.sin(beats * 1.6) - 0.3 * period * (symbols == "V")
    time = np.arange(round(seconds * fs)) / fs
    signal = 0.15 * np.sin(1.3 * time) + random.normal(0, 0.01, len(time))
    for beat, symbol in zip(beats, symbols, strict=True):
        near = slice(max(0, round((beat - 0.4) * fs)), round((beat + 0.6) * fs))
        for offset, width, height in _WAVES[symbol]:
            signal[near] += height * np.exp(-0.5 * ((time[near] - beat - offset) / width) ** 2)
    return signal, np.round(beats * fs).astype(np.intp), symbols
