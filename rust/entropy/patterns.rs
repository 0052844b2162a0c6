//! The Shannon entropy of numbered patterns.

use crate::error::Result;
use crate::information::x_ln_x;
use crate::threads::Workers;

/// Patterns are numbered in runs that stay in the first-level cache.
pub const RUN: usize = 1024;
const LARGEST_TABLE: usize = 1 << 20;
/// Roughly how many weighted patterns are sorted at a time.
const LIST: usize = 1 << 14;

/// In nats; NaN if all weights are 0.
pub fn shannon(weights: impl Iterator<Item = f64> + Clone) -> f64 {
    let total: f64 = weights.clone().sum();
    if total == 0.0 {
        f64::NAN
    } else {
        weights.fold(0.0, |sum, weight| sum - x_ln_x(weight / total))
    }
}

/// Space to count patterns in. Its methods take `count` patterns, numbered below `kinds`, and a
/// function that numbers a run of them from a first template on. Codes start as 0.
#[derive(Default)]
pub struct Patterns {
    codes: Vec<u32>,
    counts: Vec<u32>,
    /// `p ln p` for the lowest counts among `total`, or NaN until needed.
    terms: Vec<f64>,
    total: usize,
}

impl Patterns {
    #[inline(always)]
    pub fn entropy(
        &mut self,
        (count, kinds): (usize, usize),
        workers: &Workers,
        number: impl Fn(usize, &mut [u32]),
    ) -> Result<f64> {
        let (is_listed, mut listed) = (!fit_a_table(count, kinds), Vec::new());
        self.counts.clear();
        self.counts.resize(if is_listed { 0 } else { kinds }, 0);
        for first in (0..count).step_by(RUN) {
            workers.check()?;
            self.codes.clear();
            self.codes.resize(RUN.min(count - first), 0);
            number(first, &mut self.codes);
            if is_listed {
                listed.extend_from_slice(&self.codes);
            } else if kinds <= 8 {
                // A byte for each kind in one word, so that repeats do not wait for each other.
                for codes in self.codes.chunks(224) {
                    let bytes =
                        codes.iter().map(|code| 1_u64 << (8 * code)).sum::<u64>().to_le_bytes();
                    self.counts.iter_mut().zip(bytes).for_each(|(sum, it)| *sum += u32::from(it));
                }
            } else {
                self.codes.iter().for_each(|&code| self.counts[code as usize] += 1);
            }
        }
        listed.sort_unstable();
        self.counts.extend(listed.chunk_by(|a, b| a == b).map(|alike| alike.len() as u32));
        Ok(self.of_counts(count))
    }

    /// [`shannon`], with one logarithm for each low count, shared by all series of this length.
    fn of_counts(&mut self, total: usize) -> f64 {
        if std::mem::replace(&mut self.total, total) != total {
            self.terms = vec![f64::NAN; 64];
        }
        let term = |&count: &u32| {
            let anew = || x_ln_x(f64::from(count) / total as f64);
            match self.terms.get_mut(count as usize) {
                Some(known) if known.is_nan() => {
                    *known = anew();
                    *known
                }
                Some(known) => *known,
                None => anew(),
            }
        };
        let entropy = self.counts.iter().map(term).fold(0.0, |sum, term| sum - term);
        if total == 0 { f64::NAN } else { entropy }
    }
}

/// As [`Patterns::entropy`], where `number` also gives each pattern a weight.
#[inline(always)]
pub fn weighted_entropy(
    (count, kinds): (usize, usize),
    workers: &Workers,
    number: impl Fn(usize, &mut [u32], &mut [f64]),
) -> Result<f64> {
    let is_listed = !fit_a_table(count, kinds);
    // Each range of codes has its own list, because one long sort could not be cancelled.
    let shift = (kinds.ilog2() + 1).saturating_sub((count / LIST).max(1).ilog2());
    let mut lists = vec![Vec::new(); if is_listed { (kinds >> shift) + 1 } else { 0 }];
    let mut sums = vec![0.0; if is_listed { 0 } else { kinds }];
    let (mut codes, mut weights) = (Vec::new(), vec![0.0; RUN.min(count)]);
    for first in (0..count).step_by(RUN) {
        workers.check()?;
        codes.clear();
        codes.resize(RUN.min(count - first), 0);
        number(first, &mut codes, &mut weights[..RUN.min(count - first)]);
        let run = codes.iter().copied().zip(weights.iter().copied());
        if is_listed {
            run.for_each(|it| lists[it.0 as usize >> shift].push(it));
        } else {
            run.for_each(|(code, weight)| sums[code as usize] += weight);
        }
    }
    for mut list in lists {
        workers.check()?;
        list.sort_by_key(|&(code, _)| code);
        sums.extend(
            list.chunk_by(|a, b| a.0 == b.0).map(|it| it.iter().map(|it| it.1).sum::<f64>()),
        );
    }
    Ok(shannon(sums.into_iter()))
}

/// Otherwise most of a table would stay empty, and sorting the codes is quicker.
fn fit_a_table(count: usize, kinds: usize) -> bool {
    kinds <= LARGEST_TABLE.min(64 + 8 * count)
}
