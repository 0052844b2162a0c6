import numpy as np
import pytest
from numpy.testing import assert_array_equal

from evomark.entropy import UndefinedEntropyWarning, multiscale_entropy
from evomark.feature_extraction import EntropyFeatures

REGULAR = [1, 2, 1, 2, 1, 2, 1, 2]
IRREGULAR = [1, 2, 1, 2, 1, 3, 1, 2]
NO_MATCH = [1, 2, 3, 4, 5, 6, 7, 8]
SMALL = {"r": 0.5, "relative": False, "scales": 1}


def test_the_default_is_textbook_multiscale_entropy(rng):
    X = rng.normal(size=(3, 5000))
    assert_array_equal(EntropyFeatures().fit_transform(X), multiscale_entropy(X, 20, 2, 0.15))
    assert EntropyFeatures().fit_transform(X[:, :520]).shape == (3, 10)


@pytest.mark.parametrize(("measure", "prefix"), [("sample", "sampen"), ("approximate", "apen")])
def test_each_column_holds_what_its_name_says(rng, measure, prefix):
    X = rng.normal(size=(4, 2, 600))
    features = EntropyFeatures([2, 1], [0.5, 0.25], [3, 1], measure=measure, delay=2)
    table = features.set_output(transform="pandas").fit(X).transform(np.asfortranarray(X))
    assert table.shape == (4, 16)
    for name, channel, (m, r, scale) in zip(
        table, features.channels_, features.parameters_, strict=True
    ):
        assert name == f"ch{channel}_{prefix}_m{int(m)}_r{r}_s{int(scale)}"
        expected = multiscale_entropy(
            X[:, channel], [int(scale)], int(m), r, measure=measure, delay=2
        )
        assert_array_equal(table[name], expected[:, 0])


def test_undefined_values_take_the_largest_training_value():
    features = EntropyFeatures(**SMALL).fit([REGULAR, IRREGULAR, NO_MATCH])
    with pytest.warns(UndefinedEntropyWarning, match="rows 0, 2 .*sampen_m2_r0.5_s1"):
        values = features.transform([NO_MATCH, REGULAR, NO_MATCH])
    assert_array_equal(values[:, 0], [np.log(2), 0, np.log(2)])


def test_undefined_values_can_be_nan_or_an_error():
    with pytest.warns(UndefinedEntropyWarning, match="row 1 "):
        values = EntropyFeatures(undefined="nan", **SMALL).fit_transform([REGULAR, NO_MATCH])
    assert_array_equal(values[:, 0], [0, np.nan])
    with pytest.raises(ValueError, match="row 1 "):
        EntropyFeatures(undefined="raise", **SMALL).fit_transform([REGULAR, NO_MATCH])


def test_a_column_that_is_never_defined_is_not_invented():
    with pytest.raises(ValueError, match="undefined on every training signal"):
        EntropyFeatures(**SMALL).fit([NO_MATCH, NO_MATCH])


def test_a_repeated_value_is_refused(rng):
    with pytest.raises(ValueError, match="r repeats"):
        EntropyFeatures(r=[0.2, 0.2]).fit(rng.normal(size=(2, 300)))
