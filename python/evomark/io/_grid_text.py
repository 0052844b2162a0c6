"""A delimited text file or a worksheet as a DataFrame, whatever surrounds its table."""

import csv
import re
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from evomark._extras import require

_HEAD = 40
_MISSING = ["", "NA", "N/A", "n/a", "NaN", "nan", "NAN", "null", "NULL", "#N/A", "?"]
_DECIMAL_COMMA = re.compile(r"[-+]?\d*,\d+([eE][-+]?\d+)?")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
_EXCEL = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


def text_lines(path: Path, count: int | None = None) -> list[str]:
    """The first lines, through whatever compression the name implies."""
    options: Any = {"header": None, "names": ["line"], "quoting": csv.QUOTE_NONE, "dtype": str}
    lines = pd.read_csv(
        path, sep="\x1f", nrows=count, na_filter=False, skip_blank_lines=False, **options
    )
    return list(lines["line"])


def read_grid(path: Path, as_text: Callable[[str], bool]) -> pd.DataFrame:
    """Columns for which ``as_text(name)`` holds are left as they were typed."""
    if path.suffix.lower() in _EXCEL:
        require("python_calamine", "excel")
        cells = pd.read_excel(
            path,
            header=None,
            engine="calamine",
            na_values=_MISSING,
            keep_default_na=False,
            dtype=object,
        )
        at, names = _header(cells.head(_HEAD).fillna("").astype(str).to_numpy().tolist())
        frame = cells.iloc[at + 1 :].reset_index(drop=True)
        for position, name in enumerate(names):
            if as_text(name):
                frame[position] = frame[position].map(str, na_action="ignore")
        frame = frame.infer_objects()
    else:
        lines = text_lines(path, _HEAD)
        separator = _separator(lines)
        rows = [
            next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            for line in lines
        ]
        at, names = _header(rows)
        commas = [
            cell for row in rows[at + 1 :] for cell in row[:500] if _DECIMAL_COMMA.fullmatch(cell)
        ]
        frame = pd.read_csv(
            path,
            sep=separator,
            skiprows=at + 1,
            header=None,
            names=range(len(names)),
            index_col=False,
            dtype={position: str for position, name in enumerate(names) if as_text(name)},
            decimal="," if separator != "," and not all(map(_THOUSANDS.fullmatch, commas)) else ".",
            skipinitialspace=True,
            na_values=_MISSING,
            keep_default_na=False,
        )
    frame.columns = pd.Index(names)
    blank = frame.iloc[:, :3].isna().all(axis=1).to_numpy().copy()
    if blank.any():
        blank[blank] = frame[blank].isna().all(axis=1).to_numpy()
        frame = frame[~blank].reset_index(drop=True)
    unused = [at for at, name in enumerate(names) if not name and frame.iloc[:, at].isna().all()]
    if frame.empty:
        raise ValueError("it has a header but no rows")
    return frame.iloc[:, np.setdiff1d(range(len(names)), unused)] if unused else frame


def _separator(lines: list[str]) -> str:
    filled = [line for line in lines if line.strip()][-10:]
    for separator in "\t;|,":
        widths = [len(next(csv.reader([line], delimiter=separator))) for line in filled]
        if 2 * sum(width > 1 for width in widths) > len(widths):
            return separator
    raise ValueError("found no table with commas, semicolons, tabs or bars between its columns")


def _header(rows: list[list[str]]) -> tuple[int, list[str]]:
    """The first row that is mostly filled, under any titles."""
    sizes = [sum(bool(cell.strip()) for cell in row) for row in rows]
    width = Counter(
        len(row) for row, size in zip(rows, sizes, strict=True) if size > 1
    ).most_common(1)
    if not width:
        raise ValueError("it holds no table of two or more columns")
    at = next(
        at
        for at, size in enumerate(sizes)
        if 2 * size > max(sizes) or (size and rows[at][0] == "" and 2 * size == max(sizes))
    )
    names = [cell.strip() for cell in rows[at]]
    if sum(bool(re.fullmatch(r"[-+]?\d*[.,]\d+", name)) for name in names) * 2 > len(
        names
    ) and not _is_axis(names):
        raise ValueError(
            f"its first row, {names[:3]}, holds values; add a header that names the columns"
        )
    # R leaves the column of row names out of the header.
    return at, [""] * (width[0][0] == len(names) + 1) + names


def _is_axis(names: list[str]) -> bool:
    """Columns may be named by their m/z."""
    values = pd.to_numeric(pd.Series(names).str.replace(",", "."), errors="coerce").dropna()
    return len(values) > 10 and bool(values.is_monotonic_increasing)


def as_numbers(column: "pd.Series[Any]") -> "pd.Series[Any]":
    """Numbers if the column is mostly numbers, or else tidied text."""
    if column.dtype.kind in "biuf":
        return column
    text = column.astype("string").str.strip()
    text = text.mask(text.isin(_MISSING))
    present = text.dropna()
    commas = present[present.str.fullmatch(_DECIMAL_COMMA.pattern)]
    numbers = pd.to_numeric(
        text.str.replace(",", ".").str.replace("\u2212", "-"), errors="coerce"
    ).astype(float)
    bad = present[numbers[text.notna()].isna().to_numpy()]
    if 2 * len(bad) > len(present):
        return text.astype(object).where(text.notna(), np.nan)
    if len(bad):
        raise ValueError(
            f"column {column.name!r} holds numbers, but has {bad.iloc[0]!r} for {bad.index[0]!r}"
        )
    if len(commas) and (
        commas.str.fullmatch(_THOUSANDS.pattern).all()
        or present.str.contains(".", regex=False).any()
    ):
        raise ValueError(
            f"the comma in {commas.iloc[0]!r} in column {column.name!r} could mark decimals or "
            "thousands; save the file with decimal points and no thousands separator"
        )
    return numbers
