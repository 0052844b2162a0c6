"""ACO trees beside CART, pycontree, pytrees-rs and licketysplit.

python -m benches.trees [large] [depth3] [depth4] [defaults] [pheromone] [clustering]
"""

import multiprocessing
import sys
import time
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import Any

import numpy as np
from sklearn import datasets, metrics
from sklearn.cluster import KMeans
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from benches.timing import best_time, duration, header, memory_added, processor, row, timed
from evomark._signals import Floats
from evomark.evaluation import dunn_index
from evomark.tree import ACOTreeClassifier, ACOTreeClustering
from tests import real_data

SEEDS = range(100, 105)


def errors(model: Any, X: Floats, y: Any) -> int:
    return int((np.asarray(model.predict(X)) != y).sum())


def lickety(depth: int, penalty: float) -> Any:
    from licketysplit import LicketySPLITClassifier, ThresholdGuessBinarizer

    return make_pipeline(
        ThresholdGuessBinarizer(n_estimators=50, max_depth=3, column_elimination=False),
        LicketySPLITClassifier(lambda_leaf=penalty, depth_budget=depth),
    )


def fixed_depth(depth: int) -> None:
    """The exact solvers get ten times our time, or at depth 3 as long as a known proof needs."""
    from pycontree import ConTree
    from pytrees import ConTreeClassifier

    peers = ("CART", "licketysplit", "pytrees-rs", "pycontree", "pycontree's time")
    header(f"Depth {depth}", "Best known", "Ours", "Our time", "Time to our best", *peers)
    for name in real_data.UCI:
        X, _, y, _ = real_data.uci(name)
        known, proven = real_data.best_known(name, depth)
        found, times, reached = [], [], []
        for seed in SEEDS:
            model = ACOTreeClassifier(depth, None, leaf_penalty=0.0, random_state=seed, n_jobs=1)
            times.append(timed(partial(model.fit, X, y)))
            found.append(errors(model, X, y))
            losses, seconds = model.history_["best_loss"], model.history_["seconds"]
            reached.append(times[-1] - seconds[-1] + seconds[losses.argmin()])
        limit = float(10 * np.mean(times))
        exact = ConTree(max_depth=depth, time_limit=600 if proven and depth == 3 else limit)
        exact_time = timed(partial(exact.fit, X, y))
        others = [
            DecisionTreeClassifier(max_depth=depth, random_state=0),
            lickety(depth, 0.0),
            ConTreeClassifier(depth, max_time=limit, use_lds=True, sort_by_heuristic=True),
        ]
        ratio = f" ({exact_time / np.median(reached):.1f}x)" if proven and depth == 3 else ""
        row(
            name,
            f"{known}{'*' * proven}",
            min(found) if min(found) == max(found) else f"{min(found)} to {max(found)}",
            duration(float(np.mean(times))),
            duration(float(np.median(reached))),
            *(errors(other.fit(X, y), X, y) for other in others),
            errors(exact, X, y),
            duration(exact_time) + ratio,
        )


def depth3() -> None:
    fixed_depth(3)


def depth4() -> None:
    fixed_depth(4)


def defaults() -> None:
    columns = ("Ours", "Leaves", "Seconds", "CART, equal leaves", "licketysplit", "Its leaves")
    header("Test accuracy, %", *columns)
    means = []
    for name in real_data.UCI:
        X, X_test, y, y_test = real_data.uci(name)
        peer = lickety(5, 0.001).fit(X, y)
        peer_figures = [100 * np.mean(peer.predict(X_test) == y_test), len(peer[-1].leaf_paths())]
        runs = []
        for seed in SEEDS:
            model = ACOTreeClassifier(random_state=seed, n_jobs=1)
            seconds = timed(partial(model.fit, X, y))
            leaves = model.get_n_leaves()
            cart = DecisionTreeClassifier(max_leaf_nodes=leaves, random_state=seed).fit(X, y)
            ours, greedy = (100 * it.score(X_test, y_test) for it in (model, cart))
            runs.append([ours, leaves, seconds, greedy, *peer_figures])
        means.append(np.mean(runs, axis=0))
        row(name, *(f"{value:.4g}" for value in means[-1].round(2)))
    row("Mean", *(f"{value:.4g}" for value in np.mean(means, axis=0).round(2)))


def _parity(seed: int, cut: float = 0.0) -> tuple[Floats, Any]:
    """One feature decides which of two XOR pairs gives the label; a tenth of labels are flipped."""
    random = np.random.default_rng(seed)
    X = random.normal(size=(3000, 500))
    bits = (X[:, random.permutation(500)[:5]] > cut).T
    return X, np.where(bits[0], bits[1] ^ bits[2], bits[3] ^ bits[4]) ^ (random.random(3000) < 0.1)


def _hypercube(seed: int) -> tuple[Floats, Any]:
    options = {"n_informative": 6, "n_redundant": 0, "n_clusters_per_class": 8, "class_sep": 1.5}
    return datasets.make_classification(3000, 500, flip_y=0.05, random_state=seed, **options)


def pheromone() -> None:
    header("Error, %", "Leaves", "Time", "Training: on, off", "Test: on, off", "Test gain (SE)")
    spectra, diagnosis = real_data.ovarian()
    tables: list[tuple[str, Callable[[int], Any], int, float]] = [
        ("Spectra", lambda _: (spectra, diagnosis), 3, 0.25),
        ("Spectra above m/z 1,000", lambda _: (spectra[:, 3400:], diagnosis), 4, 0.25),
        ("Colon", lambda _: real_data.colon(), 3, 0.05),
        ("Prostate", lambda _: real_data.prostate(), 3, 0.1),
        ("Generated: clusters on a hypercube", _hypercube, 16, 0.25),
        ("Generated: XOR pairs with weak main effects", partial(_parity, cut=0.15), 8, 0.25),
        ("Generated: pure XOR pairs", _parity, 8, 1.2),
    ]
    for name, load, leaves, seconds in tables:
        results = np.empty((20, 2, 2))
        for run, seed in enumerate(range(100, 120)):
            X, y = load(seed)
            X, X_test, y, y_test = train_test_split(
                X, y, test_size=1 / 3, stratify=y, random_state=seed
            )
            for off in (0, 1):
                model = ACOTreeClassifier(
                    None, leaves, leaf_penalty=0.0, random_state=seed, n_jobs=1
                )
                model.set_params(max_iter=None, max_time=seconds, use_pheromone=not off).fit(X, y)
                results[run, :, off] = 1 - model.score(X, y), 1 - model.score(X_test, y_test)
        gain = 100 * (results[:, 1, 1] - results[:, 1, 0])
        pairs = (f"{on:.2f}, {off:.2f}" for on, off in 100 * results.mean(axis=0))
        row(
            name,
            leaves,
            duration(seconds),
            *pairs,
            f"{gain.mean():.1f} ({gain.std(ddof=1) / 20**0.5:.1f})",
        )


def _large_table() -> tuple[Floats, Any]:
    options = {"n_informative": 12, "n_classes": 4, "flip_y": 0.1, "random_state": 0}
    X, y = datasets.make_classification(450_000, 40, **options)
    return np.ascontiguousarray(X), y


def _large_fit(dtype: str) -> tuple[float, float, float]:
    X, y = _large_table()
    X, model = X.astype(dtype), ACOTreeClassifier(random_state=0, n_jobs=2)
    started = time.perf_counter()
    added = memory_added(partial(model.fit, X, y))
    return time.perf_counter() - started, added / X.nbytes, model.score(X, y)


def large() -> None:
    X, y = _large_table()
    deep = DecisionTreeClassifier(max_depth=8)
    cart_time = timed(partial(deep.fit, X, y))
    header("450,000 x 40, two threads", "Time", "Of depth-8 CART's", "Memory added", "Accuracy")
    for dtype in ("float64", "float32"):
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
            seconds, memory, accuracy = fresh.submit(_large_fit, dtype).result()
        row(
            dtype,
            duration(seconds),
            f"{seconds / cart_time:.2f}x",
            f"{memory:.1f}x the input",
            f"{accuracy:.3f}",
        )

    ours = ACOTreeClassifier(leaf_penalty=0.0, max_iter=5).fit(X[:20_000], y[:20_000])
    cart = DecisionTreeClassifier(max_leaf_nodes=16).fit(X[:20_000], y[:20_000])
    header("Prediction, 16 leaves", "scikit-learn", "One thread", "Two threads")
    for name, rows in [
        ("450,000 rows", X),
        ("The same in float32", X.astype("f4")),
        ("One row", X[:1]),
    ]:
        theirs = best_time(partial(cart.predict, rows))
        times = (best_time(partial(ours.set_params(n_jobs=n).predict, rows)) for n in (1, 2))
        row(name, duration(theirs), *(f"{duration(it)} ({theirs / it:.1f}x)" for it in times))


def clustering() -> None:
    indices = {
        "silhouette": metrics.silhouette_score,
        "davies_bouldin": metrics.davies_bouldin_score,
        "dunn": dunn_index,
    }
    header("Ours / k-means: index; adjusted Rand", *indices, "Our longest fit")
    blobs = datasets.make_blobs(100_000, 10, centers=5, cluster_std=3, random_state=0)
    for name, (X, y) in [
        ("iris", datasets.load_iris(return_X_y=True)),
        ("wine", datasets.load_wine(return_X_y=True)),
        *((name, real_data.uci(name)[::2]) for name in ("segment", "bean")),
        ("100,000 generated rows", blobs),
    ]:
        X, count = StandardScaler().fit_transform(X), len(np.unique(y))
        means = KMeans(count, n_init=10, random_state=0).fit_predict(X)
        cells, times = [], []
        for index, score in indices.items():
            model = ACOTreeClustering(count, index=index, random_state=0, n_jobs=1)
            times.append(timed(partial(model.fit, X)))
            both = (model.labels_, means)
            values = " / ".join(f"{score(X[:10_000], it[:10_000]):.3g}" for it in both)
            rand = " / ".join(f"{metrics.adjusted_rand_score(y, it):.2f}" for it in both)
            cells.append(f"{values}; {rand}")
        row(name, *cells, duration(max(times)))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print(processor())
    for part in (large, depth3, depth4, defaults, pheromone, clustering):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
