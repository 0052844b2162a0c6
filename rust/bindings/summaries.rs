//! Statistics of groups of columns.

use std::time::Duration;

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;

use super::matrix::Floats;
use super::threads;
use crate::summaries::{Statistic, summarise};

/// `groups` are all members end to end, and each group's size. The result is flat.
#[pyfunction]
pub fn summarise_groups<'py>(
    py: Python<'py>,
    table: Floats,
    groups: (PyReadonlyArray1<isize>, Vec<usize>),
    statistic: &str,
    skip_undetected: bool,
) -> PyResult<Bound<'py, PyArray1<f64>>> {
    let (matrix, statistic) = (table.matrix()?, Statistic::named(statistic)?);
    let mut members = groups.0.as_slice()?;
    let estimate = Duration::from_nanos(5 * (matrix.rows * members.len()) as u64);
    let groups: Vec<_> = groups.1.iter().map_while(|&size| members.split_off(..size)).collect();
    let summaries = threads::run(py, None, estimate, None, |workers| {
        summarise(matrix, &groups, statistic, skip_undetected, workers)
    })??;
    Ok(summaries.into_pyarray(py))
}
