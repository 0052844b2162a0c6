"""Transformers that turn signals into columns of features."""

from evomark.feature_extraction._eeg import EEGFeatures
from evomark.feature_extraction._entropy import EntropyFeatures
from evomark.feature_extraction._tuned_entropy import GAMultiscaleEntropy

__all__ = ["EEGFeatures", "EntropyFeatures", "GAMultiscaleEntropy"]
