//! The search for entropy parameters.

use std::time::Duration;

use pyo3::prelude::*;

use super::entropy::{GridSettings, Signals};
use super::threads;
use crate::entropy::Signal;
use crate::error::{Error, Result};
use crate::random::Seed;
use crate::search::{Evolution, Method};
use crate::tuning::{Choice, Cohort, Objective, Step, Tuner};

/// The attributes of a `GAMultiscaleEntropy`.
#[derive(FromPyObject)]
pub struct Settings {
    n_components: usize,
    objective: String,
    search: String,
    population_size: usize,
    crossover_rate: f64,
    mutation_rate: f64,
    elitism: bool,
    n_islands: usize,
    n_jobs: Option<i64>,
}

impl Settings {
    fn tuner(&self, (generations, seed): (usize, u64)) -> Result<Tuner> {
        let unknown = |name, value: &str, options| {
            Err(Error::Parameter(format!("{name} must be one of {options}; got {value:?}")))
        };
        let objective = match self.objective.as_str() {
            "joint" => Objective::Joint,
            "paper" => Objective::Paper,
            other => return unknown("objective", other, "joint, paper"),
        };
        let method = match self.search.as_str() {
            "ga" => Method::Ga,
            "ecga" => Method::Ecga,
            "islands" => Method::Islands(self.n_islands),
            "random" => Method::Random,
            "exhaustive" => Method::Exhaustive,
            other => return unknown("search", other, "ga, ecga, islands, random, exhaustive"),
        };
        let Self { population_size: population, crossover_rate, mutation_rate, elitism, .. } =
            *self;
        Ok(Tuner {
            components: self.n_components,
            objective,
            evolution: Evolution {
                method,
                population,
                generations,
                crossover_rate,
                mutation_rate,
                elitism,
            },
            seed: Seed(seed),
        })
    }
}

#[derive(IntoPyObject)]
struct ChoiceRecord {
    channel: usize,
    m: usize,
    r: f64,
    scale: usize,
    fitness: f64,
    mean: Vec<f64>,
    sd: Vec<f64>,
}

impl From<Choice> for ChoiceRecord {
    fn from(Choice { channel, m, r, scale, fitness, means, sds }: Choice) -> Self {
        Self { channel, m, r, scale, fitness, mean: means, sd: sds }
    }
}

#[derive(IntoPyObject)]
struct StepRecord {
    component: usize,
    generation: usize,
    best_fitness: f64,
    mean_fitness: f64,
    n_measured: usize,
}

impl From<Step> for StepRecord {
    fn from(Step { component, summary, measured }: Step) -> Self {
        Self {
            component,
            generation: summary.generation,
            best_fitness: summary.best,
            mean_fitness: summary.mean,
            n_measured: measured,
        }
    }
}

#[derive(IntoPyObject)]
pub struct TunedRecord {
    chosen: Vec<ChoiceRecord>,
    fitness: f64,
    best_per_scale: Vec<ChoiceRecord>,
    history: Vec<StepRecord>,
}

#[pyfunction]
pub fn tune_entropy(
    py: Python,
    settings: Settings,
    signals: Signals,
    class_of_row: Vec<usize>,
    grid: GridSettings,
    generations_and_seed: (usize, u64),
    on_step: Option<Py<PyAny>>,
) -> PyResult<TunedRecord> {
    let (tuner, slices) = (settings.tuner(generations_and_seed)?, signals.slices()?);
    let (allow_gaps, grid) = (grid.allow_gaps, grid.into_grid()?);
    let channels = slices.len() / class_of_row.len().max(1);
    let tuned = threads::run(py, settings.n_jobs, Duration::MAX, on_step.as_ref(), |workers| {
        let signals = &Signal::check_all(&slices, allow_gaps, workers)?;
        tuner.run(Cohort { signals, channels, class_of_row }, &grid, workers)
    })?;
    let tuned = signals.explain(tuned)?;
    Ok(TunedRecord {
        chosen: tuned.chosen.into_iter().map(Into::into).collect(),
        fitness: tuned.fitness,
        best_per_scale: tuned.best_per_scale.into_iter().map(Into::into).collect(),
        history: tuned.history.into_iter().map(Into::into).collect(),
    })
}
