"""Scores from data that the model has not seen."""

from evomark.evaluation._dunn import dunn_index
from evomark.evaluation._evaluate import Evaluation, evaluate

__all__ = ["Evaluation", "dunn_index", "evaluate"]
