"""The entropy functions and transformers."""

from collections.abc import Callable
from functools import partial
from itertools import product
from typing import Any

import antropy
import EntropyHub as hub
import neurokit2 as nk
import numpy as np
import polars as pl
import polars_ds as pds

from benches.sweep.inputs import SEED, labelled_signals, signals
from benches.sweep.race import Case, Entrants
from evomark import entropy
from evomark._signals import Floats
from evomark.feature_extraction import EntropyFeatures, GAMultiscaleEntropy

Measure = Callable[..., Any]
_USUAL = (300, 10_000)


def _polars(x: Floats, m: int, r: float) -> Any:
    return pl.DataFrame({"x": x}).select(pds.query_sample_entropy("x", r / (x.std() or 1), m))


SAMPLE: dict[str, Measure] = {
    "antropy": lambda x, m, r: antropy.sample_entropy(x, m, tolerance=r),
    "polars-ds": _polars,
    "neurokit2": lambda x, m, r: nk.entropy_sample(x, dimension=m, tolerance=r),
}


def by_triples(peer: Measure, X: Any, triples: Any) -> list[list[Any]]:
    """What a user of a peer writes: a loop over signals and (m, r, scale)."""

    def one(x: Floats, m: int, r: float, scale: int) -> Any:
        coarse = x if scale == 1 else x[: len(x) // scale * scale].reshape(-1, scale).mean(axis=1)
        return peer(coarse, int(m), float(r * x.std()))

    rows = (np.ascontiguousarray(x, dtype=np.float64) for x in np.atleast_2d(X))
    return [[one(x, m, r, int(scale)) for m, r, scale in triples] for x in rows]


def _counted(ours: Measure, X: Any, triples: Any) -> Entrants:
    listed = list(triples)
    # polars-ds returns NaN for a constant signal, which is no answer.
    able = [it for it in SAMPLE if it != "polars-ds" or np.ptp(X) > 0]
    peers = {name: partial(by_triples, SAMPLE[name], X, listed) for name in able}
    return partial(ours, X), peers


def _sample(make: Callable[[int], Any], m: int = 2, r: float = 0.2) -> Callable[[int], Entrants]:
    return lambda n: _counted(partial(entropy.sample_entropy, m=m, r=r), make(n), [(m, r, 1)])


def _plain(
    ours: Measure, make: Callable[[int], Any] = signals, **peers: Measure
) -> Callable[[int], Entrants]:
    def build(n: int) -> Entrants:
        x = make(n)
        return partial(ours, x), {name: partial(peer, x) for name, peer in peers.items()}

    return build


def _each(peer: Measure) -> Measure:
    return lambda X: [peer(x) for x in X]


def _jackknife(x: Floats) -> Any:
    blocks = np.array_split(np.arange(len(x)), 20)
    return [antropy.sample_entropy(np.delete(x, it)) for it in blocks]


def _features(n: int) -> Entrants:
    X = signals(n, 2000)
    return _counted(EntropyFeatures().fit_transform, X, product([2], [0.15], range(1, 21)))


def _tuned_fit(n: int) -> Entrants:
    """The peer only measures the triples that our search did, and of those only a tenth."""
    X, y = labelled_signals(n, 2000)
    search = GAMultiscaleEntropy(random_state=SEED)
    count = search.fit(X[:10], y[:10]).history_["n_measured"][-1] // 10
    random = np.random.default_rng(SEED)
    scales = np.geomspace(1, 40, count).round()
    triples = zip(random.integers(2, 9, count), random.uniform(0.1, 1, count), scales, strict=True)
    return _counted(partial(search.fit, y=y), X, list(triples))


def _tuned_transform(n: int) -> Entrants:
    X, y = labelled_signals(n, 2000)
    search = GAMultiscaleEntropy(random_state=SEED).fit(X[:20], y[:20])
    return _counted(search.transform, X, search.parameters_)


def _pair(n: int) -> Floats:
    return signals(2, n)


def _short(n: int) -> Floats:
    return signals(n, 30)


def _long(name: str, build: Callable[[int], Entrants], usual: int = _USUAL[1]) -> Case:
    return Case(name, "n points", (_USUAL[0], usual), build, power=2)


CASES = [
    _long("sample_entropy", _sample(signals)),
    _long("sample_entropy: constant", _sample(np.ones)),
    _long("sample_entropy: five levels", _sample(lambda n: (signals(n) / 2).round().clip(-2, 2))),
    _long("sample_entropy: r 50", _sample(signals, r=50)),
    _long("sample_entropy: m 40", _sample(signals, m=40, r=1.5)),
    _long("sample_entropy: m 40, r 50", _sample(signals, m=40, r=50)),
    Case("sample_entropy: short signals", "n x 30", (10, 10_000), _sample(_short, r=0.5)),
    Case(
        "sample_entropy: float32, Fortran",
        "n x 1,000",
        (3, 300),
        _sample(lambda n: np.asfortranarray(signals(n, 1000), np.float32)),
    ),
    _long("match_counts", lambda n: _counted(entropy.match_counts, signals(n), [(2, 0.2, 1)])),
    _long(
        "approximate_entropy",
        _plain(
            entropy.approximate_entropy,
            antropy=antropy.app_entropy,
            polars=lambda x: pl.DataFrame({"x": x}).select(
                pds.query_approx_entropy("x", 2, 0.2, parallel=False)
            ),
        ),
    ),
    _long(
        "multiscale_entropy",
        lambda n: _counted(
            entropy.multiscale_entropy, signals(n), product([2], [0.15], range(1, 21))
        ),
    ),
    _long(
        "entropy_surface",
        lambda n: _counted(
            partial(entropy.entropy_surface, m=(2, 3, 4)),
            signals(n),
            product((2, 3, 4), (0.1, 0.15, 0.2, 0.25), range(1, 21)),
        ),
    ),
    _long("sample_entropy_error", _plain(entropy.sample_entropy_error, antropy=_jackknife)),
    _long(
        "fuzzy_entropy",
        _plain(entropy.fuzzy_entropy, EntropyHub=hub.FuzzEn, neurokit2=nk.entropy_fuzzy),
        2000,
    ),
    _long(
        "distribution_entropy",
        _plain(entropy.distribution_entropy, EntropyHub=partial(hub.DistEn, Bins=512)),
        2000,
    ),
    _long(
        "cross_sample_entropy",
        _plain(
            lambda x: entropy.cross_sample_entropy(*x), _pair, EntropyHub=lambda x: hub.XSampEn(*x)
        ),
        2000,
    ),
    _long(
        "multivariate_sample_entropy",
        _plain(entropy.multivariate_sample_entropy, _pair, EntropyHub=lambda x: hub.MvSampEn(x.T)),
        2000,
    ),
    Case(
        "permutation_entropy",
        "n points",
        (300, 100_000),
        _plain(entropy.permutation_entropy, antropy=antropy.perm_entropy),
    ),
    Case(
        "permutation_entropy: m 8",
        "n points",
        (300, 100_000),
        _plain(
            partial(entropy.permutation_entropy, m=8),
            antropy=partial(antropy.perm_entropy, order=8),
        ),
    ),
    Case(
        "permutation_entropy: m 12",
        "n points",
        (300, 100_000),
        _plain(
            partial(entropy.permutation_entropy, m=12),
            antropy=partial(antropy.perm_entropy, order=12),
        ),
    ),
    Case(
        "permutation_entropy: short signals",
        "n x 30",
        (10, 10_000),
        _plain(entropy.permutation_entropy, _short, antropy=antropy.perm_entropy),
    ),
    Case(
        "dispersion_entropy",
        "n points",
        (300, 100_000),
        _plain(entropy.dispersion_entropy, EntropyHub=partial(hub.DispEn, c=6)),
    ),
    Case(
        "windowed_entropy",
        "n points, windows of 100",
        (300, 100_000),
        _plain(
            partial(entropy.windowed_entropy, window=100),
            antropy=lambda x: _each(antropy.sample_entropy)(x.reshape(-1, 100)),
        ),
    ),
    Case("EntropyFeatures: fit_transform", "n x 2,000", (2, 100), _features),
    Case("GAMultiscaleEntropy: fit", "n x 2,000", (10, 60), _tuned_fit, warm_peers=False),
    Case("GAMultiscaleEntropy: transform", "n x 2,000", (10, 100), _tuned_transform),
]
