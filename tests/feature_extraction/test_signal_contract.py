"""What every signal transformer promises, on signals long enough to measure."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

from evomark.datasets import make_spectra
from evomark.feature_extraction import EntropyFeatures, GAMultiscaleEntropy

X, Y = make_spectra(20, 400, random_state=0)


@pytest.fixture(
    params=[EntropyFeatures(r=0.3, scales=3), GAMultiscaleEntropy(2, random_state=0)],
    ids=lambda it: type(it).__name__,
)
def transformer(request):
    return clone(request.param)


def test_fit_transform_pickle_and_row_order_agree(transformer):
    expected = clone(transformer).fit_transform(X, Y)
    restored = pickle.loads(pickle.dumps(transformer.fit(X, Y)))
    assert_array_equal(restored.transform(X[::-1]), expected[::-1])
    assert_array_equal(restored.transform(X[3:4]), expected[3:4])


def test_frames_are_matched_by_position_and_keep_their_index(transformer):
    frame = pd.DataFrame(X, index=np.arange(20) + 50).add_prefix("t")
    labels = pd.Series(np.array(["a", "b"])[Y], index=np.arange(20)[::-1])
    table = clone(transformer).set_output(transform="pandas").fit_transform(frame, labels)
    assert_array_equal(table, transformer.fit_transform(X, Y))
    assert table.index.equals(frame.index)
    assert list(table) == list(transformer.get_feature_names_out())


def test_units_do_not_change_the_result(transformer):
    assert_array_equal(transformer.fit_transform(X * 1024, Y), transformer.fit_transform(X, Y))


@pytest.mark.parametrize("channels", [(), (2,)])
def test_rows_may_differ_in_length(transformer, rng, channels):
    rows = [rng.normal(size=(*channels, 600 + 7 * row)) for row in range(20)]
    values = transformer.fit(X, Y).fit_transform(rows, Y)
    assert_array_equal(transformer.transform(rows[4][None]), values[4:5])


def test_a_list_of_equal_rows_fixes_no_length_and_keeps_its_masks(transformer):
    transformer.fit(list(X), Y)
    assert_array_equal(transformer.transform([X[0, :390]]), transformer.transform(X[:1, :390]))
    with pytest.raises(ValueError, match="NaN"):
        transformer.transform(list(np.ma.masked_greater(X, 20)))


def test_gaps_are_refused_or_skipped(transformer):
    gappy = X.copy()
    gappy[5, 9] = np.nan
    for call in (lambda: clone(transformer).fit(gappy, Y), lambda: transformer.transform(gappy)):
        transformer.fit(X, Y)
        with pytest.raises(ValueError, match="row 5 has NaN at position 9"):
            call()
    assert np.isfinite(transformer.set_params(nan_policy="omit").fit_transform(gappy, Y)).all()


@pytest.mark.parametrize(
    ("data", "message"),
    [(X[:, :2], "too short"), (X[0], "2D array"), (X[:, None, None], "4 dimensions")],
)
def test_bad_shapes_are_refused_and_leave_nothing_fitted(transformer, data, message):
    with pytest.raises(ValueError, match=message):
        transformer.fit(X, Y).fit(data, Y)
    with pytest.raises(NotFittedError):
        transformer.transform(X)


def test_transform_wants_the_shape_that_fit_saw(transformer):
    with pytest.raises(ValueError, match="expecting 400 features"):
        transformer.fit(X, Y).transform(X[:, :300])
    with pytest.raises(ValueError, match="2 channels"):
        transformer.transform([np.ones((2, 400)), np.ones((2, 401))])
