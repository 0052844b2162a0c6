//! The colony: a population of trees, the pheromone that it lays, and the loop that sends ants out.

mod ant;
mod budget;
mod paper;
mod pheromone;
mod refined;
mod scout;

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::{Duration, Instant};

pub use self::budget::{Budget, Clock, Effort};
pub use self::paper::PaperAnts;
pub use self::pheromone::{Deposit, Pheromone};
pub use self::refined::{Aim, RefinedAnts};
pub use self::scout::{Scout, Sight};
use super::flat::FlatTree;
use super::shape::{Node, Shape, Tree};
use super::table::Table;
use super::validity::Sums;
use crate::error::{Result, require};
use crate::random::{Seed, Stream};
use crate::threads::Workers;

/// Each run reports this many steps, whatever ends it.
pub const STEPS: usize = 20;
/// The best tree is kept for each size up to this.
pub const LARGEST_KEPT: usize = 256;
/// Also bounds the recursion over trees.
pub const MAX_DEPTH: usize = 200;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Algorithm {
    Refined,
    Paper,
}

pub struct Settings {
    pub algorithm: Algorithm,
    pub max_depth: usize,
    pub min_leaf: i32,
    pub use_pheromone: bool,
    pub population: Option<usize>,
    pub effort: Effort,
    pub max_time: Option<Duration>,
    pub seed: Seed,
}

impl Settings {
    pub fn validate(&self) -> Result<()> {
        let Self { max_depth, min_leaf, .. } = *self;
        require!(
            (1..=MAX_DEPTH).contains(&max_depth),
            "max_depth must be 1 to {MAX_DEPTH}, got {max_depth}"
        );
        require!(min_leaf > 0, "min_samples_leaf must be at least 1, got {min_leaf}");
        if let Some(size) = self.population {
            require!(
                (2..=100_000).contains(&size),
                "population_size must be 2 to 100000, got {size}"
            );
        }
        require!(
            self.effort != Effort::UntilTime || self.max_time.is_some(),
            "max_iter=None runs until max_time, so max_time must be set"
        );
        Ok(())
    }
}

#[derive(Debug, Clone)]
pub struct Member {
    pub tree: Tree,
    /// Lower is better; infinite if the tree breaks a constraint. Never NaN.
    pub loss: f64,
    /// For clusters, what makes it cheap to score this tree's offspring.
    pub sums: Option<Arc<Sums>>,
}

/// What one ant brings home. The first tree is its own; any others are by-products.
#[derive(Default)]
pub struct Haul {
    pub members: Vec<Member>,
    pub work: usize,
}

/// A way to make new trees.
pub trait Ants: Sync {
    /// Whether the colony follows the paper: adaptive rates, and retuning.
    const IS_PAPER: bool = false;

    /// Whether a record at a size other than the best one's keeps the search going.
    const MINDS_ALL_SIZES: bool = true;

    /// How many idle iterations end a search whose last gain came in iteration `gained`.
    fn patience(most: usize, _gained: usize) -> usize {
        most
    }

    /// The size of the population, and the number of ants in each iteration.
    fn numbers(&self) -> (usize, usize);

    /// `progress` runs from 0 to 1 over the budget.
    fn forage(&self, colony: &Colony, progress: f64, random: &mut Stream) -> Haul;

    /// Only the best tree of a niche survives.
    fn niche(&self, member: &Member) -> u64;

    /// Applied to the whole population after each tenth of the run.
    fn retune(&self, member: &Member, _: &mut Stream) -> Member {
        member.clone()
    }

    /// Whether no tree could be better.
    fn is_done(&self, _: &Colony) -> bool {
        false
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Record {
    pub seconds: f64,
    pub best: f64,
    pub mean: f64,
    pub leaves: usize,
    pub pheromone: f64,
    pub lay_rate: f64,
    pub evaporation_rate: f64,
}

/// What a fit returns.
pub struct Fitted {
    pub tree: FlatTree,
    pub loss: f64,
    /// The best tree of each size, with its error or index.
    pub sizes: Vec<(FlatTree, f64)>,
    /// The held-out error for at most 1, 2, ... leaves; empty without validation.
    pub validation: Vec<f64>,
    pub history: Vec<Record>,
    pub pheromone: Pheromone,
}

pub struct Colony<'a> {
    pub table: &'a Table<'a>,
    /// Best first.
    pub members: Vec<Member>,
    /// The best tree of 1, 2, ... leaves.
    pub by_size: Vec<Option<Member>>,
    pub pheromone: Pheromone,
    pub history: Vec<Record>,
    /// Laid at every iteration, as a scent that does not fade.
    leads: Vec<Deposit>,
    use_pheromone: bool,
}

impl<'a> Colony<'a> {
    pub fn new(table: &'a Table<'a>, settings: &Settings, max_leaves: usize) -> Self {
        Self {
            table,
            members: Vec::new(),
            by_size: vec![None; max_leaves.min(LARGEST_KEPT)],
            pheromone: Pheromone::new(table.features()),
            history: Vec::new(),
            leads: Vec::new(),
            use_pheromone: settings.use_pheromone,
        }
    }

    /// Starts trails towards features that are known to be promising.
    pub fn scent(&mut self, leads: &[Deposit]) {
        if self.use_pheromone {
            self.pheromone.update(leads.iter().map(|&(edge, merit)| (edge, 10.0 * merit)));
            self.leads = leads.iter().map(|&(edge, merit)| (edge, merit / 2.0)).collect();
        }
    }

    pub fn is_record(&self, leaves: usize, loss: f64) -> bool {
        let beats =
            |slot: &Option<Member>| loss < slot.as_ref().map_or(f64::INFINITY, |it| it.loss);
        self.by_size.get(leaves - 1).is_some_and(beats)
    }

    /// Tells whether any newcomer set a record.
    pub fn admit<A: Ants>(&mut self, ants: &A, mut newcomers: Vec<Member>) -> bool {
        let before = self.members.first().map_or(f64::INFINITY, |best| best.loss);
        let mut improved = false;
        for member in &newcomers {
            if self.is_record(member.tree.leaves(), member.loss) {
                self.by_size[member.tree.leaves() - 1] = Some(member.clone());
                improved = A::MINDS_ALL_SIZES;
            }
        }
        // Newcomers go ahead of their equals, so the population can drift across a plateau.
        newcomers.append(&mut self.members);
        newcomers.sort_by(|a, b| a.loss.total_cmp(&b.loss).then(a.tree.len().cmp(&b.tree.len())));
        let mut taken = HashSet::new();
        newcomers.retain(|member| taken.insert(ants.niche(member)));
        newcomers.truncate(ants.numbers().0);
        self.members = newcomers;
        improved || self.members.first().is_some_and(|best| best.loss < before)
    }

    /// `Break` means that a callback asked to stop.
    pub fn run<A: Ants>(
        &mut self,
        ants: &A,
        budget: Budget,
        seed: Seed,
        clock: &Clock,
        workers: &Workers,
    ) -> Result<ControlFlow<()>> {
        let started = Instant::now();
        let (mut work, mut idle, mut steps, mut progress) = (0, 0, 0, 0.0);
        for iteration in 0.. {
            let seed = seed.branch(iteration);
            let (population, batch) = ants.numbers();
            let count = if self.members.is_empty() { population } else { batch };
            let hauls = workers.map(count, |ant, _| {
                let needed = self.members.is_empty() && ant == 0;
                let goes = needed || !clock.is_up();
                Ok(goes.then(|| ants.forage(self, progress, &mut seed.branch(ant).stream())))
            })?;
            let hauls: Vec<_> = hauls.into_iter().flatten().collect();
            work += hauls.iter().map(|haul| haul.work).sum::<usize>();
            let fresh = hauls.iter().filter_map(|haul| haul.members.first());
            let fresh =
                fresh.filter(|_| !A::IS_PAPER).flat_map(|it| self.deposits::<A>(&it.tree, 1.0));
            let fresh: Vec<_> = fresh.collect();
            let improved = self.admit(ants, hauls.into_iter().flat_map(|it| it.members).collect());
            idle = if improved { 0 } else { idle + 1 };

            let tenths = (10.0 * progress) as usize;
            progress = match budget {
                Budget::Work { patience, .. }
                    if idle >= A::patience(patience, iteration + 1 - idle) =>
                {
                    1.0
                }
                Budget::Work { work: limit, .. } => work as f64 / limit,
                Budget::Iterations(count) => (iteration + 1) as f64 / count as f64,
                Budget::UntilTime => clock.progress(started),
            };
            if A::IS_PAPER && (10.0 * progress) as usize > tenths {
                let retuned = workers.map(self.members.len(), |index, _| {
                    Ok(ants.retune(&self.members[index], &mut seed.branch(count + index).stream()))
                })?;
                self.members.clear();
                self.admit(ants, retuned);
            }
            self.lay::<A>(fresh);
            self.record(clock);

            let finished = progress >= 1.0 || clock.is_up() || ants.is_done(self);
            while steps < STEPS && (finished || (steps + 1) as f64 <= progress * STEPS as f64) {
                steps += 1;
                if workers.step_done()?.is_break() {
                    return Ok(ControlFlow::Break(()));
                }
            }
            if finished {
                break;
            }
        }
        Ok(ControlFlow::Continue(()))
    }

    /// The paper lays the same on every edge. The default lays by the share of its errors that a
    /// node's subtree removes, so splits on noise leave next to no trail; and a root counts as its
    /// own child, so trails lead to it too.
    fn deposits<A: Ants>(&self, tree: &[Node], share: f64) -> Vec<Deposit> {
        let feature = |at: usize| self.table.column(tree[at].split.column).feature;
        let mut deposits = Vec::new();
        for (at, node) in tree.iter().enumerate().filter(|(_, node)| node.to_right > 0) {
            let removed = 1.0 - f64::from(tree.subtree(at).errors()) / f64::from(node.errors);
            let merit =
                if A::IS_PAPER || node.errors == 0 { 1.0 } else { removed * removed * removed };
            let own = (at == 0 && !A::IS_PAPER).then_some(at);
            let children = [at + 1, at + node.to_right as usize].into_iter();
            let ends = children.filter(|&child| tree[child].to_right > 0).chain(own);
            deposits.extend(ends.map(|end| ((feature(at), feature(end)), share * merit)));
        }
        deposits
    }

    fn lay<A: Ants>(&mut self, mut deposits: Vec<Deposit>) {
        if !self.use_pheromone {
            return;
        }
        let elite = &self.members[..(self.members.len() / 2).max(5).min(self.members.len())];
        for (rank, member) in elite.iter().enumerate() {
            let share = (elite.len() - rank) as f64 / elite.len() as f64;
            // The same elite lays at every iteration, so in full it would drown the newcomers.
            let share = if A::IS_PAPER { share } else { share / 10.0 };
            deposits.extend(self.deposits::<A>(&member.tree, share));
        }
        self.pheromone.update(deposits.into_iter().chain(self.leads.iter().copied()));
        if A::IS_PAPER {
            self.pheromone.adapt();
        }
    }

    fn record(&mut self, clock: &Clock) {
        let Some(best) = self.members.first() else { return };
        let feasible = || self.members.iter().map(|it| it.loss).filter(|loss| loss.is_finite());
        self.history.push(Record {
            seconds: clock.elapsed(),
            best: best.loss,
            mean: feasible().sum::<f64>() / feasible().count() as f64,
            leaves: best.tree.leaves(),
            pheromone: self.pheromone.mean(),
            lay_rate: self.pheromone.lay_rate,
            evaporation_rate: self.pheromone.evaporation_rate,
        });
    }
}
