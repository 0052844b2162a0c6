//! Permutation entropy (Bandt and Pompe, 2002), and its form weighted by each template's
//! variance (Fadlallah and others, 2013). Of two equal samples, the earlier ranks lower.

use std::borrow::Cow;

use fearless_simd::dispatch;

use super::patterns::{Patterns, RUN, weighted_entropy};
use super::series::{Coordinates, Series};
use crate::error::{Result, require};
use crate::threads::Workers;

/// 12! is the last factorial that fits in 32 bits.
const MAX_ORDER: usize = 12;

pub fn entropy(
    series: &Series,
    m: usize,
    weighted: bool,
    normalize: bool,
    patterns: &mut Patterns,
    workers: &Workers,
) -> Result<f64> {
    require!(
        (2..=MAX_ORDER).contains(&m),
        "m must be 2 to {MAX_ORDER} for permutation entropy, got {m}"
    );
    let (coordinates, kinds) = (series.coordinates(m), (1..=m).product());
    let (count, scale) = (coordinates.count, series.signal.sd().max(f64::MIN_POSITIVE).recip());
    // Equal means of quantised samples come out unequal by rounding, and differently in each unit.
    let size = series.signal.mean().abs() + series.signal.sd();
    let tie = if matches!(series.samples, Cow::Owned(_)) { 1e-14 * size } else { 0.0 };
    let entropy = if weighted {
        weighted_entropy((count, kinds), workers, |first, run, weights| {
            dispatch!(series.level, _ => {
                number(&coordinates, first, tie, run);
                variances(&coordinates, first, scale, weights);
            })
        })?
    } else {
        dispatch!(series.level, _ => patterns.entropy((count, kinds), workers, #[inline(always)] |first, run| number(&coordinates, first, tie, run)))?
    };
    // Constant templates have no weight, and no disorder.
    let entropy = if count > 0 && entropy.is_nan() { 0.0 } else { entropy };
    Ok(if normalize { entropy / (kinds as f64).ln() } else { entropy })
}

/// The Lehmer code: for each sample, how many later ones are lower.
#[inline(always)]
fn number(coordinates: &Coordinates, first: usize, tie: f64, codes: &mut [u32]) {
    let mut place = 1;
    for later in 1..coordinates.length {
        let own = coordinates.get(coordinates.length - 1 - later);
        for other in coordinates.length - later..coordinates.length {
            let other = coordinates.get(other);
            for ((code, own), other) in codes.iter_mut().zip(&own[first..]).zip(&other[first..]) {
                *code += if own - other > tie { place } else { 0 };
            }
        }
        place *= later as u32 + 1;
    }
}

/// Up to a constant factor. Values are taken from the template's first, which keeps precision.
#[inline(always)]
fn variances(coordinates: &Coordinates, first: usize, scale: f64, weights: &mut [f64]) {
    let mut sums = [0.0; RUN];
    weights.fill(0.0);
    for coordinate in coordinates.iter().skip(1) {
        let values = coordinate[first..].iter().zip(&coordinates.get(0)[first..]);
        for ((squares, sum), (value, origin)) in weights.iter_mut().zip(&mut sums).zip(values) {
            let offset = (value - origin) * scale;
            (*sum, *squares) = (*sum + offset, *squares + offset * offset);
        }
    }
    let length = coordinates.length as f64;
    weights
        .iter_mut()
        .zip(sums)
        .for_each(|(squares, sum)| *squares = *squares * length - sum * sum);
}
