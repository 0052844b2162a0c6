"""The predict command."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from evomark.cli import _inputs
from evomark.cli._data import Layout
from evomark.cli._running import naming_rows
from evomark.evaluation._models import predict_and_score
from evomark.io._models import load_with_notes


def predictions(
    saved: Path, paths: Sequence[Path], lead: str | None, fs: float | None
) -> dict[str, Any]:
    model, layout = _open(saved / "model.skops" if saved.is_dir() else saved)
    parts = []
    for path in paths:
        data = _inputs.new(path, layout, lead, fs)
        with naming_rows(data.ids):
            predicted, scores = predict_and_score(model, data.X)
        parts.append((data.ids, predicted, scores))
    names = [it[0] for it in parts]
    if len(set().union(*names)) < sum(len(set(it)) for it in names):
        names = [np.char.add(f"{path}:", it) for path, it in zip(paths, names, strict=True)]
    predicted, scores = (np.concatenate([it[at] for it in parts]) for at in (1, 2))
    columns = {f"score_{name}": it for name, it in zip(model.classes_, scores.T, strict=True)}
    return {"id": np.concatenate(names), "predicted": predicted, **columns}


def _open(path: Path) -> tuple[Any, Layout]:
    model, notes = load_with_notes(path)
    if "method" in notes:
        return model, Layout.from_notes(notes)
    if not hasattr(model, "feature_names_in_"):
        raise ValueError(f"{path} was not fitted on named columns, so use it from Python")
    return model, Layout("tree", list(model.feature_names_in_))
