"""Simulated time-of-flight mass spectra."""

import numpy as np
from numpy.typing import NDArray

from evomark._signals import Floats
from evomark._validation import check_count, check_size


def make_spectra(
    n_samples: int = 100,
    n_points: int = 4000,
    *,
    n_classes: int = 2,
    effect: float = 1.0,
    random_state: int | None = None,
) -> tuple[Floats, NDArray[np.intp]]:
    """Spectra with a falling baseline, shared peaks and noise, whose classes differ in texture.

    Each class has more faint, narrow peaks than the one before, at places that differ from sample
    to sample. No single position is a marker, but the signals differ in regularity.

    Parameters
    ----------
    n_samples, n_points, n_classes : int
    effect : float, default=1.0
        The size of the class difference. With 0 the labels carry no information.
    random_state : int or None

    Returns
    -------
    X : ndarray of shape (n_samples, n_points)
    y : ndarray of shape (n_samples,)
    """
    from scipy.ndimage import gaussian_filter1d

    shape = (check_count("n_samples", n_samples), check_count("n_points", n_points))
    check_size("n_samples x n_points", *shape)
    if not 0 <= effect < np.inf:
        raise ValueError(f"effect must be finite and at least 0, got {effect!r}")
    random = np.random.default_rng(random_state)
    y = random.permutation(np.arange(n_samples) % check_count("n_classes", n_classes))

    def per_sample(spread: float) -> Floats:
        return random.lognormal(0, spread, (n_samples, 1))

    position = np.linspace(0, 1, n_points)
    baseline = 4 + 12 * per_sample(0.15) * np.exp(-5 * position)
    centres, heights = random.uniform(0.03, 0.9, (20, 1)), random.lognormal(2.5, 0.7, 20)
    outlines = np.exp(-0.5 * ((position - centres) / (0.002 + 0.004 * centres)) ** 2)
    shared = heights * random.lognormal(0, 0.25, (n_samples, 20)) @ outlines
    density = 0.01 * (1 + effect * y[:, None]) * per_sample(0.15)
    faint = gaussian_filter1d(random.poisson(density, shape) * random.gamma(4, 1.5, shape), 2.5)
    noise = random.normal(0, 0.2 * per_sample(0.2), shape)
    return per_sample(0.3) * (baseline + shared + faint + noise), y
