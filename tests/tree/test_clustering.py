import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score, davies_bouldin_score, silhouette_score

from evomark.evaluation import dunn_index
from evomark.tree import ACOTreeClustering, export_text

INDICES = {
    "silhouette": silhouette_score,
    "davies_bouldin": davies_bouldin_score,
    "dunn": dunn_index,
}
CENTRES = [[0, 0, 0], [20, 0, 0], [0, 20, 0], [20, 20, 0]]


@given(st.integers(0, 999), st.integers(4, 300), st.integers(1, 9), st.sampled_from("CF"))
def test_the_dunn_index_follows_its_definition(seed, rows, columns, order):
    rng = np.random.default_rng(seed)
    X = np.asarray(rng.normal(size=(rows, columns)), order=order)
    labels = rng.permutation(np.resize(list("abc"), rows))
    distances, same = cdist(X, X), labels[:, None] == labels
    assert dunn_index(X, labels) == pytest.approx(distances[~same].min() / distances[same].max())
    with pytest.raises(ValueError, match="two clusters"):
        dunn_index(X, np.zeros(rows))


@settings(max_examples=30)
@given(st.integers(0, 999), st.sampled_from(list(INDICES)), st.sampled_from(["refined", "paper"]))
def test_the_reported_index_is_the_real_one(seed, index, algorithm):
    X = np.random.default_rng(seed).normal(size=(80, 2)).round(1) * 1e3
    options = {"index": index, "algorithm": algorithm, "min_samples_leaf": 5, "max_depth": 3}
    model = ACOTreeClustering(max_iter=4, random_state=seed, **options).fit(X)
    assert model.index_ == pytest.approx(INDICES[index](X, model.labels_), rel=1e-4)
    assert np.bincount(model.labels_).min() >= 5
    assert model.get_depth() <= 3
    for size, value in model.indices_.items():
        assert value == pytest.approx(
            INDICES[index](X, model.with_leaves(size).predict(X)), rel=1e-4
        )


@pytest.mark.parametrize(
    ("make", "index"),
    [
        *((ACOTreeClustering, index) for index in INDICES),
        (ACOTreeClustering.paper, "davies_bouldin"),
    ],
)
def test_clear_clusters_are_found_and_counted(make, index):
    X, y = make_blobs(200, centers=CENTRES, random_state=0)
    model = make(index=index, random_state=0, max_iter=60).fit(X)
    assert (model.n_clusters_, adjusted_rand_score(y, model.labels_)) == (4, 1)
    assert export_text(model).count("(50 rows)") == 4


def test_a_large_table_is_labelled_whole():
    X, y = make_blobs(100_000, centers=CENTRES, random_state=0)
    model = ACOTreeClustering(4, random_state=0, max_iter=5).fit(X)
    assert adjusted_rand_score(y, model.labels_) > 0.999
    assert_array_equal(model.labels_, model.predict(X))
    assert model.tree_.n_node_samples[0] == 100_000


def test_standardising_frees_the_result_from_units_and_threads():
    X, _ = make_blobs(150, random_state=1)
    first, second = (
        ACOTreeClustering(standardize=True, random_state=0, max_iter=9, n_jobs=n_jobs).fit(
            X * units
        )
        for n_jobs, units in ((1, 1), (2, [2.0**-600, 2.0**600]))
    )
    assert_array_equal(first.labels_, second.labels_)


@pytest.mark.parametrize(
    ("X", "options", "message"),
    [
        (np.ones((9, 2)), {}, "1 distinct rows"),
        (np.eye(3), {"n_clusters": 5}, "into 5 clusters"),
        ([[0], [np.nan]], {}, "NaN"),
        (np.eye(3), {"index": "gap"}, "index must"),
        (np.eye(3), {"max_clusters": 1}, "max_clusters"),
    ],
)
def test_impossible_requests_are_named(X, options, message):
    with pytest.raises(ValueError, match=message):
        ACOTreeClustering(**options).fit(X)
