"""ECG, EEG and heart rate: accuracy on real recordings, and speed beside peers.

python -m benches.recordings [paper patients holter sleep bonn failure artefacts night]
"""

import multiprocessing
import sys
import tempfile
import warnings
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from sklearn import model_selection as selection
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import precision_recall_fscore_support
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier, ExtraTreeClassifier

from benches.timing import duration, header, memory_added, processor, row, timed
from evomark.feature_extraction import EEGFeatures, EntropyFeatures
from evomark.io import read_wfdb
from evomark.pipelines import make_ecg_pipeline, make_eeg_pipeline, make_entropy_pipeline
from evomark.signals import beat_features, clean_rr
from evomark.tree import ACOTreeClassifier
from tests import real_data

SEEDS = range(100, 103)
FOLDS = selection.StratifiedKFold(5, shuffle=True, random_state=100)


def paper() -> None:
    header("N against V, random split", "Features", "Test accuracy, %", "Leaves")
    records = f"{real_data.DS1} {real_data.DS2} 102 104 107 217"
    small = partial(ACOTreeClassifier, max_leaf_nodes=32, random_state=100)
    for feature_set, models in {
        "paper": {
            "Default search, 32 leaves at most": small(),
            "The same without pheromone": small(use_pheromone=False),
            "`paper()`": ACOTreeClassifier.paper(random_state=100),
            "Random tree": ExtraTreeClassifier(random_state=100),
            "Random tree, 32 leaves": ExtraTreeClassifier(max_leaf_nodes=32, random_state=100),
        },
        "full": {"Default": ACOTreeClassifier(random_state=100)},
    }.items():
        X, symbols, _ = real_data.beats(records, feature_set)
        kept = np.isin(symbols, ["N", "V"])
        X, X_test, y, y_test = selection.train_test_split(
            X[kept], symbols[kept], test_size=1 / 3, random_state=100
        )
        for name, model in models.items():
            row(
                name,
                feature_set,
                f"{100 * model.fit(X, y).score(X_test, y_test):.2f}",
                model.get_n_leaves(),
            )


def _ventricular(records: str, detect: bool = False) -> tuple[Any, Any, Any]:
    X, symbols, patients = real_data.beats(records, detect=detect)
    kept = ~np.isin(symbols, ["F", "Q"])
    return X[kept], np.isin(symbols[kept], ["V", "E"]), patients[kept]


def patients() -> None:
    """A ventricular beat that the detector misses counts as a miss."""
    header("Train on DS1, score DS2", "F1", "Sensitivity", "Precision", "Leaves")
    X, y, groups = _ventricular(real_data.DS1)
    ours = [
        make_ecg_pipeline(random_state=seed).fit(X, y, classify__groups=groups)[0] for seed in SEEDS
    ]
    cart = [DecisionTreeClassifier(max_leaf_nodes=16, random_state=100).fit(X, y)]
    annotated, detected = (_ventricular(real_data.DS2, detect) for detect in (False, True))
    for name, models, (X_test, y_test, _) in [
        ("Annotated peaks", ours, annotated),
        ("Detected peaks", ours, detected),
        ("CART, annotated peaks", cart, annotated),
    ]:
        missed = annotated[1].sum() - y_test.sum()
        truth = np.r_[y_test, np.ones(missed, dtype=bool)]
        guesses = (np.r_[model.predict(X_test), np.zeros(missed, dtype=bool)] for model in models)
        scores = np.array(
            [precision_recall_fscore_support(truth, it, average="binary")[:3] for it in guesses]
        )
        precision, sensitivity, f1 = (" ".join(f"{it:.3f}" for it in column) for column in scores.T)
        row(name, f1, sensitivity, precision, " ".join(str(it.get_n_leaves()) for it in models))


def _label_beats(path: Path, model: Any) -> tuple[float, int]:
    def job() -> None:
        record = read_wfdb(path)
        model.predict(beat_features(record.signal, record.fs))

    added: list[int] = []
    return timed(lambda: added.append(memory_added(job))), added[0]


def holter() -> None:
    import neurokit2
    import wfdb

    model = make_ecg_pipeline(leaf_penalty=0.001, max_iter=5).fit(*_ventricular("106 119 200")[:2])
    half_hour = real_data.ecg("119").signal
    with tempfile.TemporaryDirectory() as folder:
        digital = np.tile((half_hour * 200).round().astype(np.int16)[:648_000, None], (48, 2))
        options = {"fmt": ["16"] * 2, "adc_gain": [200] * 2, "baseline": [0] * 2}
        wfdb.wrsamp(
            "day", 360, ["mV"] * 2, ["MLII", "V1"], d_signal=digital, write_dir=folder, **options
        )
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
            seconds, memory = fresh.submit(_label_beats, Path(folder, "day"), model).result()
    header("Holter", "Ours", "Memory added", "neurokit2's `ecg_process`")
    row("24 h at 360 Hz, file to labels", duration(seconds), f"{memory / 2**20:.0f} MB", "")
    beat_features(half_hour[:9000], 360)
    own = timed(lambda: model.predict(beat_features(half_hour, 360)))
    theirs = timed(partial(neurokit2.ecg_process, half_hour.astype(float), 360))
    row("30 min", duration(own), "", f"{duration(theirs)} ({theirs / own:.0f}x)")


def sleep() -> None:
    X, y, subjects = real_data.sleep()
    header("Sleep stages, one subject left out", "Accuracy, %")
    held_out = partial(
        selection.cross_val_predict, X=X, y=y, groups=subjects, cv=selection.LeaveOneGroupOut()
    )
    for name, options in {
        "Default": {},
        "8 leaves, not validated": {"max_leaf_nodes": 8, "leaf_penalty": 0.0},
    }.items():
        models = (make_eeg_pipeline(50, random_state=seed, **options) for seed in SEEDS)
        guesses = (held_out(model, params={"classify__groups": subjects}) for model in models)
        row(name, " ".join(f"{100 * np.mean(it == y):.1f}" for it in guesses))
    cart = make_pipeline(
        EEGFeatures(50), DecisionTreeClassifier(max_leaf_nodes=8, random_state=100)
    )
    row("CART, 8 leaves", f"{100 * np.mean(held_out(cart) == y):.1f}")
    row("Always S2", f"{100 * np.mean(y == 'S2'):.1f}")


def _logistic(features: Any) -> Any:
    return make_pipeline(features, StandardScaler(), LogisticRegression(max_iter=1000))


def bonn() -> None:
    header("Bonn, three states, five folds", "Accuracy, %")
    for name, model in {
        "`make_eeg_pipeline`": make_eeg_pipeline(173.61, random_state=100),
        "`EEGFeatures` and logistic regression": _logistic(EEGFeatures(173.61)),
        "`make_entropy_pipeline`": make_entropy_pipeline(random_state=100),
    }.items():
        row(
            name,
            f"{100 * selection.cross_val_score(model, *real_data.bonn(), cv=FOLDS).mean():.1f}",
        )


def failure() -> None:
    series, y = real_data.signals("rr-nsr-chf")
    header("Heart failure, 20,000 intervals, five-fold AUC", "Tuned", "Textbook MSE")
    for name, options in {"`clean_rr`": {}, "With `max_change=0.2`": {"max_change": 0.2}}.items():
        X = np.array([clean_rr(it, **options)[:20_000] for it in series])
        models = (make_entropy_pipeline(random_state=100), _logistic(EntropyFeatures()))
        scores = (selection.cross_val_score(it, X, y, cv=FOLDS, scoring="roc_auc") for it in models)
        row(name, *(f"{it.mean():.3f}" for it in scores))


def artefacts() -> None:
    from scipy.signal import butter, sosfilt

    clean, _, subjects = real_data.sleep()
    random, X = np.random.default_rng(100), clean[:, 0].copy()
    kinds = random.choice(["clean"] * 5 + ["movement", "muscle", "pop", "flat", "clipping"], len(X))
    for epoch, kind in zip(X, kinds, strict=True):
        start, length, size = (
            random.integers(800),
            random.integers(50, 200),
            random.uniform(3, 8) * epoch.std(),
        )
        part = epoch[start : start + length]
        if kind == "movement":
            part += 2 * size * np.hanning(length)
        elif kind == "muscle":
            part += (
                size
                / 2
                * sosfilt(butter(4, 15, "high", fs=50, output="sos"), random.normal(size=length))
            )
        elif kind == "pop":
            part += size * np.exp(-np.arange(length) / 10)
        elif kind == "flat":
            part[:] = part[0]
        elif kind == "clipping":
            epoch.clip(*np.percentile(epoch, [3, 97]), out=epoch)
    model, y = make_eeg_pipeline(50, random_state=100), kinds != "clean"
    guess = selection.cross_val_predict(
        model,
        X,
        y,
        groups=subjects,
        cv=selection.GroupKFold(4),
        params={"classify__groups": subjects},
    )
    header("Simulated artefacts in real sleep EEG", *np.unique(kinds), "All")
    row(
        "Judged correctly, %",
        *(f"{100 * np.mean((guess == y)[kinds == it]):.0f}" for it in np.unique(kinds)),
        f"{100 * np.mean(guess == y):.0f}",
    )


def night() -> None:
    """The peer gets a tenth of the night, and its time is multiplied by ten."""
    from mne_features.feature_extraction import extract_features

    X = np.random.default_rng(100).normal(size=(960, 8, 3000)).cumsum(axis=2)
    X += 5 * np.random.default_rng(101).normal(size=X.shape)
    spectral = ["pow_freq_bands", "variance", "hjorth_mobility", "hjorth_complexity"]
    header("8 h, 8 channels, 100 Hz, one thread", "Ours", "mne-features")
    for families, names in [
        (["bands", "hjorth", "entropy"], [*spectral, "samp_entropy", "spect_entropy"]),
        (["bands", "hjorth"], spectral),
    ]:
        options = {"pow_freq_bands__freq_bands": np.array([0.5, 4, 8, 12, 16, 30])}
        extract_features(X[:1], 100, names, options)
        theirs = 10 * timed(partial(extract_features, X[:96], 100, names, options))
        own = timed(partial(EEGFeatures(100, features=families, n_jobs=1).fit_transform, X))
        row(", ".join(families), duration(own), f"{duration(theirs)} ({theirs / own:.0f}x)")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print(processor())
    for part in (paper, patients, holter, sleep, bonn, failure, artefacts, night):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
