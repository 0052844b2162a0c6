//! The search for modules of features (Rhee, Kim and Zhang, 2018).
//!
//! The paper searches all features with a perceptron. The default first screens them down to a
//! pool, and searches that with a fitness that resists overfitting.

mod cohort;
mod evidence;
mod perceptron;
mod screen;

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use rand::RngExt;

pub use self::cohort::Cohort;
use self::evidence::Pool;
use self::perceptron::Perceptron;
use crate::error::{Result, require};
use crate::random::Seed;
use crate::search::{Curves, Eda, Outcome, SetLandscape};
use crate::threads::Workers;
use crate::vectors;

const SMALLEST_POOL: usize = 200;
/// Sizes beyond this keep what the search found: improving each would cost its fourth power.
const LARGEST_POLISHED: usize = 20;
const LARGEST_PANEL: usize = 200;
/// Under the user's fitness, what a feature must add to the score to be worth having.
const SIZE_COST: f64 = 1e-3;

/// The user's own score for each of several panels of features.
pub type Judge<'a> = &'a mut dyn FnMut(&[Vec<u32>]) -> Result<Vec<f64>>;

pub struct ModuleSearch {
    pub eda: Eda,
    pub paper: bool,
}

pub struct Found {
    pub best: Vec<u32>,
    pub fitness: f64,
    /// The fittest panel of each size.
    pub panels: Vec<(Vec<u32>, f64)>,
    pub curves: Vec<Curves>,
    /// Parent, child and their mutual information, in the last dependency tree.
    pub edges: Vec<(u32, u32, f64)>,
    /// False if the screen found nothing beyond what noise would give.
    pub stands_out: bool,
}

struct Panels<'a, 'judge> {
    /// The feature that each item stands for.
    features: Vec<u32>,
    prior: Vec<f64>,
    founders: Vec<Vec<u32>>,
    fitness: Fitness<'a, 'judge>,
    size_cost: f64,
    workers: &'a Workers<'a>,
}

enum Fitness<'a, 'judge> {
    Evidence(&'a Pool),
    Perceptron(Perceptron),
    Users(Judge<'judge>),
}

impl SetLandscape for Panels<'_, '_> {
    fn prior(&self) -> &[f64] {
        &self.prior
    }

    fn founders(&mut self) -> Vec<Vec<u32>> {
        std::mem::take(&mut self.founders)
    }

    fn evaluate(&mut self, sets: &[Vec<u32>]) -> Result<Vec<f64>> {
        let scores = match &mut self.fitness {
            Fitness::Evidence(pool) => {
                self.workers.map(sets.len(), |at, _| Ok(pool.fitness(&sets[at])))?
            }
            Fitness::Perceptron(it) => {
                self.workers.map(sets.len(), |at, workers| it.accuracy(&sets[at], workers))?
            }
            Fitness::Users(judge) => {
                judge(&sets.iter().map(|set| named(&self.features, set)).collect::<Vec<_>>())?
            }
        };
        require!(
            scores.len() == sets.len() && scores.iter().all(|it| it.is_finite()),
            "the scorer gave a value that is not finite"
        );
        Ok(scores
            .iter()
            .zip(sets)
            .map(|(score, set)| score - self.size_cost * set.len() as f64)
            .collect())
    }
}

fn named(features: &[u32], set: &[u32]) -> Vec<u32> {
    let mut named: Vec<_> = set.iter().map(|&item| features[item as usize]).collect();
    named.sort_unstable();
    named
}

impl ModuleSearch {
    /// The search on the first cohort, and the best panel of each other one. Progress counts the
    /// first's generations, then the others whole; a stop leaves out those not yet begun.
    pub fn with_resamples(
        &self,
        cohorts: &[Cohort],
        seed: Seed,
        workers: &Workers,
    ) -> Result<(Found, Vec<Vec<u32>>)> {
        let stopped = AtomicBool::new(false);
        let report =
            || workers.step_done().inspect(|flow| _ = stopped.fetch_or(flow.is_break(), Relaxed));
        let run = |index: usize, workers: &Workers| {
            let (cohort, pool) = (&cohorts[index], self.prepare(&cohorts[index], workers)?);
            let step_done = || if index == 0 { report() } else { Ok(ControlFlow::Continue(())) };
            self.search((cohort, pool.as_ref()), None, seed.branch(index), workers, step_done)
        };
        let found = run(0, workers)?;
        let panels = workers.map(cohorts.len() - 1, |index, workers| {
            if stopped.load(Relaxed) {
                return Ok(None);
            }
            let best = run(index + 1, workers)?.best;
            report().map(|_| Some(best))
        })?;
        Ok((found, panels.into_iter().flatten().collect()))
    }

    /// The screen, which the paper does without.
    pub fn prepare(&self, cohort: &Cohort, workers: &Workers) -> Result<Option<Pool>> {
        self.eda.validate()?;
        let cap = self.eda.max_size;
        if self.paper {
            return Ok(None);
        }
        require!(cap <= LARGEST_PANEL, "max_features must be at most {LARGEST_PANEL}, got {cap}");
        let prospects =
            screen::screen(cohort, SMALLEST_POOL.max(4 * cap), vectors::selected()?.1, workers)?;
        Ok(Some(Pool::new(cohort, prospects, workers)?))
    }

    pub fn search(
        &self,
        (cohort, pool): (&Cohort, Option<&Pool>),
        judge: Option<Judge>,
        seed: Seed,
        workers: &Workers,
        step_done: impl Fn() -> Result<ControlFlow<()>>,
    ) -> Result<Found> {
        let (count, cap) = (cohort.matrix.columns, self.eda.max_size);
        let (fitness, size_cost) = match (judge, pool) {
            (None, Some(pool)) => (Fitness::Evidence(pool), 0.0),
            (Some(judge), Some(_)) => (Fitness::Users(judge), SIZE_COST),
            (Some(judge), None) => (Fitness::Users(judge), 1.0 / count as f64),
            (None, None) => {
                let perceptron = Perceptron::new(cohort, &mut seed.branch(1).stream(), workers)?;
                (Fitness::Perceptron(perceptron), 1.0 / count as f64)
            }
        };
        let (features, prior, founders) = match pool {
            Some(pool) => self.informed_start(pool, seed.branch(2)),
            None => (
                (0..count as u32).collect(),
                vec![0.5_f64.min(cap as f64 / count as f64); count],
                Vec::new(),
            ),
        };
        let mut panels = Panels { features, prior, founders, fitness, size_cost, workers };
        let mut outcome = self.eda.run(
            &mut panels,
            seed.branch(0),
            (vectors::selected()?.1, workers),
            step_done,
        )?;
        if matches!(panels.fitness, Fitness::Evidence(_)) {
            self.polish(&mut panels, &mut outcome)?;
        }

        let features = &panels.features;
        let panel = |(set, fitness): &(Vec<u32>, f64)| (named(features, set), *fitness);
        let (best, fitness) = outcome.best().map(panel).unwrap_or_default();
        let edges = outcome.tree.links.iter().filter_map(|link| {
            Some((features[link.parent? as usize], features[link.item as usize], link.information))
        });
        Ok(Found {
            best,
            fitness,
            edges: edges.collect(),
            panels: outcome.by_size.values().map(panel).collect(),
            curves: outcome.curves,
            stands_out: pool.is_none_or(Pool::stands_out),
        })
    }

    /// Founders hold prospects together with their partners, so the tree learns those links.
    fn informed_start(&self, pool: &Pool, seed: Seed) -> (Vec<u32>, Vec<f64>, Vec<Vec<u32>>) {
        let (prospects, cap) = (&pool.prospects, self.eda.max_size.min(pool.prospects.len()));
        let features: Vec<_> = prospects.iter().map(|it| it.feature as u32).collect();
        let appeal = |place: usize| 1.0 / (place + cap) as f64;
        let total: f64 = (0..features.len()).map(appeal).sum();
        let prior = (0..features.len()).map(|place| (cap as f64 * appeal(place) / total).min(0.5));
        let founder = |index: usize| {
            let (mut random, mut set) = (seed.branch(index).stream(), Vec::new());
            // From the very best prospects in the first founder to any in the last.
            let chance = 1.0 / (1.0 + 20.0 * index as f64 / self.eda.population as f64);
            for (place, prospect) in
                prospects.iter().enumerate().filter(|_| random.random_bool(chance))
            {
                let partner = features.iter().position(|&it| it as usize == prospect.partner);
                for item in [place, partner.unwrap_or(place)] {
                    if set.len() < cap && !set.contains(&(item as u32)) {
                        set.push(item as u32);
                    }
                }
                if set.len() == cap {
                    break;
                }
            }
            set.sort_unstable();
            set
        };
        let founders =
            (0..self.eda.population / 2).map(founder).filter(|set| !set.is_empty()).collect();
        let prior = prior.collect();
        (features, prior, founders)
    }

    /// Climbs from the best panel by single changes, then takes it apart to fill the smaller sizes.
    fn polish(&self, panels: &mut Panels, outcome: &mut Outcome) -> Result<()> {
        let items = panels.features.len() as u32;
        let mut try_all = |sets: Vec<Vec<u32>>, outcome: &mut Outcome| {
            let scores = panels.evaluate(&sets)?;
            sets.iter().zip(scores).for_each(|(set, fitness)| outcome.offer(set, fitness));
            Ok(())
        };
        let smaller = |set: &[u32]| -> Vec<Vec<u32>> {
            (0..set.len())
                .filter(|_| set.len() > 1)
                .map(|at| [&set[..at], &set[at + 1..]].concat())
                .collect()
        };
        let larger = |set: &[u32]| -> Vec<Vec<u32>> {
            let grown = |item| {
                let at = set.binary_search(&item).err()?;
                Some([&set[..at], &[item], &set[at..]].concat())
            };
            (0..items).filter_map(grown).collect()
        };
        // Each turn swaps one member; the turn after the last member adds or drops one.
        let (mut turn, mut unchanged) = (0, 0);
        while let Some((best, fitness)) =
            outcome.best().cloned().filter(|it| unchanged <= it.0.len())
        {
            let at = turn % (best.len() + 1);
            if at < best.len() {
                try_all(larger(&[&best[..at], &best[at + 1..]].concat()), outcome)?;
            } else {
                try_all(smaller(&best), outcome)?;
                try_all(
                    if best.len() < self.eda.max_size { larger(&best) } else { Vec::new() },
                    outcome,
                )?;
            }
            turn += 1;
            unchanged =
                if outcome.best().is_some_and(|it| it.1 > fitness) { 0 } else { unchanged + 1 };
        }
        let polished = self.eda.max_size.min(LARGEST_POLISHED);
        for size in (2..=polished).rev() {
            try_all(outcome.by_size.get(&size).map_or(Vec::new(), |it| smaller(&it.0)), outcome)?;
        }
        for size in 1..polished {
            try_all(outcome.by_size.get(&size).map_or(Vec::new(), |it| larger(&it.0)), outcome)?;
        }
        Ok(())
    }
}
