"""A tree as a picture."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from evomark.tree._base import ColonyTree
from evomark.tree._labels import Labels

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_FONT_SIZE = 9.0
# In multiples of the font size: a generous character, and the height of one leaf.
_CHARACTER = 0.62
_ROW = 3.8
_MOST_LEAVES = 256


def plot_tree(
    decision_tree: ColonyTree,
    *,
    feature_names: Sequence[str] | None = None,
    class_names: Sequence[str] | None = None,
    ax: "Axes | None" = None,
) -> "Axes":
    """Draw the tree from left to right, with a row for each leaf and a colour for each class.

    The parameters are those of `export_text`. Without `ax`, a figure of the right size is made;
    with one, the text shrinks to fit it.

    Returns
    -------
    matplotlib.axes.Axes
    """
    import matplotlib.pyplot as plt

    labels = Labels(decision_tree, feature_names, class_names)
    tree, paths = labels.tree, labels.tree.paths()
    if tree.n_leaves > _MOST_LEAVES:
        raise ValueError(
            f"{tree.n_leaves} leaves are too many to draw (at most {_MOST_LEAVES}); use export_text"
        )
    is_leaf = tree.is_leaf
    boxes = [
        f"{labels.outcome(node)}\n{', '.join(labels.counts(node))}"
        if leaf
        else labels.feature(node)
        for node, leaf in enumerate(is_leaf)
    ]
    tests = [labels.test(*path[-1]) if path else "" for path in paths]

    x, y = np.zeros(tree.node_count), (tree.leaf_numbers + 0.5) * _ROW
    for node, path in enumerate(paths[1:], 1):
        parent = path[-1][0]
        siblings = (tree.children_left[parent], tree.children_right[parent])
        x[node] = (
            x[parent] + _width(boxes[parent]) / 2 + max(_width(tests[it]) for it in siblings) + 1
        )
    for node in np.flatnonzero(~is_leaf)[::-1]:
        y[node] = (y[tree.children_left[node]] + y[tree.children_right[node]]) / 2
    width = max(left + _width(box) for left, box in zip(x, boxes, strict=True)) + 2
    height = tree.n_leaves * _ROW

    if ax is None:
        figure = plt.figure(figsize=(width * _FONT_SIZE / 72, height * _FONT_SIZE / 72))
        ax = figure.add_axes((0, 0, 1, 1))
    ax.set(xlim=(-1, width - 1), ylim=(height, 0))
    ax.set_axis_off()
    extent, points_per_pixel = ax.get_window_extent(), 72 / ax.figure.dpi
    fitting = points_per_pixel * min(extent.width / width, extent.height / height)
    # Names are the user's, so a dollar sign in one must not start a formula.
    text: dict[str, Any] = {"fontsize": min(fitting, 14), "parse_math": False}
    colours = plt.get_cmap("Set3")
    for node, path in enumerate(paths):
        if path:
            parent = path[-1][0]
            stem = x[parent] + _width(boxes[parent]) / 2
            ax.plot([stem, stem, x[node]], [y[parent], y[node], y[node]], color="0.55", lw=1)
            # On the side away from the parent's box.
            gap, edge = (-0.15, "bottom") if path[-1][1] else (0.25, "top")
            ax.text(stem + 0.4, y[node] + gap, tests[node], va=edge, color="0.2", **text)
        kind = tree.value[node].argmax() if labels.classes else tree.leaf_numbers[node]
        face = colours(kind % colours.N) if is_leaf[node] else "white"
        frame = {"boxstyle": "round,pad=0.35", "facecolor": face, "edgecolor": "0.45"}
        ax.text(x[node] + 0.35, y[node], boxes[node], va="center", bbox=frame, **text)
    return ax


def _width(text: str) -> float:
    return _CHARACTER * max(map(len, text.split("\n")))
