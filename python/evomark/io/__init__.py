"""Readers for the files that people have."""

from evomark._recording import Annotations, Recording
from evomark.io._edf import read_edf, read_hypnogram
from evomark.io._folder import SignalFolder, read_signal_folder
from evomark.io._models import load_model, save_model
from evomark.io._mzml import read_spectra
from evomark.io._table import Table, read_table
from evomark.io._text_signal import read_signal
from evomark.io._wfdb import EcgRecord, read_wfdb

__all__ = [
    "Annotations",
    "EcgRecord",
    "Recording",
    "SignalFolder",
    "Table",
    "load_model",
    "read_edf",
    "read_hypnogram",
    "read_signal",
    "read_signal_folder",
    "read_spectra",
    "read_table",
    "read_wfdb",
    "save_model",
]
