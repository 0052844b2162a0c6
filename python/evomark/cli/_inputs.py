"""Which kind of input a path holds.

Each kind is imported only when met, since the recordings' filters are slow to import.
"""

from dataclasses import replace
from pathlib import Path

from evomark.cli import _signals, _spectra, _tables
from evomark.cli._data import Data, Layout
from evomark.cli._files import EDF, SPECTRA, TEXT, WFDB, find, hypnograms_of, is_hypnogram, of_kind
from evomark.report._settings import Settings


def usual_method(path: Path) -> str:
    files = find(path)
    if of_kind(files, WFDB):
        return "ecg"
    in_classes = any(it.parent != path and not is_hypnogram(it) for it in of_kind(files, TEXT))
    if _recordings(files) and (any(map(is_hypnogram, files)) or not in_classes):
        return "eeg"
    return "entropy" if path.is_dir() else "tree"


def labelled(path: Path, settings: Settings) -> Data:
    sheet = settings.labels and settings.labels.resolve()
    files = [it for it in find(path) if not (sheet and path.is_dir() and it.resolve() == sheet)]
    if settings.method == "ecg":
        from evomark.cli import _beats

        return _beats.labelled(path, _some(files, WFDB, path), settings)
    if settings.method == "eeg" and (recordings := _recordings(files)):
        from evomark.cli import _epochs

        return _epochs.labelled(path, recordings, [*filter(is_hypnogram, files)], settings)
    if not path.is_dir():
        if of_kind(files, SPECTRA + EDF + WFDB):
            raise ValueError(f"{path} is one sample; give a folder of them")
        return _tables.labelled(path, settings)
    # Raw files are often kept beside their exports, which then are the data.
    if (spectra := of_kind(files, SPECTRA)) and len(spectra) > len(of_kind(files, TEXT)):
        return _spectra.labelled(path, spectra, settings)
    return _signals.labelled(path, of_kind(files, TEXT), settings)


def new(path: Path, layout: Layout, lead: str | None, fs: float | None) -> Data:
    files = find(path)
    if layout.method == "ecg":
        from evomark.cli import _beats

        layout = replace(layout, lead=lead or layout.lead)
        return _beats.new(path, _some(files, WFDB, path), layout)
    if layout.epoch:
        from evomark.cli import _epochs

        kind = TEXT if layout.channels == [_epochs.TEXT_CHANNEL] and fs else EDF
        recordings = of_kind(_recordings(files), kind) or [
            it for it in of_kind(files, kind) if not is_hypnogram(it)
        ]
        if not recordings:
            raise ValueError(f"found no recordings in {path}" + "; text ones need --fs" * (not fs))
        return _epochs.new(path, recordings, layout, fs)
    if fs and fs != layout.fs:
        raise ValueError("--fs is for recordings; these data must be sampled as those of fit were")
    if layout.raw_spectra:
        return _spectra.new(path, _some(files, SPECTRA, path), layout)
    if layout.features and not path.is_dir():
        return _tables.new(path, layout)
    return _signals.new(path, _some(files, TEXT, path), layout)


def _some(files: list[Path], suffixes: tuple[str, ...], path: Path) -> list[Path]:
    if not (found := of_kind(files, suffixes)):
        raise ValueError(f"found no file in {path} that ends in {', '.join(suffixes)}")
    return found


def _recordings(files: list[Path]) -> list[Path]:
    """EDF files, unless text signals with hypnograms outnumber them."""
    hypnograms = [it for it in files if is_hypnogram(it)]
    others = [it for it in files if not is_hypnogram(it)]
    texts = [it for it in of_kind(others, TEXT) if hypnograms and hypnograms_of(it, hypnograms)]
    return max(of_kind(others, EDF), texts, key=len)
