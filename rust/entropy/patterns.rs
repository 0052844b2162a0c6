//! The Shannon entropy of numbered patterns.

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
        // Among many kinds, most occur once.
        let once = x_ln_x(total.recip());
        weights.fold(0.0, |sum, weight| {
            sum - if weight == 1.0 { once } else { x_ln_x(weight / total) }
        })
    }
}

/// Space to count patterns in.
#[derive(Default)]
pub struct Patterns {
    codes: Vec<u32>,
    weights: Vec<f64>,
    table: Vec<f64>,
}

impl Patterns {
    /// The entropy of `count` patterns, numbered below `kinds`. `number(first, codes, weights)`
    /// fills in a run from template `first` on; codes start as 0, and weights as 1.
    #[inline(always)]
    pub fn entropy(
        &mut self,
        count: usize,
        kinds: usize,
        weighted: bool,
        workers: &Workers,
        mut number: impl FnMut(usize, &mut [u32], &mut [f64]),
    ) -> Result<f64> {
        let Self { codes, weights, table } = self;
        let is_dense = kinds <= LARGEST_TABLE.min(64 + 8 * count);
        // Repeats of one pattern would wait for each other, so a small table has several copies.
        let copies = if kinds <= 256 && count > 256 { 4 } else { 1 };
        let (mut listed, mut listed_weights) = (Vec::new(), Vec::new());
        table.clear();
        table.resize(if is_dense { kinds * copies } else { 0 }, 0.0);
        for first in (0..count).step_by(RUN) {
            workers.check()?;
            codes.clear();
            codes.resize(RUN.min(count - first), 0);
            weights.clear();
            weights.resize(codes.len(), 1.0);
            number(first, codes, weights);
            if is_dense {
                for (at, (&code, weight)) in codes.iter().zip(&*weights).enumerate() {
                    table[code as usize * copies + (at & (copies - 1))] += weight;
                }
            } else {
                listed.extend_from_slice(codes);
                listed_weights.extend_from_slice(if weighted { weights } else { &[] });
            }
        }
        Ok(match (is_dense, weighted) {
            (true, _) => shannon(table.chunks(copies).map(|copies| copies.iter().sum())),
            (false, false) => {
                listed.sort_unstable();
                shannon(listed.chunk_by(|a, b| a == b).map(|alike| alike.len() as f64))
            }
            (false, true) => {
                let mut both: Vec<_> = listed.into_iter().zip(listed_weights).collect();
                both.sort_by_key(|it| it.0);
                shannon(both.chunk_by(|a, b| a.0 == b.0).map(|it| it.iter().map(|it| it.1).sum()))
            }
        })
    }
}
