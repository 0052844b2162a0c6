import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

from evomark.feature_selection import CFSSelector, EDASelector

pytestmark = pytest.mark.filterwarnings("ignore::evomark.feature_selection.EmptySelectionWarning")

Y = np.arange(40) % 2
WIDE = np.random.default_rng(0).normal(size=(40, 3000)) + Y[:, None] * (np.arange(3000) < 40)


@pytest.fixture(
    params=[
        CFSSelector(max_features=5),
        EDASelector(5, n_resamples=4, random_state=0),
        EDASelector.paper(max_features=5, n_generations=15, random_state=0),
    ],
    ids=["cfs", "eda", "paper"],
)
def selector(request):
    return clone(request.param)


def chosen(selector, X, y=Y):
    return selector.fit(X, y).get_support(indices=True).tolist()


def test_the_cap_holds(selector):
    assert 1 <= len(chosen(selector, WIDE)) <= 5


def test_threads_units_and_layout_change_nothing(selector):
    expected = chosen(selector.set_params(n_jobs=1), WIDE)
    stability = getattr(selector, "stability_", None)
    for n_jobs, X in ((2, WIDE * 1e-9), (8, np.asfortranarray(WIDE))):
        assert chosen(selector.set_params(n_jobs=n_jobs), X) == expected
        assert_array_equal(getattr(selector, "stability_", None), stability)


def test_a_lone_signal_is_returned_by_index_and_name(selector):
    frame = pd.DataFrame(WIDE[:, 200:230], index=np.arange(40) + 7).add_prefix("cg")
    frame["cg17"] += 9 * Y
    selector.set_params(max_features=1)
    assert chosen(selector, frame, pd.Series(Y, index=np.arange(40)[::-1])) == [17]
    assert selector.get_feature_names_out().tolist() == ["cg17"]


def test_columns_that_are_constant_or_missing_within_a_fold(selector):
    X = np.zeros((40, 4))
    X[0, 0], X[:, 1], X[:, 3] = 1, np.nan, WIDE[:, 99] + 9 * Y
    assert cross_val_score(make_pipeline(selector, LogisticRegression()), X, Y).min() == 1


def test_bad_input_is_named(selector):
    with pytest.raises(ValueError, match="one class"):
        selector.fit(WIDE, np.ones(40))
    with pytest.raises(ValueError, match="infinity in row 0, column 3000"):
        selector.fit(np.c_[WIDE, np.full(40, np.inf)], Y)
