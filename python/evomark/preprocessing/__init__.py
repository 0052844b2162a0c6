"""Transformers for peptide tables and raw spectra."""

from evomark.preprocessing._bins import BinProbabilityEncoder
from evomark.preprocessing._proteins import ProteinAggregator
from evomark.preprocessing._spectra import SpectrumPreprocessor

__all__ = ["BinProbabilityEncoder", "ProteinAggregator", "SpectrumPreprocessor"]
