"""The other entropy measures beside the fastest PyPI peer, on one thread.

python -m benches.entropy_family
"""

import contextlib
import io
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import antropy
import EntropyHub as hub
import neurokit2 as nk
import numpy as np

from benches.timing import best_time, duration, header, processor, row
from evomark import entropy

Call = Callable[[Any], Any]


def _composite(method: str) -> tuple[Call, dict[str, Call]]:
    def theirs(x: Any) -> Any:
        settings = hub.MSobject("SampEn", m=2, r=0.15 * x.std())
        return hub.cMSEn(x, settings, Scales=5, Refined=method == "refined")

    name = "RCMSEn" if method == "refined" else "CMSEn"
    return partial(entropy.multiscale_entropy, scales=5, method=method), {
        "neurokit2": lambda x: nk.entropy_multiscale(x, [1, 2, 3, 4, 5], 2, 0.15 * x.std(), name),
        "EntropyHub": theirs,
    }


def _windows(x: Any) -> Any:
    return [antropy.sample_entropy(x[start : start + 300]) for start in range(0, len(x) - 299, 100)]


def _halves(x: Any) -> Any:
    return x.reshape(2, -1)


CASES: dict[str, tuple[Call, dict[str, Call]]] = {
    "Fuzzy": (entropy.fuzzy_entropy, {"EntropyHub": hub.FuzzEn, "neurokit2": nk.entropy_fuzzy}),
    "Permutation": (
        entropy.permutation_entropy,
        {"antropy": antropy.perm_entropy, "neurokit2": nk.entropy_permutation},
    ),
    "Weighted permutation": (
        partial(entropy.permutation_entropy, weighted=True),
        {
            "neurokit2": partial(nk.entropy_permutation, weighted=True),
            "EntropyHub": partial(hub.PermEn, m=3, Typex="weighted"),
        },
    ),
    "Dispersion": (
        entropy.dispersion_entropy,
        {
            "EntropyHub": partial(hub.DispEn, c=6),
            "neurokit2": partial(nk.entropy_dispersion, dimension=2),
        },
    ),
    "Distribution": (
        entropy.distribution_entropy,
        {
            "EntropyHub": partial(hub.DistEn, Bins=512),
            "neurokit2": partial(nk.entropy_distribution, dimension=2, bins=512),
        },
    ),
    "Cross-sample": (
        lambda x, n_jobs: entropy.cross_sample_entropy(*_halves(x), n_jobs=n_jobs),
        {"EntropyHub": lambda x: hub.XSampEn(*_halves(x), r=0.2)},
    ),
    "Multivariate": (
        lambda x, n_jobs: entropy.multivariate_sample_entropy(_halves(x), r=0.5, n_jobs=n_jobs),
        {"EntropyHub": lambda x: hub.MvSampEn(_halves(x).T, r=0.5)},
    ),
    "Composite, 5 scales": _composite("composite"),
    "Refined composite, 5 scales": _composite("refined"),
    "Windows of 300": (
        partial(entropy.windowed_entropy, window=300, step=100),
        {"antropy": _windows},
    ),
}


def main() -> None:
    warnings.simplefilter("ignore")
    print(processor())
    lengths = (1000, 5000)
    header("Measure", *(f"N = {length:,}" for length in lengths))
    for name, (ours, peers) in CASES.items():
        cells = []
        for length in lengths:
            x = np.random.default_rng(100).normal(size=length)
            own = best_time(partial(ours, x, n_jobs=1), 0.2)
            with contextlib.redirect_stdout(io.StringIO()):
                times = {peer: best_time(partial(call, x), 0.2) for peer, call in peers.items()}
            peer = min(times, key=times.__getitem__)
            cells.append(f"{duration(own)}: {times[peer] / own:.1f}x {peer}")
        row(name, *cells)


if __name__ == "__main__":
    main()
