"""A table of samples and features."""

import ast
import re
import shlex
from pathlib import Path

import click
import pandas as pd

from evomark import io
from evomark.cli._data import Data, Layout
from evomark.cli._subjects import subjects_in_names
from evomark.report._settings import Settings

_NO_LABEL = re.compile(r"name the label's column.*candidates: (\[.*\])")
_NAMES_SAMPLES = re.compile(r"(.*[ ._-])?(id|id.ref|title|name)|samples?|", re.IGNORECASE)


def labelled(path: Path, settings: Settings) -> Data:
    try:
        table = io.read_table(
            path,
            settings.label,
            labels=settings.labels,
            groups=settings.groups,
            batch=settings.batch,
        )
    except ValueError as error:
        raise ValueError(with_label_options(str(error), settings)) from error
    if aside := ", ".join(map(repr, table.metadata.columns)):
        click.echo(f"Not used as features: {aside}")
    categories = {
        str(name): [None if pd.isna(it) else it for it in table.X[name].unique()]
        for name, dtype in table.X.dtypes.items()
        if dtype.kind == "O"
    }
    features, ids = [str(it) for it in table.X.columns], table.X.index.to_numpy(str)
    layout = Layout(settings.method, features, categories, fs=settings.fs)
    groups = subjects_in_names(ids.tolist()) if table.groups is None else table.groups
    return Data(table.X, ids, layout, table.y, groups, table.batch, table.proteins)


def new(path: Path, layout: Layout) -> Data:
    table = io.read_table(path, features=layout.features, categories=layout.categories)
    return Data(table.X, table.X.index.to_numpy(str), layout)


def with_label_options(message: str, settings: Settings) -> str:
    """The reader lists the columns that could be the label; show each as an option to add."""
    if not (found := _NO_LABEL.search(message)):
        return message
    names = [it for it in ast.literal_eval(found[1]) if not _NAMES_SAMPLES.fullmatch(it)]
    options = [f"--label {shlex.quote(it)}" for it in names] or ["--label COLUMN"]
    options += ["--labels FILE if the classes are in a second table"] * (not settings.labels)
    return f"{message[: found.start()]}which column holds the classes? Add {' or '.join(options)}"
