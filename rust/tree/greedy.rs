//! CART, grown best-first on the Gini index. It seeds the colony, which can then never do worse.

use std::collections::BinaryHeap;

use super::colony::{Clock, Deposit};
use super::sample::Sample;
use super::shape::{Node, Split, Tree, join};
use crate::error::Result;
use crate::threads::Workers;

const NODES_WITH_LEADS: usize = 7;
const LEADS_PER_NODE: usize = 128;

/// The split of one column that lowers the weighted Gini impurity most, and by how much.
pub fn gini_split(sample: &Sample, column: u32, rows: &[u32]) -> Option<(f64, Split)> {
    let ranks = &sample.table.column(column).ranks;
    let mut items: Vec<_> =
        rows.iter().map(|&row| u64::from(ranks[row as usize]) << 32 | u64::from(row)).collect();
    items.sort_unstable_by_key(|item| (item >> 32) as u32);
    let mut totals = vec![0_i64; usize::from(sample.class(*rows.last()?)) + 1];
    for group in sample.by_class(rows) {
        totals[usize::from(sample.class(group[0]))] = sample.weight(group).into();
    }
    let (total, all_squares): (i64, i64) =
        (totals.iter().sum(), totals.iter().map(|it| it * it).sum());
    let most_left = sample.count(rows) - sample.min_leaf;
    let (mut lefts, mut left, mut count) = (vec![0; totals.len()], 0, 0);
    let (mut left_squares, mut right_squares) = (0, all_squares);
    let mut best = (f64::NEG_INFINITY, None);
    for pair in items.windows(2) {
        let row = pair[0] as u32 as usize;
        let (class, weight) = (usize::from(sample.classes[row]), i64::from(sample.weights[row]));
        left_squares += weight * (2 * lefts[class] + weight);
        right_squares -= weight * (2 * (totals[class] - lefts[class]) - weight);
        lefts[class] += weight;
        left += weight;
        count += sample.counts[row];
        let purity =
            left_squares as f64 / left as f64 + right_squares as f64 / (total - left) as f64;
        let cut = (pair[0] >> 32) as u32;
        let allowed =
            cut != (pair[1] >> 32) as u32 && (sample.min_leaf..=most_left).contains(&count);
        if purity > best.0 && allowed {
            best = (purity, Some(cut));
        }
    }
    let gain = (best.0 - all_squares as f64 / total as f64).max(0.0);
    best.1.map(|cut| (gain, Split { column, cut }))
}

/// A greedy tree, and what growing it showed about the other features.
pub struct Seedling {
    pub tree: Tree,
    /// The runners-up at the top nodes, each with its gain as a share of the root's impurity.
    pub leads: Vec<Deposit>,
}

struct Twig {
    above: Option<u32>,
    leaf: Node,
    depth: usize,
    rows: Vec<u32>,
    split: Split,
    children: Option<(usize, usize)>,
}

/// The tree as far as it got when time ran out. Its best pruning to any size is at least as good
/// as best-first CART of that size.
pub fn grow(
    sample: &Sample,
    max_depth: usize,
    max_leaves: usize,
    clock: &Clock,
    workers: &Workers,
) -> Result<Seedling> {
    let twig = |rows: Vec<u32>, depth, above| Twig {
        above,
        leaf: sample.leaf(&rows),
        depth,
        rows,
        split: Split::default(),
        children: None,
    };
    let mut twigs = vec![twig(sample.rows.clone(), 0, None)];
    let total = f64::from(sample.weight(&sample.rows));
    let squares = sample.by_class(&sample.rows).map(|it| f64::from(sample.weight(it)).powi(2));
    let (impurity, mut leads) = (total - squares.sum::<f64>() / total, Vec::new());
    let (mut queue, mut examined) = (BinaryHeap::new(), 0);
    while twigs.len().div_ceil(2) < max_leaves {
        for (index, twig) in twigs.iter_mut().enumerate().skip(examined) {
            if twig.leaf.errors == 0 || twig.depth >= max_depth {
                continue;
            }
            let found = workers.map(sample.table.columns.len(), |column, _| {
                // One split, even late, so that there is a tree to return.
                let late = clock.is_up() && (index > 0 || column > 0);
                Ok(if late { None } else { gini_split(sample, column as u32, &twig.rows) })
            })?;
            let mut found: Vec<_> = found.into_iter().flatten().collect();
            found.sort_by(|a, b| b.0.total_cmp(&a.0));
            let feature = |column| sample.table.column(column).feature;
            for (gain, split) in
                found.iter().take(LEADS_PER_NODE).filter(|_| index < NODES_WITH_LEADS)
            {
                let edge = (feature(twig.above.unwrap_or(split.column)), feature(split.column));
                leads.push((edge, gain / impurity));
            }
            if let Some(&(gain, split)) = found.first() {
                twig.split = split;
                // Bit patterns of non-negative floats sort as the floats do.
                queue.push((gain.to_bits(), std::cmp::Reverse(index)));
            }
        }
        examined = twigs.len();
        let Some((_, std::cmp::Reverse(index))) = queue.pop() else { break };
        let parent = &mut twigs[index];
        let (left, right) = parent.split.divide(sample.table, &std::mem::take(&mut parent.rows));
        parent.children = Some((examined, examined + 1));
        let (depth, above) = (parent.depth + 1, Some(parent.split.column));
        twigs.extend([left, right].map(|mut rows| {
            rows.shrink_to_fit();
            twig(rows, depth, above)
        }));
    }
    Ok(Seedling { tree: assemble(&twigs, 0), leads })
}

fn assemble(twigs: &[Twig], index: usize) -> Tree {
    let Twig { leaf, split, children, .. } = twigs[index];
    children.map_or(vec![leaf], |(left, right)| {
        join(leaf, split, &assemble(twigs, left), &assemble(twigs, right))
    })
}
