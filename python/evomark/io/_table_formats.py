"""Tables with a layout of their own: GEO series matrices and MaxQuant peptides."""

import codecs
import re
import warnings
from dataclasses import replace

import numpy as np
import pandas as pd

from evomark.io._cells import Rows
from evomark.io._grid import Grid
from evomark.io._grid_text import named_grid

INTENSITY = re.compile(r"(LFQ[ .]intensity|Intensity)[ .]")


def is_geo(text: bytes) -> bool:
    return text.startswith((b"!Series", codecs.BOM_UTF8 + b"!Series"))


def geo_grid(text: bytes) -> tuple[Grid, pd.DataFrame]:
    """Values with a row for each sample, and the samples' characteristics."""
    begin, end = text.find(b"!series_matrix_table_begin"), text.rfind(b"!series_matrix_table_end")
    if begin < 0:
        raise ValueError("it has no series matrix table")
    if end < begin:
        raise ValueError("it is truncated: the end of the table is missing")
    rows = Rows.find(text, "\t", begin)
    rows = rows[rows.spans[:, 0] < end][1:]
    if len(rows) < 2:
        raise ValueError(
            "its table is empty; for sequencing, GEO keeps the values in supplementary files"
        )
    names = rows.cells(0)
    grid = named_grid(rows[1:], names, len(names)).turned()
    facts: list[dict[str, str]] = [{} for _ in range(len(grid))]
    head = Rows.find(text[:begin], "\t")
    for row in range(len(head)):
        key, *cells = head.cells(row)
        is_trait = key.startswith("!Sample_characteristics")
        if not is_trait and key not in ("!Sample_title", "!Sample_source_name_ch1"):
            continue
        if len(cells) != len(names) - 1:
            raise ValueError(
                f"line {head.line(row)} describes {len(cells)} samples, but there are {len(grid)}"
            )
        for sample, cell in zip(facts, cells, strict=False):
            name, colon, value = cell.partition(":")
            if cell and not is_trait:
                sample[key.removeprefix("!Sample_")] = cell
            elif colon and value.strip():
                sample[name.strip()] = value.strip()
    return grid, pd.DataFrame(facts, index=grid.ids)


def is_maxquant(grid: Grid) -> bool:
    return "Sequence" in grid.names and any(map(INTENSITY.match, grid.names))


def from_maxquant(grid: Grid) -> tuple[Grid, dict[str, str]]:
    """Intensities with a row for each run, LFQ if there are any; and each peptide's protein."""
    places = {name.replace(".", " "): at for at, name in enumerate(grid.names)}
    flags = [
        places[it] for it in ("Reverse", "Potential contaminant", "Contaminant") if it in places
    ]
    flagged = grid.texts(flags).eq("+").any(axis=1).to_numpy()
    if flagged.any():
        warnings.warn(
            f"left out {flagged.sum()} peptides that MaxQuant marks as reversed or contaminant",
            stacklevel=4,
        )
    grid = grid.take(np.flatnonzero(~flagged))
    runs = [at for at, name in enumerate(grid.names) if INTENSITY.match(name)]
    runs = [at for at in runs if grid.names[at].startswith("LFQ")] or runs
    samples = grid.take(columns=[places["Sequence"], *runs]).turned()
    protein = places.get("Leading razor protein", places.get("Proteins"))
    pairs = [] if protein is None else zip(samples.names, grid.typed(protein), strict=True)
    values = np.where(np.isnan(samples.values), 0, samples.values)
    return replace(samples, values=values), {peptide: it for peptide, it in pairs if it}
