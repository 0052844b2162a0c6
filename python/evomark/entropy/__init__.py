"""Exact entropy measures of signals. Importing this loads NumPy and nothing heavier."""

from evomark.entropy._family import (
    dispersion_entropy,
    distribution_entropy,
    fuzzy_entropy,
    permutation_entropy,
)
from evomark.entropy._joint import cross_sample_entropy, multivariate_sample_entropy
from evomark.entropy._measures import (
    approximate_entropy,
    entropy_surface,
    match_counts,
    multiscale_entropy,
    sample_entropy,
)
from evomark.entropy._resampling import sample_entropy_error, windowed_entropy
from evomark.entropy._surface import UndefinedEntropyWarning

__all__ = [
    "UndefinedEntropyWarning",
    "approximate_entropy",
    "cross_sample_entropy",
    "dispersion_entropy",
    "distribution_entropy",
    "entropy_surface",
    "fuzzy_entropy",
    "match_counts",
    "multiscale_entropy",
    "multivariate_sample_entropy",
    "permutation_entropy",
    "sample_entropy",
    "sample_entropy_error",
    "windowed_entropy",
]
