"""Generated inputs, of kinds and seeds that no default was designed on."""

import atexit
import shutil
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from scipy.signal import lfilter
from sklearn.datasets import make_classification

from evomark._signals import Floats

SEED = 271_828


def signals(*shape: int) -> Floats:
    """A resonance driven by heavy-tailed noise."""
    shocks = np.random.default_rng(SEED).standard_t(5, shape)
    return lfilter([1], [1, -1.2, 0.5], shocks)


def labelled_signals(*shape: int) -> tuple[Floats, Any]:
    """The second class has a little white noise on top."""
    X, y = signals(*shape), np.arange(shape[0]) % 2
    X[1::2] += np.random.default_rng(SEED + 1).normal(0, 0.4, X[1::2].shape)
    return X, y


def table(rows: int, columns: int, classes: int = 2) -> tuple[Floats, Any]:
    options = {"n_informative": 8, "n_redundant": 0, "n_clusters_per_class": 2, "flip_y": 0.05}
    X, y = make_classification(rows, columns, n_classes=classes, random_state=SEED, **options)
    return np.ascontiguousarray(X), y


def scratch() -> Path:
    folder = tempfile.mkdtemp()
    atexit.register(shutil.rmtree, folder)
    return Path(folder)
