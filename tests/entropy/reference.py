"""The definitions, spelled out: every template against every other."""

import numpy as np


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
