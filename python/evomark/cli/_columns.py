"""Labels, patients and batches, from a sheet's columns."""

import re
from typing import Any

import numpy as np
import pandas as pd

from evomark.io._reading import find_channel

_LABEL = re.compile(r"label|class|group|grouping|diagnosis|target|outcome|y", re.I)
_SUBJECT = re.compile(r"(patient|subject|donor|participant|individual)([ ._-]?id)?", re.I)
_BATCH = re.compile(r"batch|plate|run[ ._-]?order", re.I)


def is_label(name: str) -> bool:
    return bool(_LABEL.fullmatch(name))


def only_label(sheet: pd.DataFrame, *others: str | None) -> str | None:
    name = str(sheet.columns[0]) if sheet.shape[1] == 1 else ""
    taken = name in others or _SUBJECT.fullmatch(name) or _BATCH.fullmatch(name)
    return None if taken else name or None


def labels_in(sheet: pd.DataFrame, label: str | None) -> Any:
    candidates = [it for it in sheet.columns if is_label(it)]
    if label is None and len(candidates) != 1:
        raise ValueError(f"name the label's column; candidates: {candidates or [*sheet.columns]}")
    column = _column(sheet, label, _LABEL)
    if (missing := column.isna() | (column == "")).any():
        raise ValueError(f"{column.index[missing][0]!r} has no {column.name!r}")
    return np.array(column, dtype=str)


def subjects_in(sheet: pd.DataFrame, groups: str | None) -> Any:
    return None if (column := _column(sheet, groups, _SUBJECT)) is None else np.asarray(column)


def batches_in(sheet: pd.DataFrame, batch: str | None) -> Any:
    if (column := _column(sheet, batch, _BATCH)) is None:
        return None
    numbers = pd.to_numeric(column, errors="coerce")
    return np.asarray(column if numbers.isna().any() else numbers.astype(float))


def _column(sheet: pd.DataFrame, name: str | None, usual: re.Pattern[str]) -> Any:
    names = [str(it) for it in sheet.columns]
    name = name or next(filter(usual.fullmatch, names), None)
    return None if name is None else sheet.iloc[:, find_channel(name, names, "column")]
