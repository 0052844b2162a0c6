"""The entropy command. It keeps to NumPy, since other imports would outlast a small job."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from evomark import io
from evomark._signals import Floats
from evomark.cli import _rr
from evomark.cli._files import EDF, SPECTRA, TEXT, each, find, is_hypnogram, of_kind
from evomark.cli._running import naming_rows
from evomark.entropy import multiscale_entropy
from evomark.entropy._grid import Measure

# Enough to keep all cores busy in one call, and little enough to hold in memory.
_BATCH_POINTS = 2**23


@dataclass(frozen=True)
class Request:
    measures: tuple[Measure, ...]
    m: int | None
    r: float
    scales: int
    rr: bool


def entropies(paths: Sequence[Path], request: Request, on_cluster: bool) -> dict[str, Any]:
    files = [file for path in paths for file in _signal_files(path)]
    if on_cluster:
        parts = each(_measure_file, files, request)
        # Workers were given absolute paths.
        for file, part in zip(files, parts, strict=True):
            own = [f"{file}{it.removeprefix(str(file.absolute()))}" for it in part["file"]]
            part["file"] = np.array(own)
    else:
        parts = [_measure(batch, request) for batch in _batches(files)]
    return {name: np.concatenate([it[name] for it in parts]) for name in parts[0]}


def _signal_files(path: Path) -> list[Path]:
    found = find(path)
    if not path.is_dir():
        return found
    files = [it for it in of_kind(found, TEXT + EDF + SPECTRA) if not is_hypnogram(it)]
    if not files:
        raise ValueError(f"found no signal files in {path}")
    return files


def _read(path: Path) -> list[tuple[str, Floats]]:
    """Each signal in a file, with its name."""
    if path.suffix.lower() in EDF:
        signals = [(f"{path}:{name}", it) for name, it in io.read_edf(path).signals.items()]
    elif path.suffix.lower() in SPECTRA:
        scans = enumerate(io.read_spectra(path), 1)
        signals = [(f"{path}:{scan}", it[1]) for scan, it in scans if it.size]
    else:
        signals = [(str(path), io.read_signal(path)[1])]
    if not signals:
        raise ValueError(f"{path} holds no signals")
    return signals


def _batches(files: list[Path]) -> Iterator[list[tuple[str, Floats]]]:
    batch: list[tuple[str, Floats]] = []
    points = 0
    for signal in (it for file in files for it in _read(file)):
        if points > _BATCH_POINTS:
            yield batch
            batch, points = [], 0
        batch.append(signal)
        points += len(signal[1])
    yield batch


def _measure_file(path: Path, request: Request) -> dict[str, Any]:
    return _measure(_read(path), request)


def _measure(batch: list[tuple[str, Floats]], request: Request) -> dict[str, Any]:
    names, X = [name for name, _ in batch], [values for _, values in batch]
    if request.rr:
        X = _rr.cleaned(X, names)
    else:
        _rr.warn_of_gaps(X, names)
    columns = {"file": np.array(names)}
    with naming_rows(names):
        for measure in request.measures:
            curves = multiscale_entropy(X, request.scales, request.m, request.r, measure=measure)
            columns |= {f"{measure}_s{scale}": it for scale, it in enumerate(curves.T, 1)}
    return columns
