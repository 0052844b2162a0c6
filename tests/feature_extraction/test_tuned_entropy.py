from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.callback import ProgressBar
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from evomark.datasets import make_spectra
from evomark.entropy import entropy_surface
from evomark.feature_extraction import EntropyFeatures, GAMultiscaleEntropy
from evomark.pipelines import make_entropy_pipeline
from tests import real_data
from tests.callbacks import OnProgress

pytestmark = pytest.mark.filterwarnings("ignore::evomark.entropy.UndefinedEntropyWarning")

X, Y = make_spectra(30, 600, random_state=0)
GRID = {"m_range": (1, 3), "r_range": (0.001, 1.0), "n_tolerances": 4, "scale_range": (1, 4)}
AXES = ([1, 2, 3], [0.001, 0.01, 0.1, 1.0], [1, 2, 3, 4])


def paper_fitness(columns, y):
    means = [columns[y == label].mean(axis=0) for label in np.unique(y)]
    return np.mean([((a - b) ** 2).sum() for a, b in combinations(means, 2)])


def joint_fitness(columns, y):
    standardised = columns / columns.std(axis=0).clip(1e-6)
    groups = [standardised[y == label] for label in np.unique(y)]
    within = np.mean([np.atleast_2d(np.cov(group.T, ddof=0)) for group in groups], axis=0)
    inverse = np.linalg.inv(within + 15 / len(y) * np.eye(columns.shape[1]))
    gaps = [a.mean(axis=0) - b.mean(axis=0) for a, b in combinations(groups, 2)]
    return np.mean([np.log1p(gap @ inverse @ gap / 4) for gap in gaps])


FITNESS = {"joint": joint_fitness, "paper": paper_fitness}


def feasible_columns(X, measure="sample"):
    columns = entropy_surface(X, *AXES, measure=measure).reshape(len(X), -1).T
    pairs = zip(product(*AXES), columns, strict=True)
    return {triple: column[:, None] for triple, column in pairs if np.isfinite(column).all()}


@settings(max_examples=25)
@given(
    st.integers(0, 999),
    st.integers(2, 4),
    st.sampled_from(list(FITNESS)),
    st.sampled_from(["sample", "approximate"]),
)
def test_the_exhaustive_search_maximises_the_stated_fitness(seed, n_classes, objective, measure):
    X, y = make_spectra(19, 300, n_classes=n_classes, random_state=seed)
    fitness = {it: FITNESS[objective](col, y) for it, col in feasible_columns(X, measure).items()}
    options = {"objective": objective, "measure": measure, "search": "exhaustive", **GRID}
    search = GAMultiscaleEntropy(1, **options).fit(X, y)
    assert tuple(search.parameters_[0]) == max(fitness, key=fitness.get)
    best = [max(value for it, value in fitness.items() if it[2] == scale) for scale in AXES[2]]
    assert_allclose(search.curves_["fitness"], best)
    columns = search.set_params(n_components=3).fit_transform(X, y)
    assert search.fitness_ == pytest.approx(FITNESS[objective](columns, y))


def test_no_single_swap_improves_the_joint_choice():
    search = GAMultiscaleEntropy(3, search="exhaustive", **GRID)
    chosen = search.fit_transform(X, Y)
    for triple, column in feasible_columns(X).items():
        if list(triple) not in search.parameters_.tolist():
            for kept in combinations(range(3), 2):
                rival = joint_fitness(np.hstack([chosen[:, kept], column]), Y)
                assert rival <= search.fitness_ + 1e-12


@pytest.mark.parametrize("objective", FITNESS)
@pytest.mark.parametrize("method", ["ga", "ecga", "islands"])
@pytest.mark.parametrize(("last_scale", "hits"), [(10, 9), (20, 8)])
def test_searches_find_the_grids_optimum(method, objective, last_scale, hits):
    options = {"objective": objective, "scale_range": (1, last_scale), "n_tolerances": 40}
    grid = GAMultiscaleEntropy(1, search="exhaustive", **options).fit(X, Y)
    searches = [GAMultiscaleEntropy(1, search=method, random_state=n, **options) for n in range(10)]
    assert sum(it.fit(X, Y).fitness_ == grid.fitness_ for it in searches) >= hits


@pytest.mark.parametrize("method", ["ga", "ecga", "islands", "random"])
def test_a_seed_gives_one_result_on_any_number_of_threads(method):
    def history(seed, n_jobs):
        search = GAMultiscaleEntropy(2, search=method, random_state=seed, n_jobs=n_jobs).fit(X, Y)
        return [*search.history_["mean_fitness"], *search.parameters_.ravel()]

    assert_array_equal(history(0, 1), history(0, 2))
    assert_array_equal(history(0, 1), history(0, 8))
    assert history(0, 1) != history(1, 1)


def test_the_papers_view():
    search = GAMultiscaleEntropy.paper(random_state=0)
    columns = search.fit_transform(X, Y)
    groups = [columns[label == Y] for label in (0, 1)]
    assert_allclose(search.group_means_, [group.mean(axis=0) for group in groups])
    assert_allclose(search.group_sds_, [group.std(axis=0, ddof=1) for group in groups])
    assert search.distance_ == pytest.approx(np.sqrt(paper_fitness(columns, Y)))
    curves = search.curves_
    assert set(search.parameters_[:, 2]) == set(curves["scale"][np.argsort(-curves["fitness"])[:5]])
    assert curves["distance"] == pytest.approx(np.linalg.norm(np.diff(curves["mean"], axis=0)))
    assert_array_equal(search.history_["generation"], np.arange(500))
    assert np.all(np.diff(search.history_["best_fitness"]) >= 0)


def test_the_informative_channel_is_found(rng):
    y = np.arange(40) % 2
    signals = rng.normal(size=(40, 3, 500))
    signals[y == 1, 2] += np.roll(signals[y == 1, 2], 1, axis=1)
    search = GAMultiscaleEntropy(2, random_state=0).fit(signals, y)
    assert search.channels_.tolist() == [2, 2]
    assert all(name.startswith("ch2_sampen_m") for name in search.get_feature_names_out())
    assert_allclose(search.transform(signals)[y == 1].mean(axis=0), search.group_means_[1])


def test_absolute_ranges_follow_the_units():
    plain, scaled = (
        GAMultiscaleEntropy(relative=False, random_state=0).fit(X * unit, Y) for unit in (1, 1e-6)
    )
    assert_allclose(scaled.parameters_, plain.parameters_ * [1, 1e-6, 1])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"m_range": (5, 2)}, "m_range is empty"),
        ({"m_range": (1, 300)}, "m must be 1 to 256"),
        ({"m_range": 3}, "m_range must be None or a pair"),
        ({"r_range": (0, 1)}, "r_range must be above 0"),
        ({"r_range": (1e-12, 1e-11)}, "r is too small"),
        ({"scale_range": (0, 4)}, "scale_range"),
        ({"scale_range": (400, 10**9)}, "too short"),
        ({"n_components": 0}, "n_components"),
        ({"n_components": 49, **GRID}, "48 triples"),
        ({"population_size": 1}, "population_size"),
        ({"n_generations": 0}, "n_generations"),
        ({"n_islands": 9}, "n_islands"),
        ({"mutation_rate": 1.5}, "mutation_rate"),
        ({"search": "annealing"}, "search must"),
        ({"objective": None}, "objective must"),
    ],
)
def test_impossible_settings_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        GAMultiscaleEntropy(**options).fit(X, Y)


@pytest.mark.parametrize(
    ("y", "message"),
    [
        (np.zeros(30), "only one class"),
        (Y[:-1], "30 rows but y has 29"),
        (np.linspace(0, 1, 30), "continuous"),
        (np.array(["a", "b"] * 14 + [None, "a"]), "missing label .* row 28"),
        (None, "requires y"),
    ],
)
def test_bad_labels_are_named(y, message):
    with pytest.raises(ValueError, match=message):
        GAMultiscaleEntropy().fit(X, y)


class StopAtOnce(OnProgress):
    def on_fit_task_end(self, estimator, context):
        return True


def test_callbacks_follow_stop_and_abort_the_search():
    shares = []
    search = GAMultiscaleEntropy(random_state=0)
    unwatched = search.fit(X, Y).parameters_
    assert_array_equal(
        search.set_callbacks(OnProgress(shares.append)).fit(X, Y).parameters_, unwatched
    )
    assert (len(shares), sum(shares)) == (30, pytest.approx(1))
    search.set_callbacks(StopAtOnce(None)).fit(X, Y)
    assert (len(search.history_["generation"]), len(search.parameters_)) == (1, 5)
    with pytest.raises(ZeroDivisionError):
        search.set_callbacks(OnProgress(lambda share: share / 0)).fit(X, Y)


def test_scikit_learns_progress_bar_reaches_the_search(capsys):
    make_entropy_pipeline()[:2].set_callbacks(ProgressBar()).fit(X, Y)
    assert "GAMultiscaleEntropy" in capsys.readouterr().out


def auc(transformer, X, y):
    model = make_pipeline(transformer, StandardScaler(), LogisticRegression(max_iter=1000))
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    return cross_val_score(model, X, y, cv=folds, scoring="roc_auc_ovr").mean()


def test_labels_without_information_score_chance():
    cohorts = [make_spectra(60, 500, effect=0, random_state=seed) for seed in range(6)]
    scores = [auc(GAMultiscaleEntropy(random_state=0), *cohort) for cohort in cohorts]
    assert np.mean(scores) == pytest.approx(0.5, abs=0.08)


@real_data.needs_data
@pytest.mark.parametrize("load", [real_data.bonn, real_data.rr])
def test_the_defaults_beat_textbook_entropy_on_other_signals(load):
    assert auc(GAMultiscaleEntropy(random_state=0), *load()) > auc(EntropyFeatures(), *load())
