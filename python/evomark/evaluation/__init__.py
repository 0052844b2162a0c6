"""Scores from data that the model has not seen."""
