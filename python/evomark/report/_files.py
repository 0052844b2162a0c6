"""The report, the model and the tables, written together or not at all."""

import json
from dataclasses import asdict
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path
from typing import Any

from evomark.io import save_model
from evomark.io._atomic import staged
from evomark.report._csv import as_csv
from evomark.report._pictures import pictures
from evomark.report._summary import Run, cautions, cohort, marker_table, rules, score_table

NAMES = ("model.skops", "predictions.csv", "features.csv", "metrics.json", "report.html")
_LIBRARIES = ("evomark", "numpy", "scipy", "scikit-learn", "pandas")


def write_results(run: Run, folder: Path, notes: dict[str, Any], overwrite: bool) -> None:
    result = run.evaluation
    versions = {name: version(name) for name in _LIBRARIES}
    steps = {
        name: {key: it for key, it in step.get_params(deep=False).items() if key != "mapping"}
        for name, step in run.model.steps
    }
    settings = asdict(run.settings) | {"steps": steps}
    metrics = {
        "scores": result.scores,
        "intervals": result.intervals,
        "baselines": result.baselines,
        "batch_scores": result.batch_scores,
        "positive_class": result.positive_class,
        "p_value": result.p_value,
        "n_subjects": result.n_units,
        "n_empty_folds": result.n_empty_folds,
        "seed": run.settings.seed,
        "settings": settings,
        "versions": versions,
    }
    predictions = result.predictions.drop(columns="row")
    predictions.insert(0, "id", run.ids[result.predictions["row"]])
    texts = {
        "predictions.csv": as_csv(predictions),
        "features.csv": as_csv(marker_table(run)),
        "metrics.json": json.dumps(metrics, indent=2, default=str),
        "report.html": _page(run, settings | {"versions": versions}),
    }
    with staged(folder, NAMES, overwrite) as scratch:
        save_model(run.model, scratch / "model.skops", notes=notes)
        for name, text in texts.items():
            (scratch / name).write_text(text, encoding="utf-8", newline="")


def _page(run: Run, settings: dict[str, Any]) -> str:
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
        pictures=pictures(run),
        settings=json.dumps(settings, indent=2, default=str, ensure_ascii=False),
    )
