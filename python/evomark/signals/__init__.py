"""From raw recordings to beats, intervals and labelled epochs."""

from evomark.signals._beat_features import beat_features
from evomark.signals._beats import detect_beats, match_beats
from evomark.signals._epochs import Epochs, cut_epochs
from evomark.signals._rr import clean_rr

__all__ = ["Epochs", "beat_features", "clean_rr", "cut_epochs", "detect_beats", "match_beats"]
