"""Fitted models on disk, in a form that cannot run code when it is opened."""

import io
import json
from os import PathLike
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

import evomark
from evomark.io._atomic import staged
from evomark.io._reading import check_bytes, naming

FORMAT = 1
MAX_BYTES = 2**30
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
    _check_expansion(content, "the model")
    _require_trusted(content, "the model")
    with staged(path.parent, [path.name], overwrite) as scratch:
        (scratch / path.name).write_bytes(content)


def load_model(path: str | PathLike[str]) -> Any:
    """Open what `save_model` wrote. Only evomark's and scikit-learn's own types are accepted."""
    return load_with_notes(Path(path))[0]


def load_with_notes(path: Path) -> tuple[Any, dict[str, Any]]:
    import skops.io

    with naming(path):
        check_bytes(path.stat().st_size, MAX_BYTES)
        content = path.read_bytes()
        _check_expansion(content, "it")
        _require_trusted(content, "it")
        stored = skops.io.loads(content, trusted=_TRUSTED)
        if not isinstance(stored, dict) or "format" not in stored:
            raise ValueError("it was not written by save_model")
        if stored["format"] != FORMAT:
            raise ValueError(
                f"it has format {stored['format']}, from evomark {stored.get('evomark')}, but this "
                f"version reads format {FORMAT}; upgrade evomark"
            )
        if "model" not in stored or not isinstance(stored.get("notes"), dict):
            raise ValueError("it is damaged: the model or its notes are missing")
        return stored["model"], stored["notes"]


def _check_expansion(content: bytes, subject: str) -> None:
    """skops unpacks an array anew for each object that names it, even to list the types."""
    with ZipFile(io.BytesIO(content)) as archive:
        sizes = {it.filename: it.file_size for it in archive.infolist()}
        methods = {it.compress_type for it in archive.infolist()}
        if "schema.json" not in sizes or methods - {ZIP_STORED, ZIP_DEFLATED}:
            raise ValueError("it was not written by save_model")
        check_bytes(sum(sizes.values()), MAX_BYTES, f"{subject}, unpacked,")
        uses: dict[object, int] = {}

        def note_use(node: dict[str, Any]) -> None:
            if isinstance(name := node.get("file"), str):
                uses[node.get("__id__") or object()] = sizes.get(name, 0)

        json.loads(archive.read("schema.json"), object_hook=note_use)
    check_bytes(sum(uses.values()), MAX_BYTES, f"{subject}, unpacked,")


def _require_trusted(content: bytes, subject: str) -> None:
    import skops.io

    if unknown := sorted(set(skops.io.get_untrusted_types(data=content)) - set(_TRUSTED)):
        raise ValueError(f"{subject} holds types that are not trusted: {', '.join(unknown)}")
