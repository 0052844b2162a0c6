//! The colony runs of one classification fit: one in each fold, then the final ones.

use fearless_simd::Level;

use super::colony::{
    Aim, Algorithm, Clock, Colony, Deposit, LARGEST_KEPT, PaperAnts, RefinedAnts, Settings, Sight,
};
use super::greedy::{self, Seedling};
use super::held_out::HeldOut;
use super::prune::{self, Prunings};
use super::refine::{Refiner, View};
use super::sample::Sample;
use super::shape::{Node, Shape, Tree};
use super::table::Table;
use crate::error::Result;
use crate::random::Seed;
use crate::threads::Workers;
use crate::vectors;

/// A colony sees at most this many distinct rows; its trees are then refitted on all of them.
const SEARCH_ROWS: usize = 50_000;
/// The shares of the effort for all folds together, and for all sizes in the final search.
const VALIDATION_SHARE: f64 = 0.5;
const ALL_SIZES_SHARE: f64 = 0.1;

pub struct Search<'a> {
    settings: &'a Settings,
    table: &'a Table<'a>,
    max_leaves: usize,
    penalty: f64,
    sight: Sight,
    level: Level,
    workers: &'a Workers<'a>,
    /// Whether a callback has asked to stop.
    stopped: bool,
}

/// One run of a colony.
struct Stage<'a> {
    aim: Aim,
    max_leaves: usize,
    share: f64,
    seed: Seed,
    clock: &'a Clock<'a>,
}

impl<'a> Search<'a> {
    pub fn new(
        settings: &'a Settings,
        table: &'a Table<'a>,
        max_leaves: usize,
        penalty: f64,
        workers: &'a Workers<'a>,
    ) -> Result<Self> {
        let (sight, level) = (Sight::new(table), vectors::selected()?.1);
        Ok(Self { settings, table, max_leaves, penalty, sight, level, workers, stopped: false })
    }

    /// CART, except for the paper's algorithm, which starts from nothing.
    pub fn seed_tree(&self, sample: &Sample, clock: &Clock) -> Result<Seedling> {
        let leaves = if self.settings.algorithm == Algorithm::Paper { 1 } else { self.max_leaves };
        greedy::grow(sample, self.settings.max_depth, leaves, clock, self.workers)
    }

    /// The held-out results with at most 1, 2, ... leaves; empty if no fold could be used.
    pub fn validate<'s>(
        &mut self,
        folds: impl ExactSizeIterator<Item = (Sample<'s>, Sample<'s>)>,
        clock: &Clock,
    ) -> Result<Vec<HeldOut>> {
        let (count, max_leaves, validating) =
            (folds.len(), self.max_leaves, clock.part(VALIDATION_SHARE));
        let mut by_size = vec![HeldOut::default(); max_leaves.min(LARGEST_KEPT)];
        for (index, (train, test)) in folds.enumerate() {
            if validating.is_up() || self.stopped {
                break;
            } else if train.rows.is_empty() {
                continue;
            }
            let (seed, clock) = (
                self.settings.seed.branch(index + 2),
                &validating.part(1.0 / (count - index) as f64),
            );
            let train = &train.thinned(SEARCH_ROWS, &mut seed.stream());
            let seed_tree = self.seed_tree(train, &validating)?;
            // A greedy tree that was cut short would misjudge every size.
            if validating.is_up() {
                break;
            }
            let mut colony = self.colony(&seed_tree.leads);
            let stage = Stage {
                aim: Aim::AllSizes,
                max_leaves,
                share: VALIDATION_SHARE / count as f64,
                seed,
                clock,
            };
            self.run(&mut colony, train, &seed_tree.tree, stage)?;
            let trees =
                improving(colony.by_size.into_iter().flatten().map(|member| member.tree).collect());
            let centred = self
                .workers
                .map(trees.len(), |at, _| Ok(train.centred(&trees[at], &train.rows)))?;
            self.workers.fill(&mut by_size, 1, |at, held_out| {
                let fitting = trees.partition_point(|tree| tree.leaves() <= at + 1);
                held_out[0].add(&centred[fitting - 1], &test);
                Ok(())
            })?;
        }
        by_size.retain(|it| !it.is_empty());
        Ok(by_size)
    }

    /// The best trees on all rows by rising size, with most effort on the `chosen` size.
    pub fn finish(
        &mut self,
        all: &Sample,
        Seedling { tree: greedy, leads }: &Seedling,
        chosen: Option<usize>,
        clock: &Clock,
    ) -> Result<(Vec<Tree>, Colony<'a>)> {
        let (max_leaves, seed) = (self.max_leaves, self.settings.seed);
        let seen = &all.thinned(SEARCH_ROWS, &mut seed.stream());
        let is_thinned = seen.rows.len() < all.rows.len();
        let searching = &clock.part(if is_thinned { 0.7 } else { 1.0 });
        let seed_tree = &seen.recounted(greedy, &seen.rows);
        let mut colony = self.colony(leads);
        let mut share = 1.0;
        if chosen.is_some() {
            let clock = &searching.part(ALL_SIZES_SHARE / (1.0 - VALIDATION_SHARE));
            let stage = Stage {
                aim: Aim::AllSizes,
                max_leaves,
                share: ALL_SIZES_SHARE,
                seed: seed.branch(1),
                clock,
            };
            self.run(&mut colony, seen, seed_tree, stage)?;
            share -= VALIDATION_SHARE + ALL_SIZES_SHARE;
        }
        let leaves = chosen.unwrap_or(max_leaves);
        let stage = Stage {
            aim: chosen.map_or(Aim::Best, |_| Aim::Chosen),
            max_leaves: leaves,
            share,
            seed: seed.branch(0),
            clock: searching,
        };
        self.run(&mut colony, seen, seed_tree, stage)?;

        let found = colony.by_size.iter().flatten().chain(colony.members.first());
        let mut trees = improving(found.map(|member| member.tree.clone()).collect());
        if is_thinned {
            trees = self.refit(all, &trees, clock)?;
            trees.extend(Prunings::new(greedy, LARGEST_KEPT).trees());
            let price = self.penalty * f64::from(all.weight(&all.rows));
            trees.push(prune::to_budget(greedy, max_leaves, price));
            trees = improving(trees);
        }
        let centred = self.workers.map(trees.len(), |index, _| {
            Ok(prune::at_price(&all.centred(&trees[index], &all.rows), 0.0))
        })?;
        let pruned = centred
            .iter()
            .flat_map(|it| Prunings::new(it, LARGEST_KEPT).trees().collect::<Vec<_>>());
        let pruned: Vec<_> = pruned.collect();
        Ok((improving([centred, pruned].concat()), colony))
    }

    /// Leads matter only where an ant cannot see every feature.
    fn colony(&self, leads: &[Deposit]) -> Colony<'a> {
        let mut colony = Colony::new(self.table, self.settings, self.max_leaves);
        if self.sight.is_partial() {
            colony.scent(leads);
        }
        colony
    }

    fn run(
        &mut self,
        colony: &mut Colony,
        sample: &Sample,
        seed_tree: &[Node],
        stage: Stage,
    ) -> Result<()> {
        let Self { settings, table, level, penalty, workers, .. } = *self;
        let Stage { aim, max_leaves, share, seed, clock } = stage;
        let total = f64::from(sample.weight(&sample.rows));
        let ants = RefinedAnts {
            sample,
            sight: &self.sight,
            settings,
            aim,
            max_leaves,
            penalty,
            total,
            level,
            clock,
        };
        let mut founders = ants.records(colony, seed_tree);
        founders.push(ants.member(ants.pruned(seed_tree, max_leaves)));
        founders.extend(colony.by_size.iter().take(max_leaves).flatten().cloned());
        colony.members.clear();
        colony.history.clear();
        colony.admit(&ants, founders);
        if self.stopped {
            return Ok(());
        }
        let flow = match settings.algorithm {
            Algorithm::Refined => colony.run(
                &ants,
                settings.effort.budget(ants.budget(), share),
                seed,
                clock,
                workers,
            )?,
            Algorithm::Paper => {
                let judge = &|tree: &[Node]| {
                    ants.member(ants.pruned(&sample.recounted(tree, &sample.rows), max_leaves))
                };
                let ants = PaperAnts { table, settings, leaves: (1, max_leaves), judge, clock };
                colony.members.clear();
                colony.run(
                    &ants,
                    settings.effort.budget(PaperAnts::BUDGET, share),
                    seed,
                    clock,
                    workers,
                )?
            }
        };
        self.stopped = flow.is_break();
        Ok(())
    }

    /// Carries trees from a part of the rows to all of them.
    fn refit(&self, sample: &Sample, trees: &[Tree], clock: &Clock) -> Result<Vec<Tree>> {
        let mut columns: Vec<_> =
            trees.iter().flat_map(|it| it.splits()).map(|it| it.column).collect();
        columns.sort_unstable();
        columns.dedup();
        let view = View::new(self.table, &columns);
        // Largest first, since those matter most if time runs out.
        self.workers.map(trees.len(), |index, _| {
            let tree = sample.recounted(&trees[trees.len() - 1 - index], &sample.rows);
            if self.settings.algorithm == Algorithm::Paper || clock.is_up() {
                return Ok(tree);
            }
            let mut refiner = Refiner::new(sample, &view, self.level, clock);
            Ok(refiner.settle(&tree, &sample.rows, self.settings.max_depth))
        })
    }
}

/// By rising size, the trees that beat all smaller ones.
fn improving(mut trees: Vec<Tree>) -> Vec<Tree> {
    trees.sort_by_key(|tree| (tree.len(), tree.errors()));
    trees.dedup_by(|later, kept| later.errors() >= kept.errors());
    trees
}
