import statistics

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from evomark.preprocessing import ProteinAggregator

STATISTICS = {
    "mean": statistics.mean,
    "median": statistics.median,
    "mode": lambda values: min(statistics.multimode(values)),
    "max": max,
}
X = pd.DataFrame([[1.0, 2, 4, 8]], columns=["a", "b", "shared", "stray"])
MAPPING = {"a": "P", " b": ["Q"], "shared": "Q; P", "absent": "R", "stray": None}


@given(st.integers(0, 2**32), st.sampled_from(list(STATISTICS)), st.sampled_from(["skip", "zero"]))
def test_statistics_follow_their_definitions(seed, statistic, undetected):
    rng = np.random.default_rng(seed)
    values = [np.nan, 0, *np.arange(-1, rng.choice([3, 40]), 0.5)]
    table = rng.choice(values, (rng.integers(1, 40), rng.integers(1, 90)))
    table = table.astype(rng.choice(["f4", "f8"]), order=rng.choice(["C", "F"]))
    proteins = rng.integers(0, rng.integers(1, 8), table.shape[1])

    def summary(values):
        values = [it for it in np.nan_to_num(values).tolist() if it or undetected == "zero"]
        return STATISTICS[statistic](values or [0])

    expected = [[summary(row[proteins == it]) for it in np.unique(proteins)] for row in table]
    aggregator = ProteinAggregator(dict(enumerate(proteins)), statistic, undetected=undetected)
    assert_allclose(aggregator.fit_transform(table), expected, atol=1e-12)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, {"P": 1, "Q": 2}),
        ({"shared": "first"}, {"P": 1, "Q": 3}),
        ({"shared": "all"}, {"P": 2.5, "Q": 3}),
        ({"shared": "first", "min_peptides": 2}, {"Q": 3}),
        ({"unmapped": "keep"}, {"P": 1, "Q": 2, "stray": 8}),
    ],
)
def test_shared_and_unmapped_peptides(options, expected):
    repeated = pd.Series(["P", "Q", "Q", "P"], index=["a", "b", "shared", "shared"])
    for mapping in (MAPPING, repeated):
        aggregator = ProteinAggregator(mapping, **options).set_output(transform="pandas")
        assert aggregator.fit_transform(X).iloc[0].to_dict() == expected


def test_numbers_as_names_are_not_taken_for_positions():
    frame = pd.DataFrame([[1.0, 2.0]], columns=[1, 0])
    aggregator = ProteinAggregator({"0": "A", 1: "B"})
    assert aggregator.fit_transform(frame).tolist() == [[2, 1]]
    with pytest.raises(ValueError, match="same order"):
        aggregator.transform(frame[[0, 1]])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"mapping": {"AAK": "P"}}, "matches no column.*AAK.*'a'"),
        ({"unmapped": "raise"}, "'stray' has no protein"),
        ({"min_peptides": 3}, "min_peptides=3"),
        ({"mapping": ["P"]}, "dict or a pandas Series"),
        ({"statistic": "sum"}, "statistic must"),
    ],
)
def test_bad_input_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        ProteinAggregator(**{"mapping": MAPPING} | options).fit(X)
