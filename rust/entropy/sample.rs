//! Sample entropy (Richman and Moorman, 2000).

use super::counting::{Counter, Lengths, Pairs};
use crate::error::Result;
use crate::threads::Workers;

/// Unordered pairs of distinct templates, among those with `m + 1` samples.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct MatchCounts {
    /// Pairs that match on all `m + 1` samples.
    pub a: u64,
    /// Pairs that match on the first `m`.
    pub b: u64,
}

/// `ln(B / A)` for each `m` in `dimensions`: infinite when A is 0, and NaN when B is 0 too.
pub fn sample_entropy(
    counter: &mut Counter,
    tolerance: f64,
    dimensions: &[usize],
    workers: &Workers,
) -> Result<Vec<f64>> {
    let counts = match_counts(counter, tolerance, dimensions, workers)?;
    Ok(counts.into_iter().map(|MatchCounts { a, b }| (b as f64 / a as f64).ln()).collect())
}

/// The counts for each `m` in `dimensions`.
pub fn match_counts(
    counter: &mut Counter,
    tolerance: f64,
    dimensions: &[usize],
    workers: &Workers,
) -> Result<Vec<MatchCounts>> {
    let lengths = Lengths::for_dimensions(dimensions);
    let pairs: Vec<Pairs> = counter.count(tolerance, &lengths, workers)?;
    let counts = lengths.adjacent(dimensions, &pairs).map(|(m, shorter, longer)| {
        let templates = counter.templates(m + 1);
        MatchCounts { a: (longer.all - templates) / 2, b: (shorter.extendable - templates) / 2 }
    });
    Ok(counts.collect())
}
