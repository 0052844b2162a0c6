"""Simulated peptide intensity tables."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from evomark._validation import check_count, check_size

if TYPE_CHECKING:
    import pandas as pd


def make_peptides(
    n_samples: int = 200,
    n_features: int = 1000,
    *,
    n_markers: int = 8,
    effect: float = 1.0,
    undetected: float = 0.77,
    random_state: int | None = None,
) -> tuple["pd.DataFrame", NDArray[np.intp], dict[str, str]]:
    """Log-normal intensities, mostly undetected, of peptides that follow their proteins.

    Parameters
    ----------
    n_samples, n_features : int
    n_markers : int, default=8
        The number of proteins whose abundance differs between the two equal classes.
    effect : float, default=1.0
        That difference, in SDs of log abundance. With 0 there is no signal.
    undetected : float, default=0.77
        The share of zeros. Faint peptides are the ones that go undetected.
    random_state : int or None

    Returns
    -------
    X : DataFrame of shape (n_samples, n_features)
    y : ndarray of shape (n_samples,)
    mapping : dict
        Each column's protein. Those that differ are named "marker0", "marker1" and so on.
    """
    import pandas as pd

    shape = (check_count("n_samples", n_samples), check_count("n_features", n_features))
    check_size("n_samples x n_features", *shape)
    if not 0 <= undetected < 1:
        raise ValueError(f"undetected must be at least 0 and below 1, got {undetected!r}")
    random = np.random.default_rng(random_state)
    y = random.permutation(np.arange(n_samples) % 2)
    n_proteins = max(n_features // 5, check_count("n_markers", n_markers, 0), 1)
    check_size("n_samples x proteins", n_samples, n_proteins)
    sizes = random.lognormal(0, 0.8, n_proteins)
    protein = random.choice(n_proteins, n_features, p=sizes / sizes.sum())
    protein[random.permutation(n_features)[:n_markers]] = np.arange(min(n_markers, n_features))
    abundance = random.normal(size=(n_samples, n_proteins))
    abundance[:, :n_markers] += np.outer(y - 0.5, effect * random.choice([-1, 1], n_markers))
    dilution, response = random.normal(0, 0.3, (n_samples, 1)), random.normal(4, 1, n_features)
    logged = abundance[:, protein] + dilution + response + random.normal(0, 0.6, shape)
    visibility = logged + random.normal(0, 0.5, shape)
    X = np.where(visibility >= np.quantile(visibility, undetected), np.exp(logged), 0)
    mapping = {
        f"peptide{column}": f"{'marker' if it < n_markers else 'protein'}{it}"
        for column, it in enumerate(protein)
    }
    return pd.DataFrame(X, columns=list(mapping)), y, mapping
