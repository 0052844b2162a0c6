"""The report, the model and the tables, written together or not at all."""

import base64
import io
import json
import re
from collections.abc import Iterator
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path
from typing import Any

import pandas as pd

from evomark.io import save_model
from evomark.io._atomic import staged
from evomark.report._summary import Run, cautions, cohort, marker_table, rules, score_table

NAMES = ("model.skops", "predictions.csv", "features.csv", "metrics.json", "report.html")
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[-+]?\d+(\.\d+)?")
_MOST_CURVES = 8


def write_results(run: Run, folder: Path, notes: dict[str, Any], overwrite: bool) -> None:
    result = run.evaluation
    versions = {
        name: version(name) for name in ("evomark", "numpy", "scipy", "scikit-learn", "pandas")
    }
    steps = {
        name: {key: it for key, it in step.get_params(deep=False).items() if key != "mapping"}
        for name, step in run.model.steps
    }
    settings = run.settings | {"steps": steps, "versions": versions}
    metrics = {
        "scores": result.scores,
        "intervals": result.intervals,
        "baselines": result.baselines,
        "batch_scores": result.batch_scores,
        "positive_class": result.positive_class,
        "p_value": result.p_value,
        "n_subjects": result.n_units,
        "n_empty_folds": result.n_empty_folds,
        "seed": run.settings["seed"],
        "settings": run.settings | {"steps": steps},
        "versions": versions,
    }
    predictions = result.predictions.drop(columns="row")
    predictions.insert(0, "id", run.ids[result.predictions["row"]])
    with staged(folder, NAMES, overwrite) as scratch:
        save_model(run.model, scratch / "model.skops", notes=notes)
        for name, text in {
            "predictions.csv": as_csv(predictions),
            "features.csv": as_csv(marker_table(run)),
            "metrics.json": json.dumps(metrics, indent=2, default=str),
            "report.html": _page(
                run, json.dumps(settings, indent=2, default=str, ensure_ascii=False)
            ),
        }.items():
            (scratch / name).write_text(text, encoding="utf-8", newline="")


def as_csv(table: pd.DataFrame) -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe before it."""

    def inert(cell: Any) -> Any:
        risky = isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell)
        return f"'{cell}" if risky else cell

    texts = {str(name): table[name].map(inert) for name in table if table[name].dtype.kind in "OU"}
    return table.assign(**texts).rename(columns=inert).to_csv(index=False, lineterminator="\n")


def _page(run: Run, settings: str) -> str:
    import jinja2

    source = files("evomark.report").joinpath("report.html.jinja").read_text(encoding="utf-8")
    markers = marker_table(run)
    template: jinja2.Template = jinja2.Template(source, autoescape=True)
    return template.render(
        run=run,
        cohort=cohort(run),
        scores=score_table(run.evaluation),
        cautions=cautions(run),
        rules=rules(run),
        markers=markers[markers["in_model"]],
        pictures=_pictures(run),
        settings=settings,
    )


def _pictures(run: Run) -> list[tuple[str, str]]:
    import matplotlib

    matplotlib.use("Agg")
    import matplotlib.pyplot as plt

    pictures = []
    with plt.rc_context({"text.parse_math": False, "figure.figsize": (6, 4)}):
        for caption, figure in _figures(run):
            figure.savefig(buffer := io.BytesIO(), format="png", dpi=110, bbox_inches="tight")
            plt.close(figure)
            pictures.append((caption, base64.b64encode(buffer.getvalue()).decode()))
    return pictures


def _figures(run: Run) -> Iterator[tuple[str, Any]]:
    from sklearn.metrics import ConfusionMatrixDisplay, RocCurveDisplay

    from evomark import plotting

    result, ax = run.evaluation, None
    first = result.predictions.query("repeat == 0")
    for name in (
        result.classes[:_MOST_CURVES] if result.positive_class is None else [result.positive_class]
    ):
        ax = RocCurveDisplay.from_predictions(
            first["label"] == name, first[f"score_{name}"], name=str(name), ax=ax
        ).ax_
    if ax:
        ax.set(xlabel="1 - specificity", ylabel="Sensitivity")
        yield "Held-out ROC curve", ax.figure
    confusion = ConfusionMatrixDisplay.from_predictions(
        first["label"], first["predicted"], colorbar=False, cmap="Blues", xticks_rotation=30
    )
    yield "Held-out predictions", confusion.figure_
    if len(result.marker_frequency):
        yield (
            "How stable the markers are",
            plotting.StabilityDisplay.from_evaluation(result).figure_,
        )
    for _, step in run.model.steps:
        if hasattr(step, "curves_"):
            yield (
                "The best triple at each scale, on training data",
                plotting.EntropyCurvesDisplay.from_estimator(step).figure_,
            )
        if hasattr(step, "history_"):
            yield "The search", plotting.SearchHistoryDisplay.from_estimator(step).figure_
        if hasattr(step, "trails_"):
            yield (
                "The tree, with training counts",
                plotting.TreeDisplay.from_estimator(step).figure_,
            )
