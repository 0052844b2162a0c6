"""Fitted models on disk, in a form that cannot run code when it is opened."""

from os import PathLike
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED

import evomark
from evomark.io._atomic import staged
from evomark.io._reading import naming

FORMAT = 1
# Beside what skops itself trusts. Files name these paths, so moving a class needs a migration.
_TRUSTED = [
    "evomark.feature_extraction._eeg.EEGFeatures",
    "evomark.feature_extraction._entropy.EntropyFeatures",
    "evomark.feature_extraction._tuned_entropy.GAMultiscaleEntropy",
    "evomark.feature_selection._cfs.CFSSelector",
    "evomark.feature_selection._eda.EDASelector",
    "evomark.pipelines._peptide_steps.CheckPeptides",
    "evomark.pipelines._peptide_steps.EncodedProteins",
    "evomark.preprocessing._bins.BinProbabilityEncoder",
    "evomark.preprocessing._proteins.ProteinAggregator",
    "evomark.preprocessing._spectra.SpectrumPreprocessor",
    "evomark.tree._classifier.ACOTreeClassifier",
    "evomark.tree._clustering.ACOTreeClustering",
    "evomark.tree._structure.Tree",
    "numpy.dtype",
]


def save_model(
    model: Any,
    path: str | PathLike[str],
    *,
    notes: dict[str, Any] | None = None,
    overwrite: bool = False,
) -> None:
    """Write a fitted estimator or `Pipeline` with skops, whole or not at all.

    `notes` are plain values to keep beside it. A model that `load_model` would refuse is not saved.
    """
    import skops.io

    path = Path(path)
    stored = {
        "format": FORMAT,
        "evomark": evomark.__version__,
        "model": model,
        "notes": notes or {},
    }
    content = skops.io.dumps(stored, compression=ZIP_DEFLATED)
    _require_trusted(content, "the model")
    with staged(path.parent, [path.name], overwrite) as scratch:
        (scratch / path.name).write_bytes(content)


def load_model(path: str | PathLike[str]) -> Any:
    """Open what `save_model` wrote. Only evomark's and scikit-learn's own types are accepted."""
    return load_with_notes(Path(path))[0]


def load_with_notes(path: Path) -> tuple[Any, dict[str, Any]]:
    import skops.io

    with naming(path):
        content = path.read_bytes()
        _require_trusted(content, "it")
        stored = skops.io.loads(content, trusted=_TRUSTED)
        if not isinstance(stored, dict) or "format" not in stored:
            raise ValueError("it was not written by save_model")
        if stored["format"] != FORMAT:
            raise ValueError(
                f"it has format {stored['format']}, from evomark {stored.get('evomark')}, but this "
                f"version reads format {FORMAT}; upgrade evomark"
            )
        return stored["model"], stored["notes"]


def _require_trusted(content: bytes, subject: str) -> None:
    import skops.io

    if unknown := sorted(set(skops.io.get_untrusted_types(data=content)) - set(_TRUSTED)):
        raise ValueError(f"{subject} holds types that are not trusted: {', '.join(unknown)}")
