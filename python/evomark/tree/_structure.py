"""A fitted tree as plain arrays."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from evomark import _core
from evomark._signals import Floats


@dataclass(eq=False)
class Tree:
    """One entry for each node, in preorder. Node 0 is the root.

    A row goes left if ``row[feature] <= threshold``, compared in float64.

    Attributes
    ----------
    children_left, children_right : ndarray of int64
        -1 in a leaf.
    feature : ndarray of int64
        -2 in a leaf.
    threshold : ndarray of float64
        inf where the split only asks whether the value is missing.
    missing_go_to_left : ndarray of bool
    saw_missing : ndarray of bool
        Whether that way was learned. Otherwise missing values follow the heavier child.
    counts, value : ndarray of shape (n_nodes, n_classes)
        The number and the total weight of the training rows in each class.
    """

    children_left: NDArray[np.int64]
    children_right: NDArray[np.int64]
    feature: NDArray[np.int64]
    threshold: Floats
    missing_go_to_left: NDArray[np.bool_]
    saw_missing: NDArray[np.bool_]
    counts: NDArray[np.int64]
    value: Floats

    @classmethod
    def _from_core(cls, record: dict[str, list[Any]]) -> Self:
        arrays: dict[str, Any] = {name: np.array(values) for name, values in record.items()}
        return cls(**arrays)

    @property
    def node_count(self) -> int:
        return len(self.children_left)

    @property
    def n_leaves(self) -> int:
        return (self.node_count + 1) // 2

    @property
    def n_node_samples(self) -> NDArray[np.int64]:
        return np.asarray(self.counts.sum(axis=1))

    @property
    def is_leaf(self) -> NDArray[np.bool_]:
        return self.children_left < 0

    @property
    def leaf_numbers(self) -> NDArray[np.intp]:
        """For each node that is a leaf, its number from the left."""
        return np.cumsum(self.is_leaf) - 1

    def apply(
        self, X: NDArray[Any], n_jobs: int | None, allow_missing: bool = True
    ) -> NDArray[np.intp]:
        """Check the arrays, and return the leaf that each row of contiguous floats reaches."""
        try:
            leaves = _core.apply_tree(self, X, allow_missing, n_jobs)
            same_size = self.value.ndim == 2 and len(self.value) == self.node_count
            whole = same_size and self.counts.shape == self.value.shape
        except (TypeError, AttributeError) as error:
            raise ValueError(f"the fitted tree is corrupted: {error}; fit it again") from error
        if not whole:
            raise ValueError("the fitted tree is corrupted: it lacks counts for a node; fit again")
        return leaves

    def paths(self) -> list[list[tuple[int, bool]]]:
        """For each node, the nodes above it, each with whether the way goes left."""
        paths: list[list[tuple[int, bool]]] = [[] for _ in range(self.node_count)]
        for node in np.flatnonzero(~self.is_leaf).tolist():
            paths[self.children_left[node]] = [*paths[node], (node, True)]
            paths[self.children_right[node]] = [*paths[node], (node, False)]
        return paths

    def importances(self, n_features: int) -> Floats:
        """Each split's Gini gain, half of it shared among the splits above that set it up."""
        value = self.value / self.value[0].sum()
        purity = (value**2).sum(axis=1) / value.sum(axis=1).clip(np.finfo(float).tiny)
        credit, paths = np.zeros(n_features), self.paths()
        for node in np.flatnonzero(~self.is_leaf):
            gain = (
                purity[self.children_left[node]] + purity[self.children_right[node]] - purity[node]
            )
            above = [self.feature[it] for it, _ in paths[node]] or [self.feature[node]]
            credit[self.feature[node]] += max(gain, 0)
            np.add.at(credit, above, max(gain, 0) / len(above))
        return credit / (credit.sum() or 1)
