"""Odd input, predictions, rules and pictures."""

import pickle

import matplotlib
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from evomark.tree import ACOTreeClassifier, export_text, plot_tree
from tests.tree import reference
from tests.tree.test_search import X, Y, quick, tables

matplotlib.use("Agg")
NAN = np.nan


@pytest.mark.parametrize(
    ("x", "y", "leaves"),
    [
        ([0, 1e-9], [0, 1], 2),
        ([1, np.nextafter(1, 2)], [0, 1], 2),
        ([-1.7e308, 1.7e308], [0, 1], 2),
        ([0, 1, NAN, NAN], [0, 0, 1, 1], 2),
        ([0, 1, NAN, NAN], [1, 0, 1, 1], 2),
        ([NAN, NAN], [1, 1], 1),
    ],
)
def test_small_tables_are_fitted_exactly(x, y, leaves):
    model = ACOTreeClassifier().fit(np.c_[x], y)
    assert (model.predict(np.c_[x]).tolist(), model.get_n_leaves()) == (y, leaves)


def test_a_useless_split_is_not_made():
    model = ACOTreeClassifier().fit(np.c_[[0] * 4 + [1] * 4], [0] * 7 + [1])
    assert export_text(model) == "always -> 0 (0: 7, 1: 1)"
    assert_array_equal(model.feature_importances_, [0])


@pytest.mark.parametrize("labels", [[1, 5, 9], ["b", "c", "a"], [-1.0, 0.0, 2.0]])
def test_any_labels_give_probabilities_that_agree_with_predict(labels):
    model = quick().fit(X, np.array(labels)[Y])
    probabilities = model.predict_proba(X)
    assert_allclose(probabilities.sum(axis=1), 1)
    assert_array_equal(model.classes_[probabilities.argmax(axis=1)], model.predict(X))
    assert model.score(X, np.array(labels)[Y]) > 0.7


@given(tables(60), st.sampled_from([np.float32, np.float64]))
def test_printed_rules_agree_with_predict_at_every_threshold(table, dtype):
    X, y = table[0].astype(dtype), table[1]
    model = quick(max_iter=2).fit(X, y)
    rows = [X]
    for feature, threshold in zip(model.tree_.feature, model.tree_.threshold, strict=True):
        if feature >= 0 and threshold < np.inf:
            for towards in (-np.inf, threshold, np.inf):
                rows.append(X.copy())
                rows[-1][:, feature] = np.nextafter(dtype(threshold), dtype(towards))
    rows, text = np.vstack(rows), export_text(model)
    for row, predicted in zip(rows, model.predict(rows), strict=True):
        # The text is silent on a missing value where training met none.
        followed = (
            text.split()[2] if text.startswith("always") else reference.follow_rules(text, row)
        )
        assert followed == str(predicted) or (followed is None and np.isnan(row).any())


def test_a_missing_value_unseen_in_training_follows_the_majority():
    for y, expected in (([0, 1, 1], 1), ([0, 0, 1], 0)):
        assert ACOTreeClassifier().fit(np.c_[[1, 2, 3]], y).predict([[NAN]]) == expected


def test_layout_type_and_pickling_do_not_matter():
    whole = (X * 100).round()
    model = quick().fit(whole, Y)
    many = np.tile(whole, (60, 1))
    forms = [
        np.asfortranarray(many),
        many.astype("f4"),
        many.astype(int),
        many.repeat(2, 1)[:, ::2],
    ]
    for form in forms:
        assert export_text(quick().fit(form[:400], Y)) == export_text(model)
        assert_array_equal(
            pickle.loads(pickle.dumps(model)).apply(form), np.tile(model.apply(whole), 60)
        )
    masked = np.ma.masked_greater(whole, 50)
    assert_array_equal(model.apply(masked), model.apply(masked.filled(NAN)))


def test_names_stay_intact_in_text_and_pictures():
    names = ['a<="b"', "$x_1$ µg/l"]
    frame = pd.DataFrame([[0, 0], [0, 1], [1, 0], [1, 1]], columns=names)
    model = ACOTreeClassifier().fit(frame, ["$\\oops$", "ill", "ill", "$\\oops$"])
    ax = plot_tree(model)
    ax.figure.canvas.draw()
    drawn = "\n".join(text.get_text() for text in ax.texts)
    matplotlib.pyplot.close(ax.figure)
    for text in (export_text(model), drawn):
        assert all(part in text for part in [*names, "$\\oops$: 1", "<= 0.5"])
    with pytest.raises(ValueError, match="feature names should match"):
        model.predict(frame[names[::-1]])
    with pytest.raises(ValueError, match="2 names"):
        export_text(model, feature_names=["one"])


@pytest.mark.parametrize("size", [None, (5, 4)])
def test_no_words_in_the_picture_overlap(size):
    import matplotlib.pyplot as plt

    names = [f"Marker {index} (mmol/l)" for index in range(8)]
    ax = plot_tree(
        quick().fit(X, Y), feature_names=names, ax=size and plt.subplots(figsize=size)[1]
    )
    boxes = [text.get_window_extent() for text in ax.texts]
    plt.close(ax.figure)
    assert len(boxes) == 31 + 30
    assert not any(box.count_overlaps(boxes[:index]) for index, box in enumerate(boxes))


def test_infinity_is_named_with_its_place():
    bad = X.copy()
    bad[7, 3] = -np.inf
    for call in (lambda: quick().fit(bad, Y), lambda: quick().fit(X, Y).predict(bad)):
        with pytest.raises(ValueError, match="infinity in row 7, column 3"):
            call()


@pytest.mark.parametrize(
    "options",
    [
        {"max_depth": 0},
        {"max_depth": 201},
        {"max_leaf_nodes": 2.5},
        {"leaf_penalty": -1},
        {"leaf_penalty": NAN},
        {"leaf_penalty": "none"},
        {"min_samples_leaf": 0},
        {"min_samples_leaf": 1.5},
        {"class_weight": "even"},
        {"max_time": 0},
        {"max_iter": None},
        {"max_iter": "long"},
        {"cv": 1},
        {"cv": [([0, 0], [1])]},
        {"cv": [([0, 999], [1])]},
        {"algorithm": "bees"},
        {"population_size": 1},
        {"n_jobs": "all"},
    ],
    ids=str,
)
def test_a_bad_parameter_is_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        ACOTreeClassifier(**options).fit(X, Y)


@pytest.mark.parametrize("weights", [-np.ones(400), np.zeros(400), np.ones(3), np.full(400, NAN)])
def test_bad_weights_are_refused(weights):
    with pytest.raises(ValueError, match="weight"):
        quick().fit(X, Y, weights)


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("children_left", lambda it: np.zeros_like(it)),
        ("children_right", lambda it: it + 1000),
        ("children_right", lambda it: -np.ones_like(it)),
        ("children_left", lambda it: it[:0]),
        ("feature", lambda it: it + 8),
        ("feature", lambda it: it.astype(str)),
        ("threshold", lambda it: it * NAN),
        ("value", lambda it: it[:1]),
        ("value", lambda it: it * NAN),
        ("value", lambda it: it[:, :1]),
    ],
)
def test_a_corrupted_tree_is_an_error(name, damage):
    model = quick(max_iter=1).fit(X, Y)
    setattr(model.tree_, name, damage(getattr(model.tree_, name)))
    for call in (model.predict, model.predict_proba):
        with pytest.raises(ValueError, match="corrupted"):
            call(X)


@given(
    st.integers(0, 999),
    st.sampled_from([2, 16, 24, 25, 60]),
    st.sampled_from("CF"),
    st.sampled_from(["f4", "f8"]),
)
def test_a_batch_is_routed_as_its_rows_are_one_by_one(seed, leaves, order, dtype):
    rng = np.random.default_rng(seed)
    table = np.where(rng.random((600, 4)) < 0.1, NAN, rng.integers(0, 30, (600, 4)))
    model = quick(max_leaf_nodes=leaves, max_iter=1).fit(table, rng.integers(0, 3, 600))
    # Halves fall on the thresholds.
    rows, tree = np.asarray(table + rng.choice([0, 0.5], table.shape), dtype, order), model.tree_

    def leaf(row, at=0):
        if tree.is_leaf[at]:
            return at
        value = row[tree.feature[at]]
        left = tree.missing_go_to_left[at] if np.isnan(value) else value <= tree.threshold[at]
        return leaf(row, (tree.children_left if left else tree.children_right)[at])

    assert_array_equal(model.apply(rows), [leaf(row) for row in rows])
