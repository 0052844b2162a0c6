import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

from evomark.entropy import (
    UndefinedEntropyWarning,
    approximate_entropy,
    match_counts,
    multiscale_entropy,
    sample_entropy,
)


@pytest.mark.parametrize(
    ("x", "options", "expected"),
    [
        ([1, 2] * 10, {"r": 0.1}, 0),
        ([0, 1, 0, 2, 0, 1, 1, 3], {"r": 1}, math.log(11 / 6)),
        ([1, 2, 3] * 7, {"r": 0.5, "delay": 3}, 0),
    ],
)
def test_small_cases(x, options, expected):
    assert sample_entropy(x, relative=False, **options) == pytest.approx(expected)


@pytest.mark.parametrize("value", [5, 0.1, 0])
@pytest.mark.parametrize("measure", [sample_entropy, approximate_entropy])
def test_a_constant_signal_has_none(measure, value):
    assert str(measure([value] * 100)) == "0.0"


def test_no_longer_match_is_inf_and_says_why():
    x = [0, 0, 5, 0, 0, 9]
    assert match_counts(x, r=0.5, relative=False) == (0, 1)
    with pytest.warns(UndefinedEntropyWarning, match=r"inf.*A = 0") as caught:
        assert sample_entropy(x, r=0.5, relative=False) == np.inf
    assert caught[0].filename == __file__


def test_no_match_is_nan_and_a_batch_warns_once():
    with pytest.warns(UndefinedEntropyWarning, match=r"2 of 3.*row 1.*B = 0") as caught:
        values = sample_entropy([[1] * 5, [-1, 2, 1, 3, 3], [-1, 2, 1, 3, 3]])
    assert len(caught) == 1
    assert_allclose(values, [0, np.nan, np.nan])


def test_gaussian_noise_meets_theory(rng):
    value = sample_entropy(rng.normal(size=100_000))
    assert value == pytest.approx(2.1820, abs=5e-5)
    assert value == pytest.approx(-math.log(math.erf(0.1)), abs=0.01)


def test_r_stays_fixed_across_scales(rng):
    curve = multiscale_entropy(rng.normal(size=60_000), [1, 2, 5, 10, 20])
    assert_allclose(curve, [2.471, 2.127, 1.674, 1.337, 1.009], atol=0.03)


@pytest.mark.parametrize(("growth", "expected"), [(3.5, 0), (3.6, 0.23), (3.8, 0.45)])
def test_logistic_map(growth, expected):
    x = [0.3]
    for _ in range(3500):
        x.append(growth * x[-1] * (1 - x[-1]))
    found = approximate_entropy(x[500:], r=0.025, relative=False)
    assert found == pytest.approx(expected, abs=0.025)
