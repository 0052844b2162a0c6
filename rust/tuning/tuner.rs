//! Runs the searches, and picks the final triples from everything that they measured.

use std::collections::HashSet;
use std::ops::ControlFlow;

use super::archive::{Archive, CHANNEL, Cohort, DIMENSION, SCALE, TOLERANCE, Triple};
use super::objective::{Objective, Panel};
use crate::entropy::{Grid, MAX_VALUES};
use crate::error::{Error, Result, require};
use crate::random::Seed;
use crate::search::{Evolution, Individual, Landscape, Method, Summary};
use crate::threads::Workers;

const MAX_COMPONENTS: usize = 200;
/// One pass counts this many consecutive m for about twice the price of one.
const DIMENSIONS_AT_ONCE: u32 = 8;
const MAX_SWAP_ROUNDS: usize = 10;

pub struct Tuner {
    pub components: usize,
    pub objective: Objective,
    pub evolution: Evolution,
    pub seed: Seed,
}

/// A triple, with its entropy's mean and SD in each class.
pub struct Choice {
    pub channel: usize,
    pub m: usize,
    pub r: f64,
    pub scale: usize,
    /// The fitness of this triple alone.
    pub fitness: f64,
    pub means: Vec<f64>,
    pub sds: Vec<f64>,
}

pub struct Step {
    pub component: usize,
    pub summary: Summary,
    /// Distinct triples so far.
    pub measured: usize,
}

pub struct Tuned {
    pub chosen: Vec<Choice>,
    /// Of all chosen triples together. The paper's fitness adds up.
    pub fitness: f64,
    pub best_per_scale: Vec<Choice>,
    pub history: Vec<Step>,
}

impl Tuner {
    pub fn run(&self, cohort: Cohort, grid: &Grid, workers: &Workers) -> Result<Tuned> {
        let joint = self.objective == Objective::Joint;
        let mut archive = Archive::new(cohort, grid, joint)?;
        let (space, components) = (archive.space(), self.components);
        self.validate(space.size(), archive.classes.rows())?;

        // The joint objective changes with each choice, so each component has its own search.
        let (mut chosen, mut history, mut stopped) = (Vec::new(), Vec::new(), false);
        for component in 0..if joint { components } else { 1 } {
            if !stopped {
                let mut settlers = self.ranking(&archive, &chosen, workers)?;
                settlers.truncate(self.evolution.population / 4);
                let mut round = Round {
                    panel: self.panel(&archive, &chosen),
                    band: if self.evolution.mutation_rate > 0.0 && grid.shares_dimensions() {
                        DIMENSIONS_AT_ONCE
                    } else {
                        1
                    },
                    archive: &mut archive,
                    chosen: &chosen,
                    history: &mut history,
                    component,
                    workers,
                };
                let seed = self.seed.branch(component);
                stopped = self.evolution.run(space, &settlers, seed, &mut round)?.is_break();
            }
            chosen.extend(self.ranking(&archive, &chosen, workers)?.first().map(|it| it.genome));
        }

        let singles = self.ranking(&archive, &[], workers)?;
        if singles.len() < components {
            return Err(Error::Data(format!(
                "only {} of the {} triples tried are defined on every training signal, fewer than \
                 n_components={components}: the signals are too short for these ranges, or r is \
                 too small",
                singles.len(),
                archive.measured()
            )));
        }
        let mut scales_seen = HashSet::new();
        let (mut best_per_scale, runners_up): (Vec<Triple>, Vec<_>) =
            singles.iter().map(|it| it.genome).partition(|it| scales_seen.insert(it[SCALE]));
        if joint {
            self.swap_until_stable(&archive, &mut chosen, workers)?;
        } else {
            chosen = best_per_scale.iter().chain(&runners_up).copied().take(components).collect();
        }
        for triples in [&mut chosen, &mut best_per_scale] {
            triples.sort_by_key(|it| (it[SCALE], it[CHANNEL], it[DIMENSION], it[TOLERANCE]));
        }

        let described = self.describe(&archive, &chosen);
        let fitness = match (self.objective, archive.column(&chosen[0])) {
            (Objective::Joint, Some(first)) => {
                self.panel(&archive, &chosen[1..]).fitness_with(first)
            }
            _ => described.iter().map(|choice| choice.fitness).sum(),
        };
        let best_per_scale = self.describe(&archive, &best_per_scale);
        Ok(Tuned { chosen: described, fitness, best_per_scale, history })
    }

    fn validate(&self, triples: usize, rows: usize) -> Result<()> {
        let components = self.components;
        require!(
            (1..=MAX_COMPONENTS).contains(&components),
            "n_components must be 1 to {MAX_COMPONENTS}, got {components}"
        );
        require!(
            components <= triples,
            "the ranges hold {triples} triples, fewer than n_components={components}; widen them"
        );
        require!(
            self.evolution.method != Method::Exhaustive
                || triples.saturating_mul(rows.max(64)) <= MAX_VALUES,
            "{triples} triples on {rows} rows are too many for an exhaustive search; narrow the \
             ranges or use search=\"ga\""
        );
        self.evolution.validate()
    }

    fn panel(&self, archive: &Archive, chosen: &[Triple]) -> Panel {
        let columns = chosen.iter().filter_map(|triple| archive.column(triple));
        Panel::new(self.objective, &archive.classes, columns)
    }

    /// Every feasible triple not yet chosen, by its fitness beside the chosen.
    fn ranking(
        &self,
        archive: &Archive,
        chosen: &[Triple],
        workers: &Workers,
    ) -> Result<Vec<Individual<4>>> {
        let panel = self.panel(archive, chosen);
        let open: Vec<_> = archive.feasible().filter(|(it, _)| !chosen.contains(it)).collect();
        let mut ranking = workers.map(open.len(), |index, _| {
            let (&genome, column) = open[index];
            Ok(Individual { genome, fitness: panel.fitness_with(column) })
        })?;
        Individual::sort(&mut ranking);
        Ok(ranking)
    }

    /// Early choices were made before later ones were known, so each is reconsidered in turn.
    fn swap_until_stable(
        &self,
        archive: &Archive,
        chosen: &mut Vec<Triple>,
        workers: &Workers,
    ) -> Result<()> {
        // A search that met nothing feasible leaves a place open.
        while chosen.len() < self.components {
            chosen.push(self.ranking(archive, chosen, workers)?[0].genome);
        }
        let mut unchanged = 0;
        for _ in 0..MAX_SWAP_ROUNDS * self.components {
            let oldest = chosen.remove(0);
            let best = self.ranking(archive, chosen, workers)?[0].genome;
            chosen.push(best);
            unchanged = if best == oldest { unchanged + 1 } else { 0 };
            if unchanged == self.components {
                break;
            }
        }
        Ok(())
    }

    fn describe(&self, archive: &Archive, triples: &[Triple]) -> Vec<Choice> {
        let (grid, alone) = (archive.grid, self.panel(archive, &[]));
        let describe = |triple: &Triple| {
            archive.column(triple).map(|column| Choice {
                channel: triple[CHANNEL] as usize,
                m: grid.dimensions()[triple[DIMENSION] as usize],
                r: grid.tolerances()[triple[TOLERANCE] as usize],
                scale: grid.scales()[triple[SCALE] as usize],
                fitness: alone.fitness_with(column),
                means: column.means.clone(),
                sds: column.sds.clone(),
            })
        };
        triples.iter().filter_map(describe).collect()
    }
}

/// The search for one more triple.
struct Round<'a, 'data> {
    archive: &'a mut Archive<'data>,
    panel: Panel,
    chosen: &'a [Triple],
    /// An evaluation measures this many m, and moves the genome to the best of them.
    band: u32,
    history: &'a mut Vec<Step>,
    component: usize,
    workers: &'a Workers<'a>,
}

impl Round<'_, '_> {
    fn siblings(&self, genome: Triple) -> impl Iterator<Item = Triple> + use<> {
        let [channel, scale, r, first] = self.canonical(genome);
        let end = (first + self.band).min(self.archive.space().0[DIMENSION]);
        (first..end).map(move |m| [channel, scale, r, m])
    }
}

impl Landscape<4> for Round<'_, '_> {
    fn evaluate(&mut self, genomes: &[Triple]) -> Result<Vec<Individual<4>>> {
        let triples: Vec<_> = genomes.iter().flat_map(|&genome| self.siblings(genome)).collect();
        self.archive.add(triples.into_iter(), self.workers)?;
        let best_sibling = |&genome: &Triple| {
            self.workers.check()?;
            let mut best = Individual { genome, fitness: f64::NEG_INFINITY };
            for genome in self.siblings(genome).filter(|it| !self.chosen.contains(it)) {
                let fitness = self.archive.column(&genome).map(|it| self.panel.fitness_with(it));
                if let Some(fitness) = fitness.filter(|&fitness| fitness > best.fitness) {
                    best = Individual { genome, fitness };
                }
            }
            Ok(best)
        };
        genomes.iter().map(best_sibling).collect()
    }

    fn canonical(&self, mut genome: Triple) -> Triple {
        genome[DIMENSION] -= genome[DIMENSION] % self.band;
        genome
    }

    fn is_known(&self, genome: Triple) -> bool {
        self.siblings(genome).all(|triple| self.archive.knows(&triple))
    }

    fn generation_done(&mut self, summary: Summary) -> Result<ControlFlow<()>> {
        let (component, measured) = (self.component, self.archive.measured());
        self.history.push(Step { component, summary, measured });
        self.workers.step_done()
    }
}
