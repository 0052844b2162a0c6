//! The default ants: each changes one part of a good tree, then refits it exactly.

use fearless_simd::Level;
use rand::RngExt;

use super::ant::Ant;
use super::{Ants, Budget, Clock, Colony, Haul, Member, Scout, Settings, Sight};
use crate::random::Stream;
use crate::tree::prune::{self, Prunings};
use crate::tree::refine::Refiner;
use crate::tree::sample::Sample;
use crate::tree::shape::{Node, Shape, Split, Tree};
use crate::tree::table::mix;

const WORK_PER_LEAF: f64 = 4.5e8;
/// On fewer rows, a long search mostly fits their noise, which only [`Aim::Best`] asks for.
const AMPLE_ROWS: f64 = 1000.0;
const AMPLE_ROWS_AT_ONE_SIZE: f64 = 4000.0;
const POPULATION: usize = 32;
const ANTS: usize = 8;
/// A child with at most this multiple of its parent's errors is close to it.
const CLOSE: f64 = 1.1;

/// What a run is after.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Aim {
    /// A good tree of every size.
    AllSizes,
    /// The best tree of the size that validation chose.
    Chosen,
    /// The best tree within the limits.
    Best,
}

pub struct RefinedAnts<'a> {
    pub sample: &'a Sample<'a>,
    pub sight: &'a Sight,
    pub settings: &'a Settings,
    pub aim: Aim,
    pub max_leaves: usize,
    /// The share of the total weight that each leaf must earn.
    pub penalty: f64,
    pub total: f64,
    pub level: Level,
    pub clock: &'a Clock<'a>,
}

impl RefinedAnts<'_> {
    /// About a second for eight leaves and two for sixteen, on one recent core.
    pub fn budget(&self) -> Budget {
        let leaves = self.max_leaves.clamp(2, 32);
        let cells = self.sample.rows.len() * self.sample.table.columns.len();
        let rows = f64::from(self.sample.count(&self.sample.rows));
        let share = match self.aim {
            Aim::Best => 1.0,
            Aim::Chosen => (rows / AMPLE_ROWS_AT_ONE_SIZE).min(1.0),
            Aim::AllSizes if self.sight.is_partial() => (rows / AMPLE_ROWS).powi(2).min(1.0),
            // Good trees are enough to choose among, and soon found where ants see every feature.
            Aim::AllSizes => (rows / AMPLE_ROWS).powi(2).min(0.3),
        };
        Budget::Work {
            work: WORK_PER_LEAF * leaves as f64 * share,
            patience: (12 * leaves.pow(2)).min(50 + cells / 2),
        }
    }

    fn loss(&self, leaves: usize, errors: i32) -> f64 {
        f64::from(errors) / self.total + self.penalty * leaves as f64
    }

    pub fn member(&self, tree: Tree) -> Member {
        Member { loss: self.loss(tree.leaves(), tree.errors()), tree, sums: None }
    }

    pub fn pruned(&self, tree: &[Node], max_leaves: usize) -> Tree {
        prune::to_budget(tree, max_leaves, self.penalty * self.total)
    }

    /// The prunings of `tree` that would be the best of their size.
    pub fn records(&self, colony: &Colony, tree: &[Node]) -> Vec<Member> {
        let prunings = Prunings::new(tree, colony.by_size.len().min(self.max_leaves));
        let sizes = prunings
            .sizes()
            .filter(|&(size, errors)| colony.is_record(size, self.loss(size, errors)));
        sizes.map(|(leaves, _)| self.member(prunings.tree(leaves))).collect()
    }

    /// A tree to start from, and the most leaves that the result may have.
    fn start<'c>(
        &self,
        colony: &'c Colony,
        progress: f64,
        random: &mut Stream,
    ) -> (&'c Member, usize) {
        let members = &colony.members;
        if self.aim == Aim::AllSizes {
            let parent = &members[random.random_range(0..members.len())];
            let leaves = parent.tree.leaves() + random.random_range(0..3);
            return (parent, leaves.clamp(2.min(self.max_leaves), self.max_leaves));
        }
        // Effort is spread over the niches at first, and goes to the leaders later.
        let bias = 1.0 + 3.0 * progress;
        (
            &members[(random.random::<f64>().powf(bias) * members.len() as f64) as usize],
            self.max_leaves,
        )
    }

    /// What one more leaf is worth at this size, judging by the best trees so far.
    fn price(&self, colony: &Colony, leaves: usize) -> f64 {
        let stated = self.penalty * self.total;
        if leaves >= 1 << self.settings.max_depth.min(30) {
            return stated;
        }
        let errors = |size: usize| {
            colony.by_size.iter().take(size).flatten().map(|it| it.tree.errors()).min()
        };
        let fewer = leaves - leaves.div_ceil(4);
        let gain = errors(fewer).zip(errors(leaves)).map_or(0, |(fewer, more)| fewer - more);
        stated.max(0.5 * f64::from(gain) / (leaves - fewer) as f64)
    }
}

impl Ants for RefinedAnts<'_> {
    fn numbers(&self) -> (usize, usize) {
        match self.aim {
            Aim::AllSizes => (self.max_leaves, ANTS),
            Aim::Chosen | Aim::Best => (self.settings.population.unwrap_or(POPULATION), ANTS),
        }
    }

    fn forage(&self, colony: &Colony, progress: f64, random: &mut Stream) -> Haul {
        let (parent, max_leaves) = self.start(colony, progress, random);
        self.sight.with_view(colony, &parent.tree, random, |view, random| {
            let mut ant = Ant {
                refiner: Refiner::new(self.sample, view, self.level, self.clock),
                scout: Scout::new(colony, view),
                price: self.price(colony, max_leaves),
                random,
            };
            let donor = &colony.members[ant.random.random_range(0..colony.members.len())].tree;
            let depth = self.settings.max_depth;
            let overgrown = ant.vary(&parent.tree, donor, depth, max_leaves);
            let mut tree = self.pruned(&overgrown, max_leaves);
            // Refitting the ancestors is dear, and rescues only trees that are close.
            if f64::from(tree.errors()) <= CLOSE * f64::from(parent.tree.errors()) {
                tree =
                    self.pruned(&ant.refiner.settle(&tree, &self.sample.rows, depth), max_leaves);
            }
            let mut members = self.records(colony, &tree);
            members.extend(self.records(colony, &overgrown));
            members.insert(0, self.member(tree));
            Haul { members, work: ant.refiner.work }
        })
    }

    /// Trees compete with those of their size, or with those whose root splits alike.
    fn niche(&self, Member { tree, .. }: &Member) -> u64 {
        if self.aim == Aim::AllSizes || tree.is_leaf() {
            return tree.leaves() as u64;
        }
        let Split { column, cut } = tree[0].split;
        let part = 4 * u64::from(cut) / u64::from(self.sample.table.column(column).levels);
        mix(u64::from(column) << 8 | part)
    }

    fn is_done(&self, colony: &Colony) -> bool {
        let best = &colony.members[0].tree;
        self.max_leaves == 1 || (best.errors() == 0 && best.leaves() <= 2)
    }
}
