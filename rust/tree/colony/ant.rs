//! One ant of the default colony: the ways in which it changes a tree.

use rand::RngExt;
use rand::seq::IndexedRandom;

use super::Scout;
use crate::random::Stream;
use crate::tree::greedy::gini_split;
use crate::tree::prune;
use crate::tree::refine::Refiner;
use crate::tree::shape::{Node, Shape, Split, Tree, join};

/// How many top columns the depth-2 solver tries: when that is the ant's whole move, when it is
/// part of a new subtree, and when there is a subtree to fall back on.
const TOPS_ALONE: usize = 8;
const TOPS_GROWING: usize = 4;
const TOPS_RENEWING: usize = 3;

pub struct Ant<'a> {
    pub refiner: Refiner<'a>,
    pub scout: Scout<'a>,
    /// The errors that a new leaf should remove.
    pub price: f64,
    pub random: &'a mut Stream,
}

/// Where a subtree goes, and how large it may be.
#[derive(Clone, Copy)]
struct Room {
    above: Option<u32>,
    depth: usize,
    leaves: usize,
}

impl Room {
    fn below(self, split: Split, leaves: usize) -> Self {
        Self { above: Some(split.column), depth: self.depth - 1, leaves }
    }

    fn is_full_depth(self) -> bool {
        self.leaves >= 1 << self.depth.min(30)
    }
}

impl Ant<'_> {
    /// `tree` with one subtree changed and refitted. It may have too many leaves.
    pub fn vary(
        &mut self,
        tree: &[Node],
        donor: &[Node],
        max_depth: usize,
        max_leaves: usize,
    ) -> Tree {
        let at = self.pick_node(tree, max_depth, max_leaves);
        let (path, old) = (tree.path_to(at), tree.subtree(at));
        let mut rows = self.refiner.sample.rows.clone();
        for &(split, goes_left) in &path {
            let (left, right) = self.refiner.divide(split, &rows);
            rows = if goes_left { left } else { right };
        }
        self.refiner.focus_on(old, &rows);
        let spare =
            max_leaves.saturating_sub(tree.leaves()).min(16) + self.random.random_range(0..4);
        let above = path.last().map(|(split, _)| split.column);
        let room =
            Room { above, depth: max_depth - path.len(), leaves: (old.leaves() + spare).max(2) };

        let choice: f64 = self.random.random();
        let new = if room.depth <= 2 || old.is_leaf() || (old.leaves() <= 4 && choice < 0.5) {
            self.grow(&rows, room, TOPS_ALONE)
        } else if choice < 0.25 {
            let split = self.new_split(&rows, room);
            self.grow_under(split, &rows, room)
        } else {
            let changed = self.rearrange(old, donor, &rows, room);
            let adapted = self.refiner.settle(&changed, &rows, room.depth);
            self.renew(&adapted, &rows, room)
        };
        tree.replaced(at, &self.refiner.settle(&new, &rows, room.depth))
    }

    /// Walks down towards the errors, and stops at a random level.
    fn pick_node(&mut self, tree: &[Node], max_depth: usize, max_leaves: usize) -> usize {
        let is_full = max_leaves >= 1 << max_depth.min(30);
        let levels = tree.height().min(max_depth.saturating_sub(if is_full { 2 } else { 1 }));
        let mut at = 0;
        for _ in 0..self.random.random_range(0..=levels) {
            let Some((left, right)) = tree.subtree(at).children() else { break };
            let appeal = |side: &[Node]| f64::from(side[0].errors).sqrt() + 1e-9;
            let goes_left = self.random.random_bool(appeal(left) / (appeal(left) + appeal(right)));
            at += if goes_left { 1 } else { 1 + left.len() };
        }
        at
    }

    /// The parts of `old` in a new arrangement, not yet fitted to the rows.
    fn rearrange(&mut self, old: &[Node], donor: &[Node], rows: &[u32], room: Room) -> Tree {
        let Some((left, right)) = old.children() else { return old.to_vec() };
        let sample = self.refiner.sample;
        let choice: f64 = self.random.random();
        if choice < 0.15 {
            let grafts: Vec<_> = (0..donor.len()).filter(|&at| donor[at].to_right > 0).collect();
            return donor.subtree(grafts.choose(self.random).copied().unwrap_or(0)).to_vec();
        } else if choice < 0.4 {
            let split = self.shifted(old[0].split, rows);
            return join(old[0], split, left, right);
        }
        // A new top split, with a copy of the whole on each side. Branches that a side cannot
        // reach fall away, so lifting one of the tree's own splits rotates it.
        let own: Vec<_> = old.splits().skip(1).collect();
        let borrowed: Vec<_> = donor.splits().collect();
        let choice: f64 = self.random.random();
        let pool = if choice < 0.5 {
            &own[..]
        } else if choice < 0.7 {
            &borrowed[..]
        } else {
            &[]
        };
        let split = pool.choose(self.random).copied().unwrap_or_else(|| self.new_split(rows, room));
        let (lefts, rights) = self.refiner.divide(split, rows);
        let [left, right] = [lefts, rights].map(|rows| {
            self.refiner.work += 8 * rows.len() * old.height();
            let copy = prune::at_price(&sample.recounted(old, &rows), self.price * 0.5);
            self.lowered(copy, &rows, room.depth - 1)
        });
        join(old[0], split, &left, &right)
    }

    /// Brings `tree` within `depth` levels, by cutting off its bottom or dropping its top split.
    fn lowered(&mut self, tree: Tree, rows: &[u32], depth: usize) -> Tree {
        let Some((left, right)) = tree.children().filter(|_| tree.height() > depth) else {
            return tree;
        };
        let sample = self.refiner.sample;
        self.refiner.work += 16 * rows.len() * depth;
        let options =
            [cut_off(&tree, depth), sample.recounted(left, rows), sample.recounted(right, rows)];
        options.into_iter().min_by_key(|it| it.errors()).unwrap_or(tree)
    }

    fn shifted(&mut self, split: Split, rows: &[u32]) -> Split {
        let ranks = &self.refiner.sample.table.column(split.column).ranks;
        // The nearest of a few random rows: mostly a small move, at the scale of the node.
        let draws = 1 << self.random.random_range(0..5);
        let cuts =
            (0..draws).filter_map(|_| rows.choose(self.random)).map(|&row| ranks[row as usize]);
        Split { cut: cuts.min_by_key(|cut| cut.abs_diff(split.cut)).unwrap_or(split.cut), ..split }
    }

    /// A column from the scout, cut at a random row or where the Gini index of a few rows says.
    fn new_split(&mut self, rows: &[u32], room: Room) -> Split {
        let sample = self.refiner.sample;
        let column = self.scout.columns[self.scout.pick(room.above, self.random)];
        let row = rows.choose(self.random).map_or(0, |&row| row as usize);
        let blind = Split { column, cut: sample.table.column(column).ranks[row] };
        if self.random.random_bool(0.3) {
            return blind;
        }
        let stride = rows.len().div_ceil(256).max(1);
        let few = rows.iter().copied().skip(self.random.random_range(0..stride)).step_by(stride);
        let few: Vec<_> = few.collect();
        let other = self.scout.columns[self.scout.pick(room.above, self.random)];
        self.refiner.work += 100 * few.len();
        let splits = [column, other].into_iter().filter_map(|it| gini_split(sample, it, &few));
        splits.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(blind, |(_, split)| split)
    }

    /// Distinct places in the view, to try at the top of two levels.
    fn tops(&mut self, count: usize, room: Room) -> Vec<usize> {
        if count >= self.scout.columns.len() {
            return (0..self.scout.columns.len()).collect();
        }
        let mut tops: Vec<_> =
            (0..count).map(|_| self.scout.pick(room.above, self.random)).collect();
        tops.sort_unstable();
        tops.dedup();
        tops
    }

    fn grow(&mut self, rows: &[u32], room: Room, breadth: usize) -> Tree {
        let leaf = self.refiner.sample.leaf(rows);
        if room.depth == 0 || room.leaves < 2 || f64::from(leaf.errors) <= self.price {
            return vec![leaf];
        } else if room.depth == 1 || room.leaves == 2 {
            return self.refiner.stump(rows);
        }
        let tops = self.tops(breadth, room);
        let tree = self.refiner.two_levels(rows, &tops, self.price, self.random);
        if room.depth == 2 || room.leaves <= 4 || tree.is_leaf() {
            return tree;
        }
        self.grow_under(tree[0].split, rows, room)
    }

    fn grow_under(&mut self, split: Split, rows: &[u32], room: Room) -> Tree {
        let sample = self.refiner.sample;
        let sides = <[_; 2]>::from(self.refiner.divide(split, rows));
        if sides.iter().any(|side| sample.is_too_small(side)) {
            return self.refiner.stump(rows);
        }
        // Leaves are shared out by errors, generously: pruning decides in the end.
        let needs = sides.each_ref().map(|side| f64::from(sample.leaf(side).errors).sqrt() + 1e-9);
        let [left, right] = [0, 1].map(|side| {
            let share = (room.leaves as f64 * needs[side] / (needs[0] + needs[1])) as usize + 1;
            let leaves =
                if room.is_full_depth() { room.leaves / 2 } else { share.min(room.leaves - 1) };
            self.grow(&sides[side], room.below(split, leaves), TOPS_GROWING)
        });
        join(sample.leaf(rows), split, &left, &right)
    }

    /// Solves the lowest levels of `tree` afresh, and keeps whatever is better.
    fn renew(&mut self, tree: &[Node], rows: &[u32], room: Room) -> Tree {
        if room.depth == 0 || tree.errors() == 0 {
            return tree.to_vec();
        }
        let is_low = room.depth <= 2 || (!room.is_full_depth() && tree.height() <= 1);
        if let Some((left, right)) = tree.children().filter(|_| !is_low) {
            let split = tree[0].split;
            let (lefts, rights) = self.refiner.divide(split, rows);
            let below = room.below(split, room.leaves.div_ceil(2));
            return join(
                tree[0],
                split,
                &self.renew(left, &lefts, below),
                &self.renew(right, &rights, below),
            );
        }
        let leaves = if room.is_full_depth() { room.leaves } else { 2 * tree.leaves() };
        let new = self.grow(rows, Room { leaves, ..room }, TOPS_RENEWING);
        let new = self.refiner.settle(&new, rows, room.depth);
        let cost = |it: &[Node]| f64::from(it.errors()) + self.price * it.leaves() as f64;
        if cost(&new) <= cost(tree) { new } else { tree.to_vec() }
    }
}

fn cut_off(tree: &[Node], depth: usize) -> Tree {
    match tree.children().filter(|_| depth > 0) {
        Some((left, right)) => {
            join(tree[0], tree[0].split, &cut_off(left, depth - 1), &cut_off(right, depth - 1))
        }
        None => tree.as_leaf(),
    }
}
