"""Finds the public API, so that a new name cannot escape the tests that apply to all of it."""

import importlib
import inspect
import pkgutil

from sklearn.base import BaseEstimator

import evomark


def public_names():
    """Each exported object by its name."""
    found = {}
    for package in pkgutil.iter_modules(evomark.__path__, "evomark."):
        if package.ispkg:
            module = importlib.import_module(package.name)
            found |= {name: getattr(module, name) for name in getattr(module, "__all__", [])}
    return found


ESTIMATORS = [
    it for it in public_names().values() if inspect.isclass(it) and issubclass(it, BaseEstimator)
]
