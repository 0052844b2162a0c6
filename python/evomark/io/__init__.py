"""Readers for the files that people have."""

from evomark.io._folder import SignalFolder, read_signal_folder
from evomark.io._text_signal import read_signal

__all__ = ["SignalFolder", "read_signal", "read_signal_folder"]
