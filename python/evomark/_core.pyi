from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evomark._signals import Floats, Signals
from evomark.entropy._grid import Grid
from evomark.feature_selection._cfs import CfsSettings
from evomark.feature_selection._eda import EdaSettings
from evomark.tree._base import ColonySettings
from evomark.tree._structure import Tree

__all__ = [
    "COLONY_STEPS",
    "apply_tree",
    "cell_texts",
    "cluster_distances",
    "entropy",
    "find_rows",
    "fit_classifier_tree",
    "fit_cluster_tree",
    "match_counts",
    "parse_rows",
    "search_modules",
    "select_cfs",
    "spreads",
    "summarise_groups",
    "tune_entropy",
    "vector_level",
]

COLONY_STEPS: int

def vector_level() -> str: ...
def entropy(signals: Signals, grid: Grid, n_jobs: int | None) -> Floats: ...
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
def fit_classifier_tree(
    settings: ColonySettings,
    data: tuple[NDArray[Any], NDArray[np.uint16], Floats],
    max_leaves: int | None,
    penalty: float,
    validation: tuple[list[tuple[NDArray[np.uint32], NDArray[np.uint32]]], float],
    on_step: Callable[[], bool] | None,
) -> dict[str, Any]: ...
def fit_cluster_tree(
    settings: ColonySettings,
    data: tuple[NDArray[Any], list[float], list[float]],
    clusters: tuple[int, int],
    index: str,
    on_step: Callable[[], bool] | None,
) -> dict[str, Any]: ...
def apply_tree(
    tree: Tree, table: NDArray[Any], allow_missing: bool, n_jobs: int | None
) -> NDArray[np.intp]: ...
def cluster_distances(
    table: NDArray[Any], clusters: NDArray[np.uint32], n_jobs: int | None
) -> list[float]: ...
def summarise_groups(
    table: NDArray[Any],
    groups: tuple[NDArray[np.intp], list[int]],
    statistic: str,
    skip_undetected: bool,
) -> Floats: ...
def select_cfs(
    settings: CfsSettings, table: Any, classes: list[int]
) -> tuple[list[int], float, Floats]: ...
def search_modules(
    settings: EdaSettings,
    data: tuple[NDArray[Any], list[int], list[float]],
    samples: tuple[list[int], list[list[int]]],
    judge: Callable[[int, list[list[int]]], list[float]] | None,
    on_step: Callable[[], bool] | None,
) -> tuple[dict[str, Any], list[list[int]]]: ...
def find_rows(text: bytes, start: int, separator: int, limit: int | None) -> NDArray[np.uintp]: ...
def parse_rows(
    text: bytes, spans: NDArray[np.uintp], separator: int, values: Floats, kinds: NDArray[np.uint8]
) -> NDArray[np.intp]: ...
def cell_texts(
    text: bytes, spans: NDArray[np.uintp], separator: int, columns: list[int]
) -> NDArray[np.object_]: ...
