import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from evomark import entropy
from tests import real_data
from tests.entropy import reference

pytestmark = pytest.mark.filterwarnings("ignore::evomark.entropy.UndefinedEntropyWarning")


@st.composite
def signals(draw, shortest=40, longest=700):
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    noise = rng.normal(size=draw(st.integers(shortest, longest)))
    shapes = [noise, noise.cumsum() / 10, noise.round(), noise.round(1), 1e9 + noise, noise**9]
    return draw(st.sampled_from(shapes))


tolerances = st.sampled_from([0.0, 0.1, 0.2, 0.3, 1.0, 50.0])


@given(signals(), st.integers(1, 6), tolerances, st.integers(1, 4), st.booleans(), st.booleans())
def test_single_measures_follow_their_definitions(x, m, r, delay, relative, gaps):
    if gaps:
        x[[3, 17, 18, len(x) - 2]] = np.nan
    options = {"delay": delay, "relative": relative, "nan_policy": "omit" if gaps else "raise"}
    absolute = r * x[~np.isnan(x)].std() if relative else r
    assert entropy.match_counts(x, m, r, **options) == reference.match_counts(x, m, absolute, delay)
    for name, measure in reference.MEASURES.items():
        found = getattr(entropy, f"{name}_entropy")(x, m, r, **options)
        assert_allclose(found, measure(x, m, absolute, delay), atol=1e-12)


@given(st.lists(st.floats(-1e300, 1e300), min_size=4, max_size=80), st.floats(0, 1e308))
def test_any_floats_are_counted_exactly(x, r):
    assert entropy.match_counts(x, 2, r, relative=False) == reference.match_counts(x, 2, r)


@given(signals(250, 400), st.sampled_from(list(reference.MEASURES)), st.booleans())
def test_surface_is_the_definition_at_every_point(x, measure, relative):
    ms, rs, scales = [3, 1, 9], [0.3, 0.1], [10, 2, 17]
    found = entropy.entropy_surface(x, ms, rs, scales, measure=measure, relative=relative)
    direct, unit = reference.MEASURES[measure], x.std() if relative else 1
    expected = [
        [[direct(reference.coarse_grain(x, scale), m, r * unit) for scale in scales] for r in rs]
        for m in ms
    ]
    assert_allclose(found, expected, atol=1e-12)
    curve = entropy.multiscale_entropy(x, scales, 1, 0.3, measure=measure, relative=relative)
    assert_array_equal(curve, found[1, 0])


@pytest.mark.parametrize("length", [50, 129, 1000, 4097, 20_001])
def test_the_sd_is_numpys_to_the_last_bit(rng, length):
    # r is set so that one ulp of the SD decides whether steps of exactly 1 match.
    x = rng.integers(0, 9, length) / 1.0
    ratio = 1 / x.std()
    for r in (np.nextafter(ratio, 0), ratio, np.nextafter(ratio, 9)):
        assert entropy.match_counts(x, r=r) == entropy.match_counts(
            x, r=r * x.std(), relative=False
        )


def pairs_by_pattern(x, m):
    """Counts for a small alphabet and r = 1, from a table of how often each pattern occurs."""
    longer = reference.templates(x, m + 1, 1)
    counts = []
    for rows in (longer, longer[:, :m]):
        patterns, times = np.unique(rows, axis=0, return_counts=True)
        close = np.abs(patterns[:, None] - patterns).max(axis=2) <= 1
        counts.append((int(times @ close @ times) - len(rows)) // 2)
    return tuple(counts)


SWITCHES = [48, 128, 512, 1022, 8000, 16_000, 20_000, 40_000]


@pytest.mark.parametrize(
    "length", [*(at + step for at in SWITCHES for step in (-1, 0, 1)), 300_000]
)
def test_ties_count_the_same_around_every_switch(rng, length):
    x = rng.integers(0, 5, length)
    for m, n_jobs in ((2, 1), (3, 2)):
        assert entropy.match_counts(x, m, 1, relative=False, n_jobs=n_jobs) == pairs_by_pattern(
            x, m
        )


@pytest.mark.parametrize("kind", ["noise", "walk"])
@pytest.mark.parametrize("m", [2, 6])
def test_long_signals_agree_with_a_kd_tree(rng, kind, m):
    from sklearn.neighbors import KDTree

    x = rng.normal(size=41_000)
    x = x if kind == "noise" else x.cumsum()
    x[rng.integers(0, len(x), 30)] = np.nan
    r = (0.2 if kind == "noise" else 0.05) * np.nanstd(x)

    def near(rows):
        return KDTree(rows, metric="chebyshev").query_radius(rows, r, count_only=True)

    longer = reference.templates(x, m + 1, 1)
    counts = [near(rows) for rows in (longer, longer[:, :m], reference.templates(x, m, 1))]
    options = {"relative": False, "nan_policy": "omit"}
    assert entropy.match_counts(x, m, r, **options) == tuple((n - 1).sum() // 2 for n in counts[:2])
    phi = [np.log(n / len(n)).mean() for n in counts]
    assert entropy.approximate_entropy(x, m, r, **options) == pytest.approx(phi[2] - phi[0])


@real_data.needs_data
def test_real_signals_are_counted_exactly():
    for x in (real_data.ovarian()[0][0][:4000], real_data.bonn()[0][0], real_data.rr(4000)[0][0]):
        assert entropy.match_counts(x) == reference.match_counts(x, 2, 0.2 * x.std())


@real_data.needs_data
def test_physionet_check_series():
    x = np.loadtxt(real_data.locate("sampentest/sampentest.txt"))
    found = entropy.entropy_surface(x, range(1, 6), 0.2, 1).ravel()
    assert_allclose(found, [2.224817, 2.197225, 2.155202, 2.315008, np.inf], atol=1e-6)
