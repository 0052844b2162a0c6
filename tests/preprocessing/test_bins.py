import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import ShuffleSplit

from evomark.preprocessing import BinProbabilityEncoder


def slow_bin(value, column, n_bins):
    detected = np.log(column[column > 0])
    if not value > 0:
        return 0
    if not detected.size or np.ptp(detected) == 0:
        return 1
    return 1 + int(
        np.clip((np.log(value) - detected.min()) / np.ptp(detected) * n_bins, 0, n_bins - 1)
    )


@given(st.integers(0, 2**32), st.integers(1, 10), st.integers(2, 3), st.sampled_from([0.1, 0.9]))
def test_encodings_follow_their_definition(seed, n_bins, n_classes, undetected):
    rng = np.random.default_rng(seed)
    X = rng.lognormal(size=(40, 3)) * (rng.random((40, 3)) > undetected)
    X[rng.random(X.shape) < 0.1] = np.nan
    train, test, y = X[:30], X[30:], np.arange(30) % n_classes
    shares, probabilities = [], []
    for row in test:
        for value, column in zip(row, train.T, strict=True):
            alike = np.array([slow_bin(it, column, n_bins) for it in column]) == slow_bin(
                value, column, n_bins
            )
            shares.append(alike.mean())
            for label in range(n_classes == 2, n_classes):
                probabilities.append(
                    ((y[alike] == label).sum() + 5 * np.mean(y == label)) / (alike.sum() + 5)
                )
    encoder = BinProbabilityEncoder(n_bins)
    assert_allclose(encoder.fit(train, y).transform(test).ravel(), probabilities)
    assert_allclose(
        encoder.set_params(encoding="frequency").fit(train).transform(test).ravel(), shares
    )


def test_cross_fitting_keeps_a_rows_own_label_and_its_patients_out(rng):
    X, y = rng.lognormal(size=(100, 300)), np.arange(100) % 2

    def auc(X, y, groups=None, **options):
        encoded = BinProbabilityEncoder(random_state=0, **options).fit_transform(X, y, groups)
        return roc_auc_score(y, encoded.mean(axis=1))

    assert auc(X, y, cv=None) > 0.99
    assert auc(X, y) < 0.65
    twice = np.arange(100).repeat(2)
    assert auc(X[twice], y[twice], twice) < 0.65 < auc(X[twice], y[twice])


def test_holding_out_a_patient_does_not_betray_their_class():
    patients = np.arange(120) // 20
    encoded = BinProbabilityEncoder().fit_transform(np.zeros((120, 1)), patients % 2, patients)
    assert_allclose(encoded, 0.5)


def test_names_for_several_classes(rng):
    X = pd.DataFrame(rng.random((9, 2)), columns=["p", "q"])
    encoder = BinProbabilityEncoder().set_output(transform="pandas")
    assert list(encoder.fit_transform(X, list("abc") * 3))[:4] == ["p__a", "p__b", "p__c", "q__a"]


def test_bad_input_is_named():
    X, y = pd.DataFrame({"p": [1.0, 2, 3, 4], "q": [1, 2, -3, 4]}), [0, 1, 0, 1]
    with pytest.raises(ValueError, match=r"row 2 of column 'q' is -3.*log=False"):
        BinProbabilityEncoder().fit(X, y)
    assert BinProbabilityEncoder(log=False).fit_transform(X, y).shape == (4, 2)
    with pytest.raises(ValueError, match="one class"):
        BinProbabilityEncoder().fit(X.abs(), [1] * 4)
    with pytest.raises(ValueError, match="exactly once"):
        BinProbabilityEncoder(cv=ShuffleSplit(2)).fit_transform(X.abs(), y)
