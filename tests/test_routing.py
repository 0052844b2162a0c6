"""With metadata routing on, groups and weights reach every estimator that takes them."""

import inspect

import numpy as np
import pytest
import sklearn
from numpy.testing import assert_array_equal
from sklearn.base import clone
from sklearn.dummy import DummyClassifier
from sklearn.exceptions import UnsetMetadataPassedError
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_validate
from sklearn.pipeline import Pipeline

from tests.public import ESTIMATORS

pytestmark = pytest.mark.filterwarnings("ignore::evomark.feature_selection.EmptySelectionWarning")

RANDOM = np.random.default_rng(0)
Y = np.arange(48) % 2
X = np.exp(RANDOM.normal(size=(48, 200)) + Y[:, None] * np.sin(np.arange(200)))
METADATA = {"groups": np.arange(48) // 4, "sample_weight": RANDOM.uniform(0.1, 9, 48)}
SPLIT = {"groups": METADATA["groups"]}
QUICK = {
    "r": 0.5,
    "random_state": 0,
    "fs": 100,
    "max_iter": 2,
    "n_generations": 2,
    "n_resamples": 2,
}


@pytest.fixture(autouse=True)
def routing():
    with sklearn.config_context(enable_metadata_routing=True):
        yield


def taken_by(kind):
    return [name for name in METADATA if name in inspect.signature(kind.fit).parameters]


def quick(kind):
    return kind(**{name: it for name, it in QUICK.items() if name in kind().get_params()})


class Witness(DummyClassifier):
    """Keeps what the step before it returned from fit_transform."""

    def fit(self, X, y, sample_weight=None):
        self.seen_ = X
        return super().fit(X, y, sample_weight)


def outcome(step):
    """What a fit decided, in enough detail to show whether the metadata arrived."""
    if hasattr(step, "predict"):
        return np.r_[step.predict(X), list(getattr(step, "validation_errors_", {}).values())]
    return np.r_[step.transform(X).ravel(), getattr(step, "stability_", [])]


def pipeline_of(step):
    last = Witness().set_fit_request(sample_weight=False)
    return Pipeline([("step", step), *[("last", last)] * hasattr(step, "transform")])


def score(estimator, X, y):
    return 0.0


def through_pipeline(pipeline, metadata):
    return clone(pipeline).fit(X, Y, **metadata), np.arange(len(Y))


def through_cross_validate(pipeline, metadata):
    options = {"scoring": score, "return_estimator": True, "return_indices": True}
    result = cross_validate(pipeline, X, Y, cv=GroupKFold(2), params=SPLIT | metadata, **options)
    return result["estimator"][0], result["indices"]["train"][0]


def through_grid_search(pipeline, metadata):
    search = GridSearchCV(pipeline, {}, cv=GroupKFold(2), scoring=score, error_score="raise")
    return search.fit(X, Y, **SPLIT | metadata).best_estimator_, np.arange(len(Y))


def fit_directly(step, rows, names):
    """Fit as a pipeline would, and return all that came of it."""
    step, metadata = clone(step), {name: METADATA[name][rows] for name in names}
    if hasattr(step, "transform"):
        return np.r_[step.fit_transform(X[rows], Y[rows], **metadata).ravel(), outcome(step)]
    return outcome(step.fit(X[rows], Y[rows], **metadata))


@pytest.mark.parametrize("route", [through_pipeline, through_cross_validate, through_grid_search])
@pytest.mark.parametrize("kind", ESTIMATORS)
def test_a_routed_fit_is_the_direct_fit(kind, route):
    step, names = quick(kind), taken_by(kind)
    if names:
        step.set_fit_request(**dict.fromkeys(names, True))
    fitted, rows = route(pipeline_of(step), {name: METADATA[name] for name in names})
    routed = np.r_[np.ravel(getattr(fitted[-1], "seen_", [])), outcome(fitted[0])]
    assert_array_equal(routed, fit_directly(step, rows, names))
    for lost in names:
        assert not np.array_equal(routed, fit_directly(step, rows, set(names) - {lost}))


@pytest.mark.parametrize(
    ("kind", "name"), [(it, name) for it in ESTIMATORS for name in taken_by(it)]
)
def test_metadata_that_was_not_requested_is_refused(kind, name):
    with pytest.raises(UnsetMetadataPassedError, match=name):
        pipeline_of(quick(kind)).fit(X, Y, **{name: METADATA[name]})
