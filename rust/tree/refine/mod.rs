//! Exact local improvements to one tree.

mod lookahead;
mod stump;
#[cfg(test)]
mod tests;
mod view;

use fearless_simd::Level;
use rand::seq::IndexedRandom;

use self::lookahead::Lookahead;
use self::stump::{Problem, STUMPS};
pub use self::view::View;
use super::colony::Clock;
use super::sample::Sample;
use super::shape::{Node, Shape, Split, Tree, join};
use super::table::{BINS, mix};
use crate::random::Stream;

/// How often a node and its subtrees adapt to each other before it is left for another ant.
const ROUNDS: usize = 4;

pub struct Refiner<'a> {
    pub sample: &'a Sample<'a>,
    pub view: &'a View,
    level: Level,
    clock: &'a Clock<'a>,
    /// Rows around which the depth-2 solver looks more closely.
    focus: Vec<u32>,
    /// The cost so far, in histogram updates. Budgets count this, because time does not reproduce.
    pub work: usize,
}

impl<'a> Refiner<'a> {
    pub fn new(sample: &'a Sample<'a>, view: &'a View, level: Level, clock: &'a Clock<'a>) -> Self {
        Self { sample, view, level, clock, focus: Vec::new(), work: 20_000 }
    }

    /// A better tree must differ from `tree` near the rows that it gets wrong.
    pub fn focus_on(&mut self, tree: &[Node], rows: &[u32]) {
        self.work += 4 * rows.len() * tree.height();
        self.focus = self.sample.misses(tree, rows);
    }

    pub fn divide(&mut self, split: Split, rows: &[u32]) -> (Vec<u32>, Vec<u32>) {
        self.work += 8 * rows.len() + 500;
        split.divide(self.sample.table, rows)
    }

    fn best_split(&mut self, groups: &[&[u32]], min_leaf: i32, floor: i32) -> Option<Split> {
        let rows: usize = groups.iter().map(|group| group.len()).sum();
        let scans = 10 * BINS * (groups.len() + 2) * self.view.panels.len();
        self.work += rows * (self.view.width() + 16) + scans;
        let problem = Problem { sample: self.sample, groups, min_leaf };
        Some(STUMPS.with_borrow_mut(|it| it.best(self.level, self.view, &problem, floor))?.0)
    }

    /// The best tree of one split, if it makes fewer than `errors`, which a leaf must not.
    fn stump_under(&mut self, rows: &[u32], errors: i32) -> Option<Tree> {
        let groups: Vec<_> = self.sample.by_class(rows).collect();
        let floor = self.sample.weight(rows) - errors;
        let split = self.best_split(&groups, self.sample.min_leaf, floor)?;
        Some(self.sample.stump(split, rows))
    }

    /// The best tree of at most one split.
    pub fn stump(&mut self, rows: &[u32]) -> Tree {
        let leaf = self.sample.leaf(rows);
        let found = if leaf.errors > 0 { self.stump_under(rows, leaf.errors) } else { None };
        found.unwrap_or_else(|| vec![leaf])
    }

    /// A good tree of depth 2 whose top is one of `tops`, which are places in the view.
    pub fn two_levels(
        &mut self,
        rows: &[u32],
        tops: &[usize],
        price: f64,
        random: &mut Stream,
    ) -> Tree {
        let leaf = self.sample.leaf(rows);
        if leaf.errors == 0 || self.clock.is_up() {
            return vec![leaf];
        }
        let focus = self.focus.sample(random, 128).filter(|row| rows.binary_search(row).is_ok());
        let focus: Vec<_> = focus.copied().collect();
        let lookahead = Lookahead::new(self.level, self.sample, self.view, rows, &focus, random);
        self.work += lookahead.work() * (tops.len() + 1);
        let price = price.min(leaf.errors.into()) as i32;
        let tops = tops.iter().take_while(|_| !self.clock.is_up());
        let cuts = tops.filter_map(|&top| lookahead.best_cut(top, price));
        let Some((split, _)) = cuts.reduce(|a, b| if b.1 > a.1 { b } else { a }) else {
            return self.stump(rows);
        };
        let (left, right) = self.divide(split, rows);
        join(leaf, split, &self.stump(&left), &self.stump(&right))
    }

    /// Fits `tree` to `rows` within `depth` levels: from the bottom up, each node takes the best
    /// split given its subtrees. Splits that do not help are dropped.
    pub fn settle(&mut self, tree: &[Node], rows: &[u32], depth: usize) -> Tree {
        let top = self.sample.leaf(rows);
        let Some((left, right)) = tree.children().filter(|_| depth > 0 && top.errors > 0) else {
            return vec![top];
        };
        let rows_hash =
            rows.iter().fold(self.view.fingerprint, |sum, &row| sum.wrapping_add(mix(row.into())));
        let stamp = |tree: &[Node]| mix(rows_hash ^ top.errors as u64) ^ tree.fingerprint();
        if tree[0].settled == stamp(tree) && tree.height() <= depth {
            return tree.to_vec();
        }

        let (mut split, mut left, mut right) = (tree[0].split, left.to_vec(), right.to_vec());
        let mut best: Option<Tree> = None;
        for round in 1..=ROUNDS {
            let (lefts, rights) = self.divide(split, rows);
            if self.sample.is_too_small(&lefts) || self.sample.is_too_small(&rights) {
                let larger = if lefts.len() < rights.len() { &right } else { &left };
                return best.unwrap_or_else(|| self.settle(larger, rows, depth));
            }
            left = self.settle(&left, &lefts, depth - 1);
            right = self.settle(&right, &rights, depth - 1);
            let current = join(top, split, &left, &right);
            // Only a minimum leaf size can make a refit backfire.
            if best.as_ref().is_some_and(|best| current.errors() >= best.errors()) {
                break;
            } else if round == ROUNDS || self.clock.is_up() {
                return current;
            } else if current.leaves() == 2 {
                let useful = if current.errors() < top.errors { current } else { vec![top] };
                best = Some(self.stump_under(rows, useful.errors()).unwrap_or(useful));
                break;
            }
            self.work += 4 * rows.len() * (left.height() + right.height() + 2);
            let [for_left, for_right] = self.sample.contested(&left, &right, rows);
            let alone = [self.sample.weight(&for_left), self.sample.weight(&for_right)];
            let lead = |split: Split| {
                let (ranks, weights) =
                    (&self.sample.table.column(split.column).ranks, &self.sample.weights);
                let weight = |&row: &u32| {
                    i32::from(ranks[row as usize] <= split.cut) * weights[row as usize]
                };
                for_left.iter().map(weight).sum::<i32>() - for_right.iter().map(weight).sum::<i32>()
            };
            let (score, floor) = (lead(split) + alone[1], alone[0].max(alone[1]));
            let (sample, groups) = (self.sample, [&for_left[..], &for_right[..]]);
            match self.best_split(&groups, 1, score.max(floor)) {
                Some(better) => {
                    let goes_left = |rows| sample.weight(&better.divide(sample.table, rows).0);
                    if goes_left(&for_left) < goes_left(&for_right) {
                        std::mem::swap(&mut left, &mut right);
                    }
                    (split, best) = (better, Some(current));
                }
                None if score <= floor => {
                    return self.settle(
                        if alone[0] >= alone[1] { &left } else { &right },
                        rows,
                        depth,
                    );
                }
                None => {
                    best = Some(current);
                    break;
                }
            }
        }
        let mut best = best.unwrap_or_else(|| vec![top]);
        best[0].settled = stamp(&best);
        best
    }
}
