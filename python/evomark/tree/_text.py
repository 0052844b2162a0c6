"""A tree as indented rules."""

from collections.abc import Sequence

from evomark.tree._base import ColonyTree
from evomark.tree._labels import Labels


def export_text(
    decision_tree: ColonyTree,
    *,
    feature_names: Sequence[str] | None = None,
    class_names: Sequence[str] | None = None,
) -> str:
    """Return the rules, with each leaf's training rows by class.

    Thresholds are printed exactly, so following the rules by hand gives what `predict` gives. A
    missing value that no rule mentions goes the way of most training weight.

    Parameters
    ----------
    decision_tree : fitted ACOTreeClassifier or ACOTreeClustering
    feature_names : sequence of str, default=None
        By default the columns of the DataFrame that was fitted, or else x0, x1 and so on.
    class_names : sequence of str, default=None
        In the order of `classes_`.

    Examples
    --------
    >>> from evomark.tree import ACOTreeClassifier
    >>> tree = ACOTreeClassifier().fit([[1.0], [1.2], [3.9]], ["well", "well", "ill"])
    >>> print(export_text(tree, feature_names=["CRP"]))
    CRP <= 2.5 -> well (well: 2)
    CRP > 2.5 -> ill (ill: 1)
    """
    labels = Labels(decision_tree, feature_names, class_names)
    lines = []
    for node, path in enumerate(labels.tree.paths()):
        line = "always"
        if path:
            parent, goes_left = path[-1]
            indent = "|   " * (len(path) - 1)
            line = f"{indent}{labels.feature(parent)} {labels.test(parent, goes_left)}"
        if labels.tree.children_left[node] < 0:
            line += f" -> {labels.outcome(node)} ({', '.join(labels.counts(node))})"
        lines.append(line)
    return "\n".join(lines[1:] or lines)
