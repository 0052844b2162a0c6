"""Trees the slow way: every split at every node, and rules read back from their text."""

import re

import numpy as np


def splits(X):
    for column in X.T:
        missing = np.isnan(column)
        for value in np.unique(column[~missing]):
            yield column <= value
            if missing.any():
                yield (column <= value) | missing


def fewest_errors(X, y, weights, depth, min_leaf=1):
    best = weights.sum() - np.bincount(y, weights).max()
    for left in splits(X) if depth and best else ():
        if min(left.sum(), (~left).sum()) >= min_leaf:
            sides = (
                fewest_errors(X[it], y[it], weights[it], depth - 1, min_leaf)
                for it in (left, ~left)
            )
            best = min(best, sum(sides))
    return best


def follow_rules(text, row):
    """The outcome that a reader of `export_text` would reach."""
    depth = 0
    for line in text.splitlines():
        indent, feature, test, outcome = re.fullmatch(
            r"([| ]*)x(\d+) (.*?)(?: -> (.*) \(.*\))?", line
        ).groups()
        if len(indent) < 4 * depth:
            break
        if len(indent) == 4 * depth and holds(test, float(row[int(feature)])):
            if outcome:
                return outcome
            depth += 1
    return None


def holds(test, value):
    if np.isnan(value) or test.startswith("is"):
        return np.isnan(value) == (test.endswith("missing") and "not" not in test)
    return (value <= float(test.split()[1])) == test.startswith("<=")
