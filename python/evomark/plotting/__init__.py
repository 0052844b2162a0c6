"""Displays in scikit-learn's style. For ROC curves and confusion matrices, use its own."""

from evomark.plotting._entropy import EntropyCurvesDisplay, EntropyLandscapeDisplay
from evomark.plotting._searches import (
    PheromoneDisplay,
    SearchHistoryDisplay,
    StabilityDisplay,
    TreeDisplay,
)

__all__ = [
    "EntropyCurvesDisplay",
    "EntropyLandscapeDisplay",
    "PheromoneDisplay",
    "SearchHistoryDisplay",
    "StabilityDisplay",
    "TreeDisplay",
]
