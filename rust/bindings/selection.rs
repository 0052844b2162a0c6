//! CFS, and the search for modules.

use std::ops::ControlFlow;
use std::time::Duration;

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;

use super::matrix::Floats;
use super::threads;
use crate::error::Error;
use crate::random::Seed;
use crate::search::Eda;
use crate::selection::{Cfs, Cohort, Columns, Found, ModuleSearch};
use crate::threads::Workers;

#[derive(FromPyObject)]
pub enum Table<'py> {
    Dense(Floats<'py>),
    /// The rows, then `indptr`, `indices` and `data` of a CSC matrix.
    Sparse(
        usize,
        PyReadonlyArray1<'py, i64>,
        PyReadonlyArray1<'py, i64>,
        PyReadonlyArray1<'py, f64>,
    ),
}

/// `evomark.feature_selection._cfs.CfsSettings`.
#[derive(FromPyObject)]
pub struct CfsSettings {
    locally_predictive: bool,
    missing_is_level: bool,
    max_features: Option<usize>,
    nominal: Vec<bool>,
    n_jobs: Option<i64>,
}

/// The members, their merit, and every column's uncertainty with the class.
#[pyfunction]
pub fn select_cfs<'py>(
    py: Python<'py>,
    settings: CfsSettings,
    table: Table,
    classes: Vec<u16>,
) -> PyResult<(Vec<usize>, f64, Bound<'py, PyArray1<f64>>)> {
    let columns = match &table {
        Table::Dense(dense) => Columns::Dense(dense.matrix()?),
        Table::Sparse(rows, starts, indices, values) => Columns::Sparse {
            rows: *rows,
            starts: starts.as_slice()?,
            indices: indices.as_slice()?,
            values: values.as_slice()?,
        },
    };
    let CfsSettings { locally_predictive, missing_is_level, max_features, nominal, n_jobs } =
        settings;
    let max_features = max_features.unwrap_or(usize::MAX);
    let cfs = Cfs { locally_predictive, missing_is_level, max_features, nominal };
    let estimate = Duration::from_nanos(100 * (columns.rows() * columns.count()) as u64);
    let subset = threads::run(py, n_jobs, estimate, None, |workers| {
        cfs.select(&columns, &classes, workers)
    })??;
    Ok((subset.members, subset.merit, subset.relevance.into_pyarray(py)))
}

/// `evomark.feature_selection._eda.EdaSettings`.
#[derive(FromPyObject)]
pub struct EdaSettings {
    paper: bool,
    max_size: usize,
    population: usize,
    generations: usize,
    tournament: usize,
    smoothing: f64,
    elitism: bool,
    seed: u64,
    n_jobs: Option<i64>,
}

#[derive(IntoPyObject)]
pub struct FoundRecord {
    best: Vec<u32>,
    fitness: f64,
    panels: Vec<(Vec<u32>, f64)>,
    curves: Vec<[[f64; 3]; 2]>,
    edges: Vec<(u32, u32, f64)>,
    stands_out: bool,
}

impl From<Found> for FoundRecord {
    fn from(Found { best, fitness, panels, curves, edges, stands_out }: Found) -> Self {
        let curves = curves.iter().map(|it| [it.fitness, it.size]).collect();
        Self { best, fitness, panels, curves, edges, stands_out }
    }
}

/// The search on the first set of rows in full, and the best panel of each later set.
/// `judge(index of the set, panels)` gives the user's own scores.
#[pyfunction]
pub fn search_modules(
    py: Python,
    settings: EdaSettings,
    data: (Floats, Vec<u16>, Vec<f64>),
    samples: (Vec<u32>, Vec<Vec<u32>>),
    judge: Option<Bound<PyAny>>,
    on_step: Option<Py<PyAny>>,
) -> PyResult<(FoundRecord, Vec<Vec<u32>>)> {
    let EdaSettings {
        paper,
        max_size,
        population,
        generations,
        tournament,
        smoothing,
        elitism,
        seed,
        n_jobs,
    } = settings;
    let eda = Eda { population, generations, tournament, smoothing, elitism, max_size };
    let (search, seed, on_step) = (&ModuleSearch { eda, paper }, Seed(seed), on_step.as_ref());
    let (matrix, classes, weights) = (data.0.matrix()?, &data.1, &data.2);
    let rows = std::iter::once(samples.0).chain(samples.1);
    let cohorts: Vec<_> =
        rows.map(|rows| Cohort::new(matrix, rows, classes, weights)).collect::<Result<_, _>>()?;
    let Some(judge) = judge else {
        let job = |workers: &Workers| search.with_resamples(&cohorts, seed, workers);
        let (found, panels) = threads::run(py, n_jobs, Duration::MAX, on_step, job)??;
        return Ok((found.into(), panels));
    };

    // Workers never call Python, so a search with the user's scores stays on this thread.
    let step_done =
        || -> PyResult<bool> { on_step.map_or(Ok(false), |it| it.call0(py)?.is_truthy(py)) };
    let (raised, mut results) = (std::cell::Cell::new(None), Vec::new());
    let abandon = |error: PyErr| {
        raised.set(Some(error));
        Error::Cancelled
    };
    let stopped = std::cell::Cell::new(false);
    for (index, cohort) in cohorts.iter().enumerate().take_while(|_| !stopped.get()) {
        let pool = threads::run(py, n_jobs, Duration::MAX, None, |workers| {
            search.prepare(cohort, workers)
        })??;
        let mut scores = |panels: &[Vec<u32>]| {
            judge.call1((index, panels)).and_then(|it| it.extract()).map_err(abandon)
        };
        let report = || {
            stopped.set(index == 0 && step_done().map_err(abandon)?);
            Ok(if stopped.get() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
        };
        let found = search.search(
            (cohort, pool.as_ref()),
            Some(&mut scores),
            seed.branch(index),
            &Workers::inline(),
            report,
        );
        results.push(found.map_err(|error| raised.take().unwrap_or_else(|| error.into()))?);
        if index > 0 {
            stopped.set(step_done()?);
        }
    }
    let panels = results.drain(1..).map(|found| found.best).collect();
    Ok((results.swap_remove(0).into(), panels))
}
