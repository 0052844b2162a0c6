"""Scores from data that the model has not seen."""

from evomark.evaluation._dunn import dunn_index

__all__ = ["dunn_index"]
