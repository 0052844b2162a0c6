from functools import partial

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from evomark import entropy

X = np.array([1, 2, 1, 2, 1, 3, 1, 2.0])


def counts(x, **options):
    return np.stack(entropy.match_counts(x, **options), axis=-1)


@pytest.fixture(
    params=[
        entropy.sample_entropy,
        entropy.approximate_entropy,
        counts,
        partial(entropy.multiscale_entropy, scales=2),
        partial(entropy.entropy_surface, scales=2),
    ],
    ids=["sample", "approximate", "counts", "multiscale", "surface"],
)
def measure(request):
    return partial(request.param, m=2, r=0.5)


def test_a_batch_of_known_values():
    values = entropy.sample_entropy([[1, 2] * 4, X], r=0.5, relative=False)
    assert_allclose(values, [0, np.log(2)])


def test_memory_layout_and_container_do_not_matter(measure, rng):
    x = rng.normal(size=300)
    read_only = x.copy()
    read_only.flags.writeable = False
    unaligned = np.frombuffer(b"." + x.tobytes(), offset=1)
    forms = [read_only, x.repeat(2)[::2], x[::-1].copy()[::-1], x.astype(">f8"), unaligned]
    for form in [*forms, pd.Series(x, index=rng.permutation(300)), list(x), x.astype(object)]:
        assert_array_equal(measure(form), measure(x))


def test_any_axis_and_order(measure, rng):
    cube = rng.normal(size=(2, 3, 200))
    expected = np.array([[measure(x) for x in row] for row in cube])
    assert_array_equal(measure(np.asfortranarray(cube)), expected)
    assert_array_equal(measure(np.moveaxis(cube, 2, 0), axis=0), expected)
    assert_array_equal(measure(np.moveaxis(cube, 2, 1).copy(), axis=-2), expected)
    assert_array_equal(measure(pd.DataFrame(cube[0].T), axis=0), expected[0])


def test_signals_of_different_lengths(measure, rng):
    signals = [rng.normal(size=length) for length in (200, 900, 201)]
    expected = [measure(x) for x in signals]
    assert_array_equal(measure(signals), expected)
    assert_array_equal(measure(pd.Series(signals, index=[5, 1, 3])), expected)


@pytest.mark.parametrize("dtype", [np.int16, np.uint8, np.int64])
def test_integers_do_not_wrap(measure, rng, dtype):
    limits = np.iinfo(dtype)
    x = rng.choice(np.array([limits.min, limits.min + 1, limits.max], dtype=dtype), 300)
    assert_array_equal(measure(x), measure(x.astype(float)))


@pytest.mark.parametrize("factor", [1000, 1e-200, 1e200])
def test_units_do_not_matter(measure, rng, factor):
    x = rng.normal(size=400)
    assert_array_equal(measure(x * factor), measure(x))


@pytest.mark.parametrize(("bad", "name"), [(np.nan, "NaN"), (np.inf, "inf"), (-np.inf, "-inf")])
def test_a_bad_value_is_named_with_its_place(measure, rng, bad, name):
    batch = rng.normal(size=(40, 2000))
    batch[[7, 30], 11] = bad
    with pytest.raises(ValueError, match=f"row 7 has {name} at position 11"):
        measure(batch)
    with pytest.raises(ValueError, match=f"column 7 has {name} at position 11"):
        measure(batch.T, axis=0)


def test_masked_samples_are_gaps(measure, rng):
    x = rng.normal(size=300)
    masked = np.ma.masked_greater(x, 2)
    with pytest.raises(ValueError, match="NaN"):
        measure([masked, masked])
    omit = partial(measure, nan_policy="omit")
    assert_array_equal(omit(masked), omit(masked.filled(np.nan)))


@pytest.mark.parametrize(
    ("x", "options", "message"),
    [
        ([], {}, "is empty"),
        (np.empty((0, 9)), {}, "is empty"),
        ([X, []], {}, "row 1 is empty"),
        ([X, X[:3]], {}, "row 1 is too short: it has 3 samples"),
        (X, {"delay": 4}, "too short"),
        (X[:, None], {}, "transpose"),
        (3.0, {}, "single value"),
        (X + 1j, {}, "real numbers"),
        (list("abcdefgh"), {}, "real numbers"),
        ([np.nan] * 9, {"nan_policy": "omit"}, "nothing but NaN"),
        ([*X, np.inf], {"nan_policy": "omit"}, "inf at position 8"),
        (X * 1e305, {}, "beyond"),
        ([X, X[:6]], {"axis": 0}, "axis"),
        (X, {"axis": 2}, "axis"),
        (X, {"m": 0}, "m must"),
        (X, {"m": 2.5}, "m must"),
        (X, {"m": 257}, "m must be 1 to 256"),
        (X, {"r": -1}, "r must"),
        (X, {"r": np.nan}, "r must"),
        (X, {"r": "sd"}, "r must"),
        (X, {"delay": 0}, "delay must"),
        (X, {"nan_policy": "ignore"}, "nan_policy must"),
        (X, {"n_jobs": 0}, "n_jobs must"),
    ],
)
def test_bad_input_names_its_cause(measure, x, options, message):
    with pytest.raises(ValueError, match=message):
        measure(x, **options)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"scales": 0}, "scales must"),
        ({"scales": []}, "scales is empty"),
        ({"scales": 10**9}, "limit"),
        ({"scales": [1, 300]}, "too short.*scale 300"),
        ({"measure": "spectral"}, "measure must"),
        ({"r": np.linspace(0, 1, 90_000), "scales": [1] * 9000}, "limit"),
    ],
)
def test_bad_grids_are_refused(rng, options, message):
    with pytest.raises(ValueError, match=message):
        entropy.entropy_surface(rng.normal(size=1000), **options)
