"""Past a limit comes a quick ValueError that names it, and never an abort, a panic or a hang."""

import re
from pathlib import Path

import pytest

SETUP = """
x, (X, y), tolerances = noise(2000), intensities(40, 300), np.linspace(0.1, 1, 100_000)
vast = np.tanh(noise(99, 3)) * 1.7e308, np.arange(99) % 2
recording = Recording({"a": x}, {"a": 10.0})
def wide_tree():
    return ACOTreeClassifier(max_iter=1).fit(*labelled(4, 100_000))
def large_tree():
    return ACOTreeClassifier(None, None, leaf_penalty=0.0, max_iter=1).fit(*labelled(1500, 1))"""
ALLOWANCE = {"setup": SETUP, "memory": 3 * 2**30, "seconds": 3}

REFUSED = {
    12: ["permutation_entropy(x, 13)"],
    100: ["EDASelector().fit(*labelled(6000, 5, classes=101))"],
    200: [
        "GAMultiscaleEntropy(10**9).fit(X, y)",
        "EDASelector(10**9).fit(X, y)",
        "ACOTreeClassifier(max_depth=10**9).fit(X, y)",
        "ACOTreeClustering(max_depth=10**9).fit(X)",
    ],
    255: [
        "multivariate_sample_entropy(noise(128, 300))",
        "EntropyFeatures(measure='multivariate_sample').fit(noise(2, 2000, 60))",
    ],
    256: [
        "sample_entropy(x, m=257)",
        "match_counts(x, m=10**9)",
        "approximate_entropy(x, m=10**9)",
        "fuzzy_entropy(x, m=10**9)",
        "cross_sample_entropy(x, x, m=300)",
        "dispersion_entropy(x, n_classes=10**9)",
        "GAMultiscaleEntropy(m_range=(1, 1000)).fit(X, y)",
        "ACOTreeClustering(10**9).fit(X)",
        "ACOTreeClustering(max_clusters=10**9).fit(X)",
        "plot_tree(large_tree())",
    ],
    1000: [
        "BinProbabilityEncoder(10**9).fit(X, y)",
        "ACOTreeClassifier().fit(*labelled(6000, 5, classes=1001))",
        "CFSSelector().fit(*labelled(60_000, 5, classes=30_000))",
        "GAMultiscaleEntropy().fit(*labelled(60_000, 60, classes=30_000))",
    ],
    2000: ["CFSSelector(nominal=[0]).fit(*labelled(60_000, 5))"],
    10_000: ["EDASelector(n_resamples=10**9).fit(X, y)"],
    65_536: ["distribution_entropy(x, n_bins=10**9)"],
    100_000: [
        "multiscale_entropy(x, 10**9)",
        "entropy_surface(x, r=range(1, 10**9))",
        "EntropyFeatures(scales=10**9).fit(X)",
        "EntropyCurvesDisplay.from_signals(X, y, scales=10**9)",
        "EntropyLandscapeDisplay.from_signals(X, y, scales=10**9)",
        "GAMultiscaleEntropy(n_tolerances=10**9).fit(X, y)",
        "GAMultiscaleEntropy(population_size=10**9).fit(X, y)",
        "GAMultiscaleEntropy(n_generations=10**9).fit(X, y)",
        "EDASelector(population_size=10**9).fit(X, y)",
        "EDASelector(n_generations=10**9).fit(X, y)",
        "ACOTreeClassifier(population_size=10**9).fit(X, y)",
        "ACOTreeClustering(population_size=10**9).fit(X)",
        "evaluate(GaussianNB(), X, y, n_repeats=10**9)",
        "evaluate(GaussianNB(), X, y, n_permutations=10**9)",
    ],
    500_000: [
        "fuzzy_entropy(noise(600_000))",
        "distribution_entropy(noise(600_000))",
        "fuzzy_entropy(noise(5_000_000), m=256)",
        "distribution_entropy(noise(5_000_000), m=256)",
        "fuzzy_entropy(np.r_[np.nan, noise(5_000_000)], m=256, nan_policy='omit')",
    ],
    1_000_000: [
        "entropy_surface(x, [2] * 100_000, [0.2] * 1999, 1)",
        "EntropyFeatures(range(1, 257), tolerances).fit(X)",
        "EntropyFeatures(range(1, 11), tolerances, 1).fit(noise(2, 500, 100))",
        "EntropyFeatures(measure='cross_sample').fit(noise(2, 20_000, 60))",
        "beat_features(x, 1e12)",
    ],
    10_000_000: ["SpectrumPreprocessor(n_points=10**9).fit(X)"],
    50_000_000: [
        "sample_entropy(np.zeros(50_000_001))",
        "multivariate_sample_entropy(noise(100, 5000))",
    ],
    200_000_000: [
        "entropy_surface(noise(1000, 200), [1, 2], tolerances, 5)",
        "EntropyFeatures(measure='cross_sample').fit(np.zeros((500, 1000, 10)))",
    ],
    2_000_000_000: [
        "wide_tree().pheromone_",
        "PheromoneDisplay.from_estimator(wide_tree(), max_features=10**9)",
        "BinProbabilityEncoder().fit_transform(*intensities(20_000, 50, classes=10_000))",
        "BinProbabilityEncoder(1000).fit(*intensities(4, 2_000_000))",
        "SpectrumPreprocessor(n_points=10**7, baseline=None).fit_transform(noise(1000, 50))",
        "cut_epochs(recording, fs=1e12)",
        "BinProbabilityEncoder(cv=10**9).fit_transform(*intensities(100_000, 2))",
        "ACOTreeClassifier(cv=10**9).fit(*labelled(100_000, 2))",
        "EDASelector(n_resamples=10**4).fit(*labelled(1_000_000, 2))",
        "evaluate(GaussianNB(), *labelled(100_000, 2), n_permutations=99_000)",
        "EDASelector.paper(population_size=10**5).fit(*labelled(10, 200_000))",
        "make_spectra(10**9)",
        "make_methylation(10**9)",
        "make_peptides(10**9)",
        "make_peptides(n_markers=10**9)",
        "make_ecg(1e12)",
        "make_ecg(fs=1e12)",
        "make_ecg(1e10, 1e-6)",
    ],
}
# Here the limit is no round number, or follows from the data or from another parameter.
REFUSED_IN_WORDS = {
    "sample_entropy(x, m=10**30)": "2**31 - 1",
    "sample_entropy(x, m=256, delay=2**31 - 1)": "too short: it has 2000 samples",
    "sample_entropy(x * 1e301)": "1e300",
    "sample_entropy(x, n_jobs=10**12)": "n_jobs",
    "multiscale_entropy(x, [10**9])": "too short: it has 2000 samples",
    "dispersion_entropy(x, 200)": "2**32 - 1",
    "windowed_entropy(x, 10**9)": "too short: it has 2000 samples",
    "windowed_entropy(x, 100, 10**12)": "2**31 - 1",
    "sample_entropy_error(x, n_blocks=10**9)": "too short: it has 2000 samples",
    "GAMultiscaleEntropy(n_islands=10**9).fit(X, y)": "population_size=16",
    "GAMultiscaleEntropy(search='exhaustive', n_tolerances=10**5).fit(X, y)": "triples on 40 rows",
    "EDASelector(tournament_size=10**9).fit(X, y)": "population_size=128",
    "ProteinAggregator(min_peptides=10**9).fit(X)": "min_peptides=1000000000",
    "evaluate(GaussianNB(), X, y, cv=10**9)": "20 independent samples",
    "evaluate(GaussianNB(), X, y, n_jobs=10**12)": "n_jobs",
    "beat_features(x, 360, [10**15])": "2000 samples",
    "cut_epochs(recording, step=1e-9)": "a hundredth of duration=30",
    "cut_epochs(recording, duration=1e12)": "too short: 200 s",
}
# An upper bound that is never reached costs nothing, and a limit itself is allowed.
ACCEPTED = [
    "sample_entropy(X, n_jobs=10**6)",
    "sample_entropy(x, m=256, r=9)",
    "permutation_entropy(x, 12)",
    "dispersion_entropy(x, 31, n_classes=2)",
    "distribution_entropy(x, n_bins=65_536)",
    "windowed_entropy(x, 100, 10**9)",
    "EEGFeatures(1e12).fit_transform(X)",
    "GAMultiscaleEntropy(scale_range=(1, 10**9), r_range=(1e-300, 1e300)).fit(X, y)",
    "CFSSelector(max_features=10**9).fit(X, y)",
    "BinProbabilityEncoder(1000, cv=10**9).fit_transform(X[:, :9], y)",
    "SpectrumPreprocessor(baseline_options={'max_half_window': 10**9}).fit_transform(X)",
    "ACOTreeClassifier(200, 10**9, max_iter=1, cv=10**9).fit(X[:, :9], y)",
    "ACOTreeClassifier(min_samples_leaf=10**9, max_iter=1).fit(X, y)",
    "ACOTreeClassifier(max_iter=10**9, max_time=0.1).fit(X, y)",
    "ACOTreeClustering(max_clusters=256, max_iter=1).fit(X[:, :9])",
    "CFSSelector().fit(*vast)",
    "EDASelector().fit(*vast)",
    "ACOTreeClassifier(max_iter=1).fit(*vast)",
    "match_beats([1], [2], 1e300, 1e300)",
    "clean_rr(abs(x), limits=(0, 1e300), max_change=1e300)",
    "make_spectra(n_classes=10**9)",
]


def refusal(child, call):
    result = child(call, **ALLOWANCE)
    assert result["ended"] == "ValueError", result
    return result["value"]


@pytest.mark.parametrize(("limit", "call"), [(it, call) for it in REFUSED for call in REFUSED[it]])
def test_the_refusal_names_the_limit(child, limit, call):
    assert str(limit) in re.findall(r"\d+", re.sub(r"(?<=\d),(?=\d)", "", refusal(child, call)))


@pytest.mark.parametrize("call", REFUSED_IN_WORDS)
def test_the_refusal_names_its_cause(child, call):
    assert REFUSED_IN_WORDS[call] in refusal(child, call)


@pytest.mark.parametrize("call", ACCEPTED)
def test_a_harmless_extreme_is_accepted(child, call):
    result = child(call, **ALLOWANCE)
    assert result["ended"] == "returned", result


def test_the_manual_states_each_limit():
    page = (Path(__file__).parents[1] / "docs/limits.md").read_text(encoding="utf-8")
    assert {f"{it:,}" for it in REFUSED} <= set(re.findall(r"\| ([\d,]+) \|$", page, re.MULTILINE))
