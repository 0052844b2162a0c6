"""What the classifier's search promises."""

import time

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_breast_cancer, make_classification
from sklearn.feature_selection import SelectFromModel
from sklearn.model_selection import KFold, LeaveOneOut, cross_val_score
from sklearn.tree import DecisionTreeClassifier

from evomark.tree import ACOTreeClassifier, export_text
from tests import real_data
from tests.callbacks import OnProgress
from tests.tree import reference

X, Y = make_classification(400, 8, n_informative=5, n_classes=3, flip_y=0.1, random_state=0)


def quick(**options):
    return ACOTreeClassifier(**{"leaf_penalty": 0.0, "max_iter": 20, "random_state": 0} | options)


@st.composite
def tables(draw, most_rows):
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    X = rng.normal(size=(draw(st.integers(2, most_rows)), draw(st.integers(1, 3))))
    X = X.round(draw(st.sampled_from([0, 9])))
    X[rng.random(X.shape) < draw(st.sampled_from([0, 0.2]))] = np.nan
    return X, rng.integers(0, draw(st.integers(2, 4)), len(X)), rng.integers(1, 5, len(X))


@given(tables(30), st.sampled_from([1, 1, 3]))
def test_depth_two_is_optimal(table, min_leaf):
    X, y, weights = table
    model = quick(max_depth=2, min_samples_leaf=min_leaf, max_iter="auto").fit(X, y, weights)
    assert weights[model.predict(X) != y].sum() == reference.fewest_errors(
        X, y, weights, 2, min_leaf
    )


@settings(max_examples=40)
@given(
    tables(300),
    st.sampled_from([None, 1, 3]),
    st.sampled_from([None, 1, 2, 7]),
    st.sampled_from([1, 10]),
    st.sampled_from([0.0, 0.02, "auto"]),
    st.sampled_from(["refined", "paper"]),
)
def test_limits_hold_and_the_tree_describes_its_rows(
    table, depth, leaves, min_leaf, penalty, algorithm
):
    X, y, weights = table
    options = {"max_depth": depth, "max_leaf_nodes": leaves, "min_samples_leaf": min_leaf}
    model = quick(leaf_penalty=penalty, algorithm=algorithm, max_iter=3, **options).fit(
        X, y, weights
    )
    for size, tree in model.trees_.items():
        sized = model.with_leaves(size)
        reached = sized.apply(X)
        assert sized.get_depth() <= (depth or 200)
        assert sized.get_n_leaves() == len(set(reached)) == size <= (leaves or len(X))
        assert_array_equal(np.bincount(reached)[tree.is_leaf], tree.n_node_samples[tree.is_leaf])
        assert tree.n_node_samples.min() >= min(min_leaf, len(X))
        assert 1 - sized.score(X, y, weights) == pytest.approx(model.training_errors_[size])


@pytest.mark.parametrize("limit", [{"max_leaf_nodes": 5}, {"max_leaf_nodes": 40}, {"max_depth": 4}])
def test_one_iteration_is_already_as_good_as_cart(limit, rng):
    weights = rng.random(len(Y))
    cart = DecisionTreeClassifier(random_state=0, **limit).fit(X, Y, weights)
    ours = quick(**{"max_leaf_nodes": None, "max_iter": 1} | limit).fit(X, Y, weights)
    assert ours.score(X, Y, weights) >= cart.score(X, Y, weights)


def test_rows_beyond_those_that_the_colony_sees_still_count(rng):
    X = rng.random((70_000, 3))
    y = (X[:, 0] > 0.5) ^ (X[:, 1] > 0.3)
    model = quick(max_leaf_nodes=4, max_iter=5).fit(X, y)
    assert (model.score(X, y), model.tree_.n_node_samples[0]) == (1, 70_000)


def test_without_caps_the_training_data_is_fitted_exactly():
    assert quick(max_leaf_nodes=None, max_iter=2).fit(X, Y).score(X, Y) == 1


def test_the_penalty_picks_the_best_trade():
    model = quick(leaf_penalty=0.02).fit(X, Y)
    losses = {size: error + 0.02 * size for size, error in model.training_errors_.items()}
    assert 1 < model.get_n_leaves() == min(losses, key=losses.get) < 16


@pytest.mark.parametrize("algorithm", ["refined", "paper"])
@pytest.mark.parametrize("width", [8, 100])
def test_a_seed_gives_one_tree_on_any_number_of_threads(algorithm, width):
    X, y = make_classification(200, width, flip_y=0.3, random_state=0)

    def rules(**options):
        return export_text(
            quick(algorithm=algorithm, max_iter=25, population_size=10, **options).fit(X, y)
        )

    assert rules(n_jobs=1) == rules(n_jobs=2) == rules(n_jobs=8) != rules(random_state=1)


def test_weights_act_as_copies_at_any_scale(rng):
    weights = rng.integers(0, 4, len(Y))
    copied = quick().fit(X.repeat(weights, axis=0), Y.repeat(weights))
    for scale in (1, 0.01, 1e-200):
        assert_allclose(
            quick().fit(X, Y, weights * scale).predict_proba(X), copied.predict_proba(X)
        )


def test_a_balanced_objective_finds_the_rare_class(rng):
    y = (np.arange(1000) < 40).astype(int)
    X = rng.normal(size=(1000, 1)) + 1.5 * y[:, None]
    plain, balanced = (quick(max_depth=1, class_weight=it).fit(X, y) for it in (None, "balanced"))
    assert balanced.predict(X[:40]).mean() > 0.6 > plain.predict(X[:40]).mean()
    by_hand = quick(max_depth=1, class_weight={0: 1, 1: 24}).fit(X, y)
    assert_allclose(balanced.predict_proba(X), by_hand.predict_proba(X))


def test_validation_finds_the_true_size(rng):
    X = rng.random((1500, 4))
    y = ((X[:, 0] > 0.5) & (X[:, 1] > 0.4)) ^ (rng.random(1500) < 0.15)
    model = quick(leaf_penalty="auto", max_iter=60).fit(X, y)
    assert (
        model.get_n_leaves() == min(model.validation_errors_, key=model.validation_errors_.get) == 3
    )
    assert max(model.trees_) == 16


def test_groups_keep_near_copies_from_vouching_for_each_other(rng):
    patients = np.arange(40).repeat(6)
    X = rng.normal(size=(40, 5))[patients] + rng.normal(0, 1e-3, (240, 5))
    model = quick(leaf_penalty="auto")
    assert model.fit(X, patients % 2).validation_errors_[16] < 0.1
    assert model.fit(X, patients % 2, groups=patients.astype(str)).validation_errors_[16] > 0.3
    with pytest.raises(ValueError, match="group on both sides"):
        model.set_params(cv=KFold(5, shuffle=True, random_state=0).split(X)).fit(
            X, patients % 2, groups=patients
        )


def test_a_weak_marker_of_a_rare_class_is_kept(rng):
    y = np.arange(2400) % 4 == 0
    X = np.c_[rng.random(2400) < np.where(y, 0.55, 0.17), rng.random(2400) < 0.5]
    # Using the marker saves hardly any errors, but one leaf would find no case at all.
    model = ACOTreeClassifier(random_state=0).fit(X[:1200], y[:1200])
    assert model.validation_errors_[1] - min(model.validation_errors_.values()) < 0.02
    assert model.predict(X[1200:])[y[1200:]].mean() > 0.2


@pytest.mark.parametrize("cv", [5, LeaveOneOut()])
@pytest.mark.parametrize("class_weight", [None, "balanced"])
def test_a_clear_marker_of_four_cases_is_kept(rng, cv, class_weight):
    y = np.arange(60) < 4
    X = np.c_[rng.normal(size=(60, 3)), 9 * y + rng.random(60)]
    model = ACOTreeClassifier(cv=cv, class_weight=class_weight, random_state=0).fit(X, y)
    assert (model.get_n_leaves(), model.score(X, y)) == (2, 1)


def test_many_rows_of_few_patients_are_no_more_evidence(rng):
    patients, model = np.arange(20).repeat(30), quick(leaf_penalty="auto")
    cohorts = rng.normal(size=(10, 20, 5))[:, patients] + rng.normal(0, 0.1, (10, 600, 5))
    sizes = [model.fit(X, patients % 2, groups=patients).get_n_leaves() for X in cohorts]
    assert sizes.count(1) >= 7
    marked = np.c_[cohorts[0], patients % 2]
    assert model.fit(marked, patients % 2, groups=patients).get_n_leaves() == 2


def test_noise_mostly_gets_one_leaf(rng):
    model = quick(leaf_penalty="auto")
    sizes = [model.fit(rng.random((100, 5)), np.arange(100) % 2).get_n_leaves() for _ in range(10)]
    assert sizes.count(1) >= 7


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_folds_that_run_out_of_time_do_not_discard_a_good_tree(rng):
    X = rng.normal(size=(20_000, 40))
    for seconds in np.geomspace(0.01, 0.1, 12):
        model = ACOTreeClassifier(max_time=seconds, n_jobs=1).fit(X, X[:, 39] > 0)
        assert model.get_n_leaves() > 1


def test_rows_of_weight_zero_are_left_out():
    model = quick(min_samples_leaf=0.1)
    assert export_text(model.fit(X, Y, np.arange(400) < 100)) == export_text(
        model.fit(X[:100], Y[:100])
    )


def test_noise_scores_chance(rng):
    X, y = rng.normal(size=(600, 30)), np.arange(600) % 2
    assert cross_val_score(quick(leaf_penalty="auto"), X, y).mean() == pytest.approx(0.5, abs=0.06)


def test_an_interaction_among_many_features_is_found_and_selected(rng):
    X = rng.normal(size=(400, 100))
    selector = SelectFromModel(quick(max_leaf_nodes=4, max_iter="auto"))
    selector.fit(X, (X[:, 17] > 0) ^ (X[:, 83] > 0))
    assert selector.get_support(indices=True).tolist() == [17, 83]
    assert selector.estimator_.feature_importances_.sum() == pytest.approx(1)
    assert selector.estimator_.pheromone_.argmax() % 100 in (17, 83)


@pytest.mark.parametrize("make", [ACOTreeClassifier, ACOTreeClassifier.paper])
def test_max_time_ends_a_search_that_would_run_for_hours(make, rng):
    X, y = rng.normal(size=(768, 8)), rng.integers(0, 2, 768)
    started = time.perf_counter()
    model = make(max_time=0.2, max_iter=10**8).fit(X, y)
    assert time.perf_counter() - started < 2
    assert min(model.training_errors_.values()) < min(y.mean(), 1 - y.mean())


def test_the_papers_colony():
    X, y = load_breast_cancer(return_X_y=True)
    model = ACOTreeClassifier.paper(random_state=0, max_iter=60).fit(X[:, :10], y)
    history, pheromone = model.history_, model.pheromone_
    assert model.score(X[:, :10], y) > 0.93
    assert np.all(np.diff(history["best_loss"]) <= 0)
    assert history["n_leaves"][0] == 2 < history["n_leaves"][-1]
    assert 0.05 <= pheromone.min() < pheromone.max() <= 1.05
    assert pheromone.mean() == pytest.approx(history["mean_pheromone"][-1])
    assert np.ptp(history["lay_rate"]) > 0 < np.ptp(history["evaporation_rate"])
    assert np.ptp(model.set_params(use_pheromone=False, max_iter=5).fit(X, y).pheromone_) == 0


def test_callbacks_follow_and_stop_the_search():
    class Stop(OnProgress):
        def on_fit_task_end(self, estimator, context):
            return True

    shares, model = [], quick(leaf_penalty="auto")
    rules = export_text(model.fit(X, Y))
    assert export_text(model.set_callbacks(OnProgress(shares.append)).fit(X, Y)) == rules
    assert sum(shares) == pytest.approx(1)
    assert model.set_params(max_iter=200).set_callbacks(Stop(None)).fit(X, Y).n_iter_ == 0


@real_data.needs_data
@pytest.mark.parametrize("name", ["bank", "bidding", "occupancy", "raisin", "segment", "skin"])
def test_proven_optima_of_depth_three(name):
    X, _, y, _ = real_data.uci(name)
    model = quick(max_depth=3, max_iter="auto").fit(X, y)
    assert ((model.predict(X) != y).sum(), True) == real_data.best_known(name, 3)


@given(st.integers(0, 9999), st.integers(2, 12), st.integers(2, 4))
def test_the_seed_is_as_good_as_cart_of_any_size(seed, leaves, classes):
    # Distinct weights leave CART no ties to break by chance.
    rng = np.random.default_rng(seed)
    X, y, weights = (
        rng.random((150, 4), "f4"),
        rng.integers(0, classes, 150),
        rng.uniform(1, 2, 150),
    )
    ours = quick(max_leaf_nodes=leaves, max_iter=1).fit(X, y, weights)
    cart = DecisionTreeClassifier(max_leaf_nodes=leaves).fit(X, y, weights)
    assert ours.score(X, y, weights) >= cart.score(X, y, weights) - 1e-6
