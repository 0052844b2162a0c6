//! An estimation-of-distribution search over sets: select, fit a dependency tree, sample.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use fearless_simd::Level;
use rand::RngExt;
use rand::seq::SliceRandom;

use super::dependency::DependencyTree;
use crate::error::{Result, require};
use crate::random::{Seed, Stream};
use crate::threads::Workers;

#[derive(Debug, Clone, Copy)]
pub struct Eda {
    pub population: usize,
    pub generations: usize,
    pub tournament: usize,
    pub smoothing: f64,
    /// Whether the best tenth of distinct sets lives on.
    pub elitism: bool,
    pub max_size: usize,
}

/// What an [`Eda`] searches.
pub trait SetLandscape {
    /// The chance of each item in the first generation.
    fn prior(&self) -> &[f64];

    /// Sets to put in the first generation.
    fn founders(&mut self) -> Vec<Vec<u32>> {
        Vec::new()
    }

    /// The fitness of each sorted, non-empty set. Higher is better; never NaN.
    fn evaluate(&mut self, sets: &[Vec<u32>]) -> Result<Vec<f64>>;
}

/// The lowest, mean and highest of a generation.
#[derive(Debug, Clone, Copy)]
pub struct Curves {
    pub fitness: [f64; 3],
    pub size: [f64; 3],
}

#[derive(Default)]
pub struct Outcome {
    /// The fittest set of each size, with its fitness.
    pub by_size: BTreeMap<usize, (Vec<u32>, f64)>,
    pub curves: Vec<Curves>,
    /// The last model that was fitted.
    pub tree: DependencyTree,
}

impl Eda {
    pub fn validate(&self) -> Result<()> {
        let Self { population, generations, tournament, smoothing, max_size, .. } = *self;
        require!(
            (2..=100_000).contains(&population),
            "population_size must be 2 to 100000, got {population}"
        );
        require!(
            (1..=100_000).contains(&generations),
            "n_generations must be 1 to 100000, got {generations}"
        );
        require!(
            (1..=population).contains(&tournament),
            "tournament_size must be 1 to population_size={population}, got {tournament}"
        );
        require!((0.0..=1.0).contains(&smoothing), "smoothing must be 0 to 1, got {smoothing}");
        require!(max_size > 0, "max_features must be at least 1");
        Ok(())
    }

    /// `step_done` hears of each generation, and may end the search.
    pub fn run(
        &self,
        landscape: &mut impl SetLandscape,
        seed: Seed,
        (level, workers): (Level, &Workers),
        step_done: impl Fn() -> Result<ControlFlow<()>>,
    ) -> Result<Outcome> {
        let prior = landscape.prior().to_vec();
        let mut outcome =
            Outcome { tree: DependencyTree::independent(&prior), ..Outcome::default() };
        let (mut sets, mut survivors) = (landscape.founders(), Vec::new());
        for generation in 0..self.generations {
            let seed = seed.branch(generation);
            let wanted = self.population.saturating_sub(sets.len() + survivors.len());
            sets.extend(workers.map(wanted, |index, _| {
                Ok(self.draw(&outcome.tree, &mut seed.branch(index).stream()))
            })?);
            let fitness = landscape.evaluate(&sets)?;
            let mut population: Vec<(Vec<u32>, f64)> = sets.drain(..).zip(fitness).collect();
            population.append(&mut survivors);
            population.sort_by(|a, b| b.1.total_cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
            outcome.record(&population);

            // In a sorted population, a tournament's winner is its lowest index.
            let mut random = seed.stream();
            let winner = |_| {
                workers.check()?;
                let entrants =
                    (0..self.tournament).map(|_| random.random_range(0..population.len()));
                Ok(&population[entrants.min().unwrap_or(0)].0[..])
            };
            let selected: Vec<_> = (0..self.population).map(winner).collect::<Result<_>>()?;
            outcome.tree = DependencyTree::fit(&selected, &prior, self.smoothing, level, workers)?;
            if self.elitism {
                population.dedup();
                population.truncate(self.population.div_ceil(10));
                survivors = population;
            }
            if step_done()?.is_break() {
                break;
            }
        }
        Ok(outcome)
    }

    /// A sample, with random items dropped or added to bring it within bounds.
    fn draw(&self, tree: &DependencyTree, random: &mut Stream) -> Vec<u32> {
        let mut set = tree.sample(random);
        if set.len() > self.max_size {
            set.shuffle(random);
            set.truncate(self.max_size);
        } else if set.is_empty() {
            set.push(random.random_range(0..tree.links.len() as u32));
        }
        set.sort_unstable();
        set
    }
}

impl Outcome {
    pub fn offer(&mut self, set: &[u32], fitness: f64) {
        if self.by_size.get(&set.len()).is_none_or(|best| fitness > best.1) {
            self.by_size.insert(set.len(), (set.to_vec(), fitness));
        }
    }

    /// The fittest set, and the smallest of equals.
    pub fn best(&self) -> Option<&(Vec<u32>, f64)> {
        self.by_size.values().reduce(|best, next| if next.1 > best.1 { next } else { best })
    }

    fn record(&mut self, population: &[(Vec<u32>, f64)]) {
        population.iter().for_each(|(set, fitness)| self.offer(set, *fitness));
        let spread = |measure: fn(&(Vec<u32>, f64)) -> f64| {
            let values = || population.iter().map(measure);
            let mean = values().sum::<f64>() / population.len() as f64;
            [
                values().fold(f64::INFINITY, f64::min),
                mean,
                values().fold(f64::NEG_INFINITY, f64::max),
            ]
        };
        self.curves
            .push(Curves { fitness: spread(|it| it.1), size: spread(|it| it.0.len() as f64) });
    }
}
