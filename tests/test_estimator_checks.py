"""scikit-learn's own checks, on every public estimator with its default parameters."""

from functools import partial

import numpy as np
import pytest
from sklearn.utils import check_array, estimator_checks

from evomark.feature_extraction import (
    EEGFeatures,
    EntropyFeatures,
    GAMultiscaleEntropy,
    _base,
    _eeg,
)
from evomark.preprocessing import BinProbabilityEncoder
from tests.public import ESTIMATORS

# The checks feed in noise, and estimators rightly warn about that.
pytestmark = pytest.mark.filterwarnings("ignore")

# Public, but left out of check_estimator.
ANY_ESTIMATOR = ["check_dataframe_column_names_consistency"]
ANY_TRANSFORMER = [
    "check_get_feature_names_out_error",
    "check_global_output_transform_pandas",
    "check_set_output_transform",
    "check_set_output_transform_pandas",
    "check_transformer_get_feature_names_out",
    "check_transformer_get_feature_names_out_pandas",
]

# These take rows of 1 to 10 points for signals. Each must pass once the rows are stretched.
TOO_SHORT_FOR_ALL = {
    "check_dict_unchanged",
    "check_estimators_dtypes",
    "check_estimators_fit_returns_self",
    "check_estimators_nan_inf",
    "check_estimators_overwrite_params",
    "check_estimators_pickle",
    "check_f_contiguous_array_estimator",
    "check_fit_check_is_fitted",
    "check_fit_idempotent",
    "check_fit_score_takes_y",
    "check_n_features_in",
    "check_n_features_in_after_fitting",
    "check_pipeline_consistency",
    "check_readonly_memmap_input",
    "check_transformer_data_not_an_array",
    "check_transformer_general",
    "check_transformer_preserve_dtypes",
    "check_transformer_get_feature_names_out",
    "check_transformer_get_feature_names_out_pandas",
}
# The search gets through these, by finding settings that so few points allow.
TOO_SHORT_FOR_FIXED_SETTINGS = TOO_SHORT_FOR_ALL | {
    "check_dont_overwrite_parameters",
    "check_dtype_object",
    "check_fit2d_1sample",
    "check_fit2d_predict1d",
    "check_global_output_transform_pandas",
    "check_methods_sample_order_invariance",
    "check_methods_subset_invariance",
    "check_positive_only_tag_during_fit",
    "check_set_output_transform",
    "check_set_output_transform_pandas",
}
TOO_SHORT = {
    GAMultiscaleEntropy: TOO_SHORT_FOR_ALL,
    EntropyFeatures: TOO_SHORT_FOR_FIXED_SETTINGS,
    EEGFeatures: TOO_SHORT_FOR_FIXED_SETTINGS | {"check_fit2d_1feature", *ANY_ESTIMATOR},
}
# fit_transform is cross-fitted on purpose. Each must pass without that.
CROSS_FITTED = {
    BinProbabilityEncoder: {"check_transformer_data_not_an_array", "check_transformer_general"}
}
REASONS = {
    "too short": TOO_SHORT,
    "fit_transform and transform outcomes not consistent": CROSS_FITTED,
}


class StatedFailure(Exception):
    """A check failed with the message that is on record for it. No other failure is excused."""


def checks_of(kind):
    for _, check in estimator_checks.estimator_checks_generator(kind()):
        yield check
    for name in ANY_ESTIMATOR + ANY_TRANSFORMER * hasattr(kind, "transform"):
        yield partial(getattr(estimator_checks, name), kind.__name__)


def name_of(check):
    return name_of(check.func) if isinstance(check, partial) else check.__name__


def case(kind, check, *values, marks=()):
    label = "-".join([kind.__name__, name_of(check), *check.keywords])
    return pytest.param(kind, check, *values, id=label, marks=marks)


def all_cases():
    for kind in ESTIMATORS:
        for check in checks_of(kind):
            excused = (it for it, named in REASONS.items() if name_of(check) in named.get(kind, ()))
            reason = next(excused, "")
            mark = pytest.mark.xfail(bool(reason), reason=reason, raises=StatedFailure, strict=True)
            yield case(kind, check, reason, marks=mark)


def excused_cases(named):
    return [
        case(kind, it) for kind in named for it in checks_of(kind) if name_of(it) in named[kind]
    ]


@pytest.mark.parametrize(("kind", "check", "reason"), list(all_cases()))
def test_defaults(kind, check, reason):
    try:
        check(kind())
    except (ValueError, AssertionError) as error:
        if reason and reason in f"{error} {error.__cause__}":
            raise StatedFailure(reason) from error
        raise


def stretched(X, **options):
    """Each row becomes a long signal that depends on it alone, and keeps its NaN and inf."""
    rows, time = check_array(X, **options), np.arange(256)
    noise = np.random.default_rng(0).normal(size=len(time))
    return np.sin(time / 3) * np.arcsinh(rows[..., time % rows.shape[-1]].astype(float)) + noise


@pytest.mark.parametrize(("kind", "check"), excused_cases(TOO_SHORT))
def test_stretched_signals(kind, check, monkeypatch):
    # Stretching here leaves the check's own container, names and width to be validated.
    monkeypatch.setattr(_eeg if kind is EEGFeatures else _base, "check_array", stretched)
    check(kind(fs=100) if kind is EEGFeatures else kind())


@pytest.mark.parametrize(("kind", "check"), excused_cases(CROSS_FITTED))
def test_without_cross_fitting(kind, check):
    check(kind(cv=None))


def test_every_excused_check_exists():
    assert len(ESTIMATORS) >= 10
    for named in REASONS.values():
        for kind, names in named.items():
            assert names <= {name_of(check) for check in checks_of(kind)}
