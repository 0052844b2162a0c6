"""What the searches and the router report, against slow references, on generated input."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evomark.datasets import make_spectra
from evomark.feature_extraction import GAMultiscaleEntropy
from evomark.tree import ACOTreeClassifier
from tests.feature_extraction.test_tuned_entropy import FITNESS, GRID, feasible_columns
from tests.tree.test_search import tables


@pytest.mark.filterwarnings("ignore::evomark.entropy.UndefinedEntropyWarning")
@settings(max_examples=30)
@given(
    st.integers(0, 999),
    st.sampled_from(["ga", "ecga", "islands", "random"]),
    st.sampled_from(list(FITNESS)),
)
def test_every_search_reports_the_real_fitness_of_defined_triples(seed, search, objective):
    X, y = make_spectra(12, 300, n_classes=2 + seed % 2, random_state=seed)
    model = GAMultiscaleEntropy(2, search=search, objective=objective, random_state=seed, **GRID)
    feasible = feasible_columns(X)
    columns = np.hstack([feasible[tuple(it)] for it in model.fit(X, y).parameters_])
    assert model.fitness_ == pytest.approx(FITNESS[objective](columns, y))


def prunings(tree, node=0):
    """The leaves and the errors of every way to cut the tree back."""
    found = {(1, tree.value[node].sum() - tree.value[node].max())}
    if tree.children_left[node] >= 0:
        left, right = (prunings(tree, it[node]) for it in (tree.children_left, tree.children_right))
        found |= {(a + b, own + other) for a, own in left for b, other in right}
    return found


def leaf_of(tree, row, node=0):
    while tree.children_left[node] >= 0:
        value = float(row[tree.feature[node]])
        left = tree.missing_go_to_left[node] if np.isnan(value) else value <= tree.threshold[node]
        node = (tree.children_left if left else tree.children_right)[node]
    return node


@settings(max_examples=30)
@given(tables(120))
def test_no_pruning_of_the_tree_beats_the_one_kept_for_its_size(table):
    model = ACOTreeClassifier(leaf_penalty=0.0, max_iter=2, random_state=0).fit(*table)
    for leaves, errors in prunings(model.tree_):
        kept = min(it for size, it in model.training_errors_.items() if size <= leaves)
        assert kept <= errors / model.tree_.value[0].sum() + 1e-9


@settings(max_examples=30)
@given(tables(200), st.sampled_from([np.float32, np.float64]), st.sampled_from("CF"))
def test_rows_routed_together_reach_the_leaves_that_they_would_alone(table, dtype, order):
    model = ACOTreeClassifier(None, None, leaf_penalty=0.0, max_iter=1, random_state=0).fit(*table)
    tree, rng = model.tree_, np.random.default_rng(0)
    values = np.r_[table[0].ravel(), tree.threshold[np.isfinite(tree.threshold)], np.nan]
    rows = rng.choice(values, (600, model.n_features_in_)).astype(dtype, order)
    assert model.apply(rows).tolist() == [leaf_of(tree, row) for row in rows]
