//! Clusters as the leaves of a tree, chosen by a validity index.
//!
//! The default ants borrow the classifier's exact refits: rows take the nearest cluster centre as
//! their class, and the tree is fitted to those classes. Other ants move one threshold. The index
//! alone decides what survives.

use std::borrow::Cow;
use std::sync::Arc;

use fearless_simd::{Level, dispatch};
use rand::RngExt;
use rand::seq::IndexedRandom;

use super::colony::{
    Algorithm, Ants, Budget, Clock, Colony, Fitted, Haul, LARGEST_KEPT, Member, PaperAnts, Scout,
    Settings, Sight,
};
use super::export::Exporter;
use super::greedy;
use super::refine::Refiner;
use super::sample::Sample;
use super::shape::{Node, Shape, Split, Tree, join};
use super::table::{Table, mix};
use super::validity::{Index, Points, Verdict};
use crate::error::{Error, Result, require};
use crate::matrix::Matrix;
use crate::random::Stream;
use crate::threads::Workers;
use crate::vectors;

const BUDGET: Budget = Budget::Work { work: 2.5e9, patience: 150 };
const LLOYD_STEPS: usize = 6;

pub struct Clusterer {
    pub settings: Settings,
    /// The fewest and the most clusters.
    pub clusters: (usize, usize),
    pub index: Index,
}

impl Clusterer {
    /// `matrix` has no missing values. Distances use `(value - centre) / scale` of each feature.
    pub fn fit(
        &self,
        matrix: Matrix,
        centres: &[f64],
        scales: &[f64],
        workers: &Workers,
    ) -> Result<Fitted> {
        let (settings, (fewest, most)) = (&self.settings, self.clusters);
        let clock = &Clock::new(settings.max_time, workers);
        settings.validate()?;
        require!(
            1 <= fewest && fewest <= most && most <= LARGEST_KEPT,
            "the number of clusters must be 1 to {LARGEST_KEPT}, got {most}"
        );
        require!(
            [centres.len(), scales.len()] == [matrix.columns; 2],
            "need a scale for each feature"
        );
        let all: Vec<_> = (0..matrix.rows as u32).collect();
        let table = &Table::new(matrix, &all, &vec![0; matrix.rows], workers)?;
        let sample = &Sample::new(table, &all, &vec![1; matrix.rows], settings.min_leaf);
        let coordinates = sample.rows.iter().flat_map(|&row| {
            (0..matrix.columns).map(move |it| (table.value(row, it) - centres[it]) / scales[it])
        });
        let copies = sample.counts.iter().map(|&count| count.into()).collect();
        let points = &Points::new(coordinates.collect(), copies, self.index, workers)?;
        let (sight, level) = (&Sight::new(table), vectors::selected()?.1);
        let ants = ClusterAnts { clusterer: self, sample, points, sight, level, clock };

        let mut colony = Colony::new(table, settings, most);
        let _ = match settings.algorithm {
            Algorithm::Refined => colony.run(
                &ants,
                settings.effort.budget(BUDGET, 1.0),
                settings.seed,
                clock,
                workers,
            )?,
            Algorithm::Paper => {
                let judge = &|tree: &[Node]| ants.judge(tree, None).0;
                let ants = PaperAnts { table, settings, leaves: self.clusters, judge, clock };
                colony.run(
                    &ants,
                    settings.effort.budget(PaperAnts::BUDGET, 1.0),
                    settings.seed,
                    clock,
                    workers,
                )?
            }
        };
        let Colony { members, by_size, history, pheromone, .. } = colony;
        let best = members.first().filter(|best| best.loss.is_finite()).ok_or_else(|| {
            Error::Data(format!(
                "found no tree that divides the {} distinct rows (n_samples={}) into {fewest} \
                 clusters of at least {} rows; ask for fewer or smaller clusters, or allow more \
                 depth or time",
                table.rows(),
                matrix.rows,
                settings.min_leaf
            ))
        })?;
        let exporter = Exporter { sample, classes: 1, total_weight: matrix.rows as f64 };
        let export =
            |member: &Member| (exporter.export(&member.tree), self.index.signed(member.loss));
        let ((tree, loss), sizes) = (export(best), by_size.iter().flatten().map(export).collect());
        Ok(Fitted { tree, loss, sizes, validation: Vec::new(), history, pheromone })
    }
}

struct ClusterAnts<'a> {
    clusterer: &'a Clusterer,
    sample: &'a Sample<'a>,
    points: &'a Points,
    sight: &'a Sight,
    level: Level,
    clock: &'a Clock<'a>,
}

impl ClusterAnts<'_> {
    /// Each row's leaf, with leaves numbered from 0.
    fn clusters(&self, tree: &[Node]) -> Vec<u16> {
        let mut leaves = 0;
        let number = |node: &Node| {
            leaves += u16::from(node.to_right == 0);
            leaves.saturating_sub(1)
        };
        let numbers: Vec<_> = tree.iter().map(number).collect();
        let reached = tree.route(self.sample.table, &self.sample.rows);
        reached.into_iter().map(|leaf| numbers[leaf as usize]).collect()
    }

    /// Also returns the work that it took.
    fn judge(&self, tree: &[Node], parent: Option<&Member>) -> (Member, usize) {
        let tree = self.sample.recounted(tree, &self.sample.rows);
        let (leaves, (fewest, most)) = (tree.leaves(), self.clusterer.clusters);
        let allowed =
            (fewest..=most).contains(&leaves) && tree.height() <= self.clusterer.settings.max_depth;
        if !allowed || leaves == 1 {
            return (
                Member { tree, loss: if allowed { 0.0 } else { f64::INFINITY }, sums: None },
                0,
            );
        }
        let similar = parent.and_then(|it| it.sums.as_deref());
        let Verdict { loss, work, sums } = self.points.judge(self.clusters(&tree), leaves, similar);
        (Member { tree, loss, sums: sums.map(Arc::new) }, work)
    }

    fn nearest(&self, centres: &[Vec<f64>]) -> Vec<u16> {
        let (mut least, mut nearest) =
            (vec![f64::INFINITY; self.sample.rows.len()], vec![0; self.sample.rows.len()]);
        for (index, centre) in (0..).zip(centres) {
            let squares = self.points.squared_distances(centre);
            dispatch!(self.level, _ => for ((least, nearest), square) in least.iter_mut().zip(&mut nearest).zip(squares) {
                (*least, *nearest) = if square < *least { (square, index) } else { (*least, *nearest) };
            });
        }
        nearest
    }

    fn labelled(&self, classes: Vec<u16>) -> Sample<'_> {
        let mut rows = self.sample.rows.clone();
        rows.sort_by_key(|&row| classes[row as usize]);
        let (weights, counts) =
            (Cow::Borrowed(&self.sample.weights[..]), Cow::Borrowed(&self.sample.counts[..]));
        Sample { rows, classes: classes.into(), weights, counts, ..*self.sample }
    }

    /// A tree that imitates a few steps of k-means from random points.
    fn fresh(&self, random: &mut Stream) -> Tree {
        let count = random.random_range(self.clusterer.clusters.0..=self.clusterer.clusters.1);
        let starts = self.sample.rows.sample(random, count);
        let mut classes = self.nearest(
            &starts.map(|&row| self.points.get(row as usize).to_vec()).collect::<Vec<_>>(),
        );
        for _ in (0..LLOYD_STEPS).take_while(|_| !self.clock.is_up()) {
            let moved = self.nearest(&self.points.centres(&classes, count));
            if std::mem::replace(&mut classes, moved) == classes {
                break;
            }
        }
        let (depth, workers) = (self.clusterer.settings.max_depth, Workers::inline());
        // A tree cut short would have too few clusters to be of use.
        let clock = &self.clock.without_deadline();
        let grown = greedy::grow(&self.labelled(classes), depth, count, clock, &workers);
        grown.map_or_else(|_| vec![Node::default()], |grown| grown.tree)
    }

    /// Splits a leaf, merges two, does both, or moves a threshold.
    fn mutated(&self, tree: &[Node], scout: &Scout, random: &mut Stream) -> Tree {
        let (table, leaf, mut tree) = (self.sample.table, Node::default(), tree.to_vec());
        let (fewest, most) = self.clusterer.clusters;
        let pick = |tree: &[Node], is_leaf: bool, random: &mut Stream| {
            let nodes: Vec<_> =
                (0..tree.len()).filter(|&at| (tree[at].to_right == 0) == is_leaf).collect();
            nodes.choose(random).copied()
        };
        if let Some(at) = pick(&tree, false, random).filter(|_| random.random()) {
            let split = &mut tree[at].split;
            let levels = f64::from(table.column(split.column).levels);
            let step = levels.powf(random.random()) * if random.random() { 0.5 } else { -0.5 };
            split.cut = (f64::from(split.cut) + step).round().clamp(0.0, levels) as u32;
            return tree;
        }
        let leaves =
            (tree.leaves() + random.random_range(0..3)).saturating_sub(1).clamp(fewest, most);
        if let Some(at) = pick(&tree, false, random).filter(|_| leaves <= tree.leaves())
            && let Some(sides) = tree.subtree(at).children()
        {
            let is_larger = sides.0.len() > sides.1.len()
                || (sides.0.len() == sides.1.len() && random.random());
            tree = tree.replaced(at, if is_larger { sides.0 } else { sides.1 });
        }
        for _ in tree.leaves()..leaves {
            let row = random.random_range(0..table.rows() as u32);
            let at = tree.route(table, &[row])[0] as usize;
            let above = tree.path_to(at).last().map(|(split, _)| split.column);
            let column = scout.columns[scout.pick(above, random)];
            let split = Split { column, cut: table.column(column).ranks[row as usize] };
            tree = tree.replaced(at, &join(leaf, split, &[leaf], &[leaf]));
        }
        tree
    }
}

impl Ants for ClusterAnts<'_> {
    const MINDS_ALL_SIZES: bool = false;

    /// Clear clusters are found at once. The longer gains have kept coming, the likelier another.
    fn patience(most: usize, gained: usize) -> usize {
        most.min(25 + 5 * gained)
    }

    fn numbers(&self) -> (usize, usize) {
        (self.clusterer.settings.population.unwrap_or(24), 8)
    }

    fn forage(&self, colony: &Colony, progress: f64, random: &mut Stream) -> Haul {
        let rank = random.random::<f64>().powf(1.0 + 3.0 * progress) * colony.members.len() as f64;
        let parent = colony.members.get(rank as usize).filter(|_| random.random_bool(0.95));
        let start = parent.map_or_else(|| self.fresh(random), |parent| parent.tree.clone());
        self.sight.with_view(colony, &start, random, |view, random| {
            let scout = Scout::new(colony, view);
            let changed =
                if parent.is_some() { self.mutated(&start, &scout, random) } else { start.clone() };
            let (first, judging) = self.judge(&changed, parent.or(colony.members.first()));
            let reshaped = parent.is_none()
                || first.tree.splits().map(|it| it.column).ne(start.splits().map(|it| it.column));
            let (mut tree, mut work) = (first.tree.clone(), 50_000 + judging);
            let mut members = vec![first];
            if reshaped && !tree.is_leaf() {
                for _ in 0..2 {
                    let centres = self.points.centres(&self.clusters(&tree), tree.leaves());
                    let sample = self.labelled(self.nearest(&centres));
                    let mut refiner = Refiner::new(&sample, view, self.level, self.clock);
                    tree = refiner.settle(&tree, &sample.rows, self.clusterer.settings.max_depth);
                    work += refiner.work
                        + sample.rows.len() * centres.len() * (self.sample.table.features() + 10);
                }
                let (refitted, judging) = self.judge(&tree, members.first());
                members.push(refitted);
                work += judging;
            }
            members.sort_by(|a, b| a.loss.total_cmp(&b.loss));
            Haul { members, work }
        })
    }

    fn niche(&self, member: &Member) -> u64 {
        member
            .tree
            .splits()
            .take(2)
            .fold(member.tree.len() as u64, |hash, it| mix(mix(hash) ^ u64::from(it.column)))
    }
}
