"""Entropy by class: across scales, and across all parameters."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from evomark._validation import encode_classes
from evomark.entropy import entropy_surface, multiscale_entropy
from evomark.plotting._base import Display


def _by_class(values: Any, y: Any) -> tuple[Any, Any, Any]:
    classes, labels = encode_classes(y, len(values))
    groups = [np.ma.masked_invalid(values[labels == it]) for it in range(len(classes))]
    means, sds = (
        [getattr(it, name)(axis=0).filled(np.nan) for it in groups] for name in ("mean", "std")
    )
    return classes, np.array(means), np.array(sds)


@dataclass(eq=False)
class EntropyCurvesDisplay(Display):
    """Each class's mean entropy at each scale, in a band of one SD."""

    scales: Any
    classes: Any
    means: Any
    sds: Any

    @classmethod
    def from_signals(
        cls, X: Any, y: Any, scales: Any = 20, *, ax: Any = None, **options: Any
    ) -> Self:
        """`options` go to `multiscale_entropy`."""
        values = multiscale_entropy(X, scales, **options)
        axis = np.arange(1, scales + 1) if np.ndim(scales) == 0 else np.asarray(scales)
        return cls(axis, *_by_class(values, y)).plot(ax)

    @classmethod
    def from_estimator(cls, search: Any, *, ax: Any = None) -> Self:
        """The best triple at each scale of a fitted `GAMultiscaleEntropy`, on its training data."""
        curves = search.curves_
        return cls(curves["scale"], search.classes_, curves["mean"], curves["sd"]).plot(ax)

    def _draw(self, ax: Any) -> None:
        lines = []
        for mean, sd in zip(self.means, self.sds, strict=True):
            lines += ax.plot(self.scales, mean, marker=".")
            ax.fill_between(
                self.scales, mean - sd, mean + sd, alpha=0.2, color=lines[-1].get_color()
            )
        ax.legend(lines, [str(it) for it in self.classes])
        ax.set(xlabel="Scale", ylabel="Entropy (mean and SD)")


@dataclass(eq=False)
class EntropyLandscapeDisplay(Display):
    """How well each (r, scale) separates the classes at its best m, which each cell shows."""

    m: Sequence[int]
    r: Sequence[float]
    scales: Sequence[int]
    separation: Any

    @classmethod
    def from_signals(
        cls,
        X: Any,
        y: Any,
        m: Sequence[int] = (1, 2, 3),
        r: Sequence[float] = (0.05, 0.1, 0.2, 0.4, 0.8),
        scales: Sequence[int] = (1, 2, 3, 5, 8, 12, 20),
        *,
        ax: Any = None,
        **options: Any,
    ) -> Self:
        """Separation is the range of the class means over their mean SD. It sees all labels."""
        values = entropy_surface(X, m, r, scales, **options)
        _, means, sds = _by_class(values, y)
        spread = np.where(
            np.isfinite(values).all(axis=0) & (sds.mean(axis=0) > 0), sds.mean(axis=0), np.nan
        )
        return cls(m, r, scales, np.ptp(means, axis=0) / spread).plot(ax)

    def _draw(self, ax: Any) -> None:
        best, which = (
            np.fmax.reduce(self.separation),
            np.nan_to_num(self.separation, nan=-1).argmax(axis=0),
        )
        image = ax.imshow(best, origin="lower", aspect="auto", cmap="YlGn")
        for row, column in np.argwhere(np.isfinite(best)):
            box = {"facecolor": "white", "edgecolor": "none", "alpha": 0.7, "pad": 1}
            ax.text(
                column,
                row,
                f"m {self.m[which[row, column]]}",
                ha="center",
                va="center",
                size=8,
                bbox=box,
            )
        ax.set_xticks(range(len(self.scales)), map(str, self.scales))
        ax.set_yticks(range(len(self.r)), [f"{it:g}" for it in self.r])
        ax.set(xlabel="Scale", ylabel="r")
        ax.figure.colorbar(image, ax=ax, label="Class difference in SDs")
