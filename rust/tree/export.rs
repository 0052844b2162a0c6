//! Turns a tree over ranks into one over the user's values.

use super::flat::FlatTree;
use super::sample::Sample;
use super::shape::{Node, Shape};

pub struct Exporter<'a> {
    pub sample: &'a Sample<'a>,
    pub classes: usize,
    /// In the user's units. Weights are scaled to it, so that ties stay ties.
    pub total_weight: f64,
}

impl Exporter<'_> {
    /// Every split of `tree` must have rows on both sides.
    pub fn export(&self, tree: &[Node]) -> FlatTree {
        let mut flat = FlatTree::default();
        self.append(tree, &self.sample.rows, &mut flat);
        let total: f64 = flat.weights[0].iter().sum();
        flat.weights.iter_mut().flatten().for_each(|it| *it = *it * self.total_weight / total);
        flat
    }

    fn append(&self, tree: &[Node], rows: &[u32], flat: &mut FlatTree) -> i64 {
        let (sample, at) = (self.sample, flat.feature.len());
        let (mut counts, mut weights) = (vec![0; self.classes], vec![0.0; self.classes]);
        for group in sample.by_class(rows) {
            let class = usize::from(sample.class(group[0]));
            counts[class] = sample.count(group).into();
            weights[class] = sample.weight(group).into();
        }
        flat.counts.push(counts);
        flat.weights.push(weights);
        flat.children_left.push(-1);
        flat.children_right.push(-1);
        flat.feature.push(-2);
        flat.threshold.push(-2.0);
        flat.missing_go_to_left.push(false);
        flat.saw_missing.push(false);
        let Some((left, right)) = tree.children() else { return at as i64 };

        let column = sample.table.column(tree[0].split.column);
        let (lefts, rights) = tree[0].split.divide(sample.table, rows);
        let missing_rank = column.missing_rank();
        let rank = |row: &&u32| column.ranks[**row as usize];
        let is_present = |row: &&u32| Some(rank(row)) != missing_rank;
        let value = |row: &u32| sample.table.value(*row, column.feature);
        let below = lefts.iter().filter(is_present).max_by_key(rank).map(value);
        let above = rights.iter().filter(is_present).min_by_key(rank).map(value);
        let saw_missing = !rows.iter().all(|row| is_present(&row));
        let heavier_left = sample.weight(&lefts) >= sample.weight(&rights);

        let mut sides = [(left, lefts), (right, rights)];
        (flat.threshold[at], flat.missing_go_to_left[at]) = match below.zip(above) {
            Some((below, above)) if saw_missing => (between(below, above), missing_rank == Some(0)),
            Some((below, above)) => (between(below, above), heavier_left),
            // The split asks only whether the value is missing. Those present go left.
            None => {
                sides.rotate_left(usize::from(below.is_none()));
                (f64::INFINITY, false)
            }
        };
        (flat.feature[at], flat.saw_missing[at]) = (column.feature as i64, saw_missing);
        flat.children_left[at] = self.append(sides[0].0, &sides[0].1, flat);
        flat.children_right[at] = self.append(sides[1].0, &sides[1].1, flat);
        at as i64
    }
}

/// A short decimal near the middle of `below..above`, so that a printed rule is the exact rule.
fn between(below: f64, above: f64) -> f64 {
    let (middle, leeway) = (below.midpoint(above), above / 8.0 - below / 8.0);
    let rounded = (0..17).filter_map(|digits| format!("{middle:.digits$e}").parse::<f64>().ok());
    let mut options = std::iter::once(0.0).chain(rounded);
    options.find(|it| (it - middle).abs() <= leeway && (below..above).contains(it)).unwrap_or(below)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::between;

    proptest! {
        #[test]
        fn a_threshold_separates_any_two_floats(a: f64, b: f64, adjacent: bool) {
            let (below, above) = if adjacent { (a, a.next_up()) } else { (a.min(b), a.max(b)) };
            prop_assume!(below < above && above.is_finite());
            prop_assert!((below..above).contains(&between(below, above)));
        }
    }

    #[test]
    fn thresholds_are_short() {
        assert_eq!(
            [between(1.0, 2.0), between(0.1234, 0.1391), between(-3.0, 3.1)],
            [1.5, 0.13, 0.0]
        );
    }
}
