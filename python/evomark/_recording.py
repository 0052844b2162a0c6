"""A recording in memory, as the readers return it and `evomark.signals` takes it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evomark._signals import Floats


@dataclass(frozen=True)
class Annotations:
    """Labelled spans, with `onsets` and `durations` in seconds.

    `covers_all` means that they should reach the recording's end, as a list of stages does.
    """

    onsets: Floats
    durations: Floats
    texts: NDArray[np.str_]
    source: str = "the annotations"
    covers_all: bool = False


@dataclass(frozen=True)
class Recording:
    """Channels by name, each in its physical unit and with its own rate in Hz."""

    signals: dict[str, NDArray[Any]]
    rates: dict[str, float]
    annotations: Annotations | None = None
    source: str = "the recording"

    @property
    def duration(self) -> float:
        return min((len(it) / self.rates[name] for name, it in self.signals.items()), default=0.0)
