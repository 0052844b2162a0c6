"""The table in delimited text, whatever surrounds it."""

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from evomark._signals import Floats
from evomark.io._cells import Kind, Kinds, Rows, holds
from evomark.io._grid import Grid
from evomark.io._roles import Role, counts_rows, role_of

_HEAD_ROWS, _HEAD_BYTES = 200, 2**17


class NoTableError(ValueError):
    pass


def text_grid(text: bytes, separators: str = "\t;,|") -> Grid:
    head, width = _head(text, separators)
    at = _header_row(head, width)
    names = head.cells(at)
    _refuse_values(head[[at]], names)
    return named_grid(Rows.find(text, head.separator, int(head.spans[at, 1])), names, width)


def named_grid(rows: Rows, names: list[str], width: int) -> Grid:
    """`width` is the usual number of cells in a row, which may differ from that of the names."""
    values, kinds, counts = rows.parse(max(width, len(names)))
    # Only a row that opens without a value can be blank.
    blank = kinds[:, 0] <= Kind.MISSING.value
    blank[blank] = (kinds[blank] <= Kind.MISSING.value).all(axis=1)
    blank &= counts <= kinds.shape[1]
    if blank.all():
        raise NoTableError("it has a header but no rows")
    if width == len(names) + 1 and _opens_with_row_names(
        rows[~blank], names, values[~blank, 0], kinds[~blank]
    ):
        names = ["", *names]
    named = len(names) - next((at for at, it in enumerate(reversed(names)) if it), 0)
    if width < named or kinds[:, len(names) :].any():
        width = len(names)
    odd = np.flatnonzero((counts != width) & ~blank)
    # Some programs stop a row at its last filled cell. That is safe where no data could follow.
    spare = (at for at in range(named, 0, -1) if role_of(names[at - 1]) is not Role.NOTE)
    last = kinds[odd, counts[odd].clip(1, kinds.shape[1]) - 1]
    odd = odd[
        (counts[odd] < next(spare, 0))
        | (counts[odd] > len(names))
        | (last == 0) & (counts[odd] != len(names))
    ]
    if len(odd):
        row = int(odd[0])
        raise ValueError(
            f"line {rows.line(row)} has {counts[row]} cells where {width} belong: "
            f"{rows.typed(row)!r}; keep the separators of empty cells"
        )
    names = names + [""] * (kinds.shape[1] - len(names))
    used = [at for at, name in enumerate(names) if name or kinds[:, at].any()]
    return Grid(names, values, kinds, rows.texts).take(np.flatnonzero(~blank), used)


def _opens_with_row_names(rows: Rows, names: list[str], first: Floats, kinds: Kinds) -> bool:
    """Rows are a cell longer than the header if R wrote them, or if each ends in a separator."""
    filled = np.count_nonzero(kinds[:, -1])
    if 2 * filled > len(rows):
        return True
    if role_of(names[0]) in (Role.ID, Role.ROW_NUMBER, Role.SUBJECT):
        # Then the ids follow R's row numbers, or are the first column themselves.
        return (
            counts_rows(first)
            and _are_names(rows, kinds, 1)
            and holds(kinds[:, 1], Kind.TEXT).all().item()
        )
    if not _are_names(rows, kinds, 0):
        return False
    if not (filled or counts_rows(first)):
        raise ValueError(
            f"its rows have one cell more than its header, so {names[0]!r} could name the first "
            "column or the second; give every column a name"
        )
    return True


def _are_names(rows: Rows, kinds: Kinds, column: int) -> bool:
    is_whole = holds(kinds[:, column], Kind.TEXT | Kind.PLAIN).all()
    return bool(is_whole) and len(set(rows.texts(np.arange(len(rows)), [column])[:, 0])) == len(
        rows
    )


def _head(text: bytes, separators: str) -> tuple[Rows, int]:
    """The first rows by the separator that splits most of them alike, and their usual width."""
    best, most = None, 0
    for separator in separators:
        head = Rows.find(text, separator, limit=_HEAD_ROWS)
        head = head[: int(np.sum(head.spans[:, 0] < _HEAD_BYTES)) + 3]
        counts = head.counts()[~_is_remark(head)]
        widths = Counter(counts[counts > 1][::-1].tolist())
        for width, _ in widths.most_common(1):
            if (alike := sum(widths[it] for it in (width - 1, width, width + 1))) > most:
                best, most = (head, width), alike
    if best is None:
        raise NoTableError(
            "found no table with commas, semicolons, tabs or bars between its columns"
        )
    return best


def _header_row(head: Rows, width: int) -> int:
    """The first row that is mostly filled, under any titles."""
    kinds = head.parse(width + 1)[1]
    sizes = np.count_nonzero(kinds, axis=1)
    if sizes.max() < 2:
        raise NoTableError("it holds no table of two or more columns")
    # The corner above the ids is often empty.
    filled = 2 * sizes + (kinds[:, 0] == 0) > sizes.max()
    has_number = holds(kinds, Kind.NUMBER).any(axis=1)
    # "Exported,2024" is a title if it is shorter than a row of words below it.
    is_dated = has_number & holds(kinds[:, 0], Kind.TEXT) & ~np.roll(has_number, -1)
    is_title = _is_remark(head) & (np.roll(_is_remark(head), -1) | (head.counts() != width))
    is_title |= is_dated & (sizes < np.roll(sizes, -1))
    return int((filled & ~is_title).argmax())


def _is_remark(head: Rows) -> NDArray[np.bool_]:
    return np.array([head.text.startswith(b"# ", it) for it in head.spans[:, 0].tolist()], bool)


def _refuse_values(header: Rows, names: list[str]) -> None:
    values, kinds, _ = header.parse(len(names))
    numbers = values[holds(kinds, Kind.NUMBER)]
    # Columns may be named by their m/z.
    is_axis = len(numbers) > 10 and (np.diff(numbers) >= 0).all()
    if 2 * holds(kinds, Kind.ANY_POINT | Kind.ANY_COMMA).sum() > len(names) and not is_axis:
        raise ValueError(
            f"its first row, {names[:3]}, holds values; add a header that names the columns"
        )
