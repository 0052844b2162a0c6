//! Rows of a table with their classes and weights: all training data, or one side of a fold.
//!
//! Weights are integers, so sums are exact and ties fall the same way in any order.

use std::borrow::Cow;

use rand::seq::IndexedRandom;

use super::shape::{Node, Shape, Split, Tree, join};
use super::table::Table;
use crate::random::Stream;

/// Leaves room to add two totals in an `i32`.
const TOTAL_WEIGHT: f64 = (1 << 29) as f64;

/// Whole numbers in the same proportions, exactly so for multiples of the smallest weight.
pub fn whole_weights(weights: &[f64]) -> Vec<i32> {
    let largest = weights.iter().copied().fold(0.0, f64::max);
    let shares = || weights.iter().map(|weight| weight / largest);
    let smallest = shares().filter(|&share| share > 0.0).fold(1.0, f64::min);
    let exact = TOTAL_WEIGHT / shares().sum::<f64>();
    let scale = if smallest * exact >= 1.0 { (smallest * exact).floor() / smallest } else { exact };
    let whole = |share: f64| if share > 0.0 { ((share * scale).round() as i32).max(1) } else { 0 };
    shares().map(whole).collect()
}

#[derive(Clone)]
pub struct Sample<'a> {
    pub table: &'a Table<'a>,
    /// Sorted by class, as is every subset made from it.
    pub rows: Vec<u32>,
    /// These three have an entry for each row of the table.
    pub classes: Cow<'a, [u16]>,
    pub weights: Cow<'a, [i32]>,
    pub counts: Cow<'a, [i32]>,
    /// The smallest sum of `counts` in a leaf.
    pub min_leaf: i32,
}

impl<'a> Sample<'a> {
    /// `sources` are rows of the matrix, and `weights` has an entry for each row of the matrix.
    pub fn new(table: &'a Table<'a>, sources: &[u32], weights: &[i32], min_leaf: i32) -> Self {
        let (mut merged, mut counts) = (vec![0_i32; table.rows()], vec![0; table.rows()]);
        for &source in sources {
            if let Some(row) = table.merged_into[source as usize] {
                merged[row as usize] += weights[source as usize];
                counts[row as usize] += 1;
            }
        }
        let rows = (0..table.rows() as u32).filter(|&row| counts[row as usize] > 0).collect();
        let classes = Cow::Borrowed(&table.classes[..]);
        Self { table, rows, classes, weights: merged.into(), counts: counts.into(), min_leaf }
    }

    /// About `limit` rows. Small classes stay whole; rows of large ones stand for those left out.
    pub fn thinned(&self, limit: usize, random: &mut Stream) -> Self {
        if self.rows.len() <= limit {
            return self.clone();
        }
        let mut groups: Vec<_> = self.by_class(&self.rows).collect();
        groups.sort_by_key(|group| group.len());
        let mut thinned = Self { rows: Vec::new(), ..self.clone() };
        for (done, group) in groups.iter().enumerate() {
            let share = limit.saturating_sub(thinned.rows.len()) / (groups.len() - done);
            let kept: Vec<_> = group.sample(random, share.max(1)).copied().collect();
            let heavier = f64::from(self.weight(group)) / f64::from(self.weight(&kept));
            let more = f64::from(self.count(group)) / f64::from(self.count(&kept));
            for row in kept.iter().map(|&row| row as usize) {
                thinned.weights.to_mut()[row] =
                    (f64::from(self.weights[row]) * heavier).round() as i32;
                thinned.counts.to_mut()[row] = (f64::from(self.counts[row]) * more).round() as i32;
            }
            thinned.rows.extend(kept);
        }
        thinned.rows.sort_unstable();
        thinned
    }

    pub fn class(&self, row: u32) -> u16 {
        self.classes[row as usize]
    }

    pub fn weight(&self, rows: &[u32]) -> i32 {
        let weights = &self.weights[..];
        rows.iter().map(|&row| weights[row as usize]).sum()
    }

    pub fn count(&self, rows: &[u32]) -> i32 {
        rows.iter().map(|&row| self.counts[row as usize]).sum()
    }

    pub fn is_too_small(&self, rows: &[u32]) -> bool {
        rows.len() < self.min_leaf as usize && self.count(rows) < self.min_leaf
    }

    pub fn by_class<'r>(&self, mut rows: &'r [u32]) -> impl Iterator<Item = &'r [u32]> {
        std::iter::from_fn(move || {
            let class = self.class(*rows.first()?);
            rows.split_off(..rows.partition_point(|&row| self.class(row) == class))
        })
    }

    /// Predicts the heaviest class, or the first of several.
    pub fn leaf(&self, rows: &[u32]) -> Node {
        let (mut class, mut most, mut total) = (0, 0, 0);
        for group in self.by_class(rows) {
            let weight = self.weight(group);
            total += weight;
            if weight > most {
                (class, most) = (self.class(group[0]), weight);
            }
        }
        Node { class, errors: total - most, ..Node::default() }
    }

    pub fn stump(&self, split: Split, rows: &[u32]) -> Tree {
        let (left, right) = split.divide(self.table, rows);
        join(self.leaf(rows), split, &[self.leaf(&left)], &[self.leaf(&right)])
    }

    /// The same splits with classes and errors from `rows`, less those that leave a side too small.
    pub fn recounted(&self, tree: &[Node], rows: &[u32]) -> Tree {
        let Some((left, right)) = tree.children() else { return vec![self.leaf(rows)] };
        let (lefts, rights) = tree[0].split.divide(self.table, rows);
        if self.is_too_small(&lefts) || self.is_too_small(&rights) {
            return self.recounted(if lefts.len() < rights.len() { right } else { left }, rows);
        }
        let (left, right) = (self.recounted(left, &lefts), self.recounted(right, &rights));
        join(self.leaf(rows), tree[0].split, &left, &right)
    }

    /// The rows that the tree's own classes get wrong.
    pub fn misses(&self, tree: &[Node], rows: &[u32]) -> Vec<u32> {
        let reached = tree.route(self.table, rows).into_iter().zip(rows);
        let wrong = reached.filter(|&(leaf, &row)| tree[leaf as usize].class != self.class(row));
        wrong.map(|(_, &row)| row).collect()
    }

    #[cfg(test)]
    pub fn errors_of(&self, tree: &[Node]) -> i32 {
        self.weight(&self.misses(tree, &self.rows))
    }

    /// The rows that only `left` gets right, and those that only `right` does.
    pub fn contested(&self, left: &[Node], right: &[Node], rows: &[u32]) -> [Vec<u32>; 2] {
        let (by_left, by_right) = (left.route(self.table, rows), right.route(self.table, rows));
        let (mut sides, mut lens) = ([vec![0; rows.len()], vec![0; rows.len()]], [0, 0]);
        let classes = &self.classes[..];
        for ((&row, on_left), on_right) in rows.iter().zip(by_left).zip(by_right) {
            let class = classes[row as usize];
            let hits =
                [left[on_left as usize].class == class, right[on_right as usize].class == class];
            for side in 0..2 {
                sides[side][lens[side]] = row;
                lens[side] += usize::from(hits[side] & !hits[1 - side]);
            }
        }
        sides.iter_mut().zip(lens).for_each(|(side, len)| side.truncate(len));
        sides
    }

    /// Moves each cut to the middle of the span over which no row's outcome changes.
    pub fn centred(&self, tree: &[Node], rows: &[u32]) -> Tree {
        let Some((left, right)) = tree.children() else { return vec![self.leaf(rows)] };
        let mut split = tree[0].split;
        // Rows that cross over could leave a leaf under its minimum.
        let bounding =
            if self.min_leaf > 1 { rows } else { &self.contested(left, right, rows).concat() };
        let ranks = bounding.iter().map(|&row| self.table.column(split.column).ranks[row as usize]);
        let below = ranks.clone().filter(|&rank| rank <= split.cut).max();
        if let (Some(below), Some(above)) = (below, ranks.filter(|&rank| rank > split.cut).min()) {
            split.cut = below + (above - below - 1) / 2;
        }
        let (lefts, rights) = split.divide(self.table, rows);
        if lefts.is_empty() || rights.is_empty() {
            return self.centred(if lefts.is_empty() { right } else { left }, rows);
        }
        join(self.leaf(rows), split, &self.centred(left, &lefts), &self.centred(right, &rights))
    }
}
