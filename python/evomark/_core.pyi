from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evomark._signals import Floats, Signals
from evomark.entropy._grid import Grid

__all__ = ["entropy", "match_counts", "spreads", "tune_entropy", "vector_level"]

def vector_level() -> str: ...
def entropy(measure: str, signals: Signals, grid: Grid, n_jobs: int | None) -> Floats: ...
def match_counts(
    signals: Signals, grid: Grid, n_jobs: int | None
) -> tuple[NDArray[np.int64], NDArray[np.int64]]: ...
def spreads(
    signals: Signals, allow_gaps: bool, n_jobs: int | None
) -> list[tuple[float, float]]: ...
def tune_entropy(
    settings: object,
    signals: Signals,
    class_of_row: list[int],
    grid: Grid,
    generations_and_seed: tuple[int, int],
    on_step: Callable[[], bool] | None,
) -> dict[str, Any]: ...
