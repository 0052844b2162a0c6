//! Approximate entropy (Pincus, 1991): equations 3 to 6 of To and Pham (2011).

use super::counting::{Lengths, Neighbours};
use super::measure::Estimate;
use super::series::Series;
use crate::error::Result;
use crate::threads::Workers;

/// The entropy for each `m` in `dimensions`; NaN if gaps leave no template.
pub fn entropy(
    series: &mut Series,
    tolerance: f64,
    dimensions: &[usize],
    estimates: &mut Vec<Estimate>,
    workers: &Workers,
) -> Result<()> {
    if series.lies_within(tolerance) {
        estimates.extend(dimensions.iter().map(|_| Estimate::Value(0.0)));
        return Ok(());
    }
    let (counter, lengths) = (series.counter(workers)?, Lengths::for_dimensions(dimensions));
    let neighbours = counter.neighbours(tolerance, &lengths, workers)?;
    let phi: Vec<_> = (lengths.all().iter().zip(&neighbours))
        .map(|(&length, Neighbours(counts))| mean_log_share(counts, counter.templates(length)))
        .collect();
    let adjacent = lengths.adjacent(dimensions, &phi);
    estimates.extend(adjacent.map(|(_, shorter, longer)| Estimate::Value(shorter - longer)));
    Ok(())
}

/// Works from a histogram, so the result does not depend on the order of `counts`, and each
/// distinct count costs one logarithm.
fn mean_log_share(counts: &[u32], templates: u64) -> f64 {
    let largest = counts.iter().copied().max().unwrap_or(0);
    let mut histogram = vec![0_u32; largest as usize + 1];
    counts.iter().for_each(|&count| histogram[count as usize] += 1);
    let seen = histogram.iter().enumerate().skip(1).filter(|&(_, &times)| times > 0);
    let terms = seen.map(|(count, &times)| times as f64 * (count as f64 / templates as f64).ln());
    terms.sum::<f64>() / templates as f64
}
