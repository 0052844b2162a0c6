"""Exact entropy measures of signals. Importing this loads NumPy and nothing heavier."""

from evomark.entropy._measures import (
    approximate_entropy,
    entropy_surface,
    match_counts,
    multiscale_entropy,
    sample_entropy,
)
from evomark.entropy._surface import UndefinedEntropyWarning

__all__ = [
    "UndefinedEntropyWarning",
    "approximate_entropy",
    "entropy_surface",
    "match_counts",
    "multiscale_entropy",
    "sample_entropy",
]
