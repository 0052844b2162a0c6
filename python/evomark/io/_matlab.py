"""A MATLAB file that holds a matrix X and its labels Y."""

import pickle
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np

from evomark.io._cells import Indices, Kind, Texts
from evomark.io._grid import Grid

_LOAD = """
import pickle, sys
from scipy.io import loadmat
try:
    stored = loadmat(sys.stdin.buffer, variable_names=list("XxYy"))
except Exception as error:
    sys.exit(str(error))
pickle.dump(stored, sys.stdout.buffer)
"""


def matlab_grid(path: Path) -> Grid:
    from scipy.sparse import issparse

    stored = {name.upper(): value for name, value in _variables(path).items()}
    if "X" not in stored or "Y" not in stored:
        raise ValueError("expected a matrix X with a row for each sample, and its labels in Y")
    X = stored["X"].toarray() if issparse(stored["X"]) else stored["X"]
    # In a cell array, each label is an array of its own.
    labels = np.array([str(np.squeeze(it)).strip() for it in stored["Y"].ravel()], dtype=object)
    if X.ndim != 2 or X.dtype.kind not in "biuf" or len(X) != len(labels):
        raise ValueError(
            f"X is {X.dtype} of shape {X.shape}, but Y has {len(labels)} labels; "
            "expected a row of real numbers for each"
        )
    values = np.column_stack([X, np.full(len(X), np.nan)])
    kinds = np.where(np.isnan(values), np.uint8(Kind.MISSING), np.uint8(Kind.PLAIN))
    kinds[~np.isin(labels, ["nan", "", "[]"]), -1] = Kind.TEXT

    def read(rows: Indices, columns: Indices) -> Texts:
        cells = values[np.asarray(rows)[:, None], columns].astype(str).astype(object)
        cells[:, np.equal(columns, X.shape[1])] = labels[rows, None]
        return cells

    return Grid([*(f"x{it}" for it in range(X.shape[1])), "label"], values, kinds, read)


def _variables(path: Path) -> dict[str, Any]:
    """SciPy's reader can crash on a damaged file, so it gets a process of its own."""
    with path.open("rb") as file:
        child = subprocess.run([sys.executable, "-P", "-c", _LOAD], stdin=file, capture_output=True)
    if child.returncode:
        said = child.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise ValueError(f"it is damaged, or no MATLAB file up to version 7. {said}".strip())
    return dict(pickle.loads(child.stdout))
