"""Ctrl-C ends every long call soon."""

import pytest

TABLE = "X, y = labelled(100_000, 10)"
WIDE = "X, y = labelled(200, 20_000)"
SIGNALS = "X, y = labelled(100, 30_000)"
LEAD = "x, peaks, _ = make_ecg(100, 128); x = np.tile(x, 2000)"
BEATS = f"{LEAD}; peaks = (peaks + 12_800 * np.arange(2000)[:, None]).ravel()"
DEEP = """
X = np.arange(200.0)[:, None]
tree = ACOTreeClassifier(None, None, leaf_penalty=0.0, max_iter=1).fit(X, np.arange(200) % 2)
X = np.full((30_000_000, 1), 100, dtype=np.float32)"""

CALLS = {
    "sample_entropy(x, r=1.0, n_jobs=1)": "x = noise(8_000_000)",
    "match_counts(x, 6, 1.0)": "x = noise(40, 200_000)",
    "approximate_entropy(x, m=30, r=4.0)": "x = noise(3_000_000)",
    "multiscale_entropy(x, 2000, method='composite')": "x = noise(300_000)",
    "entropy_surface(x, 2, np.linspace(1, 2, 5000), 1)": "x = noise(3000, 400)",
    "fuzzy_entropy(x)": "x = noise(500_000)",
    "fuzzy_entropy(x, m=256, n=1.5)": "x = noise(500_000)",
    "distribution_entropy(x, m=256)": "x = noise(500_000)",
    "permutation_entropy(x, 12, weighted=True)": "x = noise(20_000_000)",
    "dispersion_entropy(x, 8, n_classes=15)": "x = noise(20_000_000)",
    "cross_sample_entropy(x, x[::-1], 6, 1.0)": "x = noise(2_000_000)",
    "multivariate_sample_entropy(x, r=1.0)": "x = noise(4, 300_000)",
    "windowed_entropy(x, 5000, 1)": "x = noise(1_000_000)",
    "sample_entropy_error(x, n_blocks=10_000)": "x = noise(100_000)",
    "EntropyFeatures(m=[2, 9], r=np.linspace(0.5, 2, 50)).fit(X)": SIGNALS,
    "features.transform(X)": "X = noise(50, 12, 9000); "
    "features = EntropyFeatures(measure='cross_sample', r=1.0, scales=2).fit(X[:1])",
    "GAMultiscaleEntropy().fit(X, y)": SIGNALS,
    "GAMultiscaleEntropy(search='exhaustive', measure='fuzzy').fit(X, y)": SIGNALS,
    "GAMultiscaleEntropy.paper(search='ecga', population_size=10**5).fit(*labelled(6, 300))": "",
    "EEGFeatures(100).fit_transform(X)": "X = np.broadcast_to(noise(3000), (50_000, 3000))",
    "SpectrumPreprocessor().fit_transform(X)": "import pybaselines; X = noise(40, 100_000)",
    "BinProbabilityEncoder(cv=200).fit_transform(X, y)": "X, y = intensities(200, 20_000)",
    "ProteinAggregator(statistic='mode').fit_transform(X)": "X, y = intensities(100, 100_000)",
    "CFSSelector().fit(X.T, y)": "X = noise(20_000, 600); y = np.arange(600) % 2; X += y / 2",
    "CFSSelector().fit(X, y)": "X, y = labelled(2_000_000, 8); X += y[:, None]",
    "EDASelector(n_resamples=2000).fit(X, y)": WIDE,
    "EDASelector().fit(X, y)": "X, y = labelled(20_000, 500)",
    "EDASelector(estimator=GaussianNB(), n_jobs=1).fit(X, y)": "X, y = labelled(9000, 99)",
    "EDASelector(population_size=10**5, tournament_size=10**5).fit(*labelled(20, 3))": "",
    "EDASelector.paper().fit(X, y)": WIDE,
    "ACOTreeClassifier(max_iter=10**5).fit(X, y)": TABLE,
    "ACOTreeClassifier(None, None, leaf_penalty=0.0).fit(X, y)": "X, y = labelled(1_000_000, 5)",
    "ACOTreeClassifier.paper().fit(X, y)": TABLE,
    "ACOTreeClustering(max_iter=10**5).fit(X)": TABLE,
    "ACOTreeClustering.paper(max_iter=10**5).fit(X)": TABLE,
    "tree.predict(X)": DEEP,
    "evaluate(ACOTreeClassifier(max_iter=10**5), X, y)": "X, y = labelled(2000, 10)",
    "evaluate(GaussianNB(), X, y, n_permutations=20_000)": "X, y = labelled(100, 10)",
    "dunn_index(X, y)": TABLE,
    "detect_beats(x, 128)": f"import sleepecg; {LEAD}",
    "beat_features(x, 128, peaks)": BEATS,
}


@pytest.mark.parametrize("call", CALLS)
def test_ctrl_c_stops(child, call):
    # Two threads share the two seconds of processor time.
    result = child(call, setup=CALLS[call], interrupt_after=0.4, seconds=2)
    assert result["ended"] == "KeyboardInterrupt", result
