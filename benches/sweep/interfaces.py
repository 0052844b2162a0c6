"""Each pipeline under GridSearchCV, and the commands beside scripts that use the peers."""

import subprocess
import sys
from collections.abc import Callable
from functools import partial
from itertools import product
from typing import Any

from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer

from benches.panels import genetic_peer
from benches.sweep.files import write_ecg, write_folder, write_table
from benches.sweep.inputs import SEED, labelled_signals, scratch, table
from benches.sweep.measures import SAMPLE, by_triples
from benches.sweep.race import Call, Case, Entrants, Peak
from benches.sweep.recordings import mne_features
from benches.sweep.tables import binned_targets, fast_select, validated_lickety
from evomark import pipelines
from evomark.datasets import make_ecg, make_peptides
from evomark.signals import beat_features

Make = Callable[[int], tuple[Any, Any]]


def _textbook_entropy() -> Pipeline:
    """The peer searches for nothing."""
    triples = list(product([2], [0.15], range(1, 21)))
    measure = FunctionTransformer(lambda X: by_triples(SAMPLE["antropy"], X, triples))
    return pipelines.make_entropy_pipeline().set_params(entropy=measure)


def _peer_eeg() -> Pipeline:
    names = ["pow_freq_bands", "hjorth_mobility", "samp_entropy", "spect_entropy"]
    features = FunctionTransformer(partial(mne_features, names=names))
    return Pipeline([("features", features), *validated_lickety().steps])


def _beats(n: int) -> tuple[Any, Any]:
    x, peaks, symbols = make_ecg(n, 250, ectopic_share=0.3, random_state=SEED)
    return beat_features(x, 250, peaks).fillna(0).to_numpy(), symbols == "V"


def _spectra(n: int) -> tuple[Any, Any]:
    return labelled_signals(n, 2000)


def _epochs(n: int) -> tuple[Any, Any]:
    return labelled_signals(n, 1, 3000)


def _peptides(n: int) -> tuple[Any, Any]:
    X, y, _ = make_peptides(100, n, effect=2, random_state=SEED)
    return X.to_numpy(), y


_Method = tuple[str, tuple[int, int], Make, Callable[..., Pipeline], str, Callable[[], Pipeline]]
_METHODS: dict[str, _Method] = {
    "entropy": (
        "n x 2,000",
        (12, 20),
        _spectra,
        pipelines.make_entropy_pipeline,
        "antropy",
        _textbook_entropy,
    ),
    "tree": (
        "n x 20",
        (60, 300),
        partial(table, columns=20),
        pipelines.make_tree_pipeline,
        "licketysplit",
        validated_lickety,
    ),
    "module": (
        "100 x n",
        (30, 500),
        partial(table, 100),
        pipelines.make_module_pipeline,
        "sklearn-genetic",
        lambda: pipelines.make_module_pipeline().set_params(select=genetic_peer()),
    ),
    "peptide": (
        "100 x n",
        (50, 500),
        _peptides,
        pipelines.make_peptide_pipeline,
        "fast-select",
        lambda: pipelines.make_peptide_pipeline().set_params(
            check=None, select=fast_select(), encode=binned_targets()
        ),
    ),
    "ecg": (
        "n seconds",
        (60, 600),
        _beats,
        pipelines.make_ecg_pipeline,
        "licketysplit",
        validated_lickety,
    ),
    "eeg": (
        "n epochs",
        (40, 60),
        _epochs,
        partial(pipelines.make_eeg_pipeline, 100),
        "mne-features",
        _peer_eeg,
    ),
}


def _searched(method: _Method, n: int) -> Entrants:
    """Two candidates in three folds and a refit, so seven fits on each side."""
    _, _, make, ours, name, theirs = method
    X, y = make(n)

    def search(model: Pipeline) -> Call:
        grid = GridSearchCV(model, {"memory": [None, None]}, cv=3, error_score="raise")
        return partial(grid.fit, X, y)

    return search(ours(random_state=SEED)), {name: search(theirs())}


_WITH_PEAK = """
from evomark.cli import main
main(standalone_mode=False)
print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])"""


def _evomark(*words: object) -> Call:
    command = [sys.executable, "-c", _WITH_PEAK, *map(str, words)]
    return lambda: Peak(
        1024 * int(subprocess.run(command, check=True, capture_output=True).stdout.split()[-1])
    )


def _script(code: str, *words: object) -> Call:
    return partial(subprocess.run, [sys.executable, "-c", code, *map(str, words)], check=True)


_ENTROPY = """
import sys, antropy, numpy as np
for path in sys.argv[1:]:
    print(antropy.sample_entropy(np.loadtxt(path, delimiter=",", skiprows=1)[:, 1].copy()))"""
_IMPORTS = "import pandas, sklearn.ensemble, matplotlib.pyplot, skops.io"


def _entropy_command(n: int) -> Entrants:
    files = list(write_folder(*labelled_signals(n, 3000)).glob("*/*"))
    return _evomark("entropy", *files), {"antropy": _script(_ENTROPY, *files)}


def _data(method: str, n: int) -> list[object]:
    if method == "ecg":
        folder = scratch()
        for patient in range(5):
            write_ecg(folder, f"record{patient}", n // 5, SEED + patient)
        return [folder, "--method=ecg"]
    X, y = _METHODS[method][2](n)
    if method in ("entropy", "eeg"):
        return [
            write_folder(X.reshape(n, -1), y),
            f"--method={method}",
            *["--fs=100"] * (method == "eeg"),
        ]
    return [write_table(X, y), f"--method={method}" + "s" * (method != "tree")]


def _fit_command(method: str, n: int) -> Entrants:
    ours = _evomark("fit", *_data(method, n), "--out", scratch(), "--overwrite")
    return ours, {"the imports alone": _script(_IMPORTS)}


def _predict_command(n: int) -> Entrants:
    X, y = table(n, 20)
    _evomark("fit", write_table(X[:60], y[:60]), "--out", out := scratch())()
    ours = _evomark("predict", out / "model.skops", write_table(X, y))
    return ours, {"the imports alone": _script(_IMPORTS)}


_NO_PEER = "no peer has a command"
CASES = [
    *(
        Case(
            f"make_{name}_pipeline: GridSearchCV",
            *it[:2],
            partial(_searched, it),
            warm_peers=name == "peptide",
        )
        for name, it in _METHODS.items()
    ),
    Case("evomark entropy", "n files x 3,000", (2, 50), _entropy_command, warm_peers=False),
    *(
        Case(f"evomark fit: {name}", *it[:2], partial(_fit_command, name), library=_NO_PEER)
        for name, it in _METHODS.items()
    ),
    Case("evomark predict", "n x 20", (60, 10_000), _predict_command, library=_NO_PEER),
]
