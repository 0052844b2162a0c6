"""Recordings in EDF, EDF+ and BDF, and hypnograms."""

import re
import warnings
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evomark._extras import require
from evomark._recording import LABEL_CHANNEL, STAGE, Annotations, Recording
from evomark._validation import check_real
from evomark.io._reading import find_channel, naming

# A spoilt first stage that passed for a title would shift all the others in time.
_NO_TITLE = re.compile(r".{,3}|null|none|<NA>|#N/A|#[A-Z/0]+[!?]|[-\d\s.,;]+", re.IGNORECASE)


def read_edf(path: str | PathLike[str], channels: Sequence[str] | None = None) -> Recording:
    """Read an EDF, EDF+ or BDF file, with each channel at its own rate.

    Parameters
    ----------
    path : path
    channels : sequence of str or None, default=None
        None means all but those named as hypnograms, stages, events, markers or triggers.
    """
    path = Path(path)
    with naming(path):
        edf = _open(path)
        if not edf.is_continuous:
            raise ValueError("it is discontinuous (EDF+D), so its samples are not evenly timed")
        names = [signal.label for signal in edf.signals]
        wanted = (
            [it for it in names if not LABEL_CHANNEL.search(it)] if channels is None else channels
        )
        wanted = [wanted] if isinstance(wanted, str) else wanted
        signals = [edf.signals[find_channel(name, names, "channel")] for name in wanted]
        return Recording(
            {signal.label: signal.data for signal in signals},
            {signal.label: float(signal.sampling_frequency) for signal in signals},
            _annotations(edf, path),
            str(path),
            _start(edf),
        )


def read_hypnogram(path: str | PathLike[str], seconds: float | None = None) -> Annotations:
    """Read sleep stages from an EDF+ file's annotations, or from text with one stage on each line.

    Stages keep their spelling, because codes differ between laboratories.

    Parameters
    ----------
    path : path
    seconds : float or None, default=None
        For text, how long each stage lasts. Titles above the stages and empty lines are skipped.
    """
    path = Path(path)
    with naming(path):
        if path.suffix.lower() in (".edf", ".bdf"):
            return _annotations(_open(path), path)
        if seconds is None or not check_real("seconds", seconds) > 0:
            raise ValueError("a text hypnogram does not say how long a stage lasts; pass seconds")
        text = path.read_text(encoding="utf-8-sig", errors="replace")
        stages = _stages(text.split("\n"))
    durations = np.full(len(stages), float(seconds))
    return Annotations(np.arange(len(stages)) * durations, durations, stages, str(path), True)


def _stages(lines: list[str]) -> NDArray[np.str_]:
    """A night has thousands of lines but few spellings, so each is judged once."""
    typed = {line: code for code, line in enumerate(dict.fromkeys(lines))}
    codes = np.fromiter(map(typed.__getitem__, lines), np.intp, len(lines))
    cells = [it.strip(' \t\xa0,;"\x1a') for it in typed]
    is_stage = np.array([bool(STAGE.fullmatch(it)) for it in cells])[codes]
    first, titles = is_stage.argmax() if is_stage.any() else len(lines), set()
    for at in np.flatnonzero(~is_stage):
        cell = cells[codes[at]]
        # Two quotes alone are how pandas writes a missing value.
        if lines[at] == '""':
            later = (
                it for it in range(at + 1, len(lines)) if cells[codes[it]] or lines[it] == '""'
            )
            if is_stage[next(later, at)]:
                raise ValueError(f"line {at + 1} has an empty cell where a stage belongs")
        if cell and (at > first or cell in titles or _NO_TITLE.fullmatch(cell)):
            raise ValueError(f"line {at + 1} has {cell[:40]!r} where a stage belongs")
        titles.add(cell)
    if first == len(lines):
        raise ValueError("it holds no stages; expected UTF-8 text with one on each line")
    names = [re.sub(r"\.0*$", "", it) if STAGE.fullmatch(it) else "" for it in cells]
    return np.asarray(np.array(names)[codes[is_stage]])


def _open(path: Path) -> Any:
    edfio = require("edfio", "eeg")
    with warnings.catch_warnings():
        # edfio reads what there is of a truncated file, with only a warning.
        warnings.filterwarnings("error", "Incomplete data record|.* header indicates")
        try:
            read = edfio.read_bdf if path.suffix.lower() == ".bdf" else edfio.read_edf
            return read(path, header_encoding="latin-1")
        except UserWarning as warning:
            raise ValueError(f"it is truncated: {warning}") from warning


def _annotations(edf: Any, path: Path) -> Annotations:
    marks = edf.annotations
    return Annotations(
        np.array([it.onset for it in marks], dtype=np.float64),
        np.array([it.duration or 0 for it in marks], dtype=np.float64),
        np.array([it.text for it in marks], dtype=str),
        str(path),
        start=_start(edf),
    )


def _start(edf: Any) -> float:
    """The time of day alone, since dates are often anonymised."""
    time = edf.starttime
    return float(3600 * time.hour + 60 * time.minute + time.second + time.microsecond / 1e6)
