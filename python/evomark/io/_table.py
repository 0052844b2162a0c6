"""A table of samples and features, with labels in it or in a second file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from evomark.io import _table_formats as formats
from evomark.io._arff import arff_grid
from evomark.io._facts import batches_in, labels_in, only_label, subjects_in
from evomark.io._features import model_features, text_columns, training_features
from evomark.io._grid import Grid
from evomark.io._grid_text import text_grid
from evomark.io._layout import as_sheet, joined, with_samples_in_rows
from evomark.io._matlab import matlab_grid
from evomark.io._reading import check_bytes, locating, naming
from evomark.io._roles import Request, Role, role_of, set_apart
from evomark.io._unpack import MAX_BYTES, read_utf8
from evomark.io._workbook import EXCEL, workbook_grid


@dataclass(frozen=True)
class Table:
    """What `read_table` found.

    Attributes
    ----------
    X : DataFrame
        Features only, indexed by the samples' ids. Columns are numbers, or text for categories.
    y, groups, batch : ndarray or None
    metadata : DataFrame
        Every column that is no feature.
    proteins : dict
        For a MaxQuant table, each peptide's leading protein.
    """

    X: pd.DataFrame
    y: Any
    groups: Any
    batch: Any
    metadata: pd.DataFrame
    proteins: dict[str, str] = field(default_factory=dict)


def read_table(
    path: str | PathLike[str],
    label: str | None = None,
    *,
    labels: str | PathLike[str] | None = None,
    groups: str | None = None,
    batch: str | None = None,
    features: Sequence[str] | None = None,
    categories: Mapping[str, Sequence[str | None]] | None = None,
) -> Table:
    """Read CSV, TSV, Excel, ARFF, MATLAB, a GEO series matrix or a MaxQuant peptide table.

    Samples may be rows or columns: the place of the label, or of the ids in `labels`, tells which.
    Ids and row numbers never become features.

    Parameters
    ----------
    path : path
        Text may be compressed.
    label : str or None, default=None
        The label's column or row. None looks for one called label, class, group, diagnosis,
        target or outcome, and takes an ARFF file's last attribute.
    labels : path or None, default=None
        A second table with a row for each sample, joined by the ids in its first column.
    groups : str or None, default=None
        The column that names patients, or "id:N" for the first N characters of the id. None uses
        a column called patient, subject or donor.
    batch : str or None, default=None
        None uses a column called batch, plate or run order.
    features : sequence of str or None, default=None
        For new samples: return exactly these columns, and need no label.
    categories : mapping or None, default=None
        With `features`: each text column's allowed values, among which None allows an empty cell.
    """
    path, sheet = Path(path), None if labels is None else _read_sheet(Path(labels))
    described = [label, groups, batch, *([] if sheet is None else sheet)]
    request = Request(label, [str(it) for it in described if it], features)
    with naming(path):
        grid, facts, proteins = _read(path, request, sheet)
    with naming(path), locating(grid.origin):
        if facts is None:
            grid, facts = set_apart(grid, request)
        if sheet is not None:
            facts = joined(facts, sheet, Path(labels or ""))
        if (names := pd.Index(grid.names)).has_duplicates:
            raise ValueError(f"more than one column is named {names[names.duplicated()][0]!r}")
        if features is not None:
            X = model_features(grid, facts.index, features, categories or {})
            return Table(X, None, None, None, facts, proteins)
        if label is None and sheet is not None:
            label = only_label(sheet, groups, batch)
        y, subjects = (
            labels_in(facts, label, lambda: text_columns(grid)),
            subjects_in(facts, groups),
        )
        X = training_features(grid, facts.index)
        return Table(X, y, subjects, batches_in(facts, batch), facts, proteins)


def _read(
    path: Path, request: Request, sheet: pd.DataFrame | None
) -> tuple[Grid, pd.DataFrame | None, dict[str, str]]:
    """A row for each sample; their descriptions, if the format keeps them apart; and proteins."""
    check_bytes(path.stat().st_size, MAX_BYTES)
    if path.suffix.lower() == ".mat":
        return matlab_grid(path), None, {}
    if path.suffix.lower() in EXCEL:
        grid = workbook_grid(path)
    else:
        text = read_utf8(path)
        if ".arff" in (suffix.lower() for suffix in path.suffixes):
            return _with_class(arff_grid(text), request, sheet), None, {}
        if formats.is_geo(text):
            return *formats.geo_grid(text), {}
        grid = text_grid(text)
    if formats.is_maxquant(grid):
        runs, proteins = formats.from_maxquant(grid)
        return runs, pd.DataFrame(index=runs.ids), proteins
    return with_samples_in_rows(grid, request, sheet), None, {}


def _with_class(grid: Grid, request: Request, sheet: pd.DataFrame | None) -> Grid:
    """Weka's convention: unless something else names the label, it is the last attribute."""
    is_named = request.label or request.features is not None or sheet is not None
    if is_named or Role.LABEL in map(role_of, grid.names):
        return grid
    return replace(grid, names=[*grid.names[:-1], "class"])


def _read_sheet(path: Path) -> pd.DataFrame:
    with naming(path):
        check_bytes(path.stat().st_size, MAX_BYTES)
        is_workbook = path.suffix.lower() in EXCEL
        return as_sheet(workbook_grid(path) if is_workbook else text_grid(read_utf8(path)))
