"""What a search did, and what it found."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from evomark._names import input_names
from evomark._validation import check_size
from evomark.plotting._base import Display
from evomark.tree import plot_tree


@dataclass(eq=False)
class SearchHistoryDisplay(Display):
    """The learning curves of any of evomark's searches: fitness or loss, and panel size."""

    history: dict[str, Any]

    @classmethod
    def from_estimator(cls, search: Any, *, ax: Any = None) -> Self:
        return cls(search.history_).plot(ax)

    def _draw(self, ax: Any) -> None:
        curves = {
            name: it for name, it in self.history.items() if name.endswith(("fitness", "loss"))
        }
        lines = [
            ax.plot(values, label=name.replace("_", " "))[0] for name, values in curves.items()
        ]
        ax.set(xlabel="Generation", ylabel="On the training data")
        if "mean_size" in self.history:
            sizes = ax.twinx()
            lines += sizes.plot(self.history["mean_size"], "k:", label="mean size")
            sizes.set(ylabel="Features", ylim=(0, None))
        ax.legend(handles=lines)


@dataclass(eq=False)
class TreeDisplay(Display):
    """`evomark.tree.plot_tree` as a display. Without an axes, the figure is sized to the tree."""

    tree: Any
    names: dict[str, Any]

    @classmethod
    def from_estimator(cls, tree: Any, *, ax: Any = None, **names: Any) -> Self:
        return cls(tree, names).plot(ax)

    def plot(self, ax: Any = None) -> Self:
        self._draw(ax)
        return self

    def _draw(self, ax: Any) -> None:
        self.ax_ = plot_tree(self.tree, ax=ax, **self.names)
        self.figure_ = self.ax_.figure


@dataclass(eq=False)
class PheromoneDisplay(Display):
    """The pheromone from parent to child feature, among the features that have most."""

    names: Any
    levels: Any

    @classmethod
    def from_estimator(cls, tree: Any, *, max_features: int = 20, ax: Any = None) -> Self:
        trails, count = tree.trails_, tree.n_features_in_
        excess = trails["level"] - trails["background"]
        totals = sum(np.bincount(trails[end], excess, count) for end in ("parent", "child"))
        shown = np.sort(np.argsort(-np.asarray(totals), kind="stable")[:max_features])
        check_size("max_features squared", len(shown), len(shown))
        levels = np.full((len(shown),) * 2, trails["background"])
        inside = np.isin(trails["parent"], shown) & np.isin(trails["child"], shown)
        parents, children = (
            np.searchsorted(shown, trails[end][inside]) for end in ("parent", "child")
        )
        levels[parents, children] = trails["level"][inside]
        return cls(input_names(tree)[shown], levels).plot(ax)

    def _draw(self, ax: Any) -> None:
        image, places = (
            ax.imshow(self.levels, vmin=0.05, vmax=1.05, cmap="Oranges", aspect="auto"),
            range(len(self.names)),
        )
        # Names along both axes would leave little room for the picture.
        numbers = [str(it + 1) for it in places]
        names = [f"{name!s:.30} ({it})" for name, it in zip(self.names, numbers, strict=True)]
        ax.set_xticks(places, numbers, size=7)
        ax.set_yticks(places, names, size=7, parse_math=False)
        ax.set(xlabel="Child", ylabel="Parent")
        ax.figure.colorbar(image, ax=ax, label="Pheromone")


@dataclass(eq=False)
class StabilityDisplay(Display):
    """How often each of the commonest markers was chosen."""

    frequency: "pd.Series[float]"
    among: str

    @classmethod
    def from_estimator(cls, selector: Any, *, max_features: int = 20, ax: Any = None) -> Self:
        """From the resamples of a fitted `EDASelector`."""
        frequency = pd.Series(selector.stability_, index=input_names(selector))
        return cls(frequency[frequency > 0].nlargest(max_features), "resamples").plot(ax)

    @classmethod
    def from_evaluation(cls, evaluation: Any, *, max_features: int = 20, ax: Any = None) -> Self:
        return cls(evaluation.marker_frequency.nlargest(max_features), "folds").plot(ax)

    def _draw(self, ax: Any) -> None:
        places = np.arange(len(self.frequency))[::-1]
        ax.barh(places, self.frequency)
        ax.set_yticks(
            places, [str(it)[:40] for it in self.frequency.index], size=8, parse_math=False
        )
        ax.set(xlim=(0, 1), xlabel=f"Share of {self.among} that chose it")
