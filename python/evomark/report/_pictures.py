"""The report's plots."""

import base64
import io
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from sklearn.metrics import ConfusionMatrixDisplay, RocCurveDisplay

from evomark import plotting
from evomark._signals import as_signals
from evomark.entropy import UndefinedEntropyWarning
from evomark.evaluation import Evaluation
from evomark.feature_extraction._ranges import largest_scale
from evomark.report._summary import Run

_MOST_CURVES = 8
_MOST_MARKERS = 12
# The landscape is only a picture, so these keep it far cheaper than the fit.
_LANDSCAPE_SIGNALS = 60
_LANDSCAPE_POINTS = 5000


class Picture(NamedTuple):
    caption: str
    png: str
    is_wide: bool = False


def pictures(run: Run) -> list[Picture]:
    import matplotlib

    matplotlib.use("Agg")
    import matplotlib.pyplot as plt

    done = []
    figure: Any
    with plt.rc_context({"text.parse_math": False}):
        for caption, draw in _plots(run):
            figure, ax = plt.subplots(figsize=(4.4, 3.3), layout="constrained")
            draw(ax=ax)
            done.append(Picture(caption, _png(figure)))
            plt.close(figure)
        if hasattr(run.model[-1], "trails_"):
            figure = plotting.TreeDisplay.from_estimator(run.model[-1]).figure_
            png = _png(figure, bbox_inches="tight")
            done.append(Picture("The tree, with training counts", png, is_wide=True))
            plt.close(figure)
    return done


def _png(figure: Any, **options: Any) -> str:
    figure.savefig(buffer := io.BytesIO(), format="png", dpi=130, **options)
    return base64.b64encode(buffer.getvalue()).decode()


def _plots(run: Run) -> Iterator[tuple[str, Callable[..., object]]]:
    """Each caption, with a function that draws on `ax`."""
    result = run.evaluation
    yield "Held-out ROC curve", partial(_roc, result)
    yield "Held-out predictions", partial(_confusion, result)
    for _, step in run.model.steps:
        if hasattr(step, "curves_"):
            curves = partial(plotting.EntropyCurvesDisplay.from_estimator, step)
            yield "Best entropy at each scale, in training", curves
            yield "Where the classes differ, in training", partial(_landscape, run, step)
        if hasattr(step, "history_"):
            yield "The search", partial(plotting.SearchHistoryDisplay.from_estimator, step)
        if hasattr(step, "trails_") and len(step.trails_["level"]):
            pheromone = plotting.PheromoneDisplay.from_estimator
            yield "The ants' trails", partial(pheromone, step, max_features=_MOST_MARKERS)
    if len(result.marker_frequency):
        stability = plotting.StabilityDisplay.from_evaluation
        yield "How stable the markers are", partial(stability, result, max_features=_MOST_MARKERS)


def _roc(result: Evaluation, ax: Any) -> None:
    first, positive = result.predictions.query("repeat == 0"), result.positive_class
    names = result.classes[:_MOST_CURVES] if positive is None else [positive]
    for name in names:
        RocCurveDisplay.from_predictions(
            first["label"] == name, first[f"score_{name}"], name=_short(name), ax=ax
        )
    ax.set(xlabel="1 - specificity", ylabel="Sensitivity", aspect="auto")
    ax.legend(handles=ax.lines, loc="lower right", fontsize="small")


def _confusion(result: Evaluation, ax: Any) -> None:
    first = result.predictions.query("repeat == 0")
    ConfusionMatrixDisplay.from_predictions(
        first["label"],
        first["predicted"],
        labels=result.classes,
        display_labels=[_short(it) for it in result.classes],
        colorbar=False,
        cmap="Blues",
        values_format="d",
        xticks_rotation=30 * (len(result.classes) > 2),
        ax=ax,
    )


def _short(name: object) -> str:
    """A long name would squeeze the plot out of its figure."""
    return text if len(text := str(name)) <= 20 else f"{text[:10]}…{text[-9:]}"


def _landscape(run: Run, search: Any, ax: Any) -> None:
    """A coarse grid that spans the chosen triples, on evenly spaced samples of each class."""
    y = run.evaluation.predictions.query("repeat == 0").sort_values("row")["label"].to_numpy()
    each = max(5, _LANDSCAPE_SIGNALS // len(search.classes_))
    members = (np.flatnonzero(y == name) for name in search.classes_)
    rows = np.concatenate([it[:: -(-len(it) // each)] for it in members])
    X = run.X if isinstance(run.X, list) else np.asarray(run.X)
    signals = as_signals(chosen := [X[row] for row in rows])
    coarsest = largest_scale(signals)
    finest = min(coarsest, -(-int(signals.lengths.max()) // _LANDSCAPE_POINTS))
    m, r, _ = search.parameters_.T
    tolerances = np.geomspace(min(r.min(), 0.05), max(r.max(), 0.8), 6)
    with warnings.catch_warnings():
        # Such cells are left blank.
        warnings.simplefilter("ignore", UndefinedEntropyWarning)
        plotting.EntropyLandscapeDisplay.from_signals(
            chosen,
            y[rows],
            m=sorted({int(it) for it in m}),
            r=[float(f"{it:.2g}") for it in tolerances],
            scales=sorted({round(it) for it in np.geomspace(finest, coarsest, 6)}),
            ax=ax,
        )
