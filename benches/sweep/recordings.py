"""ECG, EEG, heart rate and raw spectra."""

from functools import partial

import mne
import neurokit2 as nk
import numpy as np
import pybaselines
import sleepecg
from mne_features.feature_extraction import extract_features
from wfdb import processing

from benches.sweep.inputs import SEED, signals
from benches.sweep.race import Case, Entrants
from evomark.datasets import make_ecg, make_spectra
from evomark.feature_extraction import EEGFeatures
from evomark.io import Recording
from evomark.preprocessing import SpectrumPreprocessor
from evomark.signals import beat_features, clean_rr, cut_epochs, detect_beats, match_beats

_SPECTRAL = ["pow_freq_bands", "variance", "hjorth_mobility", "hjorth_complexity"]
mne.set_log_level("error")


def mne_features(X: np.ndarray, names: list[str]) -> np.ndarray:
    bands = {"pow_freq_bands__freq_bands": np.array([0.5, 4, 8, 12, 16, 30])}
    return extract_features(X, 100, names, bands)


def _eeg(families: list[str] | None, names: list[str], n: int) -> Entrants:
    X = signals(n, 4, 3000)
    ours = EEGFeatures(100) if families is None else EEGFeatures(100, features=families)
    return partial(ours.fit_transform, X), {"mne-features": partial(mne_features, X, names)}


def _beats(n: int) -> Entrants:
    x, peaks, _ = make_ecg(n, 250, random_state=SEED)
    # Filtering and cutting out the beats is all that the peer does here.
    return partial(beat_features, x, 250, peaks), {
        "neurokit2": lambda: nk.ecg_quality(nk.ecg_clean(x, 250), peaks, 250)
    }


def _detects(n: int) -> Entrants:
    x = make_ecg(n, 250, random_state=SEED)[0]
    return partial(detect_beats, x, 250), {"sleepecg": partial(sleepecg.detect_heartbeats, x, 250)}


def _matches(n: int) -> Entrants:
    marks = np.arange(n) * 200 + 50
    found = marks + np.random.default_rng(SEED).integers(-45, 45, n)
    peer = partial(processing.compare_annotations, marks, found, 37)
    return partial(match_beats, found, marks, 250), {"wfdb": peer}


def _intervals(n: int) -> Entrants:
    rr = 0.8 + 0.02 * signals(n)
    peer = partial(nk.signal_fixpeaks, (rr.cumsum() * 1000).astype(int), 1000, iterative=False)
    return partial(clean_rr, rr, max_change=0.2), {"neurokit2": peer}


def _epochs(n: int) -> Entrants:
    X = signals(4, 3000 * n)
    recording = Recording(dict(zip("abcd", X, strict=True)), dict.fromkeys("abcd", 100.0))
    raw = mne.io.RawArray(X, mne.create_info(4, 100, "eeg"))
    return partial(cut_epochs, recording), {
        "mne": lambda: mne.make_fixed_length_epochs(raw, 30).get_data()
    }


def _spectra(n: int) -> Entrants:
    X = make_spectra(n, 5000, random_state=SEED)[0]
    fitter = pybaselines.Baseline(np.arange(5000))
    return partial(SpectrumPreprocessor().fit_transform, X), {
        "pybaselines": lambda: [x - fitter.snip(x, 50)[0] for x in X]
    }


CASES = [
    Case(
        "EEGFeatures",
        "n epochs x 4 x 3,000",
        (1, 100),
        partial(_eeg, None, [*_SPECTRAL, "samp_entropy", "spect_entropy", "kurtosis", "ptp_amp"]),
    ),
    Case(
        "EEGFeatures: bands, hjorth",
        "n epochs x 4 x 3,000",
        (1, 100),
        partial(_eeg, ["bands", "hjorth"], _SPECTRAL),
    ),
    Case("beat_features", "n seconds", (10, 1800), _beats),
    Case("detect_beats", "n seconds", (10, 1800), _detects, library="sleepecg"),
    Case("match_beats", "n beats", (20, 5000), _matches),
    Case("clean_rr", "n intervals", (300, 20_000), _intervals),
    Case("cut_epochs", "n epochs x 4 x 3,000", (2, 300), _epochs),
    Case("SpectrumPreprocessor", "n x 5,000", (2, 100), _spectra, library="pybaselines"),
]
