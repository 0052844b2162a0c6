"""The pipeline factories."""

from collections.abc import Sequence
from typing import Any, Literal

from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from evomark.feature_extraction import EEGFeatures, GAMultiscaleEntropy
from evomark.feature_selection import CFSSelector, EDASelector
from evomark.pipelines._peptide_steps import CheckPeptides, EncodedProteins
from evomark.preprocessing import BinProbabilityEncoder
from evomark.tree import ACOTreeClassifier


def make_entropy_pipeline(**settings: Any) -> Pipeline:
    """Tuned entropy features, scaled, in a logistic regression that weighs classes equally.

    Keyword arguments go to `GAMultiscaleEntropy`. The steps are "entropy", "scale" and "classify".
    """
    return Pipeline([("entropy", GAMultiscaleEntropy(**settings)), *_logistic_steps()])


def make_module_pipeline(**settings: Any) -> Pipeline:
    """A small panel, imputed and scaled, in a logistic regression that weighs classes equally.

    Keyword arguments go to `EDASelector`. The steps are "select", "impute", "scale" and "classify".
    Pass patients to `fit` as ``select__groups``.
    """
    impute = SimpleImputer(strategy="median", keep_empty_features=True)
    return Pipeline([("select", EDASelector(**settings)), ("impute", impute), *_logistic_steps()])


def make_peptide_pipeline(
    mapping: Any = None,
    statistic: Literal["mean", "median", "mode", "max"] = "mean",
    *,
    paper: bool = False,
    max_features: int | None = None,
    random_state: int | None = None,
    n_jobs: int | None = -1,
) -> Pipeline:
    """The urine classifier: CFS, log intensities in ten bins, optional proteins, and an SVM.

    The steps are "check", "select", "encode" and "classify", with "proteins" before the last if
    there is a mapping. Pass patients to `fit` as ``encode__groups``.

    Parameters
    ----------
    mapping, statistic
        As in `ProteinAggregator`. With a mapping, the selected peptides' probabilities are
        summarised by protein. A shared peptide counts for its first protein, and one without a
        protein stays a feature of its own.
    paper : bool, default=False
        Whether to encode without cross-fitting or smoothing, and leave the classes unweighted, as
        the source does. Inside cross-validation that is still honest.
    max_features, n_jobs
        As in `CFSSelector`.
    random_state : int or None
        Seeds the folds of the encoder.
    """
    select = CFSSelector(missing="level", max_features=max_features, min_features=1, n_jobs=n_jobs)
    encode = BinProbabilityEncoder(random_state=random_state)
    if paper:
        encode.set_params(cv=None, smooth=0.0)
    steps: list[tuple[str, Any]] = [("select", select), ("encode", encode)]
    if mapping is not None:
        for _, step in steps:
            step.set_output(transform="pandas")
        proteins = EncodedProteins(
            mapping, statistic, shared="first", unmapped="keep", undetected="zero"
        )
        steps.append(("proteins", proteins))
    classify = SVC(class_weight=None if paper else "balanced")
    return Pipeline([("check", CheckPeptides(mapping)), *steps, ("classify", classify)])


def make_tree_pipeline(**settings: Any) -> Pipeline:
    """One step, "classify": an `ACOTreeClassifier`, which takes the keyword arguments."""
    return Pipeline([("classify", ACOTreeClassifier(**settings))])


def make_ecg_pipeline(**settings: Any) -> Pipeline:
    """A small tree for the rows of `evomark.signals.beat_features`.

    Beats are described a recording at a time, before any split; that uses no labels. Keyword
    arguments go to `ACOTreeClassifier`, the one step "classify". Pass each beat's patient to `fit`
    as ``classify__groups``.
    """
    return make_tree_pipeline(**settings)


def make_eeg_pipeline(
    fs: float,
    channel_names: Sequence[str] | None = None,
    *,
    bands: Any = "adult",
    **settings: Any,
) -> Pipeline:
    """`EEGFeatures` in a small tree whose rules name them.

    Other keyword arguments go to `ACOTreeClassifier`. The steps are "features" and "classify". Pass
    each epoch's subject to `fit` as ``classify__groups``.
    """
    features = EEGFeatures(fs, channel_names, bands=bands, n_jobs=settings.get("n_jobs", -1))
    tree = ACOTreeClassifier(**settings)
    return Pipeline([("features", features.set_output(transform="pandas")), ("classify", tree)])


def _logistic_steps() -> list[tuple[str, Any]]:
    classify = LogisticRegression(class_weight="balanced", max_iter=1000)
    return [("scale", StandardScaler()), ("classify", classify)]
