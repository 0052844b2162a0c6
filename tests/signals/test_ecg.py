import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import f1_score

from evomark.datasets import make_ecg
from evomark.pipelines import make_ecg_pipeline
from evomark.signals import beat_features, clean_rr, detect_beats, match_beats
from tests import real_data

SIGNAL, PEAKS, SYMBOLS = make_ecg(120, random_state=0)


@pytest.mark.parametrize("feature_set", ["full", "paper"])
def test_units_offset_and_polarity_change_nothing(feature_set):
    plain = beat_features(SIGNAL, 360, PEAKS, feature_set)
    for changed in (-SIGNAL, 1e-9 * SIGNAL, 1000 * SIGNAL + 2048):
        assert_allclose(
            beat_features(changed, 360, PEAKS, feature_set), plain, rtol=1e-3, atol=1e-4
        )


POSITIONS = st.sets(st.integers(0, 60), min_size=1).map(sorted)


@given(POSITIONS, POSITIONS, st.integers(0, 20), st.sampled_from([0, 10**10]))
def test_beats_are_paired_if_mutually_nearest(peaks, marks, tolerance, offset):
    def nearest(to, among):
        return min(among, key=lambda it: abs(it - to))

    def partner(peak):
        mark = nearest(peak, marks)
        is_pair = nearest(mark, peaks) == peak and abs(mark - peak) <= tolerance
        return marks.index(mark) if is_pair else -1

    found = match_beats(np.add(peaks, offset), np.add(marks, offset), 1, tolerance)
    assert found.tolist() == list(map(partner, peaks))


def test_the_papers_eight_features():
    table = beat_features(SIGNAL, 360, PEAKS, "paper")
    assert table.shape == (len(PEAKS), 8)
    assert 0 <= table.min(axis=None) < table.max(axis=None) <= 1
    normal, ectopic = table[SYMBOLS == "N"].median(), table[SYMBOLS == "V"].median()
    assert normal["r"] == pytest.approx(0.75, abs=0.01)
    assert ectopic["t_negative"] < normal["t_negative"] < normal["t_positive"]


@pytest.mark.parametrize("fs", [128, 257.5, 1000])
def test_a_model_carries_to_another_rate_with_detected_peaks(fs):
    model = make_ecg_pipeline(random_state=0).fit(beat_features(SIGNAL, 360, PEAKS), SYMBOLS)
    signal, peaks, symbols = make_ecg(120, fs, random_state=1)
    table = beat_features(-signal, fs)
    assert_array_equal(
        match_beats(table.index.get_level_values("sample"), peaks, fs), range(len(peaks))
    )
    assert np.mean(model.predict(table) == symbols) > 0.98


def test_no_beat_is_lost_or_doubled_between_the_parts_of_a_long_recording():
    signal, peaks, _ = make_ecg(5500, 100, random_state=0)
    table = beat_features(signal, 100)
    assert_array_equal(
        match_beats(table.index.get_level_values("sample"), peaks, 100), range(len(peaks))
    )
    assert table[1:-1].notna().all(axis=None)


@pytest.mark.parametrize("filler", [np.nan, 0.0])
def test_gaps_and_edges_are_marked(filler):
    signal, peaks = SIGNAL.copy(), np.r_[3, PEAKS, len(SIGNAL) - 2]
    signal[7200:10_800] = filler
    with pytest.warns(UserWarning, match=r"10 s of the signal are flat or missing"):
        table = beat_features(signal, 360, peaks)
    status = table.index.get_level_values("status")
    assert_array_equal(table.index.get_level_values("sample"), peaks)
    assert status[0] == status[-1] == "edge"
    assert set(status[(peaks > 7200) & (peaks < 10_800)]) == {"gap"}
    assert_array_equal(table["qrs_width"].isna(), status != "ok")
    found = detect_beats(signal, 360)
    assert_array_equal(match_beats(PEAKS, found, 360)[(PEAKS < 7000) | (PEAKS > 11_000)] >= 0, True)
    with pytest.warns(UserWarning, match="flat or missing"):
        assert beat_features(signal, 360)["rr_before"].max() < 2
    with pytest.warns(UserWarning, match="of 0 beats"):
        assert beat_features(np.full(3600, filler), 360).empty


def test_stray_missing_samples_lose_no_beat():
    signal = SIGNAL.copy()
    signal[5000:20_000:700] = np.nan
    assert len(detect_beats(signal, 360)) == len(PEAKS)


def test_a_lead_that_only_flickers_has_no_beats(rng):
    signal = SIGNAL.copy()
    signal[7200:18_000] = signal[7200] + 0.005 * rng.integers(0, 2, 10_800)
    found = detect_beats(signal, 360)
    assert not np.any((found > 7400) & (found < 17_800))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((SIGNAL, 360, PEAKS * 2), "another recording"),
        ((SIGNAL, 360, PEAKS / 360), "not of seconds"),
        ((SIGNAL, 360, PEAKS[::-1]), "must rise"),
        ((np.c_[SIGNAL, SIGNAL], 360), "one lead"),
        ((SIGNAL, 0.36), "fs must"),
        ((SIGNAL[:9], 360), "too short"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        beat_features(*arguments)


def test_rr_cleaning(rng):
    rr = rng.normal(0.8, 0.01, 200)
    rr[[0, 50, 51, 120, 150]] = 569, 0.5, 1.1, np.nan, 7427
    kept = np.delete(rr, [0, 50, 51, 120, 150])
    assert_array_equal(clean_rr(rr, max_change=0.2), kept)
    assert_array_equal(clean_rr(rr * 1000, max_change=0.2), kept * 1000)
    assert np.flatnonzero(np.isnan(clean_rr(rr, rejected="nan"))).tolist() == [
        0,
        120,
        150,
    ]
    with pytest.raises(ValueError, match="not beat times"):
        clean_rr(kept.cumsum())


@real_data.needs_data
def test_ventricular_beats_of_unseen_patients():
    (X, symbols, patients), (X_test, test_symbols, _) = map(
        real_data.beats, (real_data.DS1, real_data.DS2)
    )
    train, test = (~np.isin(it, ["F", "Q"]) for it in (symbols, test_symbols))
    y, y_test = (np.isin(it, ["V", "E"]) for it in (symbols[train], test_symbols[test]))
    model = make_ecg_pipeline(random_state=0).fit(X[train], y, classify__groups=patients[train])
    assert f1_score(y_test, model.predict(X_test[test])) > 0.9
