"""Cross-validates a pipeline with a progress bar, and prints the result."""

import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rich.console import Console
from rich.progress import Progress
from rich.table import Table
from sklearn.base import clone

from evomark._progress import OnProgress
from evomark._signals import as_signals
from evomark._validation import require_two_classes
from evomark.evaluation._folds import Indices, independent_units, make_folds
from evomark.evaluation._scores import score_predictions
from evomark.feature_extraction._ranges import largest_scale
from evomark.pipelines import make_entropy_pipeline

N_FOLDS = 5
_SCORE_NAMES = {
    "roc_auc": "AUC",
    "balanced_accuracy": "Balanced accuracy",
    "accuracy": "Accuracy",
    "mcc": "MCC",
}


def fit_and_print(
    X: Any,
    y: NDArray[Any],
    seed: int,
    groups: NDArray[Any] | None = None,
    files: Sequence[Path] = (),
) -> None:
    # Markup is off because class names come from the user.
    console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
    classes, counts = np.unique(y, return_counts=True)
    require_two_classes(classes)
    units = independent_units(X, groups)
    folds = make_folds(y, units, N_FOLDS, seed)
    sizes = ", ".join(f"{n} {str(label)!r}" for label, n in zip(classes, counts, strict=True))
    console.print(f"{len(y)} signals, taken as {units.max() + 1} independent subjects: {sizes}")

    def rows(indices: Indices) -> Any:
        return X[indices] if isinstance(X, np.ndarray) else [X[index] for index in indices]

    pipeline = make_entropy_pipeline(random_state=seed)
    if not isinstance(X, np.ndarray):
        # A fold's own range might not suit a shorter signal that it holds out.
        pipeline[0].set_params(scale_range=(1, largest_scale(as_signals(X))))
    probabilities = np.empty((len(y), len(classes)))
    models, terminal = [], Console(stderr=True)
    with Progress(console=terminal, transient=terminal.is_terminal) as progress:
        task = progress.add_task("Searching", total=N_FOLDS + 1)
        pipeline[0].set_callbacks(OnProgress(lambda share: progress.advance(task, share)))
        for train, test in folds:
            with _naming_files(train, files):
                models.append(clone(pipeline).fit(rows(train), y[train]))
            with _naming_files(test, files):
                probabilities[test] = models[-1].predict_proba(rows(test))
        with _naming_files(np.arange(len(y)), files):
            final = pipeline.fit(X, y)[0]
        progress.update(task, completed=N_FOLDS + 1)

    scores = score_predictions(y, probabilities, classes)
    chance = score_predictions(y, np.tile(counts / len(y), (len(y), 1)), classes)
    table = Table("Score", "Held out", "Always the largest class", box=None)
    for key, name in _SCORE_NAMES.items():
        table.add_row(name, f"{scores[key]:.3f}", f"{chance[key]:.3f}")
    console.print(f"\nScores from {N_FOLDS} folds, with the search repeated inside each:", table)

    table = Table("m", "r (SD)", "scale", *(repr(str(it))[1:-1] for it in classes), box=None)
    for (m, r, scale), means, sds in zip(
        final.parameters_, final.group_means_.T, final.group_sds_.T, strict=True
    ):
        cells = (f"{mean:.3g} ({sd:.2g})" for mean, sd in zip(means, sds, strict=True))
        table.add_row(f"{m:.0f}", f"{r:g}", f"{scale:.0f}", *cells)
    console.print("\nTriples chosen on all signals, with mean (SD) sample entropy:", table)

    console.print("\nTriples (m, r, scale) chosen in each fold:")
    for number, model in enumerate(models, 1):
        triples = (f"({m:.0f}, {r:g}, {scale:.0f})" for m, r, scale in model[0].parameters_)
        console.print(f" {number}: {' '.join(triples)}")
    console.print("\nA batch or run order that follows the classes would score well here too.")


@contextmanager
def _naming_files(indices: Indices, files: Sequence[Path]) -> Iterator[None]:
    """Estimators number the rows of one fold, which mean nothing to someone with a folder."""

    def name(row: str) -> str:
        return str(files[indices[int(row)]]) if files else f"sample {indices[int(row)]}"

    def renamed(message: object) -> str:
        pattern = r"(?<= in )rows? (\d+(?:, \d+)*)"
        return re.sub(pattern, lambda it: ", ".join(map(name, it[1].split(", "))), str(message))

    try:
        with warnings.catch_warnings(record=True) as caught:
            yield
    except ValueError as error:
        raise ValueError(renamed(error)) from error
    for warning in caught:
        warnings.warn(renamed(warning.message), warning.category, stacklevel=1)
