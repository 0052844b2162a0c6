"""Transformers for peptide tables."""

from evomark.preprocessing._bins import BinProbabilityEncoder
from evomark.preprocessing._proteins import ProteinAggregator

__all__ = ["BinProbabilityEncoder", "ProteinAggregator"]
