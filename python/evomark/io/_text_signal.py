"""One signal in a text file: a column of values, perhaps beside its m/z or time."""

import codecs
import re
from itertools import islice
from os import PathLike
from pathlib import Path

import numpy as np

from evomark._signals import Floats
from evomark.io._cells import (
    BLANKS,
    Kind,
    Kinds,
    Rows,
    column_kinds,
    holds,
    split_cells,
    unclear_mark,
)
from evomark.io._reading import check_bytes, naming, refuse_binary

MAX_BYTES = 2**31

# Missing values count as numbers here, so that a first row holding one is never taken for a title.
_STARTS_WITH_NUMBER = re.compile(
    r"""[,;|\s"']*+([-+\u2212]?([.,]?\d|inf(inity)?\b|nan\b)|#?n/?a\b|null\b|#[A-Z/0]+[!?])""",
    re.IGNORECASE,
)
_WORD = re.compile(r"[^\W\d_]{2}")
_MISSING = re.compile(r"inf(inity)?\b|nan\b|n/?a\b|null\b|#.*", re.IGNORECASE)
_AXIS_NAME = re.compile(r"m\W?z|mass|time", re.IGNORECASE)
_AXIS_FIRST = re.compile(r"\W?(m\W?z|mass|time)\D*$", re.IGNORECASE)
_ENDS_IN_FRACTION = re.compile(r"[,;|\t]-?\d++[.,]\d++$")
_LINE = re.compile(rb"[^\r\n]+")
# Spreadsheet errors such as #N/A and #DIV/0! are bad cells, not comments.
_COMMENT = re.compile(rb"#(?!N/A|[A-Z/0]++[!?]|##)[^\r\n]*")
_DECIMAL_ONLY = re.compile(rb",(0\d|\d++[eE])")
_UNNAMED = re.compile(r"0([,;\t]1)?")
_UNNAMED_WITH_INDEX = re.compile(r"[,;\t]0([,;\t]1)?")
_FILLER = ' \t\xa0,;|"'
_MAX_TITLES = 100_000


def read_signal(path: str | PathLike[str]) -> tuple[Floats | None, Floats]:
    """Read one column of values, or two columns: m/z (or time) and intensity.

    Titles, a header, ``#`` comments, empty rows and a column of row numbers are skipped. Columns
    may be separated by commas, semicolons, tabs, bars or spaces, with decimal points or commas.

    Returns
    -------
    positions : ndarray of shape (n_points,), or None for a file of one column
        In rising order; a file that runs downwards is reversed.
    values : ndarray of shape (n_points,)
    """
    path = Path(path)
    with naming(path):
        check_bytes(path.stat().st_size, MAX_BYTES)
        # Only digits matter, so a header in another encoding does no harm.
        text = path.read_bytes().removeprefix(codecs.BOM_UTF8)
        refuse_binary(text)
        return _parse(_COMMENT.sub(b"", text) if b"#" in text else text)


def _parse(text: bytes) -> tuple[Floats | None, Floats]:
    header, first, start = _first_row(text)
    rows = Rows.find(text, _separator(text, start, first, header), start)
    if not header and _UNNAMED_WITH_INDEX.fullmatch(first) and len(rows) > 1:
        rows = rows[1:]
    table, kinds = _numbers(rows)
    if not header and len(rows) > 2 and _UNNAMED.fullmatch(rows.typed(0)):
        values = table[1:, -1]
        all_have_points = holds(kinds[1:], Kind.ANY_POINT).any(axis=1).all()
        if all_have_points or not values.min() <= table[0, -1] <= values.max():
            raise ValueError(
                f"line {rows.line(0)}, {rows.typed(0)!r}, could be data or pandas' names for "
                "unnamed columns; put a header in words in its place, or above it if it is data"
            )
    return _split_columns(table, rows, split_cells(header.encode(), rows.separator))


def _first_row(text: bytes) -> tuple[str, str, int]:
    """The header if any, the first row of numbers, and where that row starts."""
    above = header = ""
    for match in islice(_LINE.finditer(text), _MAX_TITLES):
        line = match[0].decode(errors="replace")
        if _is_data(line):
            if _AXIS_FIRST.match(above) and _ENDS_IN_FRACTION.search(header):
                raise ValueError(f"{header[:40]!r}, under its header, is no row of numbers")
            return header, line, match.start()
        if line.strip(_FILLER):
            above, header = header, line
    raise ValueError("it holds no rows of numbers")


def _is_data(line: str) -> bool:
    """A title may open with a number, but its first cell then goes on with words."""
    first_cell = re.split("[,;|\t]", line.lstrip(_FILLER), maxsplit=1)[0]
    return bool(_STARTS_WITH_NUMBER.match(line)) and not _WORD.search(_MISSING.sub("", first_cell))


def _separator(text: bytes, start: int, first: str, header: str) -> str:
    """A single column counts as separated by blanks."""
    first = re.sub(r'"[^"]*"', "0", first).strip()
    for separator in ";\t|":
        if separator in first:
            return separator
    if "," not in first or re.search(r"\d\s+[-+\d]", first):
        return BLANKS
    if "," in header.strip(_FILLER) or "." in first or first.endswith(","):
        return ","
    # "12,5" is two integers or one decimal.
    rows = Rows.find(text, BLANKS, start)
    values, kinds, counts = rows.parse(1)
    if (counts > 1).any() or not holds(kinds, Kind.PLAIN | Kind.ANY_COMMA).all():
        return ","
    # Only a decimal has a leading zero after its comma.
    if _DECIMAL_ONLY.search(text, start):
        return BLANKS
    if np.all(np.diff(Rows(text, ",", rows.spans).parse(1)[0][:, 0]) > 0):
        return ","
    if holds(kinds, Kind.PLAIN).any() and not _is_ordered(values[:, 0]):
        return BLANKS
    raise ValueError(
        f"rows like {first[:40]!r} could be two columns or one number with a decimal comma; "
        "use decimal points, or add a header that names both columns"
    )


def _numbers(rows: Rows) -> tuple[Floats, Kinds]:
    """The columns that hold numbers, all of which must be finite."""
    table, kinds, counts = rows.parse(int(rows[:1].counts()[0]))
    if counts.max() > table.shape[1]:
        table, kinds, _ = rows.parse(int(counts.max()))
    summary = column_kinds(kinds)
    # Beside two columns of numbers, one that holds only text is a note.
    numeric = holds(summary, Kind.NUMBER)
    used = np.flatnonzero(numeric if numeric.sum() > 1 else summary)
    if len(used) < len(summary):
        table, kinds, summary = table[:, used], kinds[:, used], summary[used]
    if doubt := unclear_mark(kinds, summary):
        row, column, problem = doubt
        cell = rows.texts([row], [used[column]])[0, 0]
        raise ValueError(f"line {rows.line(row)} has {cell!r}, {problem}")
    if not np.isfinite(table).all():
        surplus = (kinds[0] == 0) & (2 * np.count_nonzero(kinds, axis=0) < len(rows))
        if surplus.any():
            row = int(kinds[:, surplus].any(axis=1).argmax())
            raise ValueError(
                f"line {rows.line(row)} has more columns than the others: {rows.typed(row)!r}"
            )
        row, column = divmod(int(np.isfinite(table).argmin()), len(used))
        cell = rows.texts([row], [used[column]])[0, 0]
        found = repr(cell[:40]) if cell else "an empty cell"
        raise ValueError(f"line {rows.line(row)} has {found} where a finite number belongs")
    return table, kinds


def _split_columns(table: Floats, rows: Rows, names: list[str]) -> tuple[Floats | None, Floats]:
    if table.shape[1] == 3 and np.all(np.diff(table[:, 0]) == 1):
        table = table[:, 1:]
    if table.shape[1] == 1:
        if names and _AXIS_NAME.match(names[0]) and len(table) > 2 and _is_ordered(table[:, 0]):
            raise ValueError(f"it holds the column {names[0]!r}, but no intensities beside it")
        return None, table[:, 0]
    if table.shape[1] > 2:
        raise ValueError(
            f"it has {table.shape[1]} columns; expected one (values) or two (m/z and intensity)"
        )
    positions, values = table.T
    is_axis = [bool(_AXIS_NAME.search(name)) for name in names if name][-2:]
    if is_axis == [False, True] and _is_ordered(values):
        positions, values = values, positions
    if not _is_ordered(positions):
        falls = np.diff(positions) * (positions[-1] - positions[0]) <= 0
        raise ValueError(
            f"the first of its two columns should be m/z or time in order, but line "
            f"{rows.line(int(falls.argmax()) + 1)} breaks that order"
        )
    step = 1 if positions[0] <= positions[-1] else -1
    return positions[::step], values[::step]


def _is_ordered(positions: Floats) -> bool:
    steps = np.diff(positions)
    return not steps.size or bool(steps.any() and (np.all(steps >= 0) or np.all(steps <= 0)))
