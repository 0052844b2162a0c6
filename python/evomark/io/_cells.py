"""Delimited text as numbers, with what each cell held. Tables and signals are both read by this."""

import codecs
import re
from collections.abc import Sequence
from enum import IntFlag
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from evomark import _core

Kinds = NDArray[np.uint8]
Indices = Sequence[int] | NDArray[np.intp]
Texts = NDArray[np.object_]

# As a separator, this stands for any run of spaces and tabs.
BLANKS = " "
# Numbers with thousands set off, or percentages. They must not pass for categories or ids.
FORMATTED = re.compile(r"[-+]?(\d{1,3}([,.'\u2019\s]\d{3})+([.,]\d+)?|\d*[.,]\d+\s?%)")
SAVE_WITH_POINTS = "save the file with decimal points and no thousands separator"


class Kind(IntFlag):
    """The values of rust/text/number.rs. An empty cell has none of them."""

    MISSING = 1
    TEXT = 2
    PLAIN = 4
    POINT = 8
    POINT_OR_THOUSANDS = 16
    COMMA = 32
    COMMA_OR_THOUSANDS = 64
    ANY_POINT = POINT | POINT_OR_THOUSANDS
    ANY_COMMA = COMMA | COMMA_OR_THOUSANDS
    NUMBER = PLAIN | ANY_POINT | ANY_COMMA


def holds(kinds: Any, wanted: Kind) -> NDArray[np.bool_]:
    return np.asarray(kinds & int(wanted) != 0)


def column_kinds(kinds: Kinds) -> Kinds:
    """Every kind that occurs in each column."""
    if kinds.shape[1] < 16:
        # NumPy is slow along the long side of a narrow array.
        return np.array([np.bitwise_or.reduce(it) for it in kinds.T], dtype=np.uint8)
    return np.asarray(np.bitwise_or.reduce(kinds, axis=0))


class Rows:
    """Where the rows of a text lie, apart from those that hold only separators."""

    def __init__(self, text: bytes, separator: str, spans: NDArray[np.uintp]) -> None:
        self.text, self.separator, self.spans = text, separator, spans

    @classmethod
    def find(cls, text: bytes, separator: str, start: int = 0, limit: int | None = None) -> Self:
        start = start or len(codecs.BOM_UTF8) * text.startswith(codecs.BOM_UTF8)
        return cls(text, separator, _core.find_rows(text, start, ord(separator), limit))

    def __len__(self) -> int:
        return len(self.spans)

    def __getitem__(self, which: Any) -> "Rows":
        return Rows(self.text, self.separator, np.ascontiguousarray(self.spans[which]))

    def line(self, row: int) -> int:
        return line_at(self.text, int(self.spans[row, 0]))

    def typed(self, row: int) -> str:
        """The start of a row, for messages."""
        start, end = map(int, self.spans[row])
        return self.text[start : min(end, start + 80)].decode(errors="replace")

    def texts(self, rows: Indices, columns: Indices) -> Texts:
        wanted, order = np.unique(np.asarray(columns, dtype=np.intp), return_inverse=True)
        spans = self.spans.take(np.asarray(rows, dtype=np.intp), axis=0)
        cells = _core.cell_texts(self.text, spans, ord(self.separator), wanted.tolist())
        cells = cells.reshape(len(spans), len(wanted))
        return cells if np.array_equal(wanted, columns) else cells[:, order]

    def cells(self, row: int) -> list[str]:
        return list(self.texts([row], np.arange(self[row : row + 1].counts()[0]))[0])

    def counts(self) -> NDArray[np.intp]:
        """Each row's number of cells."""
        return self.parse(1)[2]

    def parse(self, width: int) -> tuple[NDArray[np.float64], Kinds, NDArray[np.intp]]:
        """The first `width` cells of each row as numbers or NaN, their kinds, and the `counts`."""
        # Padding every row to the width of one would take memory out of all proportion.
        if len(self) * width > 8 * len(self.text) + 10**6:
            counts = self.counts()
            short, long = int(counts.argmin()), int(counts.argmax())
            raise ValueError(
                f"line {self.line(short)} has {counts[short]} of {max(width, counts[long])} cells"
            )
        values, kinds = np.empty((len(self), width)), np.empty((len(self), width), np.uint8)
        if not len(self):
            return values, kinds, np.empty(0, np.intp)
        outputs = values.reshape(-1), kinds.reshape(-1)
        return values, kinds, _core.parse_rows(self.text, self.spans, ord(self.separator), *outputs)


def split_cells(row: bytes, separator: str) -> list[str]:
    return Rows(row, separator, np.array([[0, len(row)]], np.uintp)).cells(0) if row else [""]


def line_at(text: bytes, offset: int) -> int:
    count = text.count
    return 1 + count(b"\n", 0, offset) + count(b"\r", 0, offset) - count(b"\r\n", 0, offset)


def unclear_mark(kinds: Kinds, summary: Kinds) -> tuple[int, int, str] | None:
    """The row and column of a number whose decimal mark is in doubt, and what to say of it.

    `summary` is each column's kinds. "1,234" is a decimal only beside a number that must be one,
    such as "0,5"; and there it is "1.234" that is in doubt.
    """
    if not holds(summary, Kind.ANY_COMMA).any():
        return None
    has_commas, has_points = (holds(summary, it).any() for it in (Kind.COMMA, Kind.POINT))
    mixed = holds(summary, Kind.ANY_POINT) & holds(summary, Kind.ANY_COMMA)
    commas = holds(summary, Kind.COMMA_OR_THOUSANDS) & ~holds(summary, Kind.COMMA)
    points = holds(summary, Kind.POINT_OR_THOUSANDS) & ~holds(summary, Kind.POINT)
    either = f"could mark decimals or thousands; {SAVE_WITH_POINTS}"
    doubts = [
        (mixed, Kind.ANY_COMMA, "a comma beside points; use one decimal mark and no other"),
        (commas & (has_points or not has_commas), Kind.ANY_COMMA, f"whose comma {either}"),
        (points & has_commas, Kind.ANY_POINT, f"whose point {either}"),
    ]
    for columns, kind, problem in doubts:
        if columns.any():
            column = int(columns.argmax())
            return int(holds(kinds[:, column], kind).argmax()), column, problem
    return None
