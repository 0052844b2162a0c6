"""The public entropy functions."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evomark import _core
from evomark._signals import Floats, SignalsLike, as_signals
from evomark.entropy._grid import Measure, Method, NanPolicy, make_grid, point_grid
from evomark.entropy._surface import single_value, surface


def sample_entropy(
    x: SignalsLike,
    m: int = 2,
    r: float = 0.2,
    *,
    relative: bool = True,
    delay: int = 1,
    axis: int = -1,
    nan_policy: NanPolicy = "raise",
    n_jobs: int | None = -1,
) -> float | Floats:
    """Sample entropy, ln(B / A), from exact counts of matching templates.

    Parameters
    ----------
    x : array-like, or list of array-like
        One signal, an array of signals, or a list of signals of different lengths.
    m : int, default=2
        Template length, from 1 to 256.
    r : float, default=0.2
        Tolerance. Two samples match when ``abs(a - b) <= r`` in float64.
    relative : bool, default=True
        Whether `r` is a multiple of each signal's SD (ddof 0), or in the signal's units.
    delay : int, default=1
        Step between the samples of a template.
    axis : int, default=-1
        The time axis of `x`.
    nan_policy : {"raise", "omit"}, default="raise"
        "omit" skips the templates that include a NaN. Infinite samples always raise.
    n_jobs : int or None, default=-1
        Threads. -1 means all cores, capped by ``OMP_NUM_THREADS``; None means one.

    Returns
    -------
    float, or ndarray with the shape of `x` less its time axis
        inf where A is 0 and nan where B is 0, with one `UndefinedEntropyWarning`.

    Examples
    --------
    >>> round(sample_entropy([1, 2, 1, 2, 1, 3, 1, 2], r=0.5, relative=False), 4)
    0.6931
    """
    grid = point_grid("sample", m, r, relative, delay, nan_policy)
    return single_value(x, axis, grid, n_jobs)


def approximate_entropy(
    x: SignalsLike,
    m: int = 2,
    r: float = 0.2,
    *,
    relative: bool = True,
    delay: int = 1,
    axis: int = -1,
    nan_policy: NanPolicy = "raise",
    n_jobs: int | None = -1,
) -> float | Floats:
    """Approximate entropy, Phi(m) - Phi(m + 1), in which each template also matches itself.

    The parameters and the shape of the result are those of `sample_entropy`.

    Examples
    --------
    >>> approximate_entropy([5] * 100)
    0.0
    """
    grid = point_grid("approximate", m, r, relative, delay, nan_policy)
    return single_value(x, axis, grid, n_jobs)


def match_counts(
    x: SignalsLike,
    m: int = 2,
    r: float = 0.2,
    *,
    relative: bool = True,
    delay: int = 1,
    axis: int = -1,
    nan_policy: NanPolicy = "raise",
    n_jobs: int | None = -1,
) -> tuple[int, int] | tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The counts behind `sample_entropy`, whose parameters this shares.

    Returns
    -------
    A, B : int, or ndarray with the shape of `x` less its time axis
        Unordered pairs of distinct templates that match at length ``m + 1`` and at length `m`,
        among the first ``N - m * delay`` templates.

    Examples
    --------
    >>> match_counts([0, 1, 0, 2, 0, 1, 1, 3], r=1, relative=False)
    (6, 11)
    """
    grid = point_grid("sample", m, r, relative, delay, nan_policy)
    signals = as_signals(x, axis)
    a, b = _core.match_counts(signals, grid, n_jobs)
    if not signals.shape:
        return int(a[0]), int(b[0])
    return a.reshape(signals.shape), b.reshape(signals.shape)


def multiscale_entropy(
    x: SignalsLike,
    scales: int | Iterable[int] = 20,
    m: int | None = None,
    r: float = 0.15,
    *,
    measure: Measure = "sample",
    method: Method = "standard",
    relative: bool = True,
    delay: int = 1,
    axis: int = -1,
    nan_policy: NanPolicy = "raise",
    n_jobs: int | None = -1,
    **options: Any,
) -> Floats:
    """Entropy of the means of consecutive windows, for each window size.

    A trailing partial window is dropped. A relative `r` uses the SD at scale 1 for every scale.
    Parameters not listed here are those of `sample_entropy`.

    Parameters
    ----------
    scales : int or iterable of int, default=20
        The window sizes. An int means 1 to `scales`.
    m : int or None, default=None
        None means 2, or 3 for permutation entropy.
    measure : str, default="sample"
        Or "approximate", "fuzzy", "permutation", "weighted_permutation", "dispersion" or
        "distribution". The last four ignore `r`.
    method : {"standard", "composite", "refined"}, default="standard"
        "composite" starts the windows at every offset, and averages the entropies. "refined"
        pools the matches instead, which is more often defined; it needs sample or fuzzy entropy.
    **options
        The measure's own: `n`, `n_classes`, `n_bins` or `normalize`.

    Returns
    -------
    ndarray of shape (..., n_scales)

    Examples
    --------
    >>> noise = np.random.default_rng(0).normal(size=30_000)
    >>> multiscale_entropy(noise, scales=[1, 5, 20]).round(1)
    array([2.5, 1.7, 1. ])
    """
    grid = make_grid(measure, [m], [r], scales, relative, delay, nan_policy, method, options)
    return surface(x, axis, grid, n_jobs)[..., 0, 0, :]


def entropy_surface(
    x: SignalsLike,
    m: int | Iterable[int] = (1, 2, 3),
    r: float | Iterable[float] = (0.1, 0.15, 0.2, 0.25),
    scales: int | Iterable[int] = 20,
    *,
    measure: Measure = "sample",
    method: Method = "standard",
    relative: bool = True,
    delay: int = 1,
    axis: int = -1,
    nan_policy: NanPolicy = "raise",
    n_jobs: int | None = -1,
    **options: Any,
) -> Floats:
    """`multiscale_entropy` for every combination of `m` and `r`.

    Each scale is sorted once for all `r`, and one pass counts all `m`. A single `m` or `r` gives
    an axis of length one; an int for `scales` means 1 to `scales`.

    Returns
    -------
    ndarray of shape (..., n_m, n_r, n_scales)

    Examples
    --------
    >>> noise = np.random.default_rng(0).normal(size=(4, 2000))
    >>> entropy_surface(noise, m=[1, 2], r=[0.2, 0.3, 0.4], scales=5).shape
    (4, 2, 3, 5)
    """
    grid = make_grid(measure, m, r, scales, relative, delay, nan_policy, method, options)
    return surface(x, axis, grid, n_jobs)
