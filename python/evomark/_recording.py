"""A recording in memory, as the readers return it and `evomark.signals` takes it."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evomark._signals import Floats

# These channels hold the answers, so they must never become features unasked.
LABEL_CHANNEL = re.compile(
    r"hypno|stag(e|ing)|event|marker|status|annot|trig|^sti\b|^sti\d", re.IGNORECASE
)
STAGE = re.compile(
    r"(sleep[ _-]?)?(stage[ _-]?)?(-?\d+(\.0*)?|[ns]\d|w|wake|awake|r|rem|nrem ?\d?|sws|deep|light"
    r"|m|mt|movement( time)?|\?|-|u|unknown|unscored|[aq]s|active|quiet|artefact|artifact)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Annotations:
    """Labelled spans, with `onsets` and `durations` in seconds.

    `covers_all` means that they should reach the recording's end, as a list of stages does.
    `start` is the time of day that onsets count from, in seconds, if known.
    """

    onsets: Floats
    durations: Floats
    texts: NDArray[np.str_]
    source: str = "the annotations"
    covers_all: bool = False
    start: float | None = None


@dataclass(frozen=True)
class Recording:
    """Channels by name, each in its physical unit and with its own rate in Hz.

    `start` is the time of day of the first sample, in seconds, if known.
    """

    signals: dict[str, NDArray[Any]]
    rates: dict[str, float]
    annotations: Annotations | None = None
    source: str = "the recording"
    start: float | None = None

    @property
    def duration(self) -> float:
        return min((len(it) / self.rates[name] for name, it in self.signals.items()), default=0.0)
