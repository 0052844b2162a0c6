"""What all displays share."""

from abc import ABC, abstractmethod
from typing import Any, Self


class Display(ABC):
    """Holds the numbers behind a picture. After `plot`, it also has `ax_` and `figure_`."""

    def plot(self, ax: Any = None) -> Self:
        import matplotlib.pyplot as plt

        # Names are the user's, so a dollar sign in one must not start a formula.
        with plt.rc_context({"text.parse_math": False}):
            self.ax_ = ax or plt.subplots(figsize=(6, 4), layout="constrained")[1]
            self._draw(self.ax_)
        self.figure_ = self.ax_.figure
        return self

    @abstractmethod
    def _draw(self, ax: Any) -> None: ...
