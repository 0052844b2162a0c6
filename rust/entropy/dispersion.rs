//! Dispersion entropy (Rostaghi and Azami, 2016): patterns of amplitude classes.

use fearless_simd::dispatch;

use super::patterns::Patterns;
use super::series::Series;
use crate::error::{Result, require};
use crate::threads::Workers;

/// `edges` are in SDs from the mean, both at scale 1. A sample on an edge is in the upper class.
pub fn entropy(
    series: &Series,
    m: usize,
    edges: &[f64],
    normalize: bool,
    patterns: &mut Patterns,
    workers: &Workers,
) -> Result<f64> {
    let classes = edges.len() as u32 + 1;
    let kinds = classes.checked_pow(m as u32).unwrap_or(0) as usize;
    require!(kinds > 1, "n_classes={classes} to the power m={m} must be 2 to 2**32 - 1");
    let (coordinates, signal) = (series.coordinates(m), series.signal);
    let edges = edges.iter().map(|edge| signal.mean() + edge * signal.sd());
    let entropy = patterns.entropy((coordinates.count, kinds), workers, |first, codes| {
        dispatch!(series.level, _ => for (digit, coordinate) in coordinates.iter().enumerate() {
            let place = classes.pow(digit as u32);
            for edge in edges.clone() {
                for (code, value) in codes.iter_mut().zip(&coordinate[first..]) {
                    *code += if *value >= edge { place } else { 0 };
                }
            }
        })
    })?;
    Ok(if normalize { entropy / (kinds as f64).ln() } else { entropy })
}
