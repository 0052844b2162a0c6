"""Features of one channel's epochs, by family. Each function returns named columns."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any, TypeAlias

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.fft import irfft, rfft, rfftfreq
from scipy.signal import find_peaks, get_window
from scipy.special import entr

from evomark._signals import Floats, as_signals
from evomark.entropy._grid import make_grid
from evomark.entropy._surface import measure_grid

Columns: TypeAlias = dict[str, Any]
_BLOCK_SECONDS = 1.0


def ratio(top: Any, bottom: Any) -> Any:
    """NaN where there is nothing to divide by, as in a flat epoch."""
    return top / np.where(bottom > 0, bottom, np.nan)


def log_of(values: Any) -> Any:
    return np.log10(np.where(values > 0, values, np.nan))


@dataclass
class Channel:
    """Epochs of shape (n_epochs, n_times), with what several families need of them."""

    raw: Floats
    fs: float
    bands: Mapping[str, tuple[float, float]]
    n_jobs: int | None

    @cached_property
    def centred(self) -> Floats:
        # Through the first sample, so that a flat epoch becomes exactly 0.
        shifted = self.raw - self.raw[:, :1]
        shifted -= shifted.mean(axis=1, keepdims=True)
        return shifted

    @cached_property
    def variance(self) -> Floats:
        return mean_square(self.centred)

    @cached_property
    def steps(self) -> Floats:
        return np.diff(self.raw)

    @cached_property
    def segments(self) -> tuple[Floats, Any]:
        """Frequencies, and the power at each in half-overlapping Hann windows (Welch)."""
        lowest = min(low for low, _ in self.bands.values())
        size = min(self.raw.shape[1], round(self.fs * max(2, 1 / max(lowest, 0.1))))
        window = get_window("hann", size)
        window *= np.sqrt(2 / size / (window @ window))
        pieces = sliding_window_view(self.centred, size, axis=1)[:, :: size - size // 2] * window
        parts = rfft(pieces).view(np.float64)
        parts *= parts
        return rfftfreq(size, 1 / self.fs), parts[..., ::2] + parts[..., 1::2]

    @cached_property
    def spectrum(self) -> Any:
        return self.segments[1].mean(axis=1)

    def within(self, low: float, high: float) -> Any:
        return (self.segments[0] >= low) & (self.segments[0] < high)

    def power(self, low: float, high: float) -> Any:
        return self.spectrum @ self.within(low, high)

    @cached_property
    def window_powers(self) -> Any:
        """Of shape (n_epochs, n_windows, n_bands)."""
        masks = np.array([self.within(*band) for band in self.bands.values()])
        return self.segments[1] @ masks.T.astype(float)

    @cached_property
    def span(self) -> tuple[float, float]:
        lows, highs = zip(*self.bands.values(), strict=True)
        return min(lows), max(highs)

    @cached_property
    def block_ranges(self) -> Any:
        """The peak-to-peak amplitude of each second."""
        size = min(self.raw.shape[1], max(2, round(self.fs * _BLOCK_SECONDS)))
        return np.ptp(sliding_window_view(self.raw, size, axis=1)[:, ::size], axis=2)

    def passed(self, low: float, high: float) -> Any:
        frequencies = rfftfreq(length := self.raw.shape[1], 1 / self.fs)
        return irfft(rfft(self.centred) * ((frequencies >= low) & (frequencies < high)), length)


def mean_square(values: Floats) -> Floats:
    return np.asarray(np.vecdot(values, values) / values.shape[1])


def bands(channel: Channel) -> Columns:
    powers = {name: channel.power(*band) for name, band in channel.bands.items()}
    total = channel.power(*channel.span)
    return (
        {f"{name}_log_power": log_of(power) for name, power in powers.items()}
        | {f"{name}_share": ratio(power, total) for name, power in powers.items()}
        | {f"{a}_over_{b}": ratio(powers[a], powers[b]) for a, b in combinations(powers, 2)}
    )


def bursts(channel: Channel) -> Columns:
    """Each band in its typical window and in its strongest, as with spindles and K-complexes."""
    powers = channel.window_powers
    steady = np.median(powers, axis=1)
    shares = ratio(powers, powers.sum(axis=2, keepdims=True))
    kinds = {
        "burst": ratio(powers.max(axis=1), steady),
        "steady_log_power": log_of(steady),
        "steady_share": np.median(shares, axis=1),
        "peak_share": shares.max(axis=1),
    }
    return {
        f"{band}_{kind}": column
        for kind, values in kinds.items()
        for band, column in zip(channel.bands, values.T, strict=True)
    }


def contrasts(channel: Channel) -> Columns:
    """Log power ratios, taken in each window so that one artefact cannot dominate the epoch."""
    logs = dict(zip(channel.bands, np.moveaxis(log_of(channel.window_powers), 2, 0), strict=True))
    names = list(logs)
    columns = {"slope": (logs[names[0]] - logs[names[-1]]).mean(axis=1)}
    for below, name, above in zip(names, names[1:], names[2:], strict=False):
        prominence = logs[name] - (logs[below] + logs[above]) / 2
        columns[f"{name}_prominence"] = prominence.mean(axis=1)
        columns[f"{name}_peak_prominence"] = prominence.max(axis=1)
    if {"delta", "theta", "alpha", "sigma", "beta"} <= logs.keys():
        # The rhythms of sleep against those of waking.
        asleep = logs["delta"] + logs["theta"] + logs["sigma"]
        columns["sleep_depth"] = (asleep - logs["alpha"] - 2 * logs["beta"]).mean(axis=1)
    return columns


def hjorth(channel: Channel) -> Columns:
    def variance_of_steps(values: Floats, steps: Floats) -> Any:
        return mean_square(steps) - ((values[:, -1] - values[:, 0]) / steps.shape[1]) ** 2

    first = variance_of_steps(channel.raw, channel.steps)
    second = variance_of_steps(channel.steps, np.diff(channel.steps))
    mobility = np.sqrt(ratio(first.clip(0), channel.variance))
    return {
        "log_activity": log_of(channel.variance),
        "mobility_hz": mobility * channel.fs / (2 * np.pi),
        "complexity": ratio(np.sqrt(ratio(second.clip(0), first)), mobility),
    }


def entropies(channel: Channel) -> Columns:
    signals = as_signals(channel.raw)

    def measured(measure: str, m: int) -> Any:
        grid = make_grid(measure, m, 0.2, 1, True, 1, "raise")
        values = measure_grid(signals, grid, channel.n_jobs).ravel()
        return np.where(np.isfinite(values), values, np.nan)

    inside = channel.within(*channel.span)
    shares = ratio(channel.spectrum[:, inside], channel.power(*channel.span)[:, None])
    return {
        "sample_entropy": measured("sample", 2),
        "permutation_entropy": measured("permutation", 3),
        "spectral_entropy": entr(shares).sum(axis=1),
    }


def artefacts(channel: Channel) -> Columns:
    ranges, raw, everything = channel.block_ranges, channel.raw, channel.power(0, np.inf)
    at_limits = (raw == raw.max(axis=1, keepdims=True)) | (raw == raw.min(axis=1, keepdims=True))
    return {
        "log_range": log_of(np.ptp(raw, axis=1)),
        "range_over_usual": ratio(ranges.max(axis=1), np.median(ranges, axis=1)),
        "kurtosis": ratio(mean_square(channel.centred**2), channel.variance**2),
        "largest_step": ratio(
            np.abs(channel.steps).max(axis=1), np.sqrt(mean_square(channel.steps))
        ),
        "flat_share": (channel.steps == 0).mean(axis=1),
        "clipped_share": at_limits.mean(axis=1),
        "drift_share": ratio(channel.power(0, 1), everything),
        "muscle_share": ratio(channel.power(min(30, 0.4 * channel.fs), np.inf), everything),
        "mains_share": ratio(channel.power(49, 51.1) + channel.power(59, 61.1), everything),
    }


def eye_movements(channel: Channel) -> Columns:
    slow, rapid = channel.power(0, 1), channel.power(1, 5)
    speed = np.diff(channel.passed(0.3, 8))
    return {
        "slow_log_power": log_of(slow),
        "rapid_log_power": log_of(rapid),
        "saccade_kurtosis": ratio(mean_square(speed**2), mean_square(speed) ** 2),
    }


def muscle_tone(channel: Channel) -> Columns:
    ranges = channel.block_ranges
    return {
        "log_rms": log_of(np.sqrt(channel.variance)),
        "log_mean": log_of(np.abs(channel.raw).mean(axis=1)),
        "log_resting_range": log_of(np.percentile(ranges, 25, axis=1)),
        "twitch": ratio(ranges.max(axis=1), np.median(ranges, axis=1)),
    }


def heart_rate(channel: Channel) -> Columns:
    rates, spreads = np.full((2, len(channel.raw)), np.nan)
    # Epochs are too short, and often too coarsely sampled, for a detector that has to settle.
    for row, energy in enumerate(channel.passed(8, 25) ** 2):
        height, distance = np.percentile(energy, 99) / 4, max(1, 0.25 * channel.fs)
        intervals = np.diff(find_peaks(energy, height, distance=distance)[0]) / channel.fs
        if len(intervals) > 1:
            rates[row], spreads[row] = 60 / np.median(intervals), 1000 * intervals.std()
    return {"beats_per_minute": rates, "rr_sd_ms": spreads}


def breathing(channel: Channel) -> Columns:
    """Regularity is the autocorrelation at the length of a breath: 1 if every breath is alike."""
    length = channel.raw.shape[1]
    products = irfft(np.abs(rfft(channel.passed(0.08, 2), 2 * length)) ** 2)[:, : length // 2]
    similarity = ratio(products, products[:, :1])
    # Only lags past the first dip count. Long lags overlap less, which favours a single breath.
    candidates = np.where(np.maximum.accumulate(similarity < 0, axis=1), similarity, -1)
    lag, best = candidates.argmax(axis=1), candidates.max(axis=1)
    return {
        "breaths_per_minute": np.where(best > 0, ratio(60 * channel.fs, lag), np.nan),
        "regularity": np.where(
            channel.variance > 0, (best * length / (length - lag)).clip(0, 1), np.nan
        ),
        "log_depth": log_of(np.sqrt(channel.variance)),
    }
