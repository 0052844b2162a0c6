"""Imports of the libraries that only some jobs need."""

import importlib
from typing import Any

# As in pyproject.toml. Naming the libraries works however evomark was installed, whereas ".[ecg]"
# needs a clone, and "evomark[ecg]" may send the installer to an index that does not hold evomark.
EXTRAS = {
    "ecg": ["sleepecg>=0.6", "wfdb>=7.2"],
    "eeg": ["edfio>=0.4.18"],
    "ms": ["psims>=1.4", "pybaselines>=1.2", "pyteomics[xml]>=5"],
    "excel": ["python-calamine>=0.3"],
    "dask": ["dask[distributed]>=2025.1"],
}


def require(module: str, extra: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        libraries = " ".join(f'"{it}"' for it in EXTRAS[extra])
        raise ImportError(
            f"this needs {module.split('.')[0]}, from evomark's {extra} extra; run: "
            f"pip install {libraries}"
        ) from error
