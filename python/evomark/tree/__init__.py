"""Small decision trees found by an ant colony."""

from evomark.tree._classifier import ACOTreeClassifier
from evomark.tree._clustering import ACOTreeClustering
from evomark.tree._plot import plot_tree
from evomark.tree._structure import Tree
from evomark.tree._text import export_text

__all__ = ["ACOTreeClassifier", "ACOTreeClustering", "Tree", "export_text", "plot_tree"]
