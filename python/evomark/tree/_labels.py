"""The words on a tree's branches and leaves, for text and pictures alike."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from evomark.tree._base import ColonyTree


class Labels:
    def __init__(
        self,
        estimator: ColonyTree,
        feature_names: Sequence[str] | None,
        class_names: Sequence[str] | None,
    ) -> None:
        if not isinstance(estimator, ColonyTree):
            raise ValueError(
                "expected an ACOTreeClassifier or ACOTreeClustering, got "
                f"{type(estimator).__name__}; for a Pipeline, pass its last step"
            )
        self.tree = estimator._checked_tree()
        known = getattr(estimator, "feature_names_in_", None)
        if known is None:
            known = [f"x{index}" for index in range(estimator.n_features_in_)]
        self.features = _names("feature_names", feature_names, known)
        self.classes = _names("class_names", class_names, getattr(estimator, "classes_", []))

    def test(self, node: int, goes_left: bool) -> str:
        """What a row on one branch of `node` satisfies, less the feature's name."""
        threshold = float(self.tree.threshold[node])
        if threshold == np.inf:
            return "is not missing" if goes_left else "is missing"
        # The threshold was chosen to be short, so it can be shown exactly.
        text = f"{'<=' if goes_left else '>'} {repr(threshold).removesuffix('.0')}"
        takes_missing = (
            self.tree.saw_missing[node] and self.tree.missing_go_to_left[node] == goes_left
        )
        return f"{text} or missing" if takes_missing else text

    def feature(self, node: int) -> str:
        return self.features[int(self.tree.feature[node])]

    def outcome(self, leaf: int) -> str:
        if not self.classes:
            return f"cluster {self.tree.leaf_numbers[leaf]}"
        return self.classes[int(self.tree.value[leaf].argmax())]

    def counts(self, leaf: int) -> list[str]:
        """The training rows of each class that is present."""
        counts = self.tree.counts[leaf]
        if not self.classes:
            return [f"{counts[0]} rows"]
        return [
            f"{name}: {count}" for name, count in zip(self.classes, counts, strict=True) if count
        ]


def _names(parameter: str, given: Sequence[str] | None, known: Any) -> list[str]:
    if given is not None and (isinstance(given, str) or len(given) != len(known)):
        raise ValueError(f"{parameter} must be a list of {len(known)} names, got {len(given)}")
    return [str(name) for name in (known if given is None else given)]
