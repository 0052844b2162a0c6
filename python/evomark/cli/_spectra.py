"""Raw spectra in mzML and mzXML."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np

from evomark import io
from evomark._signals import Floats
from evomark.cli._data import Data, Layout
from evomark.cli._files import each, name_below
from evomark.cli._running import naming_rows
from evomark.cli._sheet import of_signals
from evomark.report._settings import Settings


def labelled(root: Path, files: list[Path], settings: Settings) -> Data:
    from evomark.preprocessing import SpectrumPreprocessor

    facts = of_signals(root, files, settings)
    spectra, ids, file_of = _read(root, files)
    # It sees no labels and learns only the grid, so once serves all folds.
    preparation = SpectrumPreprocessor()
    if settings.method != "entropy":
        # Markers are then named by their m/z.
        preparation.set_output(transform="pandas")
    with naming_rows(ids):
        X = preparation.fit_transform(spectra)
    y, groups, batch = facts.for_rows(file_of)
    layout = Layout(settings.method, raw_spectra=True)
    return Data(X, ids, layout, y, groups, batch, preparation=preparation)


def new(root: Path, files: list[Path], layout: Layout) -> Data:
    spectra, ids, _ = _read(root, files)
    return Data(spectra, ids, layout)


def _read(root: Path, files: list[Path]) -> tuple[list[Floats], Any, Any]:
    """Every spectrum, its id, and the number of its file."""
    found = [
        (spectrum, name_below(root, files[at]) + f":{scan}" * (len(scans) > 1), at)
        for at, scans in enumerate(each(io.read_spectra, files))
        for scan, spectrum in enumerate(scans, 1)
    ]
    if empty := [name for spectrum, name, _ in found if not spectrum.size]:
        if len(empty) == len(found):
            raise ValueError(f"the spectra in {root} are empty")
        warnings.warn(f"left out {len(empty)} empty spectra, such as {empty[0]}", stacklevel=1)
    spectra, ids, file_of = zip(*(it for it in found if it[0].size), strict=True)
    return list(spectra), np.array(ids), np.array(file_of)
