"""The one place where users' signals become the contiguous float64 that the core reads."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import prod
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats: TypeAlias = NDArray[np.float64]
SignalsLike: TypeAlias = ArrayLike | Sequence[ArrayLike]

_FLOAT = np.dtype(np.float64)
_ZERO = np.zeros(1, dtype=np.intp)


@dataclass(slots=True)
class Signals:
    """Stretches of `samples`, of any lengths, that stand for an array of the given `shape`."""

    samples: Floats
    starts: NDArray[np.intp]
    ends: NDArray[np.intp]
    shape: tuple[int, ...]
    noun: str = "row"

    @property
    def lengths(self) -> NDArray[np.intp]:
        return self.ends - self.starts

    def split(self) -> list[Floats]:
        return [self.samples[start:end] for start, end in zip(self.starts, self.ends, strict=True)]

    def channel(self, channel: int) -> "Signals":
        """One channel of signals that are shaped (rows, channels) or (rows,)."""
        if len(self.shape) == 1:
            return self
        starts, ends = (it[channel :: self.shape[1]].copy() for it in (self.starts, self.ends))
        return Signals(self.samples, starts, ends, self.shape[:1], f"channel {channel}, row")

    def name(self, index: int) -> str:
        """How messages refer to the signal with this flat index."""
        place = (
            tuple(int(axis) for axis in np.unravel_index(index, self.shape)) if self.shape else ()
        )
        match place:
            case ():
                return "the signal"
            case (position,):
                return f"the signal in {self.noun} {position}"
            case (row, channel) if self.noun == "row":
                return f"the signal in row {row}, channel {channel}"
        return f"the signal at index {place}"


def is_ragged(x: Any) -> bool:
    """Whether `x` is a collection of separate arrays that NumPy would not stack."""
    if isinstance(x, list | tuple):
        if not x or np.ndim(x[0]) == 0:
            return False
        return len({np.shape(item) for item in x}) > 1
    holds_objects = getattr(x, "dtype", None) == np.object_ and x.ndim == 1
    return bool(holds_objects and len(x) and np.ndim(next(iter(x))))


def as_signals(x: SignalsLike, axis: int = -1) -> Signals:
    """Accept one signal, an array with time along `axis`, or a list of unequal signals."""
    if (
        type(x) is np.ndarray
        and x.ndim == 1
        and axis == -1
        and x.dtype is _FLOAT
        and x.flags.carray
    ):
        return Signals(x, _ZERO, np.array([len(x)], dtype=np.intp), ())
    if is_ragged(x):
        if axis != -1:
            raise ValueError(f"signals of different lengths need axis=-1, got axis={axis}")
        return _join(x)
    array = _as_floats(x)
    if array.ndim == 0:
        raise ValueError(f"expected a signal or an array of signals, got the single value {x!r}")
    noun = "row"
    if axis not in (-1, array.ndim - 1):
        array, noun = np.moveaxis(array, axis, -1), "column"
    *shape, length = array.shape
    if 0 in shape:
        raise ValueError(f"the input is empty: an array of shape {np.shape(x)} holds no signal")  # type: ignore[arg-type]
    if length == 1 and shape:
        raise ValueError(
            f"signals of 1 sample are too short: along axis={axis}, the array has n_features = 1. "
            "If each column is a signal, transpose it"
        )
    bounds, samples = np.arange(prod(shape) + 1) * length, array.ravel()
    aligned = samples if samples.flags.aligned else samples.copy()
    return Signals(aligned, bounds[:-1], bounds[1:], tuple(shape), noun)


def _join(items: Any) -> Signals:
    arrays = [_as_floats(item) for item in items]
    channels = arrays[0].shape[:-1]
    for row, array in enumerate(arrays):
        if array.ndim == 0 or array.shape[:-1] != channels:
            raise ValueError(
                f"row {row} has shape {array.shape} but row 0 has {arrays[0].shape}; "
                "signals may differ in length, but not in their number of channels"
            )
    if 0 in channels:
        raise ValueError("the input is empty: its rows have no channels")
    lengths = np.repeat([array.shape[-1] for array in arrays], prod(channels))
    samples = np.concatenate([array.ravel() for array in arrays])
    ends = np.cumsum(lengths)
    return Signals(samples, ends - lengths, ends, (len(arrays), *channels))


def _as_floats(x: Any) -> Floats:
    array = np.asarray(x)
    if array.dtype.kind in "cMSUV":
        raise ValueError(f"signals must hold real numbers, got values of type {array.dtype}")
    try:
        floats = array.astype(np.float64, copy=False)
    except (TypeError, ValueError) as error:
        raise ValueError(f"signals must hold real numbers: {error}") from error
    # np.asarray drops a mask, which would count the hidden values as samples.
    if isinstance(x, np.ndarray) and hasattr(x, "mask"):
        return np.where(x.mask, np.nan, floats)
    if array.ndim > 1 and isinstance(x, list | tuple) and any(hasattr(row, "filled") for row in x):
        return np.stack([_as_floats(row) for row in x])
    return floats
