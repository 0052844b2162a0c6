"""EEG recordings, as a row for each epoch."""

import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from evomark import io
from evomark.cli._data import Data, Layout
from evomark.cli._files import EDF, each, hypnograms_of
from evomark.cli._sheet import from_sheet
from evomark.cli._subjects import record_names, subfolders, subjects_in_names
from evomark.report._settings import Settings
from evomark.signals import Epochs, cut_epochs

TEXT_CHANNEL = "EEG"


def labelled(root: Path, files: list[Path], hypnograms: list[Path], settings: Settings) -> Data:
    facts = from_sheet(root, files, settings, "if asked")
    if facts.groups is None:
        facts = replace(facts, groups=subjects_in_names(subfolders(files)))
    staged = [it.absolute() for it in hypnograms] if facts.y is None else None
    layout = Layout("eeg", channels=[*settings.channels] or None, fs=settings.fs)
    layout = replace(layout, epoch=settings.epoch)
    if files[0].suffix.lower() in EDF:
        # The first recording settles the channels and the rate for the others.
        cut = each(_edf_epochs, files[:1], layout, staged, settings.stage_seconds)
        layout = replace(layout, channels=cut[0].channels, fs=cut[0].fs)
        cut += each(_edf_epochs, files[1:], layout, staged, settings.stage_seconds)
    else:
        read = each(_text_recording, files, settings.fs, staged, settings.stage_seconds)
        rates = sorted({recording.rates[TEXT_CHANNEL] for recording, _ in read})
        if not settings.fs:
            warnings.warn(
                f"the hypnograms imply rates of {', '.join(f'{it:g}' for it in rates)} Hz; "
                f"using {rates[0]:g} Hz",
                stacklevel=1,
            )
        # At any higher rate, the slowest recordings would stand out by their empty bands.
        layout = replace(layout, channels=[TEXT_CHANNEL], fs=rates[0])
        cut = [_cut(recording, stages, layout) for recording, stages in read]
    X, ids, file_of = _joined(cut, record_names(root, files))
    y, groups, batch = facts.for_rows(file_of)
    y = np.concatenate([it.y for it in cut]) if y is None else y
    data = Data(X, ids, layout, y, groups, batch)
    if not (unscored := y == "").any():
        return data
    warnings.warn(f"left out {unscored.sum()} epochs that no one stage covers", stacklevel=1)
    return data.only(np.flatnonzero(~unscored))


def new(root: Path, files: list[Path], layout: Layout, fs: float | None) -> Data:
    if files[0].suffix.lower() in EDF:
        cut = each(_edf_epochs, files, layout)
    else:
        cut = [_cut(recording, None, layout) for recording, _ in each(_text_recording, files, fs)]
    X, ids, _ = _joined(cut, record_names(root, files))
    return Data(X, ids, layout)


def _joined(cut: list[Epochs], names: list[str]) -> tuple[Any, Any, Any]:
    """All epochs, their ids, and the number of each one's file."""
    ids = [f"{name}:{at:.10g}" for name, it in zip(names, cut, strict=True) for at in it.onsets]
    file_of = np.repeat(range(len(cut)), [len(it.y) for it in cut])
    return np.concatenate([it.X for it in cut]), np.array(ids), file_of


def _cut(recording: io.Recording, stages: io.Annotations | None, layout: Layout) -> Epochs:
    assert layout.epoch
    return cut_epochs(recording, stages, duration=layout.epoch, fs=layout.fs)


def _edf_epochs(
    path: Path, layout: Layout, hypnograms: list[Path] | None = None, seconds: float | None = None
) -> Epochs:
    """`hypnograms` is None if no stages are wanted."""
    recording = io.read_edf(path, layout.channels)
    if hypnograms is None:
        return _cut(recording, None, layout)
    stages = _stages(path, hypnograms, seconds) or recording.annotations
    if stages is None or not len(stages.texts):
        raise ValueError(
            f"{path} has no stages inside, and no hypnogram with its name beside it; to classify "
            "whole recordings, add --labels FILE --label COLUMN"
        )
    return _cut(recording, stages, layout)


def _text_recording(
    path: Path, fs: float | None, hypnograms: list[Path] | None = None, seconds: float | None = None
) -> tuple[io.Recording, io.Annotations | None]:
    _, values = io.read_signal(path)
    stages = _stages(path, hypnograms or [], seconds)
    if fs is None:
        fs = _implied_rate(len(values), stages)
    return io.Recording({TEXT_CHANNEL: values}, {TEXT_CHANNEL: fs}, source=str(path)), stages


def _implied_rate(n_samples: int, stages: io.Annotations | None) -> float:
    """A list of stages spans its recording, so it tells the rate if that is a whole number."""
    if stages is not None and stages.covers_all:
        span = stages.durations.sum()
        if (rate := round(n_samples / span)) and abs(n_samples / rate - span) < stages.durations[0]:
            return float(rate)
    raise ValueError("it does not state its sampling rate; add --fs")


def _stages(path: Path, hypnograms: list[Path], seconds: float | None) -> io.Annotations | None:
    beside = hypnograms_of(path, hypnograms)
    if len(beside) > 1:
        raise ValueError(f"{path} has several hypnograms: {', '.join(it.name for it in beside)}")
    return io.read_hypnogram(beside[0], seconds) if beside else None
