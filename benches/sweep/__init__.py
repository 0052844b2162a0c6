"""Every public name beside its peer, at three sizes and on one thread. Linux only."""

import os

# Peers read these when they are imported. The first also makes evomark's n_jobs=-1 one thread.
for _variable in ("OMP_NUM", "OPENBLAS_NUM", "NUMBA_NUM", "POLARS_MAX", "RAYON_NUM"):
    os.environ[f"{_variable}_THREADS"] = "1"
os.environ["MPLBACKEND"] = "Agg"
