"""Which way a table lies, and how a second table of labels joins it."""

import re
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

from evomark.io._cells import Kind, column_kinds, holds
from evomark.io._grid import Grid
from evomark.io._roles import Request, Role, counts_rows, role_of
from evomark.io._table_formats import INTENSITY

_SUMMARY = re.compile(r"(grand )?total|sum|mean|average", re.IGNORECASE)


def with_samples_in_rows(grid: Grid, request: Request, sheet: pd.DataFrame | None) -> Grid:
    """The place of the features, of the sheet's ids or of the label tells which way it lies."""

    def is_label(name: str) -> bool:
        if request.label is None:
            return role_of(name) is Role.LABEL
        return name.lower() == request.label.strip().lower()

    if request.features is not None:
        in_columns = _lead_of_first_column(grid, set(request.features)) > 0
    elif sheet is not None:
        in_columns = _lead_of_first_column(grid, set(sheet.index)) < 0
    elif any(map(is_label, grid.names[1:])):
        in_columns = False
    else:
        first = grid.typed(0)
        holds_labels = is_label(grid.names[0]) and len(set(first)) < len(first)
        in_columns = any(map(is_label, first)) and not holds_labels
    return _turned(grid, set(() if sheet is None else sheet.index)) if in_columns else grid


def _turned(grid: Grid, samples: set[str]) -> Grid:
    """Columns without a number, such as gene symbols, describe the features and are no samples."""
    # A look at a few rows clears nearly all columns.
    unsure = np.flatnonzero(~holds(column_kinds(grid.kinds[:20]), Kind.NUMBER))
    kinds = column_kinds(grid.kinds[:, unsure])
    wordy = unsure[holds(kinds, Kind.TEXT) & ~holds(kinds, Kind.NUMBER)].tolist()
    wordy = [at for at in wordy if samples and grid.names[at] not in samples]
    key = wordy[0] if wordy and grid.names[0] in samples else 0
    if notes := [grid.names[at] for at in wordy if at != key]:
        warnings.warn(f"left out the columns {notes[:10]}, which hold no numbers", stacklevel=5)
    rest = np.delete(np.arange(len(grid.names)), [key, *wordy])
    grid = grid.take(columns=np.r_[key, rest]).turned()
    if _SUMMARY.fullmatch(grid.names[-1]):
        warnings.warn(f"the last row, {grid.names[-1]!r}, is taken for a feature", stacklevel=5)
    return grid


def _lead_of_first_column(grid: Grid, known: set[str]) -> int:
    """How many more of the known names stand in the first column than in the header."""
    return sum(it in known for it in grid.typed(0)) - sum(it in known for it in grid.names)


def as_sheet(grid: Grid) -> pd.DataFrame:
    """A table of labels as text, indexed by its first column."""
    # Row numbers may stand before the ids.
    key = int(len(grid.names) > 2 and not grid.names[0] and counts_rows(grid.values[:, 0]))
    others = list(range(key + 1, len(grid.names)))
    named = [at for at in others if role_of(grid.names[at]) is Role.ID]
    # A first column that repeats cannot be the key, but one named like an id may.
    if named and len(set(grid.typed(key))) < len(grid) and role_of(grid.names[key]) is not Role.ID:
        others[others.index(named[0])], key = key, named[0]
    return grid.texts(others).set_axis(pd.Index(grid.typed(key), dtype=object), axis=0)


def joined(facts: pd.DataFrame, sheet: pd.DataFrame, path: Path) -> pd.DataFrame:
    ids = facts.index
    if not ids.isin(sheet.index).any():
        ids = pd.Index([INTENSITY.sub("", it) for it in ids])
    if not ids.isin(sheet.index).any():
        raise ValueError(
            f"none of the ids in {path}, such as {sheet.index[0]!r}, is in the table's header or "
            f"among its ids, such as {ids[0]!r}"
        )
    if not ids.equals(sheet.index):
        if sheet.index.has_duplicates:
            raise ValueError(
                f"{path} lists {sheet.index[sheet.index.duplicated()][0]!r} twice, "
                "so the join is ambiguous"
            )
        if len(unknown := ids.difference(sheet.index)):
            raise ValueError(
                f"{path} has no label for {len(unknown)} of its samples, such as {unknown[0]!r}"
            )
        if len(unused := sheet.index.difference(ids)):
            warnings.warn(
                f"{len(unused)} samples in {path}, such as {unused[0]!r}, are not in the table",
                stacklevel=3,
            )
        sheet = sheet.loc[ids]
    return pd.concat(
        [sheet.set_axis(facts.index, axis=0), facts.drop(columns=sheet.columns, errors="ignore")],
        axis=1,
    )
