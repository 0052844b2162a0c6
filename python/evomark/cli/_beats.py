"""ECG records, as a row for each beat."""

import re
import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from evomark import io
from evomark.cli._data import Data, Layout
from evomark.cli._files import each
from evomark.cli._sheet import from_sheet
from evomark.cli._subjects import joined, record_names
from evomark.report._settings import Settings
from evomark.signals import beat_features

# MIT-BIH's headers say so in a comment when two records come from one patient.
_SAME_PATIENT = re.compile(r"\bsame[\s#\w]{1,30}?\bas[\s#]+record[\s#]+(\w+)")


def labelled(root: Path, headers: list[Path], settings: Settings) -> Data:
    if settings.label:
        raise ValueError("--label does not apply to ECG records, whose .atr files label each beat")
    facts = from_sheet(root, headers, settings, "if asked")
    names = record_names(root, headers)
    if facts.groups is None:
        facts = replace(facts, groups=joined(names, _patients(headers, names)))
    records = each(_annotated_beats, headers, settings.lead)
    usable = {at: it for at, it in enumerate(records) if not isinstance(it, str)}
    if not usable:
        raise ValueError(records[0])
    if lacking := [name for at, name in enumerate(names) if at not in usable]:
        warnings.warn(f"left out {', '.join(lacking)}, for lack of lead II or MLII", stacklevel=1)
    tables, symbols = zip(*usable.values(), strict=True)
    file_of, symbol = np.repeat(list(usable), [len(it) for it in tables]), np.concatenate(symbols)
    X: pd.DataFrame = pd.concat(tables)
    y = np.where(np.isin(symbol, ["V", "E"]), "ventricular", "other")
    _, groups, batch = facts.for_rows(file_of)
    data = Data(X, _ids(X, names, file_of), Layout("ecg", lead=settings.lead), y, groups, batch)
    # Fusion and unclassifiable beats are neither kind.
    if (neither := np.isin(symbol, ["F", "Q"])).any():
        warnings.warn(f"left out {neither.sum()} fusion or unclassifiable beats", stacklevel=1)
    return data.only(np.flatnonzero(~neither))


def new(root: Path, headers: list[Path], layout: Layout) -> Data:
    tables = each(_detected_beats, headers, layout.lead)
    X, file_of = pd.concat(tables), np.repeat(range(len(tables)), [len(it) for it in tables])
    return Data(X, _ids(X, record_names(root, headers), file_of), layout)


def _patients(headers: list[Path], names: list[str]) -> list[str]:
    patients = list(names)
    for at, header in enumerate(headers):
        found = _SAME_PATIENT.search(header.read_text("latin-1"))
        if found and found[1] in names:
            own, other = patients[at], patients[names.index(found[1])]
            patients = [other if it == own else it for it in patients]
    return patients


def _ids(X: pd.DataFrame, names: list[str], file_of: Any) -> Any:
    return np.array(
        [
            f"{names[at]}:{sample}" + f":{status}" * (status != "ok")
            for at, (sample, status) in zip(file_of, X.index, strict=True)
        ]
    )


def _annotated_beats(header: Path, lead: str | None) -> tuple[pd.DataFrame, Any] | str:
    """The beats and their symbols, or the reader's message if the usual lead is missing."""
    try:
        record = io.read_wfdb(header, lead, annotator="atr")
    except ValueError as error:
        if "no lead II" in str(error):
            return str(error)
        raise
    return beat_features(record.signal, record.fs, record.beats), record.symbols


def _detected_beats(header: Path, lead: str | None) -> pd.DataFrame:
    record = io.read_wfdb(header, lead)
    return beat_features(record.signal, record.fs)
