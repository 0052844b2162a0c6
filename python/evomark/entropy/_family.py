"""Fuzzy, permutation, dispersion and distribution entropy.

The parameters that are not described, and the shape of the result, are those of `sample_entropy`.
"""

from evomark._signals import Floats, SignalsLike
from evomark.entropy._grid import NanPolicy, point_grid
from evomark.entropy._surface import single_value


def fuzzy_entropy(
    x: SignalsLike,
    m: int = 2,
    r: float = 0.2,
    *,
    n: float = 2.0,
    relative: bool = True,
    delay: int = 1,
    axis: int = -1,
    nan_policy: NanPolicy = "raise",
    n_jobs: int | None = -1,
) -> float | Floats:
    """Fuzzy entropy (Chen and others, 2007), which stays defined on short signals.

    Each template loses its own mean, and two at distance d have the similarity ``exp(-d**n / r)``.
    With `relative`, d is in SDs of the signal. Other parameters are those of `sample_entropy`.

    Examples
    --------
    >>> fuzzy_entropy(range(50))
    0.0
    """
    grid = point_grid("fuzzy", m, r, relative, delay, nan_policy, n=n)
    return single_value(x, axis, grid, n_jobs)


def permutation_entropy(
    x: SignalsLike,
    m: int = 3,
    *,
    weighted: bool = False,
    normalize: bool = False,
    delay: int = 1,
    axis: int = -1,
    nan_policy: NanPolicy = "raise",
    n_jobs: int | None = -1,
) -> float | Floats:
    """The entropy, in nats, of the orderings of `m` samples (Bandt and Pompe, 2002).

    Of two equal samples, the earlier ranks lower. `m` is 2 to 12. `weighted` counts each template
    by its variance, and `normalize` divides by ln(m!). Other parameters are those of
    `sample_entropy`.

    Examples
    --------
    >>> round(permutation_entropy([4, 7, 9, 10, 6, 11, 3], m=2, normalize=True), 3)
    0.918
    """
    measure = "weighted_permutation" if weighted else "permutation"
    grid = point_grid(measure, m, 0.0, True, delay, nan_policy, normalize=normalize)
    return single_value(x, axis, grid, n_jobs)


def dispersion_entropy(
    x: SignalsLike,
    m: int = 2,
    n_classes: int = 6,
    *,
    normalize: bool = False,
    delay: int = 1,
    axis: int = -1,
    nan_policy: NanPolicy = "raise",
    n_jobs: int | None = -1,
) -> float | Floats:
    """The entropy, in nats, of patterns of amplitude classes (Rostaghi and Azami, 2016).

    The classes are equally likely under a normal distribution with the signal's mean and SD.
    `normalize` divides by ln(n_classes ** m). Other parameters are those of `sample_entropy`.

    Examples
    --------
    >>> dispersion_entropy([0, 1] * 4 + [0], n_classes=2, normalize=True)
    0.5
    """
    options = {"n_classes": n_classes, "normalize": normalize}
    grid = point_grid("dispersion", m, 0.0, True, delay, nan_policy, **options)
    return single_value(x, axis, grid, n_jobs)


def distribution_entropy(
    x: SignalsLike,
    m: int = 2,
    n_bins: int = 512,
    *,
    delay: int = 1,
    axis: int = -1,
    nan_policy: NanPolicy = "raise",
    n_jobs: int | None = -1,
) -> float | Floats:
    """How evenly the distances between templates are spread, from 0 to 1 (Li and others, 2015).

    The distances between all templates of length `m` fill `n_bins` equal bins over their range.
    Other parameters are those of `sample_entropy`.

    Examples
    --------
    >>> distribution_entropy([5] * 20)
    0.0
    """
    grid = point_grid("distribution", m, 0.0, True, delay, nan_policy, n_bins=n_bins)
    return single_value(x, axis, grid, n_jobs)
