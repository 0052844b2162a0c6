from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from evomark import entropy
from evomark.datasets import make_spectra
from evomark.feature_extraction import EntropyFeatures, GAMultiscaleEntropy
from tests.entropy import reference

close = partial(assert_allclose, rtol=1e-9, atol=1e-11)
SINGLE = {
    "fuzzy": entropy.fuzzy_entropy,
    "permutation": entropy.permutation_entropy,
    "weighted_permutation": partial(entropy.permutation_entropy, weighted=True),
    "dispersion": entropy.dispersion_entropy,
    "distribution": entropy.distribution_entropy,
}


@st.composite
def signals(draw):
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    x = rng.normal(size=draw(st.sampled_from([60, 131, 1100])))
    x = draw(st.sampled_from([x, x.cumsum() / 10, (3 * x).round()]))
    x[[3, 40]] = draw(st.sampled_from([np.nan, 0]))
    return x


@given(signals(), st.integers(2, 9), st.integers(1, 3), st.integers(2, 7))
def test_pattern_measures_follow_their_definitions(x, m, delay, n_classes):
    options = {"delay": delay, "nan_policy": "omit"}
    for weighted in (False, True):
        found = entropy.permutation_entropy(x, m, weighted=weighted, **options)
        close(found, reference.permutation_entropy(x, m, delay, weighted))
    found = entropy.dispersion_entropy(x, m, n_classes, **options)
    close(found, reference.dispersion_entropy(x, m, n_classes, delay))


@given(
    signals(),
    st.integers(1, 4),
    st.integers(1, 3),
    st.sampled_from([1, 2, 2.5, 3, 4]),
    st.booleans(),
)
def test_distance_measures_follow_their_definitions(x, m, delay, n, relative):
    x, options = x[:300], {"delay": delay, "nan_policy": "omit"}
    a, b = reference.fuzzy_sums(x / np.nanstd(x) if relative else x, m, 0.3, delay, n)
    close(entropy.fuzzy_entropy(x, m, 0.3, n=n, relative=relative, **options), np.log(b / a))
    close(
        entropy.distribution_entropy(x, m, 64, **options),
        reference.distribution_entropy(x, m, 64, delay),
    )


@given(st.integers(0, 2**32), st.integers(1, 2), st.integers(1, 3), st.integers(1, 3))
def test_joint_measures_follow_their_definitions(seed, m, delay, count):
    rng = np.random.default_rng(seed)
    channels, other = rng.integers(0, 4, (count, 120)) / 1.0, rng.integers(0, 4, 77) / 1.0
    other[5], options = np.nan, {"delay": delay, "relative": False, "nan_policy": "omit"}
    found = entropy.cross_sample_entropy(channels, np.tile(other, (count, 1)), m, 1, **options)
    close(found, [reference.cross_sample_entropy(x, other, m, 1, delay) for x in channels])
    found = entropy.multivariate_sample_entropy(channels, m, 1, **options)
    close(found, reference.multivariate_sample_entropy(channels, m, 1, delay))


def test_joint_measures_standardise_each_channel(rng):
    x, y = rng.normal(size=(2, 500))
    close(entropy.cross_sample_entropy(x, 1000 * y + 7), entropy.cross_sample_entropy(y, x))
    found = entropy.multivariate_sample_entropy([[x, 1000 * y + 7], [x, y]], r=0.6)
    close(found[0], found[1])
    close(entropy.multivariate_sample_entropy([x]), entropy.sample_entropy(x))


@pytest.mark.parametrize("scale", [1, 2, 7])
def test_composite_scales_average_windows_at_every_offset(rng, scale):
    x = rng.normal(size=401)
    series, r = (
        [reference.coarse_grain(x[offset:], scale) for offset in range(scale)],
        0.4 * x.std(),
    )
    measure = partial(entropy.multiscale_entropy, x, [scale], r=0.4)
    close(
        measure(method="composite"), np.mean([reference.sample_entropy(it, 2, r) for it in series])
    )
    a, b = np.sum([reference.match_counts(it, 2, r) for it in series], axis=0)
    close(measure(method="refined"), np.log(b / a))
    a, b = np.sum([reference.fuzzy_sums(it / x.std(), 2, 0.4) for it in series], axis=0)
    close(measure(method="refined", measure="fuzzy"), np.log(b / a))


@pytest.mark.parametrize("name", SINGLE)
def test_conventions_hold_for_every_measure(name, rng):
    measure, batch = partial(SINGLE[name], m=3), rng.normal(size=(3, 900))
    expected = [measure(x, n_jobs=1) for x in batch]
    assert_array_equal(measure(batch.T, axis=0, n_jobs=2), expected)
    assert_array_equal(measure([batch[0], batch[1, :500]])[0], expected[0])
    close(measure(batch * 1e200), expected)
    assert measure([5] * 50) == 0
    close(entropy.windowed_entropy(batch.ravel(), 900, m=3, measure=name), expected)
    close(EntropyFeatures(3, 0.2, 1, measure=name).fit_transform(batch)[:, 0], expected)
    with pytest.raises(ValueError, match="NaN at position 1"):
        measure([1, np.nan, *range(20)])
    with pytest.raises(ValueError, match="too short"):
        measure([1, 2, 3])


def test_tied_means_stay_tied_in_any_unit(rng):
    rr = (rng.normal(size=3000) * 5 + 100).round()
    close(*entropy.multiscale_entropy([rr, rr * 0.001], 5, measure="permutation"))


def test_windows_slide_and_a_missing_one_is_named(rng):
    x = rng.normal(size=(2, 1050))
    expected = [[entropy.sample_entropy(row[at : at + 400]) for at in (0, 300, 600)] for row in x]
    assert_array_equal(entropy.windowed_entropy(x, 400, 300), expected)
    assert [len(it) for it in entropy.windowed_entropy([x[0], x[1, :500]], 400, 300)] == [3, 1]
    x[1, 300:700] = np.nan
    with pytest.warns(entropy.UndefinedEntropyWarning, match="window 1 of the signal in row 1"):
        entropy.windowed_entropy(x, 400, 300, nan_policy="omit")


@pytest.mark.parametrize("memory", [0, 0.9])
def test_the_standard_error_matches_the_spread_of_repeats(rng, memory):
    from scipy.signal import lfilter

    repeats = lfilter([1], [1, -memory], rng.normal(size=(150, 3000)))
    spread = entropy.sample_entropy(repeats).std(ddof=1)
    assert 0.85 < entropy.sample_entropy_error(repeats[:40]).mean() / spread < 1.4


def test_features_between_channels(rng):
    X = rng.normal(size=(2, 3, 400))
    table = (
        EntropyFeatures(1, 0.5, 2, measure="cross_sample")
        .set_output(transform="pandas")
        .fit_transform(X)
    )
    assert table.shape == (2, 6)
    close(
        table["ch0_ch2_xsampen_m1_r0.5_s1"], entropy.cross_sample_entropy(X[:, 0], X[:, 2], 1, 0.5)
    )
    features = EntropyFeatures(1, 0.5, 2, measure="multivariate_sample")
    close(features.fit_transform(X)[:, 0], entropy.multivariate_sample_entropy(X, 1, 0.5))
    assert features.get_feature_names_out().tolist() == [
        "mvsampen_m1_r0.5_s1",
        "mvsampen_m1_r0.5_s2",
    ]


def test_the_search_tunes_fuzzy_entropy():
    X, y = make_spectra(20, 200, effect=6, random_state=0)
    search = GAMultiscaleEntropy(2, measure="fuzzy", random_state=0).fit(X, y)
    m, r, scale = search.parameters_[0]
    column = entropy.multiscale_entropy(X, [int(scale)], int(m), r, measure="fuzzy")[:, 0]
    close(search.group_means_[:, 0], [column[y == label].mean() for label in (0, 1)])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"measure": "permutation", "m": 13}, "m must be 2 to 12"),
        ({"measure": "dispersion", "m": 20}, "n_classes=6 to the power"),
        ({"measure": "distribution", "n_bins": 10**6}, "n_bins"),
        ({"measure": "fuzzy", "r": 0}, "r must be above 0"),
        ({"measure": "sample", "n_bins": 4}, "no option 'n_bins'"),
        ({"measure": "approximate", "method": "refined"}, "needs sample or fuzzy"),
    ],
)
def test_bad_options_are_named(options, message, rng):
    with pytest.raises(ValueError, match=message):
        entropy.multiscale_entropy(rng.normal(size=100), 1, **options)


@pytest.mark.filterwarnings("ignore")
def test_entropyhub_agrees_where_conventions_do(rng):
    hub = pytest.importorskip("EntropyHub")
    x = rng.normal(size=400)
    close(entropy.fuzzy_entropy(x), hub.FuzzEn(x / x.std())[0][-1])
    close(entropy.dispersion_entropy(x), hub.DispEn(x, c=6)[0])
    close(entropy.distribution_entropy(x), hub.DistEn(x, Bins=512)[0])
    close(entropy.permutation_entropy(x), hub.PermEn(x, 3, Logx=np.e)[0][-1])
    settings = hub.MSobject("SampEn", m=2, r=0.3 * x.std())
    # It counts one more template at length m, so sample entropies agree only roughly.
    assert_allclose(
        entropy.multiscale_entropy(x, 3, r=0.3, method="composite"),
        hub.cMSEn(x, settings)[0],
        atol=0.03,
    )


def test_weighted_patterns_of_a_long_signal_are_summed_across_lists():
    x = np.random.default_rng(0).normal(size=70_000).cumsum()
    found = entropy.permutation_entropy(x, 10, weighted=True)
    close(found, reference.permutation_entropy(x, 10, 1, True))
