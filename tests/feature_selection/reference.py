"""CFS without missing values, and the default panel fitness, straight from their definitions."""

from itertools import combinations

import numpy as np
from scipy.stats import entropy, rankdata


def bits(*columns):
    return entropy(np.unique(np.column_stack(columns), axis=0, return_counts=True)[1], base=2)


def cuts(x, y):
    values = np.unique(x)[:-1]
    split = [sum(side.mean() * bits(y[side]) for side in (x <= cut, x > cut)) for cut in values]
    if not split:
        return []
    cut = values[np.argmin(np.round(split, 12))]
    sides, k = (x <= cut, x > cut), len(set(y))
    cost = (
        np.log2(len(values) * (3**k - 2))
        - k * bits(y)
        + sum(len(set(y[it])) * bits(y[it]) for it in sides)
    )
    if bits(y) - min(split) <= cost / len(y):
        return []
    return [*cuts(x[sides[0]], y[sides[0]]), cut, *cuts(x[sides[1]], y[sides[1]])]


def uncertainty(a, b):
    both = bits(a) + bits(b)
    value = 2 * (both - bits(a, b)) / both if both else 0
    return value if value >= 1e-6 else 0


def relevance_and_merit(X, y, subset):
    levels = [np.searchsorted(cuts(x, y), x) for x in X.T]
    relevance = np.array([uncertainty(it, y) for it in levels])
    pairs = sum(uncertainty(levels[a], levels[b]) or 1 for a, b in combinations(subset, 2))
    return relevance, relevance[subset].sum() / np.sqrt(max(len(subset), 1) + 2 * pairs)


def panel_fitness(X, y, panel):
    ranks = rankdata(X[:, panel], axis=0)
    groups = [(ranks / ranks.std(axis=0))[y == label] for label in np.unique(y)]
    size = 2 * len(groups) / sum(1 / len(group) for group in groups)
    within = np.mean([np.atleast_2d(np.cov(group.T, ddof=0)) for group in groups], axis=0)
    sd = np.sqrt(np.diag(within) + 2 / size)
    rho = within / np.outer(sd, sd)

    def deviance(t_squared):
        return size * np.log1p(t_squared / size)

    scores = []
    for a, b in combinations(groups, 2):
        t = (a.mean(axis=0) - b.mean(axis=0)) / sd * np.sqrt(size) / 2
        ridged = rho + np.diag(1 + 30 / size - np.diag(rho))
        given = rho**2 * (t[:, None] - rho * t) ** 2 / (1.02 - rho**2) / (1 + t**2 / size)
        strength = np.argsort(np.argsort(np.abs(t), kind="stable"))
        echoes = rho**4 * (strength > strength[:, None]) * (rho * np.outer(t, t) > 0)
        own = deviance(np.maximum(t**2 * (1 - echoes.max(axis=1)), given.max(axis=1))).sum()
        scores.append(deviance(t @ np.linalg.solve(ridged, t)) + 0.6 * own)
    chance = sum(2 * np.log(X.shape[1] / k) + 2 for k in range(1, len(panel) + 1))
    return np.expm1(np.mean(np.log1p(scores))) - 0.6 * chance * 2 / len(groups)
