//! Sample entropy (Richman and Moorman, 2000).

use super::counting::{Counter, Lengths, Pairs};
use super::measure::Estimate;
use crate::error::Result;
use crate::threads::Workers;

/// For each `m`, the unordered pairs of distinct templates of `m + 1` samples that match on all of
/// them (A) and on the first `m` (B). Every possible count is exact in a float.
pub fn match_counts(
    counter: &mut Counter,
    tolerance: f64,
    dimensions: &[usize],
    workers: &Workers,
) -> Result<Vec<Estimate>> {
    let lengths = Lengths::for_dimensions(dimensions);
    let pairs: Vec<Pairs> = counter.count(tolerance, &lengths, workers)?;
    let counts = lengths.adjacent(dimensions, &pairs).map(|(m, shorter, longer)| {
        let unordered = |ordered: u64| ((ordered - counter.templates(m + 1)) / 2) as f64;
        Estimate::Ratio { a: unordered(longer.all), b: unordered(shorter.extendable) }
    });
    Ok(counts.collect())
}
