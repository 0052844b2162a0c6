"""Generators of simulated data. Nothing here is downloaded or measured."""

from evomark.datasets._spectra import make_spectra

__all__ = ["make_spectra"]
