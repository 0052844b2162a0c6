"""The sheet of a workbook that holds the table."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from evomark._extras import require
from evomark.io._grid import Grid
from evomark.io._grid_text import NoTableError, text_grid
from evomark.io._reading import locating

EXCEL = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


def workbook_grid(path: Path) -> Grid:
    """The table on the first sheet, or else the only one there is."""
    require("python_calamine", "excel")
    grids = {}
    with pd.ExcelFile(path, engine="calamine") as book:
        sheets = book.sheet_names
        listed = f"its sheets are {', '.join(map(repr, sheets))}"
        for sheet in sheets:
            cells = pd.read_excel(book, sheet, header=None, dtype=object, na_filter=False)
            text = cells.to_csv(sep="\t", header=False, index=False).encode()
            origin = f"on sheet {sheet!r}; {listed}; put the table first" * (len(sheets) > 1)
            try:
                with locating(origin):
                    grids[sheet] = replace(text_grid(text, "\t"), origin=origin)
            except NoTableError:
                continue
            if sheet == sheets[0]:
                break
    if len(grids) != 1:
        found = "several sheets hold a table, but not the first" if grids else "it holds no table"
        raise ValueError(f"{found}; {listed}")
    return next(iter(grids.values()))
