"""Mass spectra in mzML and mzXML."""

from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from evomark._extras import require
from evomark._signals import Floats
from evomark.io._reading import naming


def read_spectra(path: str | PathLike[str], ms_level: int | None = 1) -> list[Floats]:
    """Read the spectra of an mzML or mzXML file, without using the network.

    Parameters
    ----------
    path : path
    ms_level : int or None, default=1
        None reads every level.

    Returns
    -------
    list of ndarray of shape (2, n_points)
        Each spectrum's m/z and intensities, as `SpectrumPreprocessor` takes them. An empty
        spectrum keeps its place, with no points.
    """
    path = Path(path)
    with naming(path), path.open("rb") as file:
        if path.suffix.lower() == ".mzml":
            reader = require("pyteomics.mzml", "ms").MzML(file, use_index=False, cv=_vocabulary())
        elif path.suffix.lower() == ".mzxml":
            reader = require("pyteomics.mzxml", "ms").MzXML(file, use_index=False)
        else:
            raise ValueError("its name should end in .mzML or .mzXML")
        scans = (
            it for it in reader if ms_level in (None, int(it.get("ms level", it.get("msLevel", 1))))
        )
        spectra = [_spectrum(scan) for scan in scans]
        if not spectra:
            raise ValueError(f"it holds no spectra with ms_level={ms_level}")
    return spectra


def _spectrum(scan: dict[str, Any]) -> Floats:
    mz, intensities = (scan.get(f"{it} array", []) for it in ("m/z", "intensity"))
    declared = int(scan.get("defaultArrayLength", scan.get("peaksCount", len(mz))))
    if not declared == len(mz) == len(intensities):
        raise ValueError(
            f"spectrum {scan.get('id')!r} should have {declared} points, but has {len(mz)} m/z "
            f"values and {len(intensities)} intensities"
        )
    return np.array([mz, intensities], dtype=np.float64)


@cache
def _vocabulary() -> Any:
    """The copy of the PSI-MS vocabulary that ships with psims; pyteomics would download one."""
    bundled = require("psims.controlled_vocabulary", "ms").OBOCache(enabled=False, use_remote=False)
    return bundled.load("http://purl.obolibrary.org/obo/ms/psi-ms.obo")
