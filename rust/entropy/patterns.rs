//! The Shannon entropy of numbered patterns.

use std::collections::BTreeMap;

use crate::error::Result;
use crate::information::x_ln_x;
use crate::threads::Workers;

/// Patterns are numbered in runs that stay in the first-level cache.
pub const RUN: usize = 1024;
const LARGEST_TABLE: usize = 1 << 20;

/// In nats; NaN if all weights are 0.
pub fn shannon(weights: impl Iterator<Item = f64> + Clone) -> f64 {
    let total: f64 = weights.clone().sum();
    if total == 0.0 {
        f64::NAN
    } else {
        weights.fold(0.0, |sum, weight| sum - x_ln_x(weight / total))
    }
}

/// The entropy of `count` patterns, numbered below `kinds`. `number(first, codes, weights)` fills
/// in a run from template `first` on; codes start as 0, and weights as 1.
pub fn entropy(
    count: usize,
    kinds: usize,
    workers: &Workers,
    mut number: impl FnMut(usize, &mut [u32], &mut [f64]),
) -> Result<f64> {
    // Repeats of one pattern would wait for each other, so a small table has several copies.
    let copies = if kinds <= 256 { 4 } else { 1 };
    let is_dense = kinds <= LARGEST_TABLE.min(256 + 64 * count);
    let (mut dense, mut sparse) =
        (vec![0.0; if is_dense { kinds * copies } else { 0 }], BTreeMap::new());
    let (mut codes, mut weights) = ([0; RUN], [1.0; RUN]);
    for first in (0..count).step_by(RUN) {
        workers.check()?;
        let codes = &mut codes[..RUN.min(count - first)];
        codes.fill(0);
        number(first, codes, &mut weights[..codes.len()]);
        let run = codes.iter().zip(&weights);
        if is_dense {
            run.enumerate().for_each(|(at, (&code, weight))| {
                dense[code as usize * copies + (at & (copies - 1))] += weight
            });
        } else {
            run.for_each(|(&code, weight)| *sparse.entry(code).or_insert(0.0) += weight);
        }
    }
    Ok(shannon(
        dense.chunks(copies).map(|copies| copies.iter().sum()).chain(sparse.values().copied()),
    ))
}
