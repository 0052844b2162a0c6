"""The definitions, spelled out: every template against every other."""

import numpy as np
from scipy.stats import norm


def templates(x, length, delay):
    x = np.asarray(x, dtype=float)
    starts = np.arange(len(x) - (length - 1) * delay)
    found = x[starts[:, None] + delay * np.arange(length)]
    return found[~np.isnan(found).any(axis=1)]


def neighbours(rows, r):
    return np.array([(np.abs(rows - row).max(axis=1) <= r).sum() for row in rows], dtype=int)


def match_counts(x, m, r, delay=1):
    longer = templates(x, m + 1, delay)
    return tuple(int((neighbours(rows, r) - 1).sum()) // 2 for rows in (longer, longer[:, :m]))


def sample_entropy(x, m, r, delay=1):
    a, b = match_counts(x, m, r, delay)
    return np.nan if b == 0 else np.inf if a == 0 else -np.log(a / b)


def approximate_entropy(x, m, r, delay=1):
    def phi(rows):
        return np.log(neighbours(rows, r) / len(rows)).mean() if len(rows) else np.nan

    return phi(templates(x, m, delay)) - phi(templates(x, m + 1, delay))


def coarse_grain(x, scale):
    return x[: len(x) // scale * scale].reshape(-1, scale).mean(axis=1)


MEASURES = {"sample": sample_entropy, "approximate": approximate_entropy}


def distances(rows, others):
    return np.abs(rows[:, None] - others).max(axis=2)


def pair_distances(rows):
    return distances(rows, rows)[np.triu_indices(len(rows), 1)]


def shannon(patterns, weights=None):
    totals = np.bincount(np.unique(patterns, axis=0, return_inverse=True)[1].ravel(), weights)
    shares = totals[totals > 0] / totals.sum()
    return -(shares * np.log(shares)).sum()


def fuzzy_sums(x, m, r, delay=1, n=2):
    longer = templates(x, m + 1, delay)
    centred = (rows - rows.mean(axis=1, keepdims=True) for rows in (longer, longer[:, :m]))
    return [np.exp(-(pair_distances(rows) ** n) / r).sum() for rows in centred]


def permutation_entropy(x, m, delay=1, weighted=False):
    rows = templates(x, m, delay)
    return shannon(rows.argsort(axis=1, kind="stable"), rows.var(axis=1) if weighted else None)


def dispersion_entropy(x, m, n_classes, delay=1):
    classes = np.floor(n_classes * norm.cdf(x, np.nanmean(x), np.nanstd(x))).clip(max=n_classes - 1)
    return shannon(templates(classes, m, delay))


def distribution_entropy(x, m, n_bins, delay=1):
    counts, _ = np.histogram(pair_distances(templates(x, m, delay)), n_bins)
    return shannon(np.arange(n_bins), counts) / np.log(n_bins)


def cross_sample_entropy(x, y, m, r, delay=1):
    first, second = templates(x, m + 1, delay), templates(y, m + 1, delay)
    b, a = ((distances(first[:, :length], second[:, :length]) <= r).sum() for length in (m, m + 1))
    return np.log(b / a)


def multivariate_sample_entropy(channels, m, r, delay=1):
    longer = [templates(x, m + 1, delay) for x in channels]

    def joined(extended):
        return np.hstack([rows[:, : m + (at == extended)] for at, rows in enumerate(longer)])

    everything = np.vstack([joined(at) for at in range(len(channels))])
    return np.log(
        np.mean(pair_distances(joined(None)) <= r) / np.mean(pair_distances(everything) <= r)
    )
