"""The real data sets under EVOMARK_DATA, for tests and benchmarks."""

import os
import tarfile
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import train_test_split

from evomark.io import Recording, read_hypnogram, read_signal, read_signal_folder, read_wfdb
from evomark.signals import beat_features, cut_epochs, match_beats

needs_data = pytest.mark.skipif(
    not os.environ.get("EVOMARK_DATA"), reason="EVOMARK_DATA is not set, so real data is skipped"
)


def locate(name):
    """A file or folder; an archive is first unpacked into a cache outside the checkout."""
    root = Path(os.environ["EVOMARK_DATA"])
    if (root / name).exists():
        return root / name
    store = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "evomark-data"
    if not (store / name).exists():
        store.mkdir(parents=True, exist_ok=True)
        (archive,) = root.glob(f"{name}.tar.*")
        with tempfile.TemporaryDirectory(dir=store) as staging, tarfile.open(archive) as packed:
            packed.extractall(staging, filter="data")
            Path(staging, name).rename(store / name)
    return store / name


@cache
def signals(name):
    folder = read_signal_folder(locate(name))
    return folder.X, folder.y


def ovarian():
    return signals("ovarian-8-7-02")


def bonn():
    """Healthy (sets A and B), between seizures (C and D), and seizure (E)."""
    X, sets = signals("bonn-eeg")
    states = {"A": "healthy", "B": "healthy", "C": "between", "D": "between", "E": "seizure"}
    return X, np.array([states[name[0]] for name in sets])


def rr_series():
    """Whole series, less the first value and intervals outside 0.3 to 2 s."""
    X, y = signals("rr-nsr-chf")
    return [x[1:][(x[1:] > 0.3) & (x[1:] < 2)] for x in X], y


def rr(n_beats=20_000):
    X, y = rr_series()
    return np.array([x[:n_beats] for x in X]), y


UCI = ("bank", "bean", "bidding", "fault", "magic", "occupancy", "raisin", "segment", "skin")


@cache
def uci(name):
    """X_train, X_test, y_train, y_test, split as for the best known trees."""
    table = pd.read_csv(locate(f"uci/{name}.csv.gz"))
    X, y = table.iloc[:, :-1].to_numpy(float), np.unique(table.iloc[:, -1], return_inverse=True)[1]
    return train_test_split(np.ascontiguousarray(X), y, test_size=1 / 3, stratify=y, random_state=0)


@cache
def best_known(name, depth):
    """The fewest training errors known, and whether that is proven."""
    known = pd.read_csv(locate("uci/best_known.csv")).set_index(["dataset", "depth"])
    return int(known.train_errors[name, depth]), bool(known.proven[name, depth])


@cache
def colon():
    table = pd.read_csv(locate("microarray/alon_colon.csv.gz"))
    return table.iloc[:, 2:].to_numpy(float), table["label"].to_numpy(str)


@cache
def prostate():
    from scipy.io import loadmat

    stored = loadmat(locate("microarray/Prostate-GE.mat"))
    return stored["X"].astype(float), stored["Y"].ravel()


@cache
def methylation():
    """Beta values, tumour or not, and the patient."""
    beta = pd.read_csv(locate("methylation-tcga-coad/beta.csv.gz"), index_col=0).T
    samples = pd.read_csv(locate("methylation-tcga-coad/samples.csv"))
    patients = samples["sample"].str[:12].to_numpy(str)
    assert list(beta.index.str[:12]) == list(patients)
    return beta.to_numpy(), samples["group"].to_numpy(), patients


@cache
def urine():
    table = pd.read_csv(locate("urine-cems-prostate/ProstateFeature.csv"), index_col=0).T
    labels = pd.read_csv(locate("urine-cems-prostate/ProstateGroup.csv"), index_col=0)["grouping"]
    return table.rename(columns=str).astype(float), labels[table.index.astype(int)].to_numpy()


@cache
def plasma():
    """Intensities, COVID-19 or not, and proteins; less decoys, contaminants and pooled runs."""
    table = pd.read_csv(
        locate("peptides-covid-plasma/peptides.tsv.bz2"), sep="\t", low_memory=False
    )
    table = table[table["Reverse"].isna() & table["Potential.contaminant"].isna()].set_index(
        "Sequence"
    )
    samples = pd.read_csv(locate("peptides-covid-plasma/samples.csv")).query("label != 'pooled_qc'")
    X = table[samples["column"]].T.fillna(0).astype(float)
    return X, (samples["label"] == "covid").to_numpy(int), table["Leading.razor.protein"]


DS1 = "101 106 108 109 112 114 115 116 118 119 122 124 201 203 205 207 208 209 215 220 223 230"
DS2 = "100 103 105 111 113 117 121 123 200 202 210 212 213 214 219 221 222 228 231 232 233 234"


@cache
def ecg(record):
    """MLII, or the first lead of the two records that lack it."""
    return read_wfdb(locate("mitdb") / record, "V5" if record in ("102", "104") else None)


def beats(records, feature_set="full", detect=False):
    """Features, symbols and records. A detected peak without an annotation has the symbol "x"."""
    tables, symbols = [], []
    for name in records.split():
        record = ecg(name)
        tables.append(
            beat_features(record.signal, record.fs, None if detect else record.beats, feature_set)
        )
        matched = match_beats(tables[-1].index.get_level_values("sample"), record.beats, record.fs)
        symbols.append(np.where(matched < 0, "x", record.symbols[matched]))
    return (
        pd.concat(tables),
        np.concatenate(symbols),
        np.repeat(records.split(), list(map(len, tables))),
    )


@cache
def sleep():
    """Epochs of 20 s, as they were scored, at 50 Hz; stages with S3 and S4 as one; subjects."""
    names = {"5": "wake", "4": "REM", "3": "S1", "2": "S2", "1": "deep", "0": "deep"}
    folder, cut = locate("sleep-dreams"), []
    for subject in range(1, 9):
        _, signal = read_signal(folder / f"excerpt{subject}.txt")
        recording = Recording({"C3": signal}, {"C3": {1: 100, 3: 50}.get(subject, 200)})
        stages = read_hypnogram(folder / f"Hypnogram_excerpt{subject}.txt", 5)
        cut.append(cut_epochs(recording, stages, duration=20, fs=50))
    y = np.array([names.get(stage, "") for it in cut for stage in it.y])
    subjects = np.repeat(np.arange(8), [len(it.y) for it in cut])
    return np.concatenate([it.X for it in cut])[y != ""], y[y != ""], subjects[y != ""]
