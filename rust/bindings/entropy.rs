//! Batches of signals, grids, and the measures on them.

use std::time::Duration;

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::threads;
use crate::entropy::{self, Convention, Grid, Measure, Signal};
use crate::error::{Error, Result};

/// `evomark._signals.Signals`: all samples end to end, and where each signal stops.
#[derive(FromPyObject)]
pub struct Signals<'py> {
    samples: PyReadonlyArray1<'py, f64>,
    ends: PyReadonlyArray1<'py, usize>,
    name: Bound<'py, PyAny>,
}

impl Signals<'_> {
    pub fn slices(&self) -> PyResult<Vec<&[f64]>> {
        let (samples, mut start) = (self.samples.as_slice()?, 0);
        let slice = |&end: &usize| samples.get(std::mem::replace(&mut start, end)..end);
        let slices: Option<_> = self.ends.as_slice()?.iter().map(slice).collect();
        slices.ok_or_else(|| PyValueError::new_err("signal ends lie outside the samples"))
    }

    /// Turns the index in an error into the name by which the user knows the signal.
    pub fn explain<T>(&self, result: Result<T>) -> PyResult<T> {
        match result {
            Err(Error::Signal { index, problem }) => {
                Err(PyValueError::new_err(format!("{} {problem}", self.name.call1((index,))?)))
            }
            other => Ok(other?),
        }
    }
}

/// `evomark.entropy._grid.Grid`.
#[derive(FromPyObject)]
pub struct GridSettings {
    m: Vec<usize>,
    r: Vec<f64>,
    scales: Vec<usize>,
    relative: bool,
    delay: usize,
    pub allow_gaps: bool,
}

impl GridSettings {
    pub fn into_grid(self) -> Result<Grid> {
        let convention = Convention { relative: self.relative, delay: self.delay };
        Grid::new(self.m, self.r, self.scales, convention)
    }
}

fn measure_grid<T: Copy + Send>(
    py: Python,
    measure: Measure<T>,
    signals: &Signals,
    settings: GridSettings,
    n_jobs: Option<i64>,
) -> PyResult<Vec<T>> {
    let (allow_gaps, grid, slices) =
        (settings.allow_gaps, settings.into_grid()?, signals.slices()?);
    signals.explain(threads::run(py, n_jobs, grid.estimate(&slices), None, |workers| {
        grid.measure(measure, &Signal::check_all(&slices, allow_gaps, workers)?, workers)
    })?)
}

type Flat<'py, T> = Bound<'py, PyArray1<T>>;

/// A and B, flat, in the order (signal, scale, r, m).
#[pyfunction]
pub fn match_counts<'py>(
    py: Python<'py>,
    signals: Signals,
    grid: GridSettings,
    n_jobs: Option<i64>,
) -> PyResult<(Flat<'py, i64>, Flat<'py, i64>)> {
    let counts = measure_grid(py, entropy::match_counts, &signals, grid, n_jobs)?;
    let (a, b): (Vec<_>, Vec<_>) = counts.iter().map(|it| (it.a as i64, it.b as i64)).unzip();
    Ok((a.into_pyarray(py), b.into_pyarray(py)))
}

/// The named measure, flat, in the order (signal, scale, r, m).
#[pyfunction(name = "entropy")]
pub fn named_entropy<'py>(
    py: Python<'py>,
    measure: &str,
    signals: Signals,
    grid: GridSettings,
    n_jobs: Option<i64>,
) -> PyResult<Flat<'py, f64>> {
    Ok(measure_grid(py, entropy::measure_named(measure)?, &signals, grid, n_jobs)?.into_pyarray(py))
}

/// Checks the signals, and gives each one's SD and mean step between samples.
#[pyfunction]
pub fn spreads(
    py: Python,
    signals: Signals,
    allow_gaps: bool,
    n_jobs: Option<i64>,
) -> PyResult<Vec<(f64, f64)>> {
    let slices = signals.slices()?;
    let estimate = Duration::from_nanos(slices.iter().map(|it| it.len() as u64).sum());
    signals.explain(threads::run(py, n_jobs, estimate, None, |workers| {
        let checked = Signal::check_all(&slices, allow_gaps, workers)?;
        workers.map(checked.len(), |index, _| Ok((checked[index].sd(), checked[index].mean_step())))
    })?)
}
