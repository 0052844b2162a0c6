"""GAMultiscaleEntropy: cost, held-out scores, the search methods, and the paper's tables.

python -m benches.entropy_search [cost] [scores] [methods] [paper]
"""

import sys
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benches.timing import best_time, duration, header, processor, row
from evomark._signals import Floats
from evomark.datasets import make_spectra
from evomark.entropy import multiscale_entropy
from evomark.feature_extraction import EntropyFeatures, GAMultiscaleEntropy
from tests import real_data

METHODS = ("ga", "ecga", "islands", "random")


def cost() -> None:
    import antropy

    X, y = real_data.ovarian()
    candidate = best_time(lambda: [antropy.sample_entropy(x) for x in X])
    header("Work on the ovarian spectra, two threads", "Time", "Peer candidates")
    row("One peer candidate: antropy, scale 1", duration(candidate), 1)
    for name, make in [
        ("Default fit", GAMultiscaleEntropy),
        ("Default fit, approximate entropy", partial(GAMultiscaleEntropy, measure="approximate")),
        ("Exhaustive fit", partial(GAMultiscaleEntropy, search="exhaustive")),
        ("`paper()`, 1,000 x 500", GAMultiscaleEntropy.paper),
    ]:
        fits = [partial(make(random_state=seed, n_jobs=2).fit, X, y) for seed in range(3)]
        seconds = float(np.mean([best_time(fit, 0) for fit in fits]))
        row(name, duration(seconds), f"{seconds / candidate:.2f}")


def _auc(make: Callable[[int], Any], X: Floats, y: Any, seeds: range, shuffle: bool = False) -> str:
    means = []
    for seed in seeds:
        labels = np.random.default_rng(seed).permutation(y) if shuffle else y
        model = make_pipeline(make(seed), StandardScaler(), LogisticRegression(max_iter=1000))
        folds = StratifiedKFold(5, shuffle=True, random_state=seed)
        means.append(cross_val_score(model, X, labels, cv=folds, scoring="roc_auc_ovr").mean())
    spread = f" ({min(means):.3f} to {max(means):.3f})" if len(means) > 1 else ""
    return f"{np.mean(means):.3f}{spread}"


def scores() -> None:
    header("Five-fold AUC", "Default", "Textbook MSE", "`paper()`", "Default, shuffled labels")
    bonn, sets = real_data.signals("bonn-eeg")
    for name, (X, y) in [
        ("Ovarian spectra", real_data.ovarian()),
        ("Bonn EEG, three states", real_data.bonn()),
        ("Bonn EEG, five sets", (bonn, sets)),
        ("RR, 20,000 beats", real_data.rr()),
    ]:
        seeds = range(100, 103)
        row(
            name,
            _auc(lambda seed: GAMultiscaleEntropy(random_state=seed), X, y, seeds),
            _auc(lambda _: EntropyFeatures(scales=20), X, y, seeds),
            _auc(lambda seed: GAMultiscaleEntropy.paper(random_state=seed), X, y, seeds[:1]),
            _auc(lambda seed: GAMultiscaleEntropy(random_state=seed), X, y, seeds, shuffle=True),
        )


def methods() -> None:
    """Cut-down problems, so that each method can be run on many seeds."""
    spectra, diagnosis = real_data.ovarian()
    eeg, states = real_data.bonn()
    problems = [
        (spectra[::4, :15_150].reshape(-1, 1515, 10).mean(axis=2), diagnosis[::4]),
        (eeg[::8, :1500], states[::8]),
        real_data.rr(1500),
        make_spectra(60, 1500, random_state=0),
    ]
    header("Seeds that find the optimum; mean share of its fitness", *METHODS)
    for name, settings in [
        ("One triple, default ranges", {"n_components": 1}),
        ("One triple, a fifth of the budget", {"n_components": 1, "n_generations": 6}),
        ("One triple, 150 values of r", {"n_components": 1, "n_tolerances": 150}),
        ("Five triples, 150 values of r", {"n_tolerances": 150}),
    ]:
        shares: dict[str, list[float]] = {method: [] for method in METHODS}
        for X, y in problems:
            best = GAMultiscaleEntropy(search="exhaustive", **settings).fit(X, y).fitness_
            for method in METHODS:
                for seed in range(10):
                    search = GAMultiscaleEntropy(search=method, random_state=seed, **settings)
                    shares[method].append(search.fit(X, y).fitness_ / best)
        found = {method: np.array(values) for method, values in shares.items()}
        row(name, *(f"{(it > 1 - 1e-9).sum()}/{len(it)}; {it.mean():.3f}" for it in found.values()))


def paper() -> None:
    X, y = real_data.ovarian()
    control, cancer = (y == label for label in np.unique(y))

    def curve(data: Floats, triples: list[tuple[int, float, int]], **options: Any) -> Floats:
        return np.hstack([multiscale_entropy(data, [s], m, r, **options) for m, r, s in triples])

    def summary(values: Floats) -> tuple[str, ...]:
        finite = np.ma.masked_invalid(values)
        gap = np.linalg.norm(finite[control].mean(axis=0) - finite[cancer].mean(axis=0))
        sds = (finite[group].std(axis=0, ddof=1) for group in (control, cancer))
        ranges = (f"{sd.min():.3f} to {sd.max():.3f}" for sd in sds)
        return f"{gap:.2f}", *ranges, str((~np.isfinite(values)).any(axis=1).sum())

    def unit_range(axis: int) -> Floats:
        return (X - X.min(axis, keepdims=True)) / np.ptp(X, axis, keepdims=True).clip(1e-300)

    table_3 = [(41, 0.47, 42), (40, 0.43, 43), (39, 0.43, 44), (11, 0.07, 45), (10, 0.06, 46)]
    table_2 = [1, 2, 3, 6, 7, 8, 9, 10, 30]
    header("Parameters", "Reading of r", "Distance", "SD, control", "SD, cancer", "Undefined")
    for name, triples, measure in [
        ("Table 2, sample", [(11, 0.073, scale) for scale in table_2], "sample"),
        ("Table 2, approximate", [(1, 0.0567, scale) for scale in table_2], "approximate"),
        ("Table 3", table_3, "sample"),
    ]:
        for reading, data, relative in [
            ("times SD", X, True),
            ("absolute", X, False),
            ("absolute, spectra scaled to [0, 1]", unit_range(1), False),
            ("absolute, each m/z scaled to [0, 1]", unit_range(0), False),
        ]:
            row(name, reading, *summary(curve(data, triples, measure=measure, relative=relative)))
    for relative in (True, False):
        search = GAMultiscaleEntropy.paper(relative=relative, random_state=0)
        values = search.fit_transform(X, y)
        chosen = " ".join(f"({m:.0f}, {r:g}, {s:.0f})" for m, r, s in search.parameters_)
        row(f"`paper()`: {chosen}", "times SD" if relative else "absolute", *summary(values))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print(processor())
    for part in (cost, scores, methods, paper):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
