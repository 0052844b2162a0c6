"""The files in models/ are format 1. Never rewrite them: they stand for what users have kept."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import skops.io
from sklearn.preprocessing import FunctionTransformer

from evomark import pipelines
from evomark.feature_extraction import EntropyFeatures
from evomark.io import load_model, save_model
from evomark.io._models import load_with_notes
from evomark.preprocessing import SpectrumPreprocessor
from evomark.tree import ACOTreeClustering

PROTEINS = {f"x{it}": f"P{it // 10}" for it in range(200)}
KINDS = {
    "entropy": pipelines.make_entropy_pipeline,
    "tree": pipelines.make_tree_pipeline,
    "modules": pipelines.make_module_pipeline,
    "peptides": pipelines.make_peptide_pipeline,
    "ecg": pipelines.make_ecg_pipeline,
    "eeg": lambda **it: pipelines.make_eeg_pipeline(100, **it),
    "clusters": ACOTreeClustering,
    "proteins": lambda **it: pipelines.make_peptide_pipeline(PROTEINS, **it),
    "spectra": lambda **_: SpectrumPreprocessor(np.linspace(1000, 5000, 200), n_points=50),
    "features": lambda **_: EntropyFeatures(scales=3),
}


def named(kind, X):
    return pd.DataFrame(X, columns=list(PROTEINS)) if kind == "proteins" else X


def fitted(kind):
    X, y = np.random.default_rng(0).lognormal(size=(24, 200)), np.arange(24) % 2
    X[:, :100] += 30 * y[:, None]
    X = named(kind, X)
    return KINDS[kind](random_state=0).fit(X, y), X


def answers(model, X):
    methods = ("predict_proba", "predict", "transform")
    return getattr(model, next(it for it in methods if hasattr(model, it)))(X)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("kind", KINDS)
def test_a_model_survives_saving(tmp_path, kind):
    model, X = fitted(kind)
    save_model(model, tmp_path / "m")
    np.testing.assert_array_equal(answers(load_model(tmp_path / "m"), X), answers(model, X))
    with pytest.raises(ValueError, match="already exists"):
        save_model(model, tmp_path / "m")


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
@pytest.mark.parametrize("kind", KINDS)
def test_stored_models_still_answer_the_same(kind):
    model, notes = load_with_notes(Path(__file__).parent / "models" / f"{kind}.skops")
    X = named(kind, notes["X"])
    np.testing.assert_allclose(answers(model, X), notes["answers"], atol=1e-9)
    # Predicted classes alone would hide a small change in the steps before.
    if "features" in notes:
        np.testing.assert_allclose(model[:-1].transform(X), notes["features"], atol=1e-9)


def test_other_files_are_refused(tmp_path):
    path = tmp_path / "m"
    for stored, message in [
        ({"format": 1, "model": FunctionTransformer(fitted)}, "not trusted.*fitted"),
        ({"format": 2}, "upgrade evomark"),
        ([1], "not written by save_model"),
    ]:
        skops.io.dump(stored, path)
        with pytest.raises(ValueError, match=message):
            load_model(path)
    path.write_text("a,b\n")
    with pytest.raises(ValueError, match="zip"):
        load_model(path)
