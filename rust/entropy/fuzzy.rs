//! Fuzzy entropy (Chen and others, 2007): templates less their own mean, and a similarity of
//! `exp(-d^n / r)` in place of a match.

use std::iter::zip;
use std::ops::Range;

use fearless_simd::{Select, Simd, SimdBase, SimdFloat, dispatch, f64x8, u64x8};

use super::distances::{Templates, comparable};
use super::measure::Estimate;
use super::series::Series;
use crate::error::{Result, require};
use crate::threads::Workers;

/// The summed similarities at lengths `m + 1` and `m`, over the same templates.
pub fn similarities(
    series: &Series,
    m: usize,
    r: f64,
    power: f64,
    workers: &Workers,
) -> Result<Estimate> {
    require!(r > 0.0, "r must be above 0 for fuzzy entropy, got {r}");
    let (coordinates, unit) = (comparable(series, m + 1)?, series.unit.max(f64::MIN_POSITIVE));
    let total = |length: usize| -> Result<f64> {
        // Taking each template's first sample off before averaging keeps precision.
        let offsets =
            |k| zip(coordinates.get(k), coordinates.get(0)).map(|(x, first)| (x - first) / unit);
        let mut means = vec![0.0; coordinates.count];
        for k in 0..length {
            workers.check()?;
            zip(&mut means, offsets(k)).for_each(|(sum, offset)| *sum += offset);
        }
        means.iter_mut().for_each(|sum| *sum /= length as f64);
        let centred = |k| zip(offsets(k), &means).map(|(offset, mean)| offset - mean);
        let templates = Templates::new(length, workers, centred)?;
        let (tasks, level) = (templates.tasks(), series.level);
        let sums = workers.map(tasks.len(), |task, _| {
            Ok(dispatch!(level, simd => sum(simd, &templates, tasks[task].clone(), r, power)))
        })?;
        Ok(sums.iter().sum())
    };
    Ok(Estimate::Ratio { a: total(m + 1)?, b: total(m)? })
}

#[inline(always)]
fn sum<S: Simd>(simd: S, templates: &Templates, rows: Range<usize>, r: f64, power: f64) -> f64 {
    let (mut buffer, mut sums) = (templates.buffer(), f64x8::splat(simd, 0.0));
    let (rate, whole) = (-1.0 / r, [1.0, 2.0, 3.0, 4.0].contains(&power).then_some(power as usize));
    for own in rows {
        for distances in templates.later(simd, own, &mut buffer) {
            let distance = f64x8::load_array_ref(simd, distances);
            let raised = match whole {
                Some(1) => distance,
                Some(2) => distance * distance,
                Some(3) => distance * distance * distance,
                Some(_) => (distance * distance) * (distance * distance),
                None => f64x8::load_array(simd, distances.map(|it| it.powf(power))),
            };
            sums += exp(simd, raised * rate);
        }
    }
    sums.as_slice().iter().sum()
}

/// `e^x` for `x <= 0`, to about 1e-14, and 0 below -700. It uses no fused operations, so every
/// processor gives the same bits.
#[inline(always)]
fn exp<S: Simd>(simd: S, x: f64x8<S>) -> f64x8<S> {
    const WHOLE_NUMBERS_ONLY: f64 = 1.5 * (1_u64 << 52) as f64;
    /// 1 / k! for k from 0.
    const TERMS: [f64; 12] = {
        let (mut terms, mut k) = ([1.0; 12], 1);
        while k < terms.len() {
            terms[k] = terms[k - 1] / k as f64;
            k += 1;
        }
        terms
    };
    let shifted = x * std::f64::consts::LOG2_E + WHOLE_NUMBERS_ONLY;
    let rest = x - (shifted - WHOLE_NUMBERS_ONLY) * std::f64::consts::LN_2;
    // Even and odd terms apart, which halves the chain of dependent operations.
    let square = rest * rest;
    let (mut even, mut odd) = (f64x8::splat(simd, TERMS[10]), f64x8::splat(simd, TERMS[11]));
    for k in [8, 6, 4, 2, 0] {
        (even, odd) = (even * square + TERMS[k], odd * square + TERMS[k + 1]);
    }
    let bits: u64x8<S> = (even + odd * rest).to_bits() + (shifted.to_bits() << 52);
    x.simd_gt(-700.0).select(f64x8::from_bits(bits), f64x8::splat(simd, 0.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exp_agrees_with_the_standard_library() {
        for (_, level) in crate::vectors::available() {
            for x in (0..7000).map(|step| f64::from(step) * -0.0999) {
                let found = dispatch!(level, simd => exp(simd, f64x8::splat(simd, x))[0]);
                assert!((found / x.exp() - 1.0).abs() < 1e-14 * (2.0 - x), "{x}");
            }
            assert_eq!(
                dispatch!(level, simd => exp(simd, f64x8::splat(simd, f64::NEG_INFINITY))[0]),
                0.0
            );
        }
    }
}
