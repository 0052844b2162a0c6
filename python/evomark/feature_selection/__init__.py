"""Selectors that find a small panel among many features."""

from evomark.feature_selection._base import EmptySelectionWarning
from evomark.feature_selection._cfs import CFSSelector
from evomark.feature_selection._eda import EDASelector

__all__ = ["CFSSelector", "EDASelector", "EmptySelectionWarning"]
