//! Rows, numbers and cells of delimited text. A row is a start and an end in an (n, 2) array.

use std::collections::BTreeMap;
use std::time::Duration;

use numpy::{IntoPyArray, PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray2, PyReadwriteArray1};
use pyo3::prelude::*;
use pyo3::types::PyString;

use super::threads;
use crate::error::Result;
use crate::text::{self, Rows};
use crate::threads::Workers;

/// Files this small come in folders, which are read several at a time.
const ONE_THREAD_BYTES: usize = 1 << 21;
const FEW_LEVELS: usize = 64;

fn rows<'a>(
    text: &'a [u8],
    spans: &'a PyReadonlyArray2<usize>,
    separator: u8,
) -> PyResult<Rows<'a>> {
    Ok(Rows::new(text, spans.as_slice()?.as_chunks().0, separator)?)
}

#[pyfunction]
pub fn find_rows<'py>(
    py: Python<'py>,
    text: &[u8],
    start: usize,
    separator: u8,
    limit: Option<usize>,
) -> PyResult<Bound<'py, PyArray2<usize>>> {
    let estimate = Duration::from_nanos(limit.map_or(text.len() as u64, |_| 0));
    let spans = threads::run(py, None, estimate, None, |workers| {
        text::find_rows(text, start, separator, limit.unwrap_or(usize::MAX), workers)
    })??;
    let count = spans.len();
    spans.into_flattened().into_pyarray(py).reshape([count, 2])
}

/// Fills the flat arrays, which NumPy allocates so that a lack of memory is a `MemoryError`, and
/// returns each row's number of cells.
#[pyfunction]
pub fn parse_rows<'py>(
    py: Python<'py>,
    text: &[u8],
    spans: PyReadonlyArray2<usize>,
    separator: u8,
    mut values: PyReadwriteArray1<f64>,
    mut kinds: PyReadwriteArray1<u8>,
) -> PyResult<Bound<'py, PyArray1<isize>>> {
    let rows = rows(text, &spans, separator)?;
    let (values, kinds) = (values.as_slice_mut()?, kinds.as_slice_mut()?);
    let mut counts = vec![0; rows.count()];
    run(py, rows, |workers| text::parse_rows(rows, values, kinds, &mut counts, workers))?;
    Ok(counts.into_pyarray(py))
}

#[pyfunction]
pub fn cell_texts<'py>(
    py: Python<'py>,
    text: &[u8],
    spans: PyReadonlyArray2<usize>,
    separator: u8,
    columns: Vec<usize>,
) -> PyResult<Bound<'py, PyArray1<Py<PyAny>>>> {
    let rows = rows(text, &spans, separator)?;
    let texts = run(py, rows, |workers| text::cell_texts(rows, &columns, workers))?;
    // Labels and categories repeat, and sharing their strings saves making and hashing each.
    let mut seen = BTreeMap::new();
    let shared = texts.iter().map(|text| {
        let new = || PyString::new(py, text).into_any();
        match texts.len() > FEW_LEVELS && seen.len() < FEW_LEVELS {
            true => seen.entry(text).or_insert_with(new).clone().unbind(),
            false => new().unbind(),
        }
    });
    Ok(PyArray1::from_vec(py, shared.collect()))
}

fn run<T: Send>(
    py: Python,
    rows: Rows,
    job: impl FnOnce(&Workers) -> Result<T> + Send,
) -> PyResult<T> {
    let n_jobs = (rows.bytes() > ONE_THREAD_BYTES).then_some(-1);
    Ok(threads::run(py, n_jobs, Duration::from_nanos(rows.bytes() as u64), None, job)??)
}
