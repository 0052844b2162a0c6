//! The paper's ants: a random tree along the pheromone, with thresholds tuned by a swarm.

use rand::RngExt;

use super::{Ants, Budget, Clock, Colony, Haul, Member, Settings};
use crate::random::Stream;
use crate::search::Swarm;
use crate::tree::shape::{Node, Shape, Split, Tree, join};
use crate::tree::table::Table;

const SWARM: Swarm = Swarm { particles: 10, steps: 15 };
/// A node at level `l` splits with probability this over `l`.
const BRANCHING: f64 = 2.5;

/// Scores a tree, and returns it fit for use: labelled, and without needless splits.
pub type Judge<'a> = &'a (dyn Fn(&[Node]) -> Member + Sync);

pub struct PaperAnts<'a> {
    pub table: &'a Table<'a>,
    pub settings: &'a Settings,
    /// Trees get between these numbers of leaves, depth permitting.
    pub leaves: (usize, usize),
    pub judge: Judge<'a>,
    pub clock: &'a Clock<'a>,
}

impl PaperAnts<'_> {
    pub const BUDGET: Budget = Budget::Iterations(200);

    fn build(&self, colony: &Colony, max_depth: usize, random: &mut Stream) -> Tree {
        let (fewest, most) = self.leaves;
        let mut tree = vec![Node::default()];
        // Leaves are offered a split in random order, so a leaf cap favours no side.
        let (mut open, mut refused) = (vec![0], Vec::new());
        while tree.leaves() < most && (!open.is_empty() || tree.leaves() < fewest) {
            let forced = open.is_empty();
            let pool = if forced { &mut refused } else { &mut open };
            if pool.is_empty() {
                break;
            }
            let at = pool.swap_remove(random.random_range(0..pool.len()));
            let path = tree.path_to(at);
            if path.len() >= max_depth {
                continue;
            } else if !forced && random.random::<f64>() * path.len() as f64 > BRANCHING {
                refused.push(at);
                continue;
            }
            let feature = match path.last() {
                Some((above, _)) => {
                    colony.pheromone.child_of(self.table.column(above.column).feature, random)
                }
                None => random.random_range(0..self.table.features()),
            };
            let column = random.random_range(self.table.columns_of(feature));
            let split = Split { column, cut: self.random_cut(column, &path, random) };
            let leaf = Node::default();
            tree = tree.replaced(at, &join(leaf, split, &[leaf], &[leaf]));
            open.iter_mut().chain(&mut refused).filter(|it| **it > at).for_each(|it| *it += 2);
            open.extend([at + 1, at + 2]);
        }
        tree
    }

    /// The middle one of a few random rows that reach the node, so that both sides have rows.
    fn random_cut(&self, column: u32, path: &[(Split, bool)], random: &mut Stream) -> u32 {
        let rank = |column, row: usize| self.table.column(column).ranks[row];
        let reaches =
            |&row: &usize| path.iter().all(|&(it, left)| (rank(it.column, row) <= it.cut) == left);
        let rows = (0..200).map(|_| random.random_range(0..self.table.rows()));
        let mut cuts: Vec<_> = rows.filter(reaches).take(5).map(|row| rank(column, row)).collect();
        cuts.sort_unstable();
        cuts.get(cuts.len() / 2).copied().unwrap_or(0)
    }

    /// A particle holds each split's threshold as a share of its column's distinct values.
    fn tune(&self, tree: &[Node], random: &mut Stream) -> Member {
        let levels = |split: Split| f64::from(self.table.column(split.column).levels);
        let placed = |position: &[f64]| {
            let mut tree = tree.to_vec();
            for (node, share) in tree.iter_mut().filter(|node| node.to_right > 0).zip(position) {
                node.split.cut = (share * levels(node.split)) as u32;
            }
            (self.judge)(&tree)
        };
        let start: Vec<_> =
            tree.splits().map(|it| (f64::from(it.cut) + 0.5) / levels(it)).collect();
        let start = (start.clone(), placed(&start).loss);
        let loss = |position: &[f64]| (!self.clock.is_up()).then(|| placed(position).loss);
        placed(&SWARM.minimise(start, random, loss).0)
    }
}

impl Ants for PaperAnts<'_> {
    const IS_PAPER: bool = true;

    /// As many trees as features, but enough for the best half to be five.
    fn numbers(&self) -> (usize, usize) {
        let population = self.settings.population.unwrap_or(self.table.features().max(10));
        (population, population / 2)
    }

    fn forage(&self, colony: &Colony, progress: f64, random: &mut Stream) -> Haul {
        // The height cap reaches its maximum after a quarter of the run.
        let highest = self.settings.max_depth.min(self.leaves.1.saturating_sub(1));
        let lowest = self.leaves.0.next_power_of_two().ilog2() as usize;
        let grown = 1.0 + (highest as f64 - 1.0) * 4.0 * progress;
        let tree = self.build(colony, (grown as usize).max(lowest).min(highest), random);
        Haul { members: vec![self.tune(&tree, random)], work: 0 }
    }

    fn niche(&self, member: &Member) -> u64 {
        member.tree.fingerprint()
    }

    fn retune(&self, member: &Member, random: &mut Stream) -> Member {
        self.tune(&member.tree, random)
    }
}
