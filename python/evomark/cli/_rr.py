"""Recognising series of intervals between heartbeats, and cleaning them."""

import re
import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from evomark._signals import Floats

_NAMED = re.compile(r"(?<![a-z])(rri?|nni?|ibi|hrv)(?![a-z])", re.IGNORECASE)
_SECONDS = (0.3, 2.0)


def is_named_rr(root: Path, files: Sequence[Path]) -> bool:
    return bool(_NAMED.search(root.resolve().name)) or all(_NAMED.search(it.stem) for it in files)


def _plausible(values: Floats) -> Floats:
    """The values that could be intervals, in seconds or milliseconds; none unless most could."""
    if values.min() < 0:
        return values[:0]
    low, high = np.multiply(_SECONDS, 1000 if np.median(values) > 10 else 1)
    inside: Floats = values[(values >= low) & (values <= high)]
    return inside if len(inside) > 0.9 * len(values) else values[:0]


def could_be_rr(X: Sequence[Floats]) -> bool:
    return all(len(_plausible(it)) for it in X)


def warn_of_gaps(X: Sequence[Floats], ids: Sequence[str]) -> None:
    for values, name in zip(X, ids, strict=True):
        if len(inside := _plausible(values)) and values.std() > 2 * inside.std() > 0:
            warnings.warn(
                f"if {name} holds RR intervals, gaps inflate its SD; add --rr to drop them",
                stacklevel=1,
            )
            return


def cleaned(X: Sequence[Floats], ids: Sequence[str]) -> list[Floats]:
    from evomark.signals import clean_rr

    series = []
    for values, name in zip(X, ids, strict=True):
        try:
            series.append(clean_rr(values, limits=_SECONDS))
        except ValueError as error:
            raise ValueError(f"{name}: {error}") from error
    if dropped := sum(map(len, X)) - sum(map(len, series)):
        warnings.warn(
            f"took the signals for RR intervals, and dropped {dropped} of {sum(map(len, X))} that "
            "are outside {:g} to {:g} s".format(*_SECONDS),
            stacklevel=1,
        )
    return series
