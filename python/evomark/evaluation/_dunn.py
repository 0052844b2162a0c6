"""The Dunn index, which scikit-learn lacks."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist
from sklearn.utils import check_X_y, gen_batches

_DISTANCES_AT_ONCE = 1 << 22


def dunn_index(X: ArrayLike, labels: ArrayLike) -> float:
    """The smallest distance between clusters over the largest within one. Higher is better.

    Distances are Euclidean. Time is quadratic in the rows, and memory linear.

    Examples
    --------
    >>> dunn_index([[0], [1], [5], [7]], ["a", "a", "b", "b"])
    2.0
    """
    points, names = check_X_y(X, labels, dtype=np.float64)
    found, clusters = np.unique(names, return_inverse=True)
    if len(found) < 2:
        raise ValueError(f"the Dunn index needs at least two clusters, got {len(found)}")
    closest, widest = np.inf, 0.0
    for cluster in range(len(found)):
        own, later = points[clusters == cluster], points[clusters > cluster]
        for batch in gen_batches(len(own), max(1, _DISTANCES_AT_ONCE // len(points))):
            widest = max(widest, cdist(own[batch], own[batch.start :]).max())
            closest = min(closest, cdist(own[batch], later).min(initial=np.inf))
    if widest == 0:
        return np.inf if closest > 0 else 0.0
    return float(closest / widest)
