"""The Dunn index, which scikit-learn lacks."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_X_y

from evomark import _core
from evomark._tables import FLOATS, contiguous
from evomark._validation import check_jobs


def dunn_index(X: ArrayLike, labels: ArrayLike, *, n_jobs: int | None = -1) -> float:
    """The smallest distance between clusters over the largest within one. Higher is better.

    Distances are Euclidean. Time is quadratic in the rows, and memory linear.

    Examples
    --------
    >>> dunn_index([[0], [1], [5], [7]], ["a", "a", "b", "b"])
    2.0
    """
    points, names = check_X_y(X, labels, dtype=FLOATS)
    found, clusters = np.unique(names, return_inverse=True)
    if len(found) < 2:
        raise ValueError(f"the Dunn index needs at least two clusters, got {len(found)}")
    closest, widest = _core.cluster_distances(
        contiguous(points), clusters.astype(np.uint32), check_jobs(n_jobs)
    )
    if widest == 0:
        return np.inf if closest > 0 else 0.0
    return closest / widest
