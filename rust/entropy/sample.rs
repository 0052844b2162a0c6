//! Sample entropy (Richman and Moorman, 2000).

use super::counting::Lengths;
use super::measure::Estimate;
use super::series::Series;
use crate::error::Result;
use crate::threads::Workers;

/// For each `m`, the unordered pairs of distinct templates of `m + 1` samples that match on all of
/// them (A) and on the first `m` (B). Every possible count is exact in a float.
pub fn match_counts(
    series: &mut Series,
    tolerance: f64,
    dimensions: &[usize],
    estimates: &mut Vec<Estimate>,
    workers: &Workers,
) -> Result<()> {
    if series.lies_within(tolerance) {
        let templates = dimensions.iter().map(|m| series.samples.len() - m * series.delay);
        let pairs = templates.map(|count| (count * (count - 1) / 2) as f64);
        estimates.extend(pairs.map(|all| Estimate::Ratio { a: all, b: all }));
        return Ok(());
    }
    let (counter, lengths) = (series.counter(workers)?, Lengths::for_dimensions(dimensions));
    let pairs = counter.pairs(tolerance, &lengths, workers)?;
    let counts = lengths.adjacent(dimensions, &pairs).map(|(m, shorter, longer)| {
        let unordered = |ordered: u64| ((ordered - counter.templates(m + 1)) / 2) as f64;
        Estimate::Ratio { a: unordered(longer.all), b: unordered(shorter.extendable) }
    });
    estimates.extend(counts);
    Ok(())
}
