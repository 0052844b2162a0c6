"""One ready `Pipeline` for each method. The command line uses these same factories."""

from evomark.pipelines._factories import (
    make_ecg_pipeline,
    make_eeg_pipeline,
    make_entropy_pipeline,
    make_module_pipeline,
    make_peptide_pipeline,
    make_tree_pipeline,
)

__all__ = [
    "make_ecg_pipeline",
    "make_eeg_pipeline",
    "make_entropy_pipeline",
    "make_module_pipeline",
    "make_peptide_pipeline",
    "make_tree_pipeline",
]
