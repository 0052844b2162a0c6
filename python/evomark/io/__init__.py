"""Readers for the files that people have."""

from typing import TYPE_CHECKING, Any

from evomark._recording import Annotations, Recording
from evomark.io._edf import read_edf, read_hypnogram
from evomark.io._folder import SignalFolder, read_signal_folder
from evomark.io._models import load_model, save_model
from evomark.io._mzml import read_spectra
from evomark.io._text_signal import read_signal
from evomark.io._wfdb import EcgRecord, read_wfdb

if TYPE_CHECKING:
    from evomark.io._table import Table, read_table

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


def __getattr__(name: str) -> Any:
    # Only tables need pandas, which takes longer to import than a signal takes to read.
    if name in ("Table", "read_table"):
        from evomark.io import _table

        return getattr(_table, name)
    raise AttributeError(f"module 'evomark.io' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
