"""Imports of the libraries that only some jobs need."""

import importlib
from typing import Any


def require(module: str, extra: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise ImportError(
            f'this needs {module.split(".")[0]}; in evomark\'s folder, run pip install ".[{extra}]"'
        ) from error
