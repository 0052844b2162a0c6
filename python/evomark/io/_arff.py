"""Weka's ARFF. SciPy's reader drops surplus cells silently, and has no string attributes."""

import re

import numpy as np

from evomark.io._cells import BLANKS, Kind, Rows, holds, split_cells
from evomark.io._grid import Grid
from evomark.io._grid_text import named_grid

_DATA = re.compile(rb"^[ \t]*@data\b", re.I | re.M)
_ATTRIBUTE = re.compile(rb'^[ \t]*@attribute[ \t]+("(?:[^"\n]|"")*"|[^\s{]+)(.*)', re.I | re.M)
_QUOTED_OR_COMMENT = re.compile(rb"""(?<![^\s,{])(['"])((?:(?!\1)[^\\\n]|\\.)*+)\1|%.*""")
_NUMERIC = (b"numeric", b"real", b"integer")


def arff_grid(text: bytes) -> Grid:
    text = _QUOTED_OR_COMMENT.sub(_as_in_csv, re.sub(rb"\r\n?", b"\n", text))
    data = _DATA.search(text)
    attributes = _ATTRIBUTE.findall(text, 0, data.start()) if data else []
    if data is None or not attributes:
        raise ValueError("expected @attribute lines and then @data")
    first = Rows.find(text, ",", data.end(), limit=1)
    if len(first) and first.typed(0).lstrip().startswith("{"):
        raise ValueError("its rows are sparse; save it with every value written out")
    rows = Rows.find(text, "," if (first.counts() > 1).all() else BLANKS, data.end())
    grid = named_grid(rows, [split_cells(name, "\n")[0] for name, _ in attributes], len(attributes))
    for at, (name, (_, declared)) in enumerate(zip(grid.names, attributes, strict=True)):
        declared, kinds = declared.strip(), grid.kinds[:, at]
        if declared.startswith(b"{"):
            allowed = {"?", *split_cells(declared.strip(b"{}"), ",")}
            bad = np.array([it not in allowed for it in grid.typed(at)])
        else:
            bad = holds(kinds, Kind.TEXT) & declared.lower().startswith(_NUMERIC)
        if bad.any():
            raise ValueError(
                f"attribute {name!r} is declared as {declared[:60].decode(errors='replace')}, "
                f"but has {grid.typed(at)[bad.argmax()]!r}"
            )
    return grid


def _as_in_csv(match: re.Match[bytes]) -> bytes:
    if match[1] is None:
        return b""
    return b'"%s"' % re.sub(rb"\\(.)", rb"\1", match[2]).replace(b'"', b'""')
