"""Features of EEG and polysomnography epochs."""

import re
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import check_array, gen_batches
from sklearn.utils.validation import check_is_fitted, validate_data

from evomark._names import input_names
from evomark._recording import LABEL_CHANNEL
from evomark._signals import Floats
from evomark._validation import check_option, check_real
from evomark.feature_extraction import _epoch_measures as measures

_BANDS: dict[str, dict[str, tuple[float, float]]] = {
    "adult": {
        "delta": (0.5, 4),
        "theta": (4, 8),
        "alpha": (8, 12),
        "sigma": (12, 16),
        "beta": (16, 30),
    },
    "newborn": {
        "slow_delta": (0.25, 1.5),
        "delta": (1.5, 3),
        "theta": (3, 8),
        "alpha": (8, 15),
        "beta": (15, 30),
    },
}
_Family = Callable[[measures.Channel], measures.Columns]
_EEG_FAMILIES: dict[str, _Family] = {
    "bands": measures.bands,
    "bursts": measures.bursts,
    "contrasts": measures.contrasts,
    "hjorth": measures.hjorth,
    "entropy": measures.entropies,
    "artefacts": measures.artefacts,
}
_OTHER_TYPES: dict[str, tuple[str, list[_Family]]] = {
    "eog": (r"eog|^[lr]oc|^e[12]-[am]", [measures.eye_movements]),
    "emg": (r"emg|chin", [measures.muscle_tone]),
    "ecg": (r"ecg|ekg", [measures.heart_rate]),
    "resp": (r"resp|png|flow|nasal|thor|abd|chest|^naf|^vab|^vth", [measures.breathing]),
    "misc": (r"s[ap]o2|temp(erature)?\b|^pos$|position|pulse|pleth|^pr$|phono|snore|light", []),
}
_FEWEST_SAMPLES = 32
_SAMPLES_AT_ONCE = 1 << 17


class EEGFeatures(TransformerMixin, BaseEstimator):
    """Readable features for each channel of each epoch. Labels are not used.

    `X` has shape (n_epochs, n_channels, n_times), as MNE's ``epochs.get_data()`` and
    `evomark.signals.cut_epochs` give it, or (n_epochs, n_times). Columns with "log" in their name
    shift with the unit of the signal; the others do not. A feature that a flat channel leaves
    undefined is NaN, which `ACOTreeClassifier` accepts.

    Parameters
    ----------
    fs : float
        The sampling rate in Hz. It has no usable default.
    channel_names : sequence of str or None, default=None
        None means ch0, ch1 and so on.
    channel_types : sequence of {"eeg", "eog", "emg", "ecg", "resp", "misc"} or None, default=None
        None reads them from the names, and takes an unknown name for EEG. "misc" and MNE's "stim"
        channels give no features.
    bands : "adult", "newborn" or dict of name to (low, high), default="adult"
        In Hz. A band includes its low edge but not its high one.
    features : sequence of str, default=all
        For EEG channels: "bands", "bursts", "contrasts", "hjorth", "entropy" and "artefacts".
    n_jobs : int or None, default=-1
        Threads for the entropies.

    Attributes
    ----------
    channel_names_, channel_types_ : list of str

    Examples
    --------
    >>> alpha = np.sin(2 * np.pi * 10 * np.arange(1000) / 100)
    >>> features = EEGFeatures(100, ["O1"]).set_output(transform="pandas").fit_transform([alpha])
    >>> round(float(features["O1_alpha_share"].iloc[0]), 2)
    1.0
    """

    def __init__(
        self,
        fs: float | None = None,
        channel_names: Sequence[str] | None = None,
        *,
        channel_types: Sequence[str] | None = None,
        bands: Literal["adult", "newborn"] | Mapping[str, tuple[float, float]] = "adult",
        features: Sequence[str] = tuple(_EEG_FAMILIES),
        n_jobs: int | None = -1,
    ) -> None:
        self.fs = fs
        self.channel_names = channel_names
        self.channel_types = channel_types
        self.bands = bands
        self.features = features
        self.n_jobs = n_jobs

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Check the settings against `X`, and name the columns."""
        self.__dict__.pop("columns_", None)
        epochs = self._epochs(X, reset=True)
        if self.fs is None or not 0 < check_real("fs", self.fs) < np.inf:
            raise ValueError(f"fs must be the sampling rate in Hz, got {self.fs}")
        count = epochs.shape[1]
        names = (
            [f"ch{at}" for at in range(count)] if self.channel_names is None else self.channel_names
        )
        self.channel_names_ = [str(name) for name in names]
        types = (
            map(_guess_type, self.channel_names_)
            if self.channel_types is None
            else self.channel_types
        )
        self.channel_types_ = list(types)
        if not len(set(self.channel_names_)) == len(names) == len(self.channel_types_) == count:
            raise ValueError(
                f"X has {count} channels, so it needs {count} distinct names and types"
            )
        for kind in self.channel_types_:
            check_option("each channel type", kind, "eeg", "stim", *_OTHER_TYPES)
        for family in self.features:
            check_option("each of features", family, *_EEG_FAMILIES)
        self.bands_ = self._checked_bands(self.fs)
        columns = list(self._measure(epochs[:1]))
        if not columns:
            raise ValueError(f"no channel gives a feature: their types are {self.channel_types_}")
        self.columns_ = np.array(columns, dtype=object)
        return self

    def transform(self, X: ArrayLike) -> Floats:
        """Return features of shape (n_epochs, n_columns)."""
        check_is_fitted(self, "columns_")
        epochs = self._epochs(X, reset=False)
        if epochs.shape[1] != len(self.channel_names_):
            raise ValueError(f"X has {epochs.shape[1]} channels, but fit saw {self.channel_names_}")
        batches = gen_batches(len(epochs), max(1, _SAMPLES_AT_ONCE // epochs[0].size))
        table = np.vstack(
            [np.column_stack(list(self._measure(epochs[it]).values())) for it in batches]
        )
        if (
            flat := np.argwhere(
                (epochs[..., -1] == epochs[..., 0]) & np.isnan(table).any(axis=1)[:, None]
            )
        ).size:
            self._warn_if_flat(epochs, flat)
        return table

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> NDArray[Any]:
        check_is_fitted(self, "columns_")
        input_names(self, input_features)
        return self.columns_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        return tags

    def _epochs(self, X: Any, *, reset: bool) -> NDArray[Any]:
        floats = (np.float64, np.float32)
        epochs = check_array(
            X, allow_nd=True, dtype=floats, ensure_all_finite=False, estimator=self
        )
        validate_data(self, X, reset=reset, skip_check_array=True)
        epochs = epochs[:, None] if epochs.ndim == 2 else epochs
        if epochs.ndim > 3:
            raise ValueError(f"X must have 2 or 3 dimensions, got shape {epochs.shape}")
        if epochs.shape[2] < _FEWEST_SAMPLES:
            raise ValueError(
                f"epochs of {epochs.shape[2]} samples are too short; {_FEWEST_SAMPLES} are needed"
            )
        if not np.isfinite(epochs.sum()):
            row, channel, at = np.unravel_index(np.isfinite(epochs).argmin(), epochs.shape)
            raise ValueError(f"row {row}, channel {channel} has NaN or inf at position {at}")
        return np.asarray(epochs)

    def _checked_bands(self, fs: float) -> dict[str, tuple[float, float]]:
        if not isinstance(self.bands, Mapping):
            check_option("bands, unless a dict,", self.bands, *_BANDS)
        bands = _BANDS[self.bands] if isinstance(self.bands, str) else self.bands
        if not bands:
            raise ValueError("bands is empty")
        for name, band in bands.items():
            if np.shape(band) != (2,) or not 0 <= band[0] < band[1]:
                raise ValueError(f"band {name!r} must be (low, high) in Hz, got {band!r}")
            if band[0] >= fs / 2 and "eeg" in self.channel_types_:
                raise ValueError(f"band {name!r} starts at {band[0]} Hz, beyond half of fs={fs}")
        return {name: (float(low), float(high)) for name, (low, high) in bands.items()}

    def _measure(self, epochs: NDArray[Any]) -> measures.Columns:
        """Channels of one type are measured together, as if they were more epochs."""
        found: dict[int, measures.Columns] = {}
        for kind in set(self.channel_types_):
            own = [at for at, it in enumerate(self.channel_types_) if it == kind]
            samples = np.ascontiguousarray(epochs[:, own].reshape(-1, epochs.shape[2]), np.float64)
            channel = measures.Channel(samples, float(self.fs or 0), self.bands_, self.n_jobs)
            eeg = [_EEG_FAMILIES[family] for family in self.features]
            features: measures.Columns = {}
            for family in eeg if kind == "eeg" else _OTHER_TYPES.get(kind, ("", []))[1]:
                features |= family(channel)
            for slot, at in enumerate(own):
                found[at] = {name: it[slot :: len(own)] for name, it in features.items()}
        return {
            f"{name}_{feature}": column
            for at, name in enumerate(self.channel_names_)
            for feature, column in found[at].items()
        }

    def _warn_if_flat(self, epochs: NDArray[Any], suspects: NDArray[np.intp]) -> None:
        used = [kind not in ("misc", "stim") for kind in self.channel_types_]
        flat = [(row, at) for row, at in suspects if used[at] and not np.ptp(epochs[row, at])]
        if flat:
            warnings.warn(
                f"A channel is flat in {len({row for row, _ in flat})} epochs, first "
                f"{self.channel_names_[flat[0][1]]!r} in row {flat[0][0]}; what that leaves "
                "undefined is NaN.",
                RuntimeWarning,
                stacklevel=4,
            )


def _guess_type(name: str) -> str:
    if LABEL_CHANNEL.search(name):
        return "stim"
    matches = (
        kind for kind, (pattern, _) in _OTHER_TYPES.items() if re.search(pattern, name, re.I)
    )
    return next(matches, "eeg")
