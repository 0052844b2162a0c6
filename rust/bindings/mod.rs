//! The `evomark._core` extension module: conversions only, no logic of its own.

mod entropy;
mod matrix;
mod selection;
mod summaries;
mod text;
mod threads;
mod tree;
mod tuning;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::error::Error;

impl From<Error> for PyErr {
    fn from(error: Error) -> Self {
        PyValueError::new_err(error.to_string())
    }
}

#[pymodule]
mod _core {
    use pyo3::prelude::*;

    #[pymodule_export]
    use super::entropy::{match_counts, named_entropy, spreads};
    #[pymodule_export]
    use super::selection::{search_modules, select_cfs};
    #[pymodule_export]
    use super::summaries::summarise_groups;
    #[pymodule_export]
    use super::text::{cell_texts, find_rows, parse_rows};
    #[pymodule_export]
    use super::tree::{apply_tree, cluster_distances, fit_classifier_tree, fit_cluster_tree};
    #[pymodule_export]
    use super::tuning::tune_entropy;

    #[pymodule_export]
    const COLONY_STEPS: usize = crate::tree::STEPS;

    /// The name of the vector instruction set in use.
    #[pyfunction]
    fn vector_level() -> PyResult<&'static str> {
        Ok(crate::vectors::selected()?.0)
    }
}
