"""A table of samples and features, with labels in it or in a second file."""

import contextlib
import re
import warnings
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from evomark.io import _table_formats as formats
from evomark.io._grid_text import as_numbers, read_grid, text_lines
from evomark.io._reading import find_channel, naming

_MAX_BYTES = 2**35
_SUBJECT = re.compile(
    r"(patient|subject|donor|participant|individual)([ ._-]?(id|no|nr|num|number|code|name))?"
    r"|(case|person|animal|mouse)[ ._-]?id|pid|mrn|eid|u?subjid",
    re.I,
)
_BATCH = re.compile(r"batch|plate|run[ ._-]?order", re.I)
_ID = re.compile(
    r"|#|ids?|.*[ ._-]id|id[ ._-]ref|samples?([ ._-]?(id|name|no|number))?"
    r"|name|index|row|no\.?|nr|unnamed: \d+",
    re.I,
)
# These also name measurements, such as nitric oxide.
_MAYBE_ID = re.compile(r"no|nr|index", re.I)
_NOTE = re.compile(r"notes?|remarks?|comments?", re.I)
_LABEL = re.compile(r"label|class|group|grouping|diagnosis|target|outcome|y", re.I)
_ANY = re.compile("|".join(it.pattern for it in (_ID, _SUBJECT, _BATCH, _NOTE, _LABEL)), re.I)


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
    described = [label, groups, batch, *(categories or {}), *([] if sheet is None else sheet)]
    wanted = {str(it).strip().lower() for it in described if it}

    def is_descriptive(name: str) -> bool:
        # A second coding of the label would give it away, but y may be a coordinate.
        lower = name.lower()
        return lower in wanted or (bool(_ANY.fullmatch(name)) and (label is None or lower != "y"))

    with naming(path):
        frame, facts, proteins = _read(path, is_descriptive)
        if facts is None:
            frame, facts = _oriented(frame, is_descriptive, label, sheet, features)
        if sheet is not None:
            facts = _joined(facts, sheet, Path(labels or ""))
        if frame.columns.has_duplicates:
            raise ValueError(
                f"more than one column is named {frame.columns[frame.columns.duplicated()][0]!r}"
            )
        if features is not None:
            if missing := [it for it in features if it not in frame.columns]:
                raise ValueError(
                    f"it lacks {len(missing)} of the model's columns: {', '.join(missing[:10])}"
                )
            texts = {name: _levels(frame[name], it) for name, it in (categories or {}).items()}
            numbers = frame[[it for it in features if it not in texts]]
            X = (_typed(numbers, False) if numbers.shape[1] else numbers).assign(**texts)
            return Table(X[list(features)], None, None, None, facts, proteins)
        if label is None and sheet is not None and sheet.shape[1] == 1:
            label = str(sheet.columns[0])
        y = _labels(facts, label)
        subjects = (
            _column(facts, groups, _SUBJECT)
            if not (groups or "").startswith("id:")
            else frame.index.str[: int((groups or "")[3:])]
        )
        # A sample that is listed twice is one patient.
        subjects = frame.index if subjects is None and frame.index.has_duplicates else subjects
        if subjects is None:
            for name, column in facts.items():
                if _ID.fullmatch(str(name)) and column.dropna().duplicated().any():
                    warnings.warn(
                        f"{name!r} repeats; if it names patients, give it as groups", stacklevel=2
                    )
        runs = _column(facts, batch, _BATCH)
        subjects, runs = (
            None if it is None else np.asarray(it)
            for it in (subjects, None if runs is None else as_numbers(runs))
        )
        return Table(_typed(frame, True), y, subjects, runs, facts, proteins)


def _read(
    path: Path, is_descriptive: Any
) -> tuple[pd.DataFrame, pd.DataFrame | None, dict[str, str]]:
    """The table; and the samples' descriptions, if its format keeps them apart."""
    if path.stat().st_size > _MAX_BYTES:
        raise ValueError(f"it is larger than the limit of {_MAX_BYTES >> 30} GiB")
    kinds = [suffix.lower() for suffix in path.suffixes]
    if ".arff" in kinds or ".mat" in kinds:
        frame = formats.read_arff(path) if ".arff" in kinds else formats.read_matlab(path)
        if not any(map(_LABEL.fullmatch, frame.columns)) and not any(
            map(is_descriptive, frame.columns)
        ):
            frame = frame.rename(columns={frame.columns[-1]: "class"})
        return frame, None, {}
    if ".txt" in kinds and text_lines(path, 1)[0].startswith("!Series"):
        return *formats.read_geo(path), {}
    frame = read_grid(path, is_descriptive)
    if formats.is_maxquant(frame):
        intensities, proteins = formats.from_maxquant(frame)
        return intensities, intensities[[]], proteins
    return frame, None, {}


def _read_sheet(path: Path) -> pd.DataFrame:
    with naming(path):
        sheet = read_grid(path, lambda _: True).map(str.strip, na_action="ignore")
        # Row numbers may stand before the ids.
        if (
            sheet.shape[1] > 2
            and not sheet.columns[0]
            and _counts_rows(pd.to_numeric(sheet.iloc[:, 0], errors="coerce"))
        ):
            sheet = sheet.iloc[:, 1:]
        return sheet.iloc[:, 1:].set_axis(pd.Index(sheet.iloc[:, 0]), axis=0)


def _oriented(
    frame: pd.DataFrame,
    is_descriptive: Any,
    label: str | None,
    sheet: pd.DataFrame | None,
    features: Sequence[str] | None,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Features and descriptions, both with a row for each sample."""
    first = frame.iloc[:, 0].astype(str).str.strip()
    if features is not None or sheet is not None:
        known = list(features) if features is not None else list(sheet.index)  # type: ignore[union-attr]
        in_header, in_first = frame.columns.isin(known).sum(), first.isin(known).sum()
        in_columns = in_first > in_header if features is not None else in_header > in_first
    else:
        pattern = _LABEL if label is None else re.compile(re.escape(label.strip()), re.I)
        in_columns = not any(map(pattern.fullmatch, frame.columns[1:])) and any(
            map(pattern.fullmatch, first)
        )
        in_columns = in_columns and not (
            pattern.fullmatch(frame.columns[0]) and first.duplicated().any()
        )
    if in_columns:
        frame = _transposed(frame.iloc[:, 1:].set_axis(pd.Index(first), axis=0))
        ids = frame.index
    names = frame.columns.astype(str).tolist()
    asked = set(features or [])
    apart = np.array([name not in asked and is_descriptive(name) for name in names])
    for at in np.flatnonzero(~apart[:3]):
        column = frame.iloc[:, int(at)]
        is_name = (
            column.dtype.kind == "O"
            and column.is_unique
            and pd.to_numeric(column.astype(str).str.replace(",", "."), errors="coerce")
            .isna()
            .all()
        )
        apart[at] = names[at] not in asked and not in_columns and (is_name or _counts_rows(column))
    for at in np.flatnonzero(apart):
        if _MAYBE_ID.fullmatch(names[at]):
            cells = frame.iloc[:, int(at)].astype(str)
            apart[at] = not cells.str.fullmatch(r"-?\d*[.,]\d*[1-9]\d*").any()
    facts = frame.loc[:, apart].astype("string").apply(lambda it: it.str.strip())
    if not in_columns:
        roles = [
            it
            for it in range(facts.shape[1])
            if _ID.fullmatch(facts.columns[it]) or not is_descriptive(facts.columns[it])
        ]
        # A real id is better than a row number.
        roles.sort(key=lambda it: _counts_rows(pd.to_numeric(facts.iloc[:, it], errors="coerce")))
        roles += [at for at, name in enumerate(facts.columns) if _SUBJECT.fullmatch(name)]
        ids = pd.Index(
            facts.iloc[:, roles[0]].fillna("") if roles else np.arange(1, len(frame) + 1)
        ).astype(str)
    return frame.loc[:, ~apart].set_axis(ids, axis=0), facts.set_axis(ids, axis=0)


def _transposed(frame: pd.DataFrame) -> pd.DataFrame:
    """Numbers are copied on all cores, as one core takes about as long as the parsing did."""
    if any(it.kind not in "iuf" for it in frame.dtypes):
        return frame.T
    values = np.empty(frame.shape[::-1])
    with ThreadPoolExecutor() as pool:
        list(pool.map(np.copyto, values, [it.to_numpy() for _, it in frame.items()]))
    return pd.DataFrame(values, index=frame.columns, columns=frame.index, copy=False)


def _counts_rows(column: Any) -> bool:
    if column.dtype.kind not in "iuf" or len(column) < 3:
        return False
    return bool((np.diff(np.sort(column.to_numpy(float, na_value=np.nan))) == 1).all())


def _joined(facts: pd.DataFrame, sheet: pd.DataFrame, path: Path) -> pd.DataFrame:
    ids = facts.index
    if not ids.isin(sheet.index).any():
        ids = pd.Index([formats.INTENSITY.sub("", it) for it in ids])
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


def _column(facts: pd.DataFrame, name: str | None, usual: re.Pattern[str]) -> Any:
    names = [str(it) for it in facts.columns]
    if name is None:
        name = next(filter(usual.fullmatch, names), None)
    return None if name is None else facts.iloc[:, find_channel(name, names, "descriptive column")]


def _labels(facts: pd.DataFrame, label: str | None) -> Any:
    candidates = [it for it in facts.columns if _LABEL.fullmatch(it)]
    if label is None and len(candidates) != 1:
        raise ValueError(
            "name the label's column, or give a file of labels; candidates: "
            f"{list(candidates or facts.columns)}"
        )
    column = _column(facts, label, _LABEL)
    if (missing := column.isna() | (column == "")).any():
        raise ValueError(
            f"{missing.sum()} samples have no {column.name!r}, "
            f"such as {column.index[missing][0]!r}; label or remove them"
        )
    values = np.array(column.astype(str).str.replace(r"^(\d+)\.0$", r"\1", regex=True), dtype=str)
    spellings = pd.Series(np.unique(values))
    if (clash := spellings.str.lower().duplicated(keep=False)).any():
        raise ValueError(
            f"the labels {spellings[clash].tolist()} differ only in letter case; "
            "spell each class one way"
        )
    return values


def _levels(column: Any, known: Sequence[str | None]) -> Any:
    """Letter case is forgiven unless it tells two levels apart, as in genotypes."""

    def level(cell: Any) -> Any:
        text = None if pd.isna(cell) else str(cell).strip() or None
        if text in known:
            return np.nan if text is None else text
        alike = [it for it in known if it and text and it.lower() == text.lower()]
        if len(alike) != 1:
            found = "an empty cell" if text is None else repr(text)
            raise ValueError(f"column {column.name!r} has {found}, but the model knows {known}")
        return alike[0]

    return pd.Series([level(it) for it in column], index=column.index, dtype=object)


def _typed(frame: pd.DataFrame, refuse_ids: bool) -> pd.DataFrame:
    if not frame.shape[1]:
        raise ValueError("it has no feature columns")
    if frame.shape[1] > 100 and all(pd.api.types.is_object_dtype(it) for it in frame.dtypes):
        # A transposed table is all objects, and converting it whole is far quicker.
        with contextlib.suppress(ValueError, TypeError):
            return frame.astype(float)
    texts = frame.select_dtypes(exclude=["number", "bool"]).columns.tolist()
    frame = (
        frame.assign(**{str(name): as_numbers(frame[name]) for name in texts}) if texts else frame
    )
    for name in texts:
        if (
            refuse_ids
            and frame[name].dtype.kind == "O"
            and (levels := frame[name].nunique()) > max(20, len(frame) // 2)
        ):
            raise ValueError(
                f"column {name!r} is text with {levels} different values; remove it, "
                "or end its name in _id"
            )
    return frame
