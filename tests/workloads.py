"""The names that code in `tests.children` can use, and a job for each entry to the core.

Importing this must not call the core, which would fix its vector level.
"""

import hashlib
import multiprocessing
import os
import pickle
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import pandas as pd
from sklearn.dummy import DummyClassifier
from sklearn.naive_bayes import GaussianNB

from evomark import _core
from tests.public import public_names


def noise(*shape):
    return np.random.default_rng(shape).standard_normal(shape)


def labelled(*shape, classes=2):
    """Noise whose first few columns follow the labels."""
    X, y = noise(*shape), np.arange(shape[0]) % classes
    X[..., :4] += (y % 2).reshape(-1, *[1] * (len(shape) - 1))
    return X, y


def intensities(*shape, classes=2):
    X, y = labelled(*shape, classes=classes)
    return np.exp(X), y


def learned(estimator, *shape, classes=2):
    """Everything that a seeded fit gives, but for its timings."""
    X, y = intensities(*shape, classes=classes)
    if "random_state" in estimator.get_params():
        estimator.set_params(random_state=0)
    if hasattr(estimator, "predict"):
        # Few rows would be predicted on one thread.
        output = estimator.fit(X, y).predict(np.tile(X, (200, 1)))
        del estimator.history_["seconds"]
    else:
        output = estimator.fit_transform(X, y), estimator.transform(X)
    return output, {name: it for name, it in vars(estimator).items() if name.endswith("_")}


# `n` is n_jobs. Each is long enough for threads to start, on many rows or on one signal.
_MEASURES = [
    "sample_entropy(noise(40, 900), n_jobs=n)",
    "match_counts(noise(60_000), n_jobs=n)",
    "match_counts(noise(4, 9000), 9, 2, n_jobs=n)",
    "approximate_entropy(noise(40_000), n_jobs=n)",
    "approximate_entropy(noise(40, 900), n_jobs=n)",
    "multiscale_entropy(noise(20_000), 4, method='refined', n_jobs=n)",
    "entropy_surface(noise(20, 900), [1, 4], [0.3, 0.9], 3, n_jobs=n)",
    "fuzzy_entropy(noise(4000), n_jobs=n)",
    "fuzzy_entropy(noise(2000), n=1.5, n_jobs=n)",
    "permutation_entropy(noise(20, 50_000), 5, weighted=True, n_jobs=n)",
    "dispersion_entropy(noise(20, 50_000), n_jobs=n)",
    "distribution_entropy(noise(4000), n_jobs=n)",
    "cross_sample_entropy(noise(29_000), noise(28_000), n_jobs=n)",
    "multivariate_sample_entropy(noise(2, 4000), r=0.6, n_jobs=n)",
    "windowed_entropy(noise(20_000), 600, 300, n_jobs=n)",
    "sample_entropy_error(noise(3000), n_jobs=n)",
]
_FITS = [
    "EntropyFeatures(scales=3, n_jobs=n), 20, 2, 900",
    "EEGFeatures(100, n_jobs=n), 10, 3000",
    "GAMultiscaleEntropy(2, n_generations=3, n_jobs=n), 16, 500",
    "GAMultiscaleEntropy(1, measure='fuzzy', search='ecga', n_generations=2, n_jobs=n), 8, 150",
    "GAMultiscaleEntropy.paper(m_range=(1, 3), n_generations=2, n_jobs=n), 8, 400",
    "CFSSelector(n_jobs=n), 150, 1000",
    "EDASelector(n_generations=4, n_resamples=2, n_jobs=n), 80, 500",
    "EDASelector.paper(population_size=30, n_generations=3, n_jobs=n), 60, 80",
    "ACOTreeClassifier(max_iter=3, n_jobs=n), 300, 8, classes=3",
    "ACOTreeClassifier.paper(max_iter=3, n_jobs=n), 300, 8",
    "ACOTreeClustering(max_iter=2, n_jobs=n), 300, 8",
    "ACOTreeClustering.paper(max_iter=2, n_jobs=n), 300, 8",
    "BinProbabilityEncoder(), 60, 200",
    "ProteinAggregator(), 60, 200",
    "SpectrumPreprocessor(baseline=None, n_points=90), 60, 200",
]
JOBS = _MEASURES + [f"learned({it})" for it in _FITS]


def bits(value):
    """Pickle alone would also record which objects are shared."""
    if isinstance(value, dict):
        return bits(list(value.items()))
    if isinstance(value, list | tuple):
        return b"".join(map(bits, value))
    if isinstance(value, np.ndarray):
        return bits(value.tolist()) if value.dtype == object else value.tobytes()
    return bits(vars(value)) if hasattr(value, "__dict__") else pickle.dumps(value)


def digest(job, n_jobs=-1):
    return hashlib.sha256(bits(eval(job, NAMES | {"n": n_jobs}))).hexdigest()


def digests(n_jobs=-1):
    return {job: digest(job, n_jobs) for job in JOBS}


def on_threads(job, n_jobs):
    """The digest, and whether any other thread worked on it."""
    before = time.process_time() - time.thread_time()
    return digest(job, n_jobs), time.process_time() - time.thread_time() - before > 2e-4


def at_level(level):
    os.environ["EVOMARK_SIMD"] = level
    return _core.vector_level(), digests()


def after_fork():
    """The parent has used threads before, and is in the core on another thread as it forks."""
    digests(2)
    threading.Thread(target=digest, args=["fuzzy_entropy(noise(400_000), n_jobs=1)"]).start()
    time.sleep(0.1)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        return pool.apply(digests, [2])


def under_joblib(backend):
    digest(JOBS[0], 2)
    results = joblib.Parallel(2, backend=backend)(joblib.delayed(digest)(job, 2) for job in JOBS)
    return dict(zip(JOBS, results, strict=True))


def from_python_threads():
    """Three callers run each job at the same time."""
    with ThreadPoolExecutor(3) as callers:
        return {job: sorted(set(callers.map(digest, [job] * 3))) for job in JOBS}


NAMES = public_names() | globals()
NAMES |= {"pd": pd, "DummyClassifier": DummyClassifier, "GaussianNB": GaussianNB}
