import json
import tarfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from evomark.datasets import make_peptides
from evomark.feature_selection import CFSSelector, EmptySelectionWarning
from tests import real_data
from tests.feature_selection import reference

may_be_empty = pytest.mark.filterwarnings("ignore::evomark.feature_selection.EmptySelectionWarning")


def assert_as_weka(table, expected, missing_is_level):
    X, y = table.iloc[:, :-1].to_numpy(float), table.iloc[:, -1]
    options = {
        "nominal": expected.get("nominal_columns"),
        "missing": "level" if missing_is_level else "share",
    }
    searched = CFSSelector(locally_predictive=False, **options).fit(X, y)
    assert searched.get_support(indices=True).tolist() == expected["selected"]
    assert searched.merit_ == pytest.approx(expected["merit"], abs=1e-6)
    # Where nothing is informative, Weka's second pass returns the first column.
    whole = expected["selected_locally_predictive"] if expected["selected"] else []
    assert CFSSelector(**options).fit(X, y).get_support(indices=True).tolist() == whole


@may_be_empty
@real_data.needs_data
def test_wekas_subsets_on_whole_tables():
    cases = json.loads(real_data.locate("cfs/expected.json").read_text())["datasets"]
    assert len(cases) == 26
    for case in cases.values():
        table = pd.read_csv(real_data.locate(f"cfs/{case['file']}"))
        assert_as_weka(table, case, missing_is_level=False)
        if "missing_separate" in case:
            assert_as_weka(table, case | case["missing_separate"], missing_is_level=True)


@may_be_empty
@real_data.needs_data
def test_wekas_subsets_on_small_cases():
    with tarfile.open(real_data.locate("cfs/small.tar.gz")) as archive:
        (index,) = (name for name in archive.getnames() if name.endswith(".json"))
        cases = json.load(archive.extractfile(index))["cases"]
        assert len(cases) == 306
        for name, case in cases.items():
            table = pd.read_csv(archive.extractfile(f"small/{name}"), compression="gzip")
            assert_as_weka(table, case, case["missing_separate"])


@may_be_empty
@settings(max_examples=20)
@given(st.integers(0, 2**32), st.integers(10, 140), st.integers(2, 4))
def test_scores_and_merit_follow_their_definitions(seed, n_samples, n_classes):
    rng = np.random.default_rng(seed)
    y = np.arange(n_samples) % n_classes
    X = (y[:, None] * rng.random(4) * 3 + rng.normal(size=(n_samples, 4))).round(1)
    selector = CFSSelector().fit(X, y)
    relevance, merit = reference.relevance_and_merit(X, y, selector.order_.tolist())
    assert_allclose([*selector.scores_, selector.merit_], [*relevance, merit], atol=1e-6)


@pytest.mark.parametrize("form", [sparse.csr_array, sparse.csc_matrix, sparse.coo_array])
def test_sparse_input_gives_the_dense_result(form):
    X, y, _ = make_peptides(120, 300, effect=2, random_state=0)
    dense, packed = CFSSelector().fit(X.to_numpy(), y), CFSSelector().fit(form(X.to_numpy()), y)
    assert_array_equal(packed.order_, dense.order_)
    assert_array_equal(
        packed.transform(form(X.to_numpy())).toarray(), dense.transform(X.to_numpy())
    )


def test_nominal_columns_by_type_name_or_position(rng):
    codes = rng.integers(0, 12, 60)
    y, frame = codes % 2, pd.DataFrame({"noise": rng.random(60), "site": codes})
    for nominal in (["site"], [1], [False, True]):
        assert CFSSelector(nominal=nominal).fit(frame, y).merit_ > 0.4
    text = frame.assign(site=[f"s{code}" for code in codes])
    selected = CFSSelector().set_output(transform="pandas").fit_transform(text, y)
    assert selected.equals(text[["site"]])
    with pytest.raises(ValueError, match=r"'id' is text.*drop it"):
        CFSSelector().fit(frame.assign(id=[f"p{row}" for row in range(60)]), y)
    with pytest.raises(ValueError, match="lacks"):
        CFSSelector(nominal=["place"]).fit(frame, y)


def test_numbers_held_as_objects_are_numbers():
    X, y, _ = make_peptides(100, 60, effect=2, random_state=0)
    assert_array_equal(
        CFSSelector().fit(X.astype(object), y).order_, CFSSelector().fit(X, y).order_
    )


def test_noise_selects_nothing_and_says_so(rng):
    X, y = rng.normal(size=(60, 5)), np.arange(60) % 2
    for fewest in (0, 1):
        with pytest.warns(EmptySelectionWarning):
            assert CFSSelector(min_features=fewest).fit(X, y).support_.sum() == fewest
