"""One fit in words and tables, for the terminal and the report alike."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from evomark.evaluation import Evaluation
from evomark.report._settings import Settings
from evomark.tree import ACOTreeClassifier, export_text

SCORE_NAMES = {
    "roc_auc": "AUC",
    "balanced_accuracy": "Balanced accuracy",
    "accuracy": "Accuracy",
    "mcc": "MCC",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
}
_FEW = 20
_WIDE = 2


@dataclass(frozen=True)
class Run:
    """`model` is fitted on all rows of `X`, and `markers` are its choices."""

    evaluation: Evaluation
    model: Any
    markers: list[str]
    X: Any
    ids: Any
    settings: Settings
    warnings: list[str]


def cohort(run: Run) -> str:
    result = run.evaluation
    counts = result.predictions.query("repeat == 0")["label"].value_counts().sort_index()
    sizes = ", ".join(f"{count} {str(name)!r}" for name, count in counts.items())
    positive = (
        ""
        if result.positive_class is None
        else f" The positive class is {str(result.positive_class)!r}."
    )
    return (
        f"{len(run.ids)} samples, taken as {result.n_units} independent subjects: "
        f"{sizes}.{positive}"
    )


def score_table(result: Evaluation) -> pd.DataFrame:
    table = {
        "Held out": {key: f"{result.scores[key]:.3f}" for key in SCORE_NAMES},
        "95% interval": {
            key: "{:.2f} to {:.2f}".format(*result.intervals[key]) for key in SCORE_NAMES
        },
    }
    rivals = {
        "Largest class": result.baselines["majority"],
        "Plain logistic": result.baselines.get("logistic"),
        "Batch alone": result.batch_scores,
    }
    table |= {
        name: {key: f"{it[key]:.3f}" for key in SCORE_NAMES} for name, it in rivals.items() if it
    }
    return pd.DataFrame(table).rename(index=SCORE_NAMES)


def marker_table(run: Run) -> pd.DataFrame:
    """Every marker that the final model or any fold chose."""
    frequency = run.evaluation.marker_frequency
    names = list(dict.fromkeys([*run.markers, *frequency.index]))
    table = pd.DataFrame(
        {
            "marker": names,
            "in_model": np.isin(names, run.markers),
            "share_of_folds": frequency.reindex(names, fill_value=0).to_numpy(),
        }
    )
    return table.sort_values(["in_model", "share_of_folds"], ascending=False, kind="stable")


def rules(run: Run) -> str:
    """A tree's rules, or an entropy search's triples."""
    if isinstance(run.model[-1], ACOTreeClassifier):
        return export_text(run.model[-1])
    if "entropy" in run.model.named_steps:
        triples = (
            f"({m:.0f}, {r:g}, {scale:.0f})" for m, r, scale in run.model["entropy"].parameters_
        )
        return f"(m, r in SDs, scale): {' '.join(triples)}"
    return ""


def cautions(run: Run) -> list[str]:
    """What would make the result untrustworthy, with the findings on this data first."""
    result, notes = run.evaluation, []
    chance, score = 1 / len(result.classes), result.scores["balanced_accuracy"]
    if result.intervals["balanced_accuracy"][0] <= chance:
        notes.append(
            "The interval includes chance, so these data do not show that the model works."
        )
    if result.batch_scores and (alone := result.batch_scores["balanced_accuracy"]) > chance + 0.1:
        notes.append(
            f"The batch alone reaches a balanced accuracy of {alone:.2f}, "
            "so the model may be reading the batch."
        )
    if result.baselines.get("logistic", {}).get("balanced_accuracy", 0) > score:
        notes.append(
            "A plain logistic regression on everything scores higher; this model is only smaller."
        )
    if run.settings.method == "tree" and run.X.shape[1] > _WIDE * len(run.ids):
        notes.append(
            f"A tree seldom suits {run.X.shape[1]} features on {len(run.ids)} samples. Try "
            "--method modules, or --method peptides for intensities where 0 means not detected."
        )
    if result.n_units < _FEW * len(result.classes):
        notes.append(
            f"With only {result.n_units} subjects, "
            "another cohort could give a very different model."
        )
    if run.markers and result.marker_frequency.reindex(run.markers, fill_value=0).median() < 0.5:
        notes.append(
            "Most of the markers were chosen in under half of the folds, "
            "so others would do as well."
        )
    if result.p_value is not None:
        notes.append(
            f"Against {len(result.permutation_scores)} shuffles of the labels, "
            f"p = {result.p_value:.3g}."
        )
    if result.n_units == len(run.ids):
        notes.append(
            "Each sample was taken as another person. If some share one, give --groups, "
            "or the scores are too high."
        )
    if not result.batch_scores:
        notes.append(
            "No batch or run order was given (--batch). "
            "One that follows the classes would score well here too."
        )
    notes.append(
        "Choosing features, or the best of many runs, before this one makes its scores too high."
    )
    return notes
