"""Generators of simulated data. Nothing here is downloaded or measured."""

from evomark.datasets._ecg import make_ecg
from evomark.datasets._methylation import make_methylation
from evomark.datasets._peptides import make_peptides
from evomark.datasets._spectra import make_spectra

__all__ = ["make_ecg", "make_methylation", "make_peptides", "make_spectra"]
