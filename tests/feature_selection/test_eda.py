from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from sklearn.dummy import DummyClassifier
from sklearn.model_selection import GroupKFold
from sklearn.neighbors import KNeighborsClassifier

from evomark.datasets import make_methylation
from evomark.feature_selection import EDASelector, EmptySelectionWarning
from tests.callbacks import OnProgress
from tests.feature_selection import reference

may_be_empty = pytest.mark.filterwarnings("ignore::evomark.feature_selection.EmptySelectionWarning")


def once(*arguments, **options):
    return EDASelector(*arguments, **{"n_resamples": 0, "random_state": 0} | options)


@may_be_empty
@settings(max_examples=15)
@given(st.integers(0, 2**32), st.integers(2, 4))
def test_the_best_panel_of_each_size_is_the_best_by_the_stated_fitness(seed, n_classes):
    rng = np.random.default_rng(seed)
    y = np.arange(50) % 7 % n_classes
    X = (
        rng.normal(size=(50, 7)) + rng.normal(size=(50, 1)) + y[:, None] * rng.normal(size=7)
    ).round(1)
    selector = once(3).fit(X, y)
    for size in (1, 2, 3):
        best = max(reference.panel_fitness(X, y, list(it)) for it in combinations(range(7), size))
        assert selector.panel_fitness_[size] == pytest.approx(best, rel=1e-4, abs=1e-4)
    assert selector.fitness_ == max(selector.panel_fitness_.values())


@pytest.mark.parametrize(
    "design",
    [{}, {"module_size": 3}, {"case_share": 0.25}, {"block_size": 4}, {"n_features": 20_000}],
    ids=str,
)
def test_planted_modules_are_found(design):
    cohorts = [make_methylation(random_state=seed, **design) for seed in range(50, 54)]
    assert np.mean([once().fit(X, y).support_[planted] for X, y, planted in cohorts]) >= 0.9


def test_partners_need_not_be_neighbours(rng):
    X, y, planted = make_methylation(random_state=1)
    order = rng.permutation(2000)
    X[rng.random(X.shape) < 0.01] = np.nan
    assert set(order[once().fit(X[:, order], y).support_]) >= set(planted)


def test_stability_tells_markers_from_chance():
    X, y, planted = make_methylation(n_features=500, random_state=0)
    selector = EDASelector(random_state=0).fit(X, y)
    assert selector.stability_[planted].min() >= 0.8
    assert_array_equal(selector.support_, once().fit(X, y).support_)
    with pytest.warns(EmptySelectionWarning):
        selector.fit(*make_methylation(n_features=500, effect=0, random_state=0)[:2])
    assert selector.stability_.max() < 0.6


def test_the_search_is_exposed():
    X, y, _ = make_methylation(n_features=500, random_state=0)
    selector = once().fit(X, y)
    history, tree = selector.history_, selector.dependency_tree_
    assert np.all(np.diff(history["max_fitness"]) >= 0)
    assert history["mean_fitness"][-1] > history["mean_fitness"][0]
    assert history["max_size"].max() == 10
    assert [len(panel) for panel in selector.panels_.values()] == list(range(1, 11))
    assert (
        len(set(tree["child"])) == len(tree["child"]) == len({*tree["parent"], *tree["child"]}) - 1
    )


def test_copies_of_one_marker_do_not_crowd_out_the_others(rng):
    y = np.arange(200) % 2
    X = rng.normal(size=(200, 500))
    X[:, :12] = (X[:, 0] + 1.5 * y)[:, None] + 0.2 * X[:, 100:112]
    X[:, 20:25] += y[:, None]
    assert once().fit(X, y).support_[20:25].all()


def test_every_class_gets_a_marker(rng):
    y = np.arange(200) % 4
    X = rng.normal(size=(200, 300))
    X[y == 0, :30] += 4
    X[y == 1, 100] += 2
    X[y == 2, 200] += 2
    assert {100, 200} <= set(once(5).fit(X, y).get_support(indices=True))


def test_repeats_of_a_patient_are_no_extra_evidence(rng):
    X, y = rng.normal(size=(30, 200)), np.arange(30) % 2
    patients = np.arange(30).repeat(5)
    assert once().fit(X[patients], y[patients]).support_.sum() == 10
    with pytest.warns(EmptySelectionWarning):
        grouped, single = once().fit(X[patients], y[patients], patients), once().fit(X, y)
    assert_array_equal(grouped.support_, single.support_)


def test_the_papers_search_shrinks_from_half_of_the_features(rng):
    y = np.arange(60) % 2
    X = rng.random((60, 200))
    X[:, 17] = y + 0.5 * X[:, 17]
    selector = EDASelector.paper(random_state=0).fit(X, y)
    assert selector.history_["mean_size"][0] == pytest.approx(100, abs=3)
    assert selector.support_[17]
    assert selector.fitness_ == pytest.approx(1 - selector.support_.sum() / 200)
    assert selector.history_["mean_size"][-1] < 20


@may_be_empty
@pytest.mark.parametrize("algorithm", ["refined", "paper"])
def test_any_estimator_can_be_the_fitness(algorithm, rng):
    X = rng.normal(size=(150, 8))
    options = {"estimator": KNeighborsClassifier(), "scoring": "roc_auc", "n_jobs": 1}
    selector = once(3, algorithm=algorithm, n_generations=5, **options).fit(
        X, X[:, 2] * X[:, 5] > 0
    )
    assert selector.get_support(indices=True).tolist() == [2, 5]


@may_be_empty
@pytest.mark.parametrize("as_generator", [False, True])
def test_no_patient_is_on_both_sides_of_an_inner_split(as_generator):
    class Remembers(DummyClassifier):
        def fit(self, X, y):
            self.seen_ = set(X[:, 0])
            return super().fit(X, y)

    shared = []

    def overlap(model, X, y):
        shared.append(len(model.seen_ & set(X[:, 0])))
        return 0.5

    patients, y = np.arange(20).repeat(2), np.arange(40) % 2
    X = np.tile(patients[:, None], 3).astype(float)
    cv = GroupKFold(4).split(X, y, patients) if as_generator else 4
    once(estimator=Remembers(), scoring=overlap, cv=cv, n_resamples=2, n_jobs=1).fit(X, y, patients)
    assert set(shared) == {0}


def test_an_error_in_the_users_scorer_reaches_them(rng):
    X, y = rng.random((20, 3)), np.arange(20) % 2
    with pytest.raises(ZeroDivisionError):
        once(estimator=DummyClassifier(), scoring=lambda *_: 1 / 0, n_jobs=1).fit(X, y)
    with pytest.raises(ValueError, match="not finite"):
        once(estimator=DummyClassifier(), scoring=lambda *_: np.nan, n_jobs=1).fit(X, y)


@pytest.mark.parametrize("estimator", [None, DummyClassifier()])
def test_progress_reaches_its_end(estimator):
    shares, (X, y, _) = [], make_methylation(n_features=30, random_state=0)
    selector = once(
        estimator=estimator, n_resamples=2, n_generations=2, population_size=4, n_jobs=1
    )
    selector.set_callbacks(OnProgress(shares.append)).fit(X, y)
    assert shares == [0.25] * 4


@pytest.mark.parametrize(
    "options",
    [
        {"max_features": 0},
        {"max_features": 201},
        {"population_size": 1},
        {"tournament_size": 500},
        {"smoothing": 2},
        {"n_resamples": -1},
        {"algorithm": "ga"},
    ],
    ids=str,
)
def test_a_bad_parameter_is_named(options, rng):
    with pytest.raises(ValueError, match=next(iter(options))):
        EDASelector(**options).fit(rng.random((20, 300)), np.arange(20) % 2)
