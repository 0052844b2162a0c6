//! Batches of signals, grids, and the measures on them.

use std::time::Duration;

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::threads;
use crate::entropy::{Convention, Estimate, Grid, Measure, Offsets, Signal};
use crate::error::{Error, Result};

/// `evomark._signals.Signals`: the samples, and where each signal starts and stops.
#[derive(FromPyObject)]
pub struct Signals<'py> {
    samples: PyReadonlyArray1<'py, f64>,
    starts: PyReadonlyArray1<'py, isize>,
    ends: PyReadonlyArray1<'py, isize>,
    name: Bound<'py, PyAny>,
}

impl Signals<'_> {
    pub fn slices(&self) -> PyResult<Vec<&[f64]>> {
        let (samples, starts) = (self.samples.as_slice()?, self.starts.as_slice()?);
        let slice = |(&start, &end)| samples.get(start as usize..end as usize);
        let slices: Option<_> = starts.iter().zip(self.ends.as_slice()?).map(slice).collect();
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
    measure: MeasureSettings,
    m: Vec<usize>,
    r: Vec<f64>,
    scales: Vec<usize>,
    relative: bool,
    delay: usize,
    method: String,
    pub allow_gaps: bool,
}

/// `evomark.entropy._grid.MeasureSettings`.
#[derive(FromPyObject)]
struct MeasureSettings {
    name: String,
    power: f64,
    edges: Vec<f64>,
    bins: usize,
    normalize: bool,
}

impl GridSettings {
    pub fn into_grid(self) -> Result<Grid> {
        let MeasureSettings { name, power, edges, bins, normalize } = self.measure;
        let measure = match name.as_str() {
            "sample" => Measure::Sample,
            "approximate" => Measure::Approximate,
            "fuzzy" => Measure::Fuzzy { power },
            "permutation" => Measure::Permutation { weighted: false, normalize },
            "weighted_permutation" => Measure::Permutation { weighted: true, normalize },
            "dispersion" => Measure::Dispersion { edges, normalize },
            "distribution" => Measure::Distribution { bins },
            _ => return Err(Error::Parameter(format!("there is no measure {name:?}"))),
        };
        let offsets = match self.method.as_str() {
            "composite" => Offsets::Averaged,
            "refined" => Offsets::Pooled,
            _ => Offsets::First,
        };
        let convention = Convention { relative: self.relative, delay: self.delay, offsets };
        Grid::new(measure, self.m, self.r, self.scales, convention)
    }
}

fn measure_grid<T: Copy + Default + Send>(
    py: Python,
    signals: &Signals,
    settings: GridSettings,
    keep: fn(Estimate) -> T,
    n_jobs: Option<i64>,
) -> PyResult<Vec<T>> {
    let (allow_gaps, grid, slices) =
        (settings.allow_gaps, settings.into_grid()?, signals.slices()?);
    signals.explain(threads::run(py, n_jobs, grid.estimate(&slices), None, |workers| {
        grid.measure(&Signal::check_all(&slices, allow_gaps, workers)?, keep, workers)
    })?)
}

type Flat<'py, T> = Bound<'py, PyArray1<T>>;

/// Sample entropy's A and B, flat, in the order (signal, scale, r, m).
#[pyfunction]
pub fn match_counts<'py>(
    py: Python<'py>,
    signals: Signals,
    grid: GridSettings,
    n_jobs: Option<i64>,
) -> PyResult<(Flat<'py, i64>, Flat<'py, i64>)> {
    let terms = |estimate| match estimate {
        Estimate::Ratio { a, b } => (a as i64, b as i64),
        Estimate::Value(_) => (0, 0),
    };
    let (a, b): (Vec<_>, Vec<_>) =
        measure_grid(py, &signals, grid, terms, n_jobs)?.into_iter().unzip();
    Ok((a.into_pyarray(py), b.into_pyarray(py)))
}

/// The grid's measure, flat, in the order (signal, scale, r, m).
#[pyfunction(name = "entropy")]
pub fn named_entropy<'py>(
    py: Python<'py>,
    signals: Signals,
    grid: GridSettings,
    n_jobs: Option<i64>,
) -> PyResult<Flat<'py, f64>> {
    Ok(measure_grid(py, &signals, grid, Estimate::value, n_jobs)?.into_pyarray(py))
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
