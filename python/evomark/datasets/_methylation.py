"""Simulated methylation arrays with planted modules."""

import numpy as np
from numpy.typing import NDArray

from evomark._signals import Floats
from evomark._validation import check_count, check_size


def make_methylation(
    n_samples: int = 200,
    n_features: int = 2000,
    *,
    block_size: int = 10,
    correlation: float = 0.9,
    n_modules: int = 3,
    module_size: int = 2,
    effect: float = 0.3,
    case_share: float = 0.5,
    beta: bool = True,
    random_state: int | None = None,
) -> tuple[Floats, NDArray[np.intp], NDArray[np.intp]]:
    """Sites in correlated blocks, a few of which tell the classes apart only together.

    In each module, neighbouring sites of one block shift in alternate directions. Each shift is
    faint, but their contrast cancels the variation that the block shares.

    Parameters
    ----------
    n_samples, n_features, block_size, n_modules, module_size : int
    correlation : float, default=0.9
        Between two sites of one block.
    effect : float, default=0.3
        The difference of the class means at a planted site, in SDs. With 0 there is no signal.
    case_share : float, default=0.5
        The share of samples in class 1.
    beta : bool, default=True
        Whether to give beta values between 0 and 1, or the standard normal values behind them.
    random_state : int or None

    Returns
    -------
    X : ndarray of shape (n_samples, n_features)
    y : ndarray of shape (n_samples,)
    planted : ndarray of shape (n_modules * module_size,)
        The columns that differ between the classes.
    """
    shape = (check_count("n_samples", n_samples), check_count("n_features", n_features))
    check_size("n_samples x n_features", *shape)
    whole_blocks = n_features // check_count("block_size", block_size)
    if check_count("module_size", module_size) > block_size or whole_blocks < n_modules:
        raise ValueError(
            f"{n_modules} modules of {module_size} sites do not fit in "
            f"{whole_blocks} blocks of {block_size}"
        )
    if not (0 <= correlation <= 1 and 0 < case_share < 1):
        raise ValueError("correlation must be 0 to 1, and case_share between 0 and 1")
    random = np.random.default_rng(random_state)
    y = random.permutation(np.arange(n_samples) < round(case_share * n_samples)).astype(np.intp)
    block = np.arange(n_features) // block_size
    X = np.sqrt(correlation) * random.normal(size=(n_samples, block[-1] + 1))[:, block]
    X += np.sqrt(1 - correlation) * random.normal(size=shape)
    blocks = np.sort(
        random.choice(whole_blocks, check_count("n_modules", n_modules, 0), replace=False)
    )
    firsts = blocks * block_size + random.integers(block_size - module_size + 1, size=n_modules)
    planted = (firsts[:, None] + np.arange(module_size)).ravel()
    X[:, planted] += np.outer(
        y - 0.5, effect * np.tile((-1.0) ** np.arange(module_size), n_modules)
    )
    if beta:
        # Most blocks are nearly unmethylated or nearly methylated, as on a real array.
        level = random.choice([-2.0, 0.0, 2.0], block[-1] + 1, p=[0.4, 0.2, 0.4])[block]
        X = 1 / (1 + np.exp(-(level + random.normal(0, 0.2, n_features) + 0.4 * X)))
    return X, y, planted
