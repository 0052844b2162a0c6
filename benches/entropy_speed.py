"""Entropy functions beside antropy, polars-ds and neurokit2, on one thread.

python -m benches.entropy_speed [--million]
"""

import os

for _variable in ("POLARS_MAX_THREADS", "NUMBA_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ[_variable] = "1"

import multiprocessing
import resource
import sys
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from benches.timing import best_time, duration, header, processor, row
from evomark import _core, entropy
from evomark._signals import Floats

KINDS = ("noise", "walk", "spectra", "EEG", "RR")
Peer = Callable[[Floats, float], Any]


class Work(NamedTuple):
    name: str
    length: int
    count: int
    function: str = "sample_entropy"
    m: int = 2


WORK = [
    Work("N = 300, in a batch", 300, 500),
    Work("N = 1,000", 1000, 30),
    Work("N = 5,000", 5000, 8),
    Work("N = 15,154", 15_154, 3),
    Work("N = 15,154, m 10", 15_154, 2, m=10),
    Work("N = 100,000", 100_000, 1),
    Work("Approximate, N = 5,000", 5000, 8, "approximate_entropy"),
    Work("20 scales, N = 30,000", 30_000, 1, "multiscale_entropy"),
]
MILLION = Work("N = 1,000,000", 1_000_000, 1)


def make_signals(kind: str, work: Work) -> Floats:
    """Real recordings are joined end to end where one is too short."""
    from tests import real_data

    if kind in ("noise", "walk"):
        noise = np.random.default_rng(7).normal(size=(work.count, work.length))
        return noise if kind == "noise" else noise.cumsum(axis=1)
    load = {"spectra": real_data.ovarian, "EEG": real_data.bonn, "RR": real_data.rr_series}[kind]
    recordings = load()[0]
    size = len(recordings[0]) if kind == "spectra" and work.length == 15_154 else 1
    joined = np.concatenate(recordings)
    starts = np.linspace(0, len(joined) - work.length, work.count + 2)[1:-1].astype(int)
    return np.array([joined[start // size * size :][: work.length] for start in starts])


def time_ours(X: Floats, work: Work) -> float:
    """One call for each signal, as the peers get, except for the batch."""
    measure = partial(getattr(entropy, work.function), m=work.m, r=0.2, n_jobs=1)
    calls = [X] if "batch" in work.name else list(X)
    return best_time(lambda: [measure(x) for x in calls], 1.0) / len(X)


def peers(work: Work) -> dict[str, Peer]:
    import antropy
    import neurokit2
    import polars as pl
    import polars_ds as pds

    m, approximate = work.m, work.function == "approximate_entropy"

    def polars_peer(x: Floats, r: float) -> Any:
        if approximate:
            query = pds.query_approx_entropy("x", m, r, scale_by_std=False, parallel=False)
        else:
            query = pds.query_sample_entropy("x", r / float(x.std()), m)
        return pl.DataFrame({"x": x}).select(query).item()

    first = antropy.app_entropy if approximate else antropy.sample_entropy
    third = neurokit2.entropy_approximate if approximate else neurokit2.entropy_sample
    return {
        "antropy": lambda x, r: first(x, order=m, tolerance=r),
        "polars-ds": polars_peer,
        "neurokit2": lambda x, r: third(x, dimension=m, tolerance=r)[0],
    }


def race(entrants: dict[str, Peer], tasks: list[tuple[Floats, float]]) -> dict[str, float]:
    times = {}
    for name, peer in entrants.items():
        peer(tasks[0][0][:200], 1.0)
        times[name] = best_time(lambda peer=peer: [peer(*task) for task in tasks], 0.1)
    return times


def time_peers(X: Floats, work: Work) -> tuple[float, str]:
    """For many scales, the fastest peer is chosen anew at each scale."""
    scales = range(1, 21) if work.function == "multiscale_entropy" else [1]
    total, winners = 0.0, []
    for scale in scales:
        coarse = X[:, : work.length // scale * scale].reshape(len(X), -1, scale).mean(axis=2)
        tasks = list(zip(coarse, (0.2 * X.std(axis=1)).tolist(), strict=True))
        entrants = peers(work)
        if work is MILLION:
            # Each run takes about a minute, so a heat on a tenth of the points picks one peer.
            heat = race(entrants, [(x[:100_000], r) for x, r in tasks])
            entrants = {name: entrants[name] for name in [min(heat, key=heat.__getitem__)]}
        times = race(entrants, tasks)
        winners.append(min(times, key=times.__getitem__))
        total += min(times.values())
    return total / len(X), winners[0]


@contextmanager
def other_process(level: str = "") -> Iterator[ProcessPoolExecutor]:
    """The vector level is read once, so another level needs another process."""
    os.environ["EVOMARK_SIMD"] = level
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        yield pool


def peak_megabytes() -> float:
    entropy.sample_entropy(np.random.default_rng(7).normal(size=MILLION.length), n_jobs=1)
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def main() -> None:
    warnings.simplefilter("ignore")
    level = _core.vector_level()
    print(f"{processor()}; {level}")
    with other_process() as fresh:
        print(f"Whole process at N = 1,000,000: {fresh.submit(peak_megabytes).result():.0f} MB")

    print(f"\nOur time, then how many times faster than the fastest peer: {level} / avx2")
    header("Work", *KINDS)
    with other_process("avx2" if level == "avx512" else level) as narrow:
        for work in [MILLION] if "--million" in sys.argv else WORK:
            cells = []
            for kind in KINDS:
                X = make_signals(kind, work)
                ours, on_avx2 = time_ours(X, work), narrow.submit(time_ours, X, work).result()
                theirs, peer = time_peers(X, work)
                ratios = f"{theirs / ours:.0f}x / {theirs / on_avx2:.0f}x"
                cells.append(f"{duration(ours)}: {ratios} ({peer[0]})")
            row(work.name, *cells)

    header("Two threads against one", "Speed-up")
    for work in (Work("5,000 x 300", 300, 5000), Work("253 x 15,154", 15_154, 253), MILLION):
        call = partial(entropy.sample_entropy, make_signals("noise", work))
        one, two = (best_time(partial(call, n_jobs=n_jobs), 2.0) for n_jobs in (1, 2))
        row(work.name, f"{one / two:.2f}x")


if __name__ == "__main__":
    main()
