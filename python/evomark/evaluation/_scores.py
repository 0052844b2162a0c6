"""Scores of predicted probabilities."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn import metrics

from evomark._signals import Floats


def score_predictions(
    y: NDArray[Any], probabilities: Floats, classes: NDArray[Any]
) -> dict[str, float]:
    """The AUC is each class against the rest, averaged."""
    predicted = classes[probabilities.argmax(axis=1)]
    areas = [metrics.roc_auc_score(y == it, probabilities[:, at]) for at, it in enumerate(classes)]
    return {
        "roc_auc": float(np.mean(areas)),
        "balanced_accuracy": metrics.balanced_accuracy_score(y, predicted),
        "accuracy": metrics.accuracy_score(y, predicted),
        "mcc": metrics.matthews_corrcoef(y, predicted),
    }
