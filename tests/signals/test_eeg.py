from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.signal import welch
from scipy.stats import kurtosis
from sklearn.model_selection import cross_val_score

from evomark.datasets import make_ecg
from evomark.entropy import sample_entropy
from evomark.feature_extraction import EEGFeatures
from evomark.io import Annotations, Recording
from evomark.pipelines import make_eeg_pipeline
from evomark.signals import cut_epochs

TIME = np.arange(3000) / 100


def features(X, *arguments, **options):
    return EEGFeatures(*arguments, **options).set_output(transform="pandas").fit_transform(X)


@settings(max_examples=15)
@given(st.integers(0, 2**32), st.sampled_from([64, 100, 173.61]), st.integers(400, 1500))
def test_features_follow_their_definitions(seed, fs, length):
    X = np.random.default_rng(seed).normal(size=(2, length)).cumsum(axis=1)
    table = features(X, fs, ["Cz"])
    frequencies, density = welch(
        X - X.mean(axis=1, keepdims=True), fs, nperseg=round(2 * fs), detrend=False
    )
    alpha = density[:, (frequencies >= 8) & (frequencies < 12)].sum(axis=1) * frequencies[1]
    assert_allclose(10 ** table["Cz_alpha_log_power"], alpha)
    sd = [np.diff(X, order).std(axis=1) for order in range(3)]
    assert_allclose(table["Cz_mobility_hz"], sd[1] / sd[0] * fs / (2 * np.pi))
    assert_allclose(table["Cz_complexity"], sd[2] * sd[0] / sd[1] ** 2)
    assert_allclose(table["Cz_kurtosis"], kurtosis(X, axis=1, fisher=False))
    assert_allclose(table["Cz_sample_entropy"], sample_entropy(X))


def test_each_kind_of_channel_gets_its_own_features(rng):
    breaths = [
        np.sin(2 * np.pi * 0.25 * TIME),
        np.sin(2 * np.pi * rng.gamma(0.05, 0.05, 3000).cumsum()),
    ]
    ecg, peaks, _ = make_ecg(30, 100, ectopic_share=0, random_state=0)
    names = ["EEG C3", "EOG left", "EMG chin", "ECG", "PNG", "SaO2"]
    X = [
        [*rng.normal(0, size, (3, 3000)), ecg, breath, np.ones(3000)]
        for size, breath in zip((1, 10), breaths, strict=True)
    ]
    table = features(X, 100, names)
    assert table["PNG_breaths_per_minute"][0] == pytest.approx(15, abs=0.3)
    assert table["PNG_regularity"][0] > 0.95 > 0.6 > table["PNG_regularity"][1]
    assert_allclose(table["ECG_beats_per_minute"], 6000 / np.median(np.diff(peaks)), rtol=0.03)
    for column, gain in (("EMG chin_log_rms", 1), ("EOG left_rapid_log_power", 2)):
        assert np.diff(table[column]) == pytest.approx(gain, abs=0.2)
    assert not any(name.startswith("SaO2") for name in table)


def test_only_logarithms_depend_on_the_unit(rng):
    X = rng.normal(size=(3, 2, 600))
    volts, microvolts = (features(X * unit, 100, bands="newborn") for unit in (1e-6, 1))
    free = [name for name in volts if "log" not in name]
    assert_allclose(volts[free], microvolts[free], rtol=1e-6)
    assert "ch1_slow_delta_share" in free


def test_artefacts_stand_out(rng):
    X = rng.normal(size=(5, 6000)).cumsum(axis=1) % 7 + rng.normal(size=(5, 6000))
    X[1, 500:1500], X[2], X[3, 900] = 0, X[2].clip(2, 5), 500
    X[4] += 9 * np.sin(2 * np.pi * 50 * np.arange(6000) / 200)
    table = features(X, 200)
    assert table["ch0_flat_share"][1] > 0.16 > table["ch0_flat_share"][0]
    assert [table[f"ch0_{it}"].argmax() for it in ("clipped_share", "kurtosis", "mains_share")] == [
        2,
        3,
        4,
    ]


def test_a_flat_channel_is_named_and_a_tree_copes(rng):
    y = np.arange(40) % 2
    X = rng.normal(size=(40, 2, 500)) + (y[:, None] * np.sin(2 * np.pi * 10 * TIME[:500]))[:, None]
    assert cross_val_score(make_eeg_pipeline(100, random_state=0), X, y).mean() > 0.9
    X[3, 1] = 0.1
    with pytest.warns(RuntimeWarning, match="'O1' in row 3"):
        make_eeg_pipeline(100, ["C3", "O1"]).fit(X, y)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"fs": None}, "fs must"),
        ({"channel_names": ["a"]}, "2 distinct names"),
        ({"bands": {"gamma": (60, 80)}}, "beyond half"),
        ({"bands": {"alpha": (12, 8)}}, "low, high"),
        ({"features": ["wavelets"]}, "features"),
        ({"channel_types": ["misc", "stim"]}, "no channel gives"),
    ],
)
def test_bad_settings_are_named(options, message, rng):
    with pytest.raises(ValueError, match=message):
        EEGFeatures(**{"fs": 100} | options).fit(rng.normal(size=(2, 2, 300)))


def spans(*rows, covers_all=False):
    onsets, durations, texts = map(np.array, zip(*rows, strict=True))
    return Annotations(onsets / 1.0, durations / 1.0, texts, "stages.txt", covers_all)


def test_epochs_share_one_rate_and_take_the_label_of_most_of_their_time():
    waves = {
        name: 50 + np.sin(np.arange(125 * rate) / rate) for name, rate in (("a", 100), ("b", 8))
    }
    recording = Recording(waves, {"a": 100, "b": 8}, source="night.edf")
    epochs = cut_epochs(
        recording, spans((0, 40, "W"), (40, 35, "1"), (75, 15, "2"), (90, 9000, "?"))
    )
    assert (epochs.X.shape, epochs.y.tolist()) == ((4, 2, 3000), ["W", "1", "", ""])
    assert_array_equal(epochs.X[:, 0].ravel(), waves["a"][:12_000])
    assert_allclose(epochs.X[1:, 1], epochs.X[1:, 0], atol=0.01)
    assert_array_equal(cut_epochs(recording, step=10).X[::3], epochs.X)
    for labels in (spans((0, 600, "W")), spans((0, 20, "W"), covers_all=True)):
        with pytest.raises(ValueError, match=r"stages\.txt do not line up with night\.edf"):
            cut_epochs(recording, labels)


def test_labels_follow_the_clock_and_stages_outrank_events():
    recording = Recording({"a": np.zeros(1200)}, {"a": 10}, start=86_370)
    labels = replace(spans((0, 60, "Sleep stage 2"), (2, 20, "Apnea")), start=0)
    assert cut_epochs(recording, labels).y.tolist() == ["", "Sleep stage 2", "Sleep stage 2", ""]


def test_resampling_keeps_a_dead_channel_flat(rng):
    signal = rng.normal(size=9000)
    signal[3000:6000] = 7
    assert np.ptp(cut_epochs(Recording({"a": signal}, {"a": 100}), fs=200).X[1]) == 0


def test_channel_types_from_names(rng):
    names = {
        "EEG Temporal": "eeg",
        "E1-M2": "eog",
        "E1": "eeg",
        "STI 014": "stim",
        "Temp rectal": "misc",
    }
    fitted = EEGFeatures(100, list(names)).fit(rng.normal(size=(1, 5, 300)))
    assert fitted.channel_types_ == list(names.values())
