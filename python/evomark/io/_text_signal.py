"""One signal in a text file: a column of values, perhaps beside its m/z or time."""

import csv
import re
from os import PathLike
from pathlib import Path

import numpy as np

from evomark._signals import Floats

MAX_BYTES = 2**31

# Missing values count as numbers here, so that a first row holding one is never taken for a title.
_NUMBER = r"""[\s"']*([-+\u2212]?([.,]?\d|inf(inity)?\b|nan\b)|#?n/?a\b|null\b)"""
_STARTS_WITH_NUMBER = re.compile(rf"[,;|\s]*{_NUMBER}", re.IGNORECASE)
_WORD = re.compile(r"[^\W\d_]{2}")
_MISSING = re.compile(r"inf(inity)?\b|nan\b|n/?a\b|null\b", re.IGNORECASE)
_AXIS_NAME = re.compile(r"m\W?z|mass|time", re.IGNORECASE)
_TWO_INTEGERS = re.compile(r"\s*[-+]?\d+(,\d+([eE][-+]?\d+)?)?\s*")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
# Spreadsheet errors such as #N/A and #DIV/0! are bad cells, not comments.
_COMMENT = re.compile(r"#(?!N/A|[A-Z/0]+[!?]|##).*")
_UNNAMED = re.compile(r"0([,;\t]1)?")
_UNNAMED_WITH_INDEX = re.compile(r"[,;\t]0([,;\t]1)?")
_FILLER = ' \t\xa0,;|"'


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
    try:
        if path.stat().st_size > MAX_BYTES:
            raise ValueError(f"it is larger than the limit of {MAX_BYTES >> 30} GiB")
        # Only digits matter, so a header in another encoding does no harm.
        return _parse(path.read_text(encoding="utf-8-sig", errors="replace"))
    except OSError as error:
        raise ValueError(f"cannot read {path}: {error.strerror}") from error
    except (ValueError, csv.Error) as error:
        raise ValueError(f"cannot read {path}: {error}") from error


def _parse(text: str) -> tuple[Floats | None, Floats]:
    if "\0" in text:
        raise ValueError("it is binary or UTF-16; save it as UTF-8 text or CSV")
    text = text.replace("\u2212", "-")
    lines = (_COMMENT.sub("", text) if "#" in text else text).split("\n")
    start = next((index for index, line in enumerate(lines) if _is_data(line)), None)
    if start is None:
        raise ValueError("it holds no rows of numbers")
    header = next((line for line in reversed(lines[:start]) if line.strip(_FILLER)), "")
    numbers = [
        number
        for number, line in enumerate(lines[start:], start + 1)
        # This is how pandas writes a missing value in a single column.
        if line.strip(_FILLER) or line == '""'
    ]
    if not header and _UNNAMED_WITH_INDEX.fullmatch(lines[start]) and len(numbers) > 1:
        del numbers[0]
    rows = [lines[number - 1] for number in numbers]
    separator = _separator(rows, header)
    try:
        table = np.loadtxt(rows, delimiter=separator, comments=None, quotechar='"', ndmin=2)
        clean = bool(np.isfinite(table).all())
    except ValueError:
        clean = False
    if not clean:
        table = _parse_cells(rows, numbers, separator)
    if not header and len(rows) > 2 and _UNNAMED.fullmatch(rows[0]):
        values = table[1:, -1]
        if all("." in row for row in rows[1:]) or not values.min() <= table[0, -1] <= values.max():
            raise ValueError(
                f"line {numbers[0]}, {rows[0]!r}, could be data or pandas' names for unnamed "
                "columns; put a header in words in its place, or above it if it is data"
            )
    return _split_columns(table, numbers, _cells([header], separator)[0])


def _is_data(line: str) -> bool:
    """A title may open with a number, but its first cell then goes on with words."""
    first_cell = re.split("[,;|\t]", line.lstrip(_FILLER))[0]
    return bool(_STARTS_WITH_NUMBER.match(line)) and not _WORD.search(_MISSING.sub("", first_cell))


def _separator(rows: list[str], header: str) -> str | None:
    """None stands for runs of white space, and so also for a single column."""
    first = re.sub(r'"[^"]*"', "0", rows[0]).strip()
    for separator in ";\t|":
        if separator in first:
            return separator
    if "," not in first or re.search(r"\d\s+[-+\d]", first):
        return None
    if not all(map(_TWO_INTEGERS.fullmatch, rows)) or "," in header.strip(_FILLER):
        return ","
    # "12,5" is two integers or one decimal. Only a decimal has a leading zero after its comma.
    if any("," not in row or re.search(r",0\d|[eE]", row) for row in rows):
        return None
    if np.all(np.diff([int(row.split(",")[0]) for row in rows]) > 0):
        return ","
    raise ValueError(
        f"rows like {first!r} could be two columns or one number with a decimal comma; "
        "use decimal points, or add a header that names both columns"
    )


def _cells(rows: list[str], separator: str | None) -> list[list[str]]:
    if separator is None:
        return [[cell.strip('"') for cell in row.split()] for row in rows]
    # One reader for each row, so that a stray quote cannot swallow the next.
    parsed = (next(csv.reader([row], delimiter=separator, skipinitialspace=True)) for row in rows)
    return [[cell.strip() for cell in row] for row in parsed]


def _parse_cells(rows: list[str], numbers: list[int], separator: str | None) -> Floats:
    """The slow way, which copes with decimal commas and empty columns and can name a line."""
    cells = _cells(rows, separator)
    used = sorted({column for row in cells for column, cell in enumerate(row) if cell})
    # Beside two columns of numbers, one that holds only text is a note.
    numeric = [it for it in used if any(_is_data("".join(row[it : it + 1])) for row in cells)]
    used = numeric if len(numeric) > 1 else used
    first_used = [column for column in used if "".join(cells[0][column : column + 1])]
    table = np.empty((len(rows), len(used)))
    for slot, column in enumerate(used):
        texts = [row[column] if column < len(row) else "" for row in cells]
        if column not in first_used and sum(map(bool, texts)) * 2 < len(texts):
            row = next(row for row, text in enumerate(texts) if text)
            raise ValueError(f"line {numbers[row]} has more columns than the others: {rows[row]!r}")
        _refuse_unclear_commas(texts, numbers)
        for row, text in enumerate(texts):
            try:
                table[row, slot] = float(text.replace(",", ".").replace("_", "?"))
            except ValueError:
                table[row, slot] = np.nan
            if not np.isfinite(table[row, slot]):
                found = repr(text[:40]) if text else "an empty cell"
                raise ValueError(f"line {numbers[row]} has {found} where a finite number belongs")
    return table


def _refuse_unclear_commas(texts: list[str], numbers: list[int]) -> None:
    with_comma = [row for row, text in enumerate(texts) if "," in text]
    if with_comma and all(_THOUSANDS.fullmatch(texts[row]) for row in with_comma):
        row = with_comma[0]
        raise ValueError(
            f"the comma in {texts[row]!r} on line {numbers[row]} could mark decimals or thousands; "
            "save the file with decimal points and no thousands separator"
        )
    if with_comma and (row := next((row for row, it in enumerate(texts) if "." in it), -1)) >= 0:
        raise ValueError(
            f"line {numbers[row]} has {texts[row]!r} and line {numbers[with_comma[0]]} has "
            f"{texts[with_comma[0]]!r}; use one decimal mark and no thousands separator"
        )


def _split_columns(
    table: Floats, numbers: list[int], names: list[str]
) -> tuple[Floats | None, Floats]:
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
            f"{numbers[falls.argmax() + 1]} breaks that order"
        )
    step = 1 if positions[0] <= positions[-1] else -1
    return positions[::step], values[::step]


def _is_ordered(positions: Floats) -> bool:
    steps = np.diff(positions)
    return not steps.size or bool(steps.any() and (np.all(steps >= 0) or np.all(steps <= 0)))
