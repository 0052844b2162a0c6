"""CFS, modules and the peptide pipeline beside their peers.

python -m benches.panels [array] [cfs] [planted] [real] [genetic] [peptides]
"""

import json
import multiprocessing
import sys
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn import metrics
from sklearn.feature_selection import f_classif
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVC, l1_min_c

from benches.timing import best_time, duration, header, memory_added, processor, row, timed
from evomark._signals import Floats
from evomark.datasets import make_methylation, make_peptides
from evomark.feature_selection import CFSSelector, EDASelector
from evomark.pipelines import make_peptide_pipeline
from tests import real_data

SIZE = 10


def ours(X: Floats, y: Any, groups: Any = None) -> Any:
    selector = EDASelector(SIZE, n_resamples=0, random_state=0, n_jobs=1)
    return selector.fit(X, y, groups).get_support(indices=True)


def top_f(X: Floats, y: Any) -> Any:
    return np.argsort(-np.nan_to_num(f_classif(X, y)[0]))[:SIZE]


def lasso(X: Floats, y: Any) -> Any:
    """The penalty is eased until ten coefficients are non-zero."""
    scaled = StandardScaler().fit_transform(X)
    for strength in l1_min_c(scaled, y, loss="log") * 1.6 ** np.arange(1, 15):
        model = LogisticRegression(
            C=strength, l1_ratio=1, solver="liblinear", class_weight="balanced"
        )
        weights = np.abs(model.set_params(random_state=0).fit(scaled, y).coef_[0])
        if np.count_nonzero(weights) >= SIZE:
            break
    return np.argsort(-weights)[:SIZE]


def mrmr(X: Floats, y: Any) -> Any:
    import mrmrs
    import polars as pl

    varying = np.flatnonzero(np.ptp(X, axis=0) > 0)
    frame = pl.DataFrame(X[:, varying], schema=[str(it) for it in varying], orient="row")
    return [int(it.name) for it in mrmrs.mrmr(frame, pl.Series("y", y), SIZE, "classification")]


RIVALS: dict[str, Callable[[Floats, Any], Any]] = {"Top F": top_f, "L1": lasso, "mRMR": mrmr}


def held_out(columns: Any, X: Floats, y: Any, train: Any, test: Any) -> float:
    model = make_pipeline(
        StandardScaler(), LogisticRegression(class_weight="balanced", max_iter=500)
    )
    model.fit(X[train][:, columns], y[train])
    return 100 * metrics.balanced_accuracy_score(y[test], model.predict(X[test][:, columns]))


def planted() -> None:
    header("Planted features found, %; test accuracy, %", "Ours", *RIVALS)
    designs: dict[str, dict[str, Any]] = {
        "Three pairs, 200 x 2,000": {"beta": False},
        "As beta values": {},
        "Groups of three": {"module_size": 3},
        "One case in five": {"case_share": 0.2},
        "Blocks of 4": {"block_size": 4},
        "Blocks of 50": {"block_size": 50},
        "Correlation 0.8": {"correlation": 0.8},
    }
    for name, design in designs.items():
        results = []
        for seed in range(100, 110):
            X, y, truth = make_methylation(1000, random_state=seed, **design)
            panels = [select(X[:200], y[:200]) for select in (ours, *RIVALS.values())]
            score = partial(held_out, X=X, y=y, train=slice(200), test=slice(200, None))
            results.append([[100 * np.isin(truth, it).mean(), score(it)] for it in panels])
        row(name, *(f"{found:.0f}; {accuracy:.0f}" for found, accuracy in np.mean(results, axis=0)))


def real() -> None:
    """Standard errors are Nadeau and Bengio's, which allow for the overlap of training sets."""
    tables = {
        "Colon, logged": (np.log(real_data.colon()[0]), real_data.colon()[1], None),
        "Prostate": (*real_data.prostate(), None),
        "Methylation": real_data.methylation(),
        "Urine, logged": (np.log1p(real_data.urine()[0]), real_data.urine()[1], None),
        "Plasma, logged": (np.log1p(real_data.plasma()[0]), real_data.plasma()[1], None),
        "Spectra": (*real_data.ovarian(), None),
    }
    header(
        "Balanced accuracy, % (SE)",
        "Ours",
        *RIVALS,
        "Random ten",
        "All features",
        "Ours less top F",
    )
    summaries = []
    for name, (table, labels, groups) in tables.items():
        y, scores = np.unique(labels, return_inverse=True)[1], []
        for seed in range(100, 106):
            splitter = StratifiedKFold if groups is None else StratifiedGroupKFold
            for train, test in splitter(5, shuffle=True, random_state=seed).split(table, y, groups):
                X = SimpleImputer().fit(np.asarray(table)[train]).transform(np.asarray(table))
                panels = [
                    ours(X[train], y[train], None if groups is None else groups[train]),
                    *(select(X[train], y[train]) for select in RIVALS.values()),
                    np.random.default_rng(len(scores)).choice(X.shape[1], SIZE, replace=False),
                    slice(None),
                ]
                fold = [held_out(panel, X, y, train, test) for panel in panels]
                scores.append([*fold, fold[0] - fold[1]])
        errors = np.std(scores, axis=0, ddof=1) * np.sqrt(1 / len(scores) + 1 / 4)
        summaries.append([np.mean(scores, axis=0), errors])
        row(
            name, *(f"{mean:.1f} ({error:.1f})" for mean, error in zip(*summaries[-1], strict=True))
        )
    means, errors = np.swapaxes(summaries, 0, 1)
    overall = zip(means.mean(axis=0), np.linalg.norm(errors, axis=0) / len(errors), strict=True)
    row("Mean", *(f"{mean:.1f} ({error:.1f})" for mean, error in overall))


def genetic_peer() -> Any:
    from sklearn_genetic import GAFeatureSelectionCV

    return GAFeatureSelectionCV(
        make_pipeline(StandardScaler(), LogisticRegression(class_weight="balanced")),
        scoring="balanced_accuracy",
        max_features=SIZE,
        verbose=False,
    )


def genetic() -> None:
    header(
        "One thread",
        "Ours",
        "Without resamples",
        "sklearn-genetic-opt",
        "Held-out score: ours, theirs",
    )
    for rows, features, share in ((99, 1587, 0.83), (50, 10_393, 0.5)):
        X, y, _ = make_methylation(
            rows + 1000, features, effect=0.6, case_share=share, random_state=100
        )
        selector = EDASelector(SIZE, random_state=0, n_jobs=1)
        peer = genetic_peer()
        own, theirs = (timed(partial(it.fit, X[:rows], y[:rows])) for it in (selector, peer))
        alone = timed(partial(ours, X[:rows], y[:rows]))
        scores = (
            held_out(it.support_, X, y, slice(rows), slice(rows, None)) for it in (selector, peer)
        )
        times = (duration(own), duration(alone), f"{duration(theirs)} ({theirs / own:.0f}x)")
        row(f"{rows} x {features:,}", *times, ", ".join(f"{it:.0f}%" for it in scores))


def cfs() -> None:
    from fast_select import CFS

    header("CFS, one thread", "Shape", "Ours", "Weka's recorded time", "fast-select")
    cases = json.loads(real_data.locate("cfs/expected.json").read_text())["datasets"]
    CFS(backend="cpu", n_jobs=1).fit(np.eye(20), np.arange(20) % 2)
    for name, case in cases.items():
        if case["n_features"] >= 2000:
            table = pd.read_csv(real_data.locate(f"cfs/{case['file']}"))
            X, y = table.iloc[:, :-1].to_numpy(float), table.iloc[:, -1].to_numpy()
            own = best_time(partial(CFSSelector(n_jobs=1).fit, X, y))
            theirs = (case["cpu_s"], timed(partial(CFS(backend="cpu", n_jobs=1).fit, X, y)))
            row(
                name,
                f"{len(X)} x {X.shape[1]:,}",
                duration(own),
                *(f"{duration(it)} ({it / own:,.0f}x)" for it in theirs),
            )
    X, y, _ = make_peptides(3028, 5605, n_markers=150, effect=0.5, random_state=0)
    row(
        "Generated, 77% zeros",
        "3,028 x 5,605",
        duration(best_time(partial(CFSSelector(n_jobs=1).fit, X, y))),
        "",
        "",
    )


def _fit_array(selector: Any) -> tuple[float, float]:
    random = np.random.default_rng(0)
    X, y = random.standard_normal((500, 485_000), dtype=np.float32), np.arange(500) % 2
    # As between tumour and normal tissue, a tenth of all sites differ.
    X[1::2, ::10] += random.normal(0, 0.5, 48_500).astype(np.float32)
    added: list[int] = []
    return timed(lambda: added.append(memory_added(partial(selector.fit, X, y)))), added[
        0
    ] / X.nbytes


def array() -> None:
    header("500 x 485,000 in float32, two threads", "Time", "Memory added")
    for selector in (CFSSelector(n_jobs=2), EDASelector(random_state=0, n_jobs=2)):
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
            seconds, memory = fresh.submit(_fit_array, selector).result()
        row(type(selector).__name__, duration(seconds), f"{memory:.2f}x the input")


def peptides() -> None:
    header("Accuracy; MCC", "Urine", "Plasma")
    proteins = real_data.plasma()[2]
    logged = partial(make_pipeline, FunctionTransformer(np.log1p))
    models = {
        "Log + SVM on all peptides": logged(SVC()),
        "The same, scaled and linear": logged(StandardScaler(), SVC(kernel="linear")),
        "The paper's, peptides": make_peptide_pipeline(paper=True, n_jobs=1),
        "Ours, peptides": make_peptide_pipeline(random_state=0, n_jobs=1),
        "The paper's, proteins": make_peptide_pipeline(proteins, paper=True, n_jobs=1),
        "Ours, proteins": make_peptide_pipeline(proteins, random_state=0, n_jobs=1),
    }
    for name, model in models.items():
        cells = []
        for X, y, *mapping in (real_data.urine(), real_data.plasma()):
            if "proteins" in name and not mapping:
                cells.append("no protein map")
                continue
            folds = (
                StratifiedKFold(5, shuffle=True, random_state=seed) for seed in range(100, 105)
            )
            guesses = [cross_val_predict(model, X, y, cv=it) for it in folds]
            scores = [[np.mean(it == y), metrics.matthews_corrcoef(y, it)] for it in guesses]
            cells.append("; ".join(f"{it:.2f}" for it in np.mean(scores, axis=0)))
        row(name, *cells)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print(processor())
    for part in (array, cfs, planted, real, genetic, peptides):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
