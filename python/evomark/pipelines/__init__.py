"""One ready `Pipeline` for each method. The command line uses these same factories."""

from evomark.pipelines._factories import (
    make_entropy_pipeline,
    make_module_pipeline,
    make_peptide_pipeline,
)

__all__ = ["make_entropy_pipeline", "make_module_pipeline", "make_peptide_pipeline"]
