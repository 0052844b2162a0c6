"""ECG records in PhysioNet's WFDB format."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from evomark._extras import require
from evomark.io._reading import find_channel, naming

_BEAT_SYMBOLS = list("NLRBAaJSVrFejnE/fQ?")
_LEAD_TWO = ("mlii", "ii", "ml2")


@dataclass(frozen=True)
class EcgRecord:
    """One lead, and the annotated beats if there are any.

    Attributes
    ----------
    signal : ndarray of float32
        In physical units, with NaN where samples are invalid.
    fs : float
    lead : str
    beats, symbols : ndarray, or None without an annotation file
        Each beat's sample number and code, such as "N" or "V". Other marks are left out.
    """

    signal: NDArray[np.float32]
    fs: float
    lead: str
    beats: NDArray[np.intp] | None
    symbols: NDArray[np.str_] | None


def read_wfdb(
    path: str | PathLike[str], lead: str | None = None, *, annotator: str | None = None
) -> EcgRecord:
    """Read one lead of a local record.

    Parameters
    ----------
    path : path
        The record, with or without ".hea".
    lead : str or None, default=None
        None means lead II or MLII, wherever it stands, or the only lead there is.
    annotator : str or None, default=None
        The suffix of the annotation file. None reads "atr" if that file exists.
    """
    wfdb = require("wfdb", "ecg")
    given = Path(path).absolute()
    stem = given.with_suffix("") if given.suffix in (".hea", ".dat", ".atr") else given
    with naming(Path(f"{stem}.hea")):
        names = [str(it.name) for it in wfdb.read_channel_header(stem).signals]
        usual = [name for name in names if name.lower() in _LEAD_TWO or len(names) == 1]
        if lead is None and not usual:
            raise ValueError(f"it has no lead II or MLII; choose a lead from {', '.join(names)}")
        channel = find_channel(usual[0] if lead is None else lead, names, "lead")
        record = wfdb.read_record(stem, layout="uniform", channels=[channel], resolution=32)
        signal, fs = record.signals.values[:, 0], float(record.metadata.fs)
    marks = Path(f"{stem}.{annotator or 'atr'}")
    if annotator is None and not marks.exists():
        return EcgRecord(signal, fs, names[channel], None, None)
    with naming(marks):
        if not marks.read_bytes().endswith(b"\0\0"):
            raise ValueError("it is truncated: the end-of-file mark is missing")
        found = wfdb.read_annotations(marks)
        symbols = np.array(found.symbol, dtype=str)
        is_beat = np.isin(symbols, _BEAT_SYMBOLS)
        beats = np.round(found.sample[is_beat] * fs / (found.fs or fs)).astype(np.intp)
        if beats.size and beats.max() >= len(signal):
            raise ValueError(
                f"its labels do not line up with the record: one is at sample {beats.max()}, but "
                f"the signal has {len(signal)}"
            )
    return EcgRecord(signal, fs, names[channel], beats, symbols[is_beat])
