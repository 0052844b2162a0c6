"""Tables with a layout of their own: ARFF, GEO series matrices, MaxQuant peptides and MATLAB."""

import csv
import io
import re
import warnings
from pathlib import Path
from typing import Any

import pandas as pd

from evomark.io._grid_text import text_lines

INTENSITY = re.compile(r"(LFQ[ .]intensity|Intensity)[ .]")


def read_arff(path: Path) -> pd.DataFrame:
    from scipy.io import arff

    # SciPy accepts quotes around a nominal value only if it meets them on the first row of data.
    text = "\n".join(line for line in text_lines(path) if not line.lstrip().startswith("%"))
    quoted = re.sub(r"'([^',\s]*)'", r"\1", text)
    frame = pd.DataFrame(arff.loadarff(io.StringIO(quoted))[0])
    for name in frame.select_dtypes(object):
        frame[name] = frame[name].map(lambda it: None if it == b"?" else it.decode())
    return frame


def read_matlab(path: Path) -> pd.DataFrame:
    from scipy.io import loadmat

    stored = {name.upper(): value for name, value in loadmat(path).items()}
    if "X" not in stored or "Y" not in stored:
        raise ValueError("expected a matrix X with a row for each sample, and its labels in Y")
    return pd.DataFrame(stored["X"]).add_prefix("x").assign(label=stored["Y"].ravel())


def read_geo(path: Path) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Values with a row for each sample, and the samples' characteristics."""
    head = text_lines(path, 2000)
    begin = next(
        (at for at, line in enumerate(head) if line.startswith("!series_matrix_table_begin")), None
    )
    if begin is None:
        raise ValueError("it has no series matrix table")
    values = pd.read_csv(path, sep="\t", skiprows=begin + 1, index_col=0, dtype={"ID_REF": str})
    if values.index[-1] != "!series_matrix_table_end":
        raise ValueError("it is truncated: the end of the table is missing")
    if len(values) == 1:
        raise ValueError(
            "its table is empty; for sequencing, GEO keeps the values in supplementary files"
        )
    facts: list[dict[str, Any]] = [{} for _ in values.columns]
    for key, *cells in csv.reader(filter(None, head[:begin]), delimiter="\t"):
        for sample, cell in zip(facts, cells, strict=False):
            if key.startswith("!Sample_characteristics") and ":" in cell:
                name, _, value = cell.partition(":")
                sample[name.strip()] = value.strip()
            elif key in ("!Sample_title", "!Sample_source_name_ch1"):
                sample[key.removeprefix("!Sample_")] = cell
    return values.iloc[:-1].T, pd.DataFrame(facts, index=values.columns)


def is_maxquant(frame: pd.DataFrame) -> bool:
    return "Sequence" in frame and any(INTENSITY.match(name) for name in frame.columns)


def from_maxquant(frame: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, str]]:
    """Intensities with a row for each run, LFQ if there are any; and each peptide's protein."""
    spaced = {name.replace(".", " "): name for name in frame.columns}
    flags = [
        spaced[it] for it in ("Reverse", "Potential contaminant", "Contaminant") if it in spaced
    ]
    flagged = frame[flags].eq("+").any(axis=1)
    if flagged.any():
        warnings.warn(
            f"left out {flagged.sum()} peptides that MaxQuant marks as reversed or contaminant",
            stacklevel=5,
        )
    peptides = frame[~flagged].set_index("Sequence")
    runs = [name for name in frame.columns if INTENSITY.match(name)]
    runs = [name for name in runs if name.startswith("LFQ")] or runs
    protein = spaced.get("Leading razor protein") or spaced.get("Proteins")
    mapping = (
        {str(key): str(it) for key, it in peptides[protein].dropna().items()} if protein else {}
    )
    return peptides[runs].fillna(0).T, mapping
