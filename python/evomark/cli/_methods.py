"""Each method's pipeline, set up for the data at hand."""

from typing import Any

from sklearn.compose import ColumnTransformer
from sklearn.preprocessing import OneHotEncoder

from evomark import pipelines
from evomark._signals import as_signals
from evomark.cli._data import Data
from evomark.feature_extraction._ranges import largest_scale
from evomark.report._settings import Settings


def make_model(data: Data, settings: Settings) -> Any:
    method, seed = settings.method, settings.seed
    if method == "entropy":
        # A fold's own range might not suit a shorter signal that it holds out.
        scales = (1, largest_scale(as_signals(data.X))) if isinstance(data.X, list) else None
        return pipelines.make_entropy_pipeline(scale_range=scales, random_state=seed)
    if method == "eeg":
        if not data.layout.fs:
            raise ValueError("these signals do not state their sampling rate; add --fs")
        return pipelines.make_eeg_pipeline(data.layout.fs, data.layout.channels, random_state=seed)
    if method == "ecg":
        return pipelines.make_ecg_pipeline(random_state=seed)
    if method == "peptides":
        if settings.proteins and not data.proteins:
            raise ValueError(
                "--proteins needs a MaxQuant table, which names each peptide's protein"
            )
        model = pipelines.make_peptide_pipeline(
            data.proteins if settings.proteins else None, random_state=seed
        )
    elif method == "modules":
        model = pipelines.make_module_pipeline(n_resamples=0, random_state=seed)
    else:
        model = pipelines.make_tree_pipeline(random_state=seed)
    texts = list(data.layout.categories or [])
    if texts:
        coder = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
        columns = ColumnTransformer(
            [("text", coder, texts)], remainder="passthrough", verbose_feature_names_out=False
        )
        model.steps.insert(0, ("categories", columns.set_output(transform="pandas")))
    return model
