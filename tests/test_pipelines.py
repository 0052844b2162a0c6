import pickle

import numpy as np
import pytest
from sklearn.model_selection import cross_val_score

from evomark.datasets import make_methylation, make_peptides
from evomark.pipelines import make_module_pipeline, make_peptide_pipeline

pytestmark = pytest.mark.filterwarnings("ignore::evomark.feature_selection.EmptySelectionWarning")


def modules(effect, seed):
    X, y, _ = make_methylation(120, 400, effect=0.4 * effect, random_state=seed)
    X[::9, ::7] = np.nan
    return make_module_pipeline(n_resamples=0, random_state=0), X, y


def peptides(effect, seed, proteins=False, paper=False):
    X, y, mapping = make_peptides(120, 400, effect=2 * effect, random_state=seed)
    return make_peptide_pipeline(mapping if proteins else None, paper=paper, random_state=0), X, y


@pytest.mark.parametrize(
    ("make", "options"),
    [(modules, {}), (peptides, {}), (peptides, {"proteins": True}), (peptides, {"paper": True})],
)
def test_signal_is_found_and_noise_scores_chance(make, options):
    def score(effect, seed):
        return cross_val_score(*make(effect, seed, **options), scoring="balanced_accuracy").mean()

    assert score(1, 0) > 0.8
    assert np.mean([score(0, seed) for seed in range(6)]) == pytest.approx(0.5, abs=0.05)


def test_the_protein_level_with_numeric_names_and_three_classes():
    X, y, mapping = make_peptides(90, 100, effect=3, undetected=0.3, random_state=0)
    y[X.iloc[:, 0] > X.iloc[:, 0].quantile(0.7)] = 2
    numbered = dict(enumerate(mapping.values()))
    X.columns = list(numbered)
    model = pickle.loads(pickle.dumps(make_peptide_pipeline(numbered, "max").fit(X, y)))
    assert model.score(X, y) > 0.8
    assert all(
        name.startswith(("marker", "protein")) for name in model[:-1].get_feature_names_out()
    )
    with pytest.raises(ValueError, match="matches no column"):
        make_peptide_pipeline(mapping).fit(X, y)


def test_the_peptide_pipeline_checks_the_columns_that_it_does_not_select():
    X, y, _ = make_peptides(60, 40, effect=3, random_state=0)
    X.columns = range(40)
    with pytest.raises(ValueError, match="feature names should match"):
        make_peptide_pipeline().fit(X, y).predict(X.iloc[:, ::-1])
    X[39] = -1.0
    with pytest.raises(ValueError, match="column '39' is -1"):
        make_peptide_pipeline().fit(X, y)
