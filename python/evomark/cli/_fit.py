"""The fit command, once its data are read."""

import re
import warnings
from dataclasses import asdict
from pathlib import Path

import click
import numpy as np
from rich.console import Console
from rich.progress import Progress

from evomark.cli._data import Data
from evomark.cli._methods import make_model
from evomark.cli._running import naming_rows
from evomark.evaluation import evaluate
from evomark.evaluation._models import chosen_markers, fit_with_groups
from evomark.io._atomic import refuse_existing
from evomark.report import _summary as summary
from evomark.report._files import NAMES, write_results
from evomark.report._settings import Settings

_QUALITY_CONTROL = re.compile(
    r"(pool(ed)?[ ._-]?)?qcs?([ ._-]?pool(ed)?)?|quality[ ._-]?controls?|blanks?", re.IGNORECASE
)
_MOST_MARKERS = 20


def refuse_earlier(out: Path | None, overwrite: bool) -> None:
    if out:
        refuse_existing(out, NAMES, overwrite)


def fit(data: Data, settings: Settings, out: Path | None, overwrite: bool, said: list[str]) -> None:
    data = _chosen_classes(data, settings.classes)
    model, terminal = make_model(data, settings), Console(stderr=True)
    with (
        naming_rows(data.ids),
        Progress(console=terminal, transient=True, disable=not terminal.is_terminal) as bar,
    ):
        task = bar.add_task("Fitting")
        result = evaluate(
            model,
            data.X,
            data.y,
            groups=data.groups,
            batch=data.batch,
            cv=settings.folds,
            n_repeats=settings.repeats,
            n_permutations=settings.permutations,
            positive_class=settings.positive,
            join_duplicates=not settings.split_duplicates,
            random_state=settings.seed,
            progress=lambda done, total: bar.update(task, completed=done, total=total + 1),
        )
        fit_with_groups(model, data.X, data.y, result.units)
        bar.advance(task)
    markers = chosen_markers(model, data.X) or []
    if data.preparation is not None:
        model.steps.insert(0, ("prepare", data.preparation))
    run = summary.Run(result, model, markers, data.X, data.ids, settings, said)
    _show(run)
    if out:
        write_results(run, out, asdict(data.layout), overwrite)
        click.echo(f"\nThe report is {out / 'report.html'}")


def _chosen_classes(data: Data, wanted: tuple[str, ...]) -> Data:
    classes = np.unique(data.y).tolist()
    if unknown := sorted(set(wanted) - set(classes)):
        raise ValueError(f"there is no class {unknown[0]!r}; the classes are {classes}")
    # Such runs are no subjects, and are so easy to tell that they would flatter the scores.
    checks = [it for it in classes if _QUALITY_CONTROL.fullmatch(it)]
    if not wanted and checks and len(classes) - len(checks) >= 2:
        wanted = tuple(it for it in classes if it not in checks)
        warnings.warn(
            f"left out {np.isin(data.y, checks).sum()} quality-control runs labelled "
            f"{', '.join(map(repr, checks))}; --class chooses the classes",
            stacklevel=1,
        )
    return data.only(np.flatnonzero(np.isin(data.y, wanted))) if wanted else data


def _show(run: summary.Run) -> None:
    more = len(run.markers) - _MOST_MARKERS
    steadiest = summary.marker_table(run).query("in_model")["marker"][:_MOST_MARKERS]
    markers = ", ".join(steadiest) + f" and {more} more" * (more > 0)
    sections = [
        summary.cohort(run),
        summary.score_table(run.evaluation).to_string(),
        summary.rules(run) or f"Markers: {markers}",
        "\n".join(summary.cautions(run)),
    ]
    click.echo("\n\n".join(sections))
