"""Files as each method's X, for fitting and for predicting."""

import re
import warnings
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import click
import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from evomark import io, signals
from evomark.entropy import multiscale_entropy
from evomark.io._folder import SUFFIXES, files_below


@dataclass
class Data:
    """`shape` is what new data must match, and is saved with the model."""

    X: Any
    ids: Any
    y: Any = None
    groups: Any = None
    batch: Any = None
    proteins: dict[str, str] = field(default_factory=dict)
    shape: dict[str, Any] = field(default_factory=dict)


def load(path: Path, method: str, options: dict[str, Any], labelled: bool = True) -> Data:
    if not path.exists():
        raise ValueError(f"{path} does not exist")
    found = files_below(path)
    if method == "ecg":
        return _beats([it for it in found if it.suffix == ".hea"], path, options, labelled)
    recordings = [
        it for it in found if it.suffix.lower() in (".edf", ".bdf") and not _is_hypnogram(it)
    ]
    if method == "eeg" and recordings:
        return _epochs(recordings, options, labelled)
    if path.is_dir() or not (labelled or options.get("features")):
        return _signals(path, found, method, options, labelled)
    keys = ("label", "labels", "groups", "batch") if labelled else ("features", "categories")
    table = io.read_table(path, **{key: options.get(key) for key in keys})
    shape: dict[str, Any] = {
        "features": [str(it) for it in table.X.columns],
        "fs": options.get("fs"),
    }
    if labelled:
        shape["categories"] = {
            name: [None if pd.isna(it) else it for it in table.X[name].unique()]
            for name, dtype in table.X.dtypes.items()
            if dtype.kind == "O"
        }
        if aside := ", ".join(map(repr, table.metadata.columns)):
            click.echo(f"Not used as features: {aside}")
    return Data(
        table.X,
        table.X.index.to_numpy(str),
        table.y,
        table.groups,
        table.batch,
        table.proteins,
        shape,
    )


def each(task: Any, paths: list[Path], *arguments: Any) -> list[Any]:
    """Recordings are independent, so joblib may send them to a cluster."""
    results = Parallel()(
        delayed(_with_warnings)(task, path.absolute(), *arguments) for path in paths
    )
    for path, (_, said) in zip(paths, results, strict=True):
        for message in said:
            warnings.warn(f"{path}: {message}", stacklevel=1)
    return [result for result, _ in results]


def _with_warnings(task: Any, path: Path, *arguments: Any) -> tuple[Any, list[str]]:
    with warnings.catch_warnings(record=True) as caught:
        try:
            return task(path, *arguments), [str(it.message) for it in caught]
        except ValueError as error:
            raise ValueError(
                str(error) if path.stem in str(error) else f"{path}: {error}"
            ) from error


def _signals(
    path: Path, found: list[Path], method: str, options: dict[str, Any], labelled: bool
) -> Data:
    if labelled:
        if given := [f"--{it}" for it in ("label", "labels", "groups", "batch") if options.get(it)]:
            raise ValueError(
                f"{given[0]} is for tables; in a folder, subfolders name classes and subjects"
            )
        folder = io.read_signal_folder(path)
        X, files, y, groups = folder.X, folder.files, folder.y, folder.groups
        # Time series may each start elsewhere, and then no range binds new ones.
        first, last = (_range(io.read_signal(files[at])[0]) for at in (0, -1))
        fitted = None if _ranges_differ(first, last) else first
    else:
        files, y, groups = [it for it in found if it.suffix.lower() in SUFFIXES], None, None
        if not files:
            raise ValueError(f"found no signal files in {path}")
        axes, X = map(list, zip(*each(io.read_signal, files), strict=True))
        fitted = options.get("range")
        for file, own in zip(files, map(_range, axes), strict=True):
            if _ranges_differ(own, fitted):
                raise ValueError(f"{file} has the m/z range {own}, but the model's is {fitted}")
    length = X.shape[1] if isinstance(X, np.ndarray) else options.get("length")
    for file, signal in zip(files, X, strict=True):
        if length and len(signal) != length:
            raise ValueError(
                f"{file} has {len(signal)} points, but the model was fitted on {length}"
            )
    if method != "entropy" and not length:
        raise ValueError(f"the {method} method needs signals of one length; try --method entropy")
    ids = np.array([str(it.relative_to(path) if path.is_dir() else it) for it in files])
    return Data(
        np.array(X) if length else X,
        ids,
        y,
        groups,
        shape={"length": length, "fs": options.get("fs"), "range": fitted},
    )


def _range(axis: Any) -> list[float] | None:
    return None if axis is None else [float(axis[0]), float(axis[-1])]


def _ranges_differ(one: list[float] | None, other: list[float] | None) -> bool:
    return bool(one and other and not np.allclose(one, other, rtol=0, atol=0.02 * np.ptp(other)))


def _beats(headers: list[Path], path: Path, options: dict[str, Any], labelled: bool) -> Data:
    if not headers:
        raise ValueError(f"found no WFDB header (.hea) in {path}")
    tables, labels = zip(*each(_record_beats, headers, options.get("lead"), labelled), strict=True)
    names = np.repeat([it.stem for it in headers], [len(it) for it in tables])
    X = pd.concat(tables)
    ids = [
        f"{name}:{sample}" + f":{status}" * (status != "ok")
        for name, (sample, status) in zip(names, X.index, strict=True)
    ]
    return Data(
        X, np.array(ids), np.concatenate(labels), names, shape={"lead": options.get("lead")}
    )


def _record_beats(header: Path, lead: str | None, labelled: bool) -> tuple[pd.DataFrame, Any]:
    record = io.read_wfdb(header, lead, annotator="atr" if labelled else None)
    table = signals.beat_features(record.signal, record.fs, record.beats if labelled else None)
    if record.symbols is None or not labelled:
        return table, np.full(len(table), "")
    # Fusion and unclassifiable beats are neither kind.
    kept = ~np.isin(record.symbols, ["F", "Q"])
    if not kept.all():
        warnings.warn(f"left out {np.sum(~kept)} fusion or unclassifiable beats", stacklevel=1)
    return table[kept], np.where(np.isin(record.symbols[kept], ["V", "E"]), "ventricular", "other")


def _epochs(recordings: list[Path], options: dict[str, Any], labelled: bool) -> Data:
    first = io.read_edf(recordings[0], options.get("channels") or None)
    shape = {
        "channels": list(first.signals),
        "fs": options.get("fs") or max(first.rates.values(), default=1),
        "epoch": options["epoch"],
    }
    cut = each(_recording_epochs, recordings, shape, options.get("stage_seconds"), labelled)
    names = np.repeat([it.stem for it in recordings], [len(it.y) for it in cut])
    # Several nights of one person share a subfolder.
    nested = len({it.parent for it in recordings}) > 1
    subjects = np.repeat(
        [it.parent.name if nested else it.stem for it in recordings], [len(it.y) for it in cut]
    )
    X, y, onsets = (
        np.concatenate([getattr(it, name) for it in cut]) for name in ("X", "y", "onsets")
    )
    ids = np.array([f"{name}:{onset:g}" for name, onset in zip(names, onsets, strict=True)])
    kept = (y != "") | (not labelled)
    if not kept.all():
        warnings.warn(f"left out {np.sum(~kept)} epochs that no one stage covers", stacklevel=1)
    return Data(X[kept], ids[kept], y[kept], subjects[kept], shape=shape)


def _is_hypnogram(path: Path) -> bool:
    return "hypno" in path.stem.lower()


def _recording_epochs(
    path: Path, shape: dict[str, Any], seconds: float | None, labelled: bool
) -> signals.Epochs:
    recording = io.read_edf(path, shape["channels"])
    labels = _stages(path, recording, seconds) if labelled else None
    return signals.cut_epochs(recording, labels, duration=shape["epoch"], fs=shape["fs"])


def _stages(path: Path, recording: io.Recording, seconds: float | None) -> Any:
    own = re.compile(rf"(?<![^\W_]){re.escape(re.sub('(?i)[-_]psg$', '', path.stem))}(?![^\W_])")
    beside = [
        it for it in sorted(path.parent.iterdir()) if _is_hypnogram(it) and own.search(it.stem)
    ]
    if len(beside) > 1:
        raise ValueError(f"{path} has several hypnograms: {', '.join(it.name for it in beside)}")
    return io.read_hypnogram(beside[0], seconds) if beside else recording.annotations


def file_entropies(path: Path, options: dict[str, Any]) -> dict[str, float]:
    _, values = io.read_signal(path)
    row: dict[str, float] = {}
    for measure in options["measures"]:
        curve = multiscale_entropy(
            values, options["scales"], options["m"], options["r"], measure=measure
        )
        row |= {f"{measure}_s{scale}": value for scale, value in enumerate(curve.tolist(), 1)}
    return row
