"""What the commands do, once their options are parsed."""

import warnings
from pathlib import Path
from typing import Any

import click
import numpy as np
import pandas as pd
from rich.console import Console
from rich.progress import Progress
from sklearn.compose import ColumnTransformer
from sklearn.preprocessing import OneHotEncoder

from evomark import pipelines
from evomark._signals import as_signals
from evomark._splits import number_groups
from evomark.cli._data import Data, load
from evomark.evaluation import evaluate
from evomark.evaluation._folds import independent_units
from evomark.evaluation._models import (
    chosen_markers,
    fit_with_groups,
    predict_and_score,
    rename_rows,
    take,
)
from evomark.feature_extraction._ranges import largest_scale
from evomark.io._models import load_with_notes
from evomark.report import _summary as summary
from evomark.report._files import write_results


def fit(
    data: Data, settings: dict[str, Any], out: Path | None, overwrite: bool, said: list[str]
) -> None:
    if settings.get("classes"):
        data = _only(data, settings["classes"])
    model, terminal = _pipeline(data, settings), Console(stderr=True)
    groups = (
        np.arange(len(data.y)) if data.groups is None else number_groups(data.groups, len(data.y))
    )
    join = not settings.get("split_duplicates")
    try:
        with (
            Progress(console=terminal, transient=True, disable=not terminal.is_terminal) as bar,
            warnings.catch_warnings(record=True) as caught,
        ):
            task = bar.add_task("Fitting")
            result = evaluate(
                model,
                data.X,
                data.y,
                groups=groups,
                batch=data.batch,
                cv=settings["folds"],
                n_repeats=settings["repeats"],
                n_permutations=settings["permutations"],
                positive_class=settings["positive"],
                join_duplicates=join,
                random_state=settings["seed"],
                progress=lambda done, total: bar.update(task, completed=done, total=total + 1),
            )
            fit_with_groups(
                model, data.X, data.y, independent_units(data.X, groups) if join else groups
            )
            bar.advance(task)
    except ValueError as error:
        raise ValueError(_with_ids(error, data)) from error
    for message in dict.fromkeys(_with_ids(it.message, data) for it in caught):
        warnings.warn(message, stacklevel=1)

    run = summary.Run(result, model, chosen_markers(model, data.X) or [], data.ids, settings, [])
    sections = [
        summary.cohort(run),
        summary.score_table(result).to_string(),
        summary.rules(run) or f"Markers: {', '.join(run.markers)}",
    ]
    click.echo("\n\n".join([*sections, "\n".join(summary.cautions(run))]))
    if out:
        run.warnings.extend(said)
        write_results(run, out, {"method": settings["method"], **data.shape}, overwrite)
        click.echo(f"\nThe report is {out / 'report.html'}")


def predict(model_path: Path, path: Path) -> pd.DataFrame:
    model, notes = load_with_notes(model_path)
    if "method" not in notes:
        if not hasattr(model, "feature_names_in_"):
            raise ValueError(f"{model_path} was not fitted on named columns, so use it from Python")
        notes = {"method": "tree", "features": list(model.feature_names_in_)}
    data = load(path, notes["method"], notes, labelled=False)
    try:
        predicted, scores = predict_and_score(model, data.X)
    except ValueError as error:
        raise ValueError(_with_ids(error, data)) from error
    columns = {f"score_{name}": it for name, it in zip(model.classes_, scores.T, strict=True)}
    return pd.DataFrame({"id": data.ids, "predicted": predicted, **columns})


def _with_ids(message: object, data: Data) -> str:
    return rename_rows(
        str(message), lambda row: str(data.ids[row]) if row < len(data.ids) else str(row)
    )


def _only(data: Data, classes: list[str]) -> Data:
    if unknown := sorted(set(classes) - set(data.y)):
        raise ValueError(
            f"there is no class {unknown[0]!r}; the classes are {np.unique(data.y).tolist()}"
        )
    rows = np.flatnonzero(np.isin(data.y, classes))
    X, ids, y, groups, batch = (
        None if it is None else take(it, rows)
        for it in (data.X, data.ids, data.y, data.groups, data.batch)
    )
    return Data(X, ids, y, groups, batch, data.proteins, data.shape)


def _pipeline(data: Data, settings: dict[str, Any]) -> Any:
    method, seed = settings["method"], settings["seed"]
    if method == "entropy":
        # A fold's own range might not suit a shorter signal that it holds out.
        scales = (1, largest_scale(as_signals(data.X))) if isinstance(data.X, list) else None
        return pipelines.make_entropy_pipeline(scale_range=scales, random_state=seed)
    if method == "eeg":
        if not data.shape["fs"]:
            raise ValueError("these signals do not state their sampling rate; give --fs")
        return pipelines.make_eeg_pipeline(
            data.shape["fs"], data.shape.get("channels"), random_state=seed
        )
    if method == "ecg":
        return pipelines.make_ecg_pipeline(random_state=seed)
    if method == "peptides":
        if settings.get("proteins") and not data.proteins:
            raise ValueError(
                "--proteins needs a MaxQuant table, which names each peptide's protein"
            )
        model = pipelines.make_peptide_pipeline(
            data.proteins if settings.get("proteins") else None, random_state=seed
        )
    elif method == "modules":
        model = pipelines.make_module_pipeline(n_resamples=0, random_state=seed)
    else:
        model = pipelines.make_tree_pipeline(random_state=seed)
    texts = list(data.shape.get("categories", []))
    if texts:
        coder = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
        columns = ColumnTransformer(
            [("text", coder, texts)], remainder="passthrough", verbose_feature_names_out=False
        )
        model.steps.insert(0, ("categories", columns.set_output(transform="pandas")))
    return model
