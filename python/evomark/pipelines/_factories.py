"""The pipeline factories."""

from typing import Any

from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

from evomark.feature_extraction import GAMultiscaleEntropy


def make_entropy_pipeline(**settings: Any) -> Pipeline:
    """Tuned entropy features, scaled, in a logistic regression that weighs classes equally.

    Keyword arguments go to `GAMultiscaleEntropy`. The steps are "entropy", "scale" and "classify".
    """
    return Pipeline(
        [
            ("entropy", GAMultiscaleEntropy(**settings)),
            ("scale", StandardScaler()),
            ("classify", LogisticRegression(class_weight="balanced", max_iter=1000)),
        ]
    )
