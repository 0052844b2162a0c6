"""The selectors, encoders, trees and scores."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn import cluster, metrics, tree
from sklearn.base import clone
from sklearn.datasets import make_blobs
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, RepeatedStratifiedKFold, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import (
    FunctionTransformer,
    KBinsDiscretizer,
    StandardScaler,
    TargetEncoder,
)

from benches.panels import genetic_peer
from benches.sweep.inputs import SEED, table
from benches.sweep.race import Case, Entrants
from benches.trees import lickety
from evomark.datasets import make_peptides
from evomark.evaluation import dunn_index, evaluate
from evomark.feature_selection import CFSSelector, EDASelector
from evomark.preprocessing import BinProbabilityEncoder, ProteinAggregator
from evomark.tree import ACOTreeClassifier, ACOTreeClustering, export_text

Make = Callable[[int], tuple[Any, Any]]


def fast_select() -> Any:
    from fast_select import CFS

    return CFS(backend="cpu", n_jobs=1)


def binned_targets() -> Any:
    bins = KBinsDiscretizer(10, encode="ordinal", strategy="uniform")
    return make_pipeline(FunctionTransformer(np.log1p), bins, TargetEncoder(smooth=5.0))


def validated_lickety() -> Any:
    """Like our default, it chooses its size in five folds. Thresholds are guessed only once."""
    thresholds, model = lickety(5, 0.001)
    return make_pipeline(thresholds, GridSearchCV(model, {"lambda_leaf": [0.002, 0.01, 0.03]}))


def _fits(ours: Any, make: Make, **peers: Callable[[], Any]) -> Callable[[int], Entrants]:
    def build(n: int) -> Entrants:
        X, y = make(n)
        theirs = {name: partial(peer().fit, X, y) for name, peer in peers.items()}
        return partial(ours.fit, X, y), theirs

    return build


def _applies(method: str, ours: Any, peer: Any, make: Make) -> Callable[[int], Entrants]:
    def build(n: int) -> Entrants:
        X, y = make(max(n, 200))
        own, theirs = (getattr(clone(it).fit(X[:2000], y[:2000]), method) for it in (ours, peer))
        return partial(own, X[:n]), {"scikit-learn": partial(theirs, X[:n])}

    return build


def _wide(n: int) -> tuple[Any, Any]:
    return table(100, n)


def _tall(n: int) -> tuple[Any, Any]:
    return table(n, 20)


def _classes(n: int) -> tuple[Any, Any]:
    return table(n, 20, classes=30)


def _fortran(n: int) -> tuple[Any, Any]:
    X, y = _tall(n)
    return np.asfortranarray(X, np.float32), y


def _frame(make: Make) -> Make:
    return lambda n: (pd.DataFrame((made := make(n))[0]).add_prefix("x"), made[1])


def _peptides(n: int) -> tuple[Any, Any]:
    X, y, _ = make_peptides(n, 1000, random_state=SEED)
    return X.to_numpy(), y


def _encodes(n: int) -> Entrants:
    X, y = _peptides(n)
    peer = partial(binned_targets().fit_transform, X, y)
    return partial(BinProbabilityEncoder().fit_transform, X, y), {"scikit-learn": peer}


def _proteins(statistic: str, n: int) -> Entrants:
    X, _, mapping = make_peptides(100, n, random_state=SEED)
    ours = ProteinAggregator(mapping, statistic)
    return partial(ours.fit_transform, X), {
        "pandas": lambda: X.T.replace(0, np.nan).groupby(mapping).agg(statistic).fillna(0).T
    }


def _blobs(n: int) -> tuple[Any, Any]:
    return make_blobs(n, 8, centers=4, cluster_std=2.5, random_state=SEED)


def _clusters(n: int) -> Entrants:
    X = _blobs(n)[0]

    def explained_k_means() -> Any:
        """The same job: choose 2 to 8 clusters by silhouette, then describe them with rules."""
        found = [cluster.KMeans(k, n_init=10).fit_predict(X) for k in range(2, 9)]
        best = max(found, key=partial(metrics.silhouette_score, X, sample_size=2000))
        return tree.DecisionTreeClassifier(max_leaf_nodes=best.max() + 1).fit(X, best)

    ours = partial(ACOTreeClustering(random_state=SEED).fit, X)
    return ours, {"k-means and CART": explained_k_means}


def _dunn(n: int) -> Entrants:
    X, labels = _blobs(n)

    def by_pairs() -> float:
        groups = [X[labels == it] for it in range(4)]
        between = (
            metrics.pairwise_distances(a, b) for at, a in enumerate(groups) for b in groups[:at]
        )
        widest = max(metrics.pairwise_distances(it).max() for it in groups)
        return min(it.min() for it in between) / widest

    return partial(dunn_index, X, labels), {"pairwise_distances": by_pairs}


def _evaluates(n: int) -> Entrants:
    X, y = table(n, 50)
    model = make_pipeline(SelectKBest(), StandardScaler(), LogisticRegression())
    names = ["accuracy", "balanced_accuracy", "matthews_corrcoef", "roc_auc", "recall"]
    folds = RepeatedStratifiedKFold(n_splits=5, n_repeats=3)
    peer = partial(cross_validate, model, X, y, scoring=names, cv=folds)
    return partial(evaluate, model, X, y), {"cross_validate": peer}


def grown(leaves: int) -> tuple[Any, Any]:
    ours = ACOTreeClassifier(None, leaves, leaf_penalty=0.0, max_iter=1, random_state=SEED)
    theirs = tree.DecisionTreeClassifier(max_leaf_nodes=leaves)
    return ours.fit(*_tall(3000)), theirs.fit(*_tall(3000))


def _rules(n: int) -> Entrants:
    ours, theirs = grown(n)
    return partial(export_text, ours), {
        "scikit-learn": partial(tree.export_text, theirs, max_depth=99)
    }


_CFS, _EDA, _TREE = (
    CFSSelector(),
    EDASelector(random_state=SEED),
    ACOTreeClassifier(random_state=SEED),
)
_QUICK = ACOTreeClassifier(leaf_penalty=0.0, max_iter=3, random_state=SEED)
_CART = partial(tree.DecisionTreeClassifier, max_leaf_nodes=16)
_SHAPES: list[tuple[str, str, tuple[int, int], Make]] = [
    ("wide", "100 x n", (50, 2000), _wide),
    ("tall", "n x 20", (100, 5000), _tall),
    ("30 classes", "n x 20", (300, 5000), _classes),
    ("float32, Fortran", "n x 20", (100, 5000), _fortran),
]
_WHOLE = "scikit-learn's SelectorMixin"

CASES = [
    *(
        case
        for name, shape, sizes, make in _SHAPES
        for case in (
            Case(
                f"CFSSelector: fit, {name}",
                shape,
                sizes,
                _fits(_CFS, make, fast_select=fast_select),
            ),
            Case(
                f"EDASelector: fit, {name}",
                shape,
                sizes,
                _fits(_EDA, make, sklearn_genetic=genetic_peer),
                warm_peers=False,
            ),
            Case(
                f"ACOTreeClassifier: fit, {name}",
                shape,
                sizes,
                _fits(_TREE, make, licketysplit=validated_lickety),
                warm_peers=False,
            ),
        )
    ),
    Case(
        "ACOTreeClassifier: fit, beside greedy",
        "n x 20",
        (100, 5000),
        _fits(_TREE, _tall, CART=_CART),
        library="CART does no search",
    ),
    *(
        Case(f"ACOTreeClassifier: {name}", shape, sizes, _applies(method, _QUICK, _CART(), make))
        for name, method, shape, sizes, make in [
            ("predict", "predict", "n x 20", (1, 50_000), _tall),
            ("predict_proba", "predict_proba", "n x 20", (1, 50_000), _tall),
            ("predict, float32, Fortran", "predict", "n x 20", (1, 50_000), _fortran),
            ("predict, DataFrame", "predict", "n x 20", (1, 50_000), _frame(_tall)),
            ("predict, wide", "predict", "n x 2,000", (1, 300), lambda n: table(n, 2000)),
        ]
    ),
    Case("export_text", "n leaves", (4, 16), _rules),
    Case("ACOTreeClustering: fit", "n x 8", (100, 5000), _clusters),
    Case(
        "ACOTreeClustering: predict",
        "n x 8",
        (1, 50_000),
        _applies("predict", ACOTreeClustering(4, max_iter=3), cluster.KMeans(4), _blobs),
    ),
    *(
        Case(
            f"{type(it).__name__}: transform",
            "n x 500",
            (1, 1000),
            _applies("transform", it, SelectKBest(), lambda n: table(n, 500)),
            library=_WHOLE,
        )
        for it in (_CFS, _EDA)
    ),
    Case("BinProbabilityEncoder: fit_transform", "n x 1,000", (20, 300), _encodes),
    Case(
        "BinProbabilityEncoder: transform",
        "n x 1,000",
        (1, 300),
        _applies("transform", BinProbabilityEncoder(), binned_targets(), _peptides),
    ),
    *(
        Case(f"ProteinAggregator: {it}", "100 x n", (50, 5000), partial(_proteins, it))
        for it in ("mean", "median")
    ),
    Case("dunn_index", "n x 8", (100, 2000), _dunn, power=2),
    Case("evaluate", "n x 50", (60, 2000), _evaluates, library="the user's model"),
]
