"""scikit-learn's own checks, on every public estimator with its default parameters."""

import importlib
import inspect
import pkgutil

import pytest
from sklearn.base import BaseEstimator, clone
from sklearn.utils.estimator_checks import parametrize_with_checks

import evomark
from evomark.feature_extraction import EEGFeatures
from evomark.feature_extraction._base import EntropyTransformer
from evomark.preprocessing import BinProbabilityEncoder


def public_estimators():
    for package in pkgutil.iter_modules(evomark.__path__, "evomark."):
        if package.ispkg:
            module = importlib.import_module(package.name)
            for _, member in inspect.getmembers(module, inspect.isclass):
                if issubclass(member, BaseEstimator):
                    yield member()


@pytest.mark.filterwarnings("ignore")
@parametrize_with_checks(list(public_estimators()))
def test_estimator(estimator, check):
    try:
        check(estimator)
    except (ValueError, AssertionError) as error:
        too_short = "too short" in f"{error} {error.__cause__}"
        if too_short and isinstance(estimator, EntropyTransformer | EEGFeatures):
            pytest.xfail("a few points are too short; see test_signal_contract.py")
        cross_fitted = "fit_transform and transform outcomes not consistent" in str(error)
        if cross_fitted and isinstance(estimator, BinProbabilityEncoder):
            check(clone(estimator).set_params(cv=None))
            pytest.xfail("fit_transform is cross-fitted on purpose; without that the check passes")
        raise
