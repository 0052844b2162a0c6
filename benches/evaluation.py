"""What `evaluate` and `read_table` cost, and how often the intervals hold."""

import sys
import tempfile
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import RepeatedStratifiedKFold, cross_validate
from sklearn.pipeline import make_pipeline

from benches.timing import duration, header, processor, row, timed
from evomark import pipelines
from evomark.evaluation import evaluate
from evomark.evaluation._scores import HeldOut, point_scores
from evomark.io import read_table
from tests import real_data


def coverage() -> None:
    """The truth is the score, on 4,000 new samples, of the model fitted on the whole cohort."""
    header("Shift of 3 features in 30", "Accuracy", "Balanced", "MCC", "AUC", "Sens.", "Spec.")
    names = ("accuracy", "balanced_accuracy", "mcc", "roc_auc", "sensitivity", "specificity")
    model, rng = make_pipeline(SelectKBest(k=5), LogisticRegression()), np.random.default_rng(1)
    for shift in (0, 0.7, 1.5):
        covered = []
        for seed in range(150):
            y = np.arange(4060) % 2
            X = rng.normal(size=(4060, 30))
            X[:, :3] += shift * y[:, None]
            found = evaluate(model, X[:60], y[:60], random_state=seed).intervals
            scores = model.fit(X[:60], y[:60]).predict_proba(X[60:])
            truth = point_scores(y[60:], [HeldOut(scores.argmax(1), scores)], 1)
            covered.append([found[it][0] <= truth[it] <= found[it][1] for it in names])
        row(shift, *(f"{it:.0%}" for it in np.mean(covered, axis=0)))


def overhead() -> None:
    header("15 folds", "`cross_validate`", "`evaluate`", "Added")
    for name, model, (X, y) in [
        (
            "Entropy, 100 of Bonn",
            pipelines.make_entropy_pipeline,
            (it[::5] for it in real_data.bonn()),
        ),
        ("Tree, raisin", pipelines.make_tree_pipeline, real_data.uci("raisin")[::2]),
        ("Modules, colon", pipelines.make_module_pipeline, real_data.colon()),
        ("Peptides, urine", pipelines.make_peptide_pipeline, real_data.urine()),
    ]:
        folds = RepeatedStratifiedKFold(n_splits=5, n_repeats=3, random_state=0)
        plain = timed(partial(cross_validate, model(random_state=0), X, y, cv=folds))
        own = timed(partial(evaluate, model(random_state=0), X, y, random_state=0))
        row(name, duration(plain), duration(own), f"{own / plain - 1:+.0%}")


def reading() -> None:
    header("1 GB of CSV", "`pandas.read_csv`", "`read_table`", "Ratio")
    rng = np.random.default_rng(0)
    for name, width in [("Samples in rows", 2000), ("Samples in columns", 500)]:
        lines = [",".join(f"{it:.6f}" for it in rng.random(width)) for _ in range(100)]
        with tempfile.TemporaryDirectory() as folder:
            path, labels = Path(folder, "table.csv"), Path(folder, "labels.csv")
            labels.write_text("id,label\n" + "".join(f"c{it},{it % 2}\n" for it in range(width)))
            in_rows = name.endswith("rows")
            with path.open("w") as file:
                file.write("id," + "label," * in_rows + ",".join(f"c{it}" for it in range(width)))
                for at in range(10**9 // (9 * width)):
                    file.write(f"\nr{at},{f'{at % 2},' * in_rows}{lines[at % 100]}")
            # Whoever goes first would pay for fresh memory.
            pd.read_csv(path)
            plain = timed(partial(pd.read_csv, path))
            own = timed(partial(read_table, path, labels=None if in_rows else labels))
        row(name, duration(plain), duration(own), f"{own / plain:.2f}")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print(processor())
    for part in (coverage, overhead, reading):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
