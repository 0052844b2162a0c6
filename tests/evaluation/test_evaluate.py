import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm
from sklearn import metrics
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.feature_selection import SelectFpr, SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, KFold, ShuffleSplit
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

from evomark import pipelines
from evomark.evaluation import evaluate
from evomark.evaluation._scores import HeldOut, _areas, intervals, point_scores


@pytest.fixture
def cohort(rng):
    y = np.arange(60) % 2
    X = rng.normal(size=(60, 8))
    X[:, 3] += 3 * y
    return X, np.array(["case", "control"])[y]


@given(st.integers(0, 999), st.integers(2, 4))
def test_scores_equal_scikit_learns(seed, count):
    rng = np.random.default_rng(seed)
    y, scores = np.arange(30) % count, rng.integers(0, 4, (30, count)).astype(float)
    predicted, times = scores.argmax(1), rng.integers(1, 4, (1, 30))
    found = point_scores(y, [HeldOut(predicted, scores)], 1 if count == 2 else None)
    assert found["accuracy"] == pytest.approx(metrics.accuracy_score(y, predicted))
    assert found["mcc"] == pytest.approx(metrics.matthews_corrcoef(y, predicted))
    assert found["balanced_accuracy"] == pytest.approx(
        metrics.balanced_accuracy_score(y, predicted)
    )
    areas = [metrics.roc_auc_score(y == it, scores[:, it]) for it in range(count)]
    assert found["roc_auc"] == pytest.approx(areas[1] if count == 2 else np.mean(areas))
    area = metrics.roc_auc_score(y == 1, scores[:, 1], sample_weight=times[0])
    assert _areas(y == 1, scores[:, 1], np.arange(30), times) == pytest.approx([area])


def test_scores_that_are_nan_are_refused():
    class Broken(LogisticRegression):
        def predict_proba(self, X):
            return np.full((len(X), 2), np.nan)

    with pytest.raises(ValueError, match="Broken gave NaN"):
        evaluate(Broken(), np.eye(20), np.arange(20) % 2)


def test_the_positive_class_is_stated_and_can_be_set(cohort):
    usual, other = (
        evaluate(LogisticRegression(), cohort[0][:, 2:4], cohort[1], random_state=0, **it)
        for it in ({}, {"positive_class": "case"})
    )
    assert (usual.positive_class, other.positive_class) == ("control", "case")
    held = other.predictions
    recall = metrics.recall_score(held["label"], held["predicted"], pos_label="case")
    assert other.scores["sensitivity"] == usual.scores["specificity"] == pytest.approx(recall)


def test_markers_batches_and_permutations(cohort):
    X, y = cohort
    model = make_pipeline(SelectKBest(k=1), LogisticRegression())
    batch = np.argsort(np.argsort(y, kind="stable"))
    result = evaluate(model, X, y, n_repeats=1, n_permutations=9, batch=batch, random_state=0)
    assert result.marker_frequency.to_dict() == {"x3": 1}
    assert result.p_value == 0.1
    assert result.batch_scores["accuracy"] > 0.9
    assert result.baselines["logistic"]["accuracy"] > 0.8
    assert result.baselines["majority"]["accuracy"] == 0.5


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("method", ["entropy", "tree", "module", "peptide", "ecg", "eeg"])
def test_near_copies_of_noise_score_chance(rng, method):
    X = np.exp(rng.normal(size=(80, 200)).repeat(2, axis=0) + rng.normal(0, 0.01, (160, 200)))
    groups = np.arange(80).repeat(2)
    quick = {"eeg": {"fs": 100}, "module": {"n_resamples": 0}}.get(method, {})
    model = getattr(pipelines, f"make_{method}_pipeline")(**quick)
    result = evaluate(model, X, groups % 2, groups=groups, cv=3, n_repeats=1, random_state=0)
    assert 0.3 < result.scores["balanced_accuracy"] < 0.66


def test_identical_rows_stay_together_by_default(rng):
    X, y = rng.normal(size=(60, 5)).repeat(3, axis=0), np.arange(60).repeat(3) % 2
    joined, split = (
        evaluate(KNeighborsClassifier(1), X, y, join_duplicates=it, random_state=0)
        for it in (True, False)
    )
    assert joined.n_units == 60
    assert joined.scores["accuracy"] < 0.7 < 0.9 < split.scores["accuracy"]


class NeedsGroups(TransformerMixin, BaseEstimator):
    def fit(self, X, y, groups=None):
        assert len(set(zip(X[:, 0], groups, strict=True))) == len(set(groups)) == len(X) // 2
        return self

    def transform(self, X):
        return X


class RefusesSeenPatients(ClassifierMixin, BaseEstimator):
    def fit(self, X, y):
        self.seen_, self.classes_ = X[:, 0], np.unique(y)
        return self

    def predict(self, X):
        assert not np.isin(X[:, 0], self.seen_).any()
        return self.classes_[np.zeros(len(X), int)]


def test_groups_reach_inner_steps(rng):
    groups = np.tile(np.arange(30), 2)
    search = GridSearchCV(RefusesSeenPatients(), {}, cv=3, error_score="raise")
    X = np.c_[groups, rng.normal(size=60)]
    result = evaluate(make_pipeline(NeedsGroups(), search), X, groups % 2, groups=groups)
    assert result.n_units == 30


@pytest.mark.filterwarnings("ignore:No features")
def test_folds_that_select_nothing_score_chance(cohort):
    with pytest.warns(UserWarning, match="15 of 15 folds selected nothing"):
        result = evaluate(make_pipeline(SelectFpr(alpha=0), LogisticRegression()), *cohort)
    assert result.scores["roc_auc"] == 0.5


@pytest.mark.parametrize("copies", [1, 4])
def test_intervals_cover_a_known_rule(rng, copies):
    units, covered = np.arange(60).repeat(copies), []
    y = units % 2
    for _ in range(100):
        values = rng.normal(size=60)[units] + 2 * y - 1
        passes = [HeldOut((values > 0).astype(int), np.c_[-values, values])]
        found = intervals(y, units, passes, 1, point_scores(y, passes, 1))
        truth = {"accuracy": norm.cdf(1), "roc_auc": norm.cdf(2**0.5)}
        covered.append([found[key][0] <= it <= found[key][1] for key, it in truth.items()])
    assert np.mean(covered, axis=0).min() >= 0.9
    assert np.ptp(found["accuracy"]) < 0.35


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cv": ShuffleSplit(3)}, "exactly once"),
        ({"cv": 31}, "has 30 independent samples"),
        ({"positive_class": "ill"}, "one of two classes"),
        ({"batch": [1, 2]}, "60 rows"),
        ({"cv": KFold(3), "groups": np.arange(60) % 20}, "group"),
    ],
)
@pytest.mark.filterwarnings("ignore:The groups parameter")
def test_bad_options_are_named(cohort, options, message):
    with pytest.raises(ValueError, match=message):
        evaluate(LogisticRegression(), *cohort, **options)
