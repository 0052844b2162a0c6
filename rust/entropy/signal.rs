//! Checked signals, their spread and their coarse-grained series.
//!
//! Sums are added in NumPy's order. On quantised data the last bit of a mean or SD decides ties,
//! and users check us against `x.std()` and `x.reshape(-1, scale).mean(axis=1)`.

use std::borrow::Cow;

use crate::error::{Error, Result};
use crate::threads::Workers;

pub const MAX_SAMPLES: usize = 50_000_000;
/// Below this, no sum of [`MAX_SAMPLES`] values overflows.
const MAX_MAGNITUDE: f64 = 1e300;

/// Finite samples, with NaN for gaps if those were allowed.
#[derive(Debug, Clone, Copy)]
pub struct Signal<'a> {
    samples: &'a [f64],
    mean: f64,
    sd: f64,
    may_have_gaps: bool,
}

impl<'a> Signal<'a> {
    /// Checks every signal, and reports the first bad one whatever the number of threads.
    pub fn check_all(all: &[&'a [f64]], allow_gaps: bool, workers: &Workers) -> Result<Vec<Self>> {
        let check = |index, _: &Workers| {
            Self::new(all[index], allow_gaps).map_err(|problem| Error::Signal { index, problem })
        };
        workers.map(all.len(), check).or_else(|_| workers.serial().map(all.len(), check))
    }

    fn new(samples: &'a [f64], allow_gaps: bool) -> std::result::Result<Self, String> {
        if samples.is_empty() {
            return Err("is empty".into());
        }
        if samples.len() > MAX_SAMPLES {
            return Err(format!(
                "has {} samples, over the limit of {MAX_SAMPLES}; split it into windows",
                samples.len()
            ));
        }
        // A NaN, an infinity or an extreme magnitude all push the SD out of this range.
        let (mean, sd) = mean_and_sd(samples);
        if (1e-140..1e140).contains(&sd) {
            return Ok(Self { samples, mean, sd, may_have_gaps: false });
        }
        let refused = |x: &f64| if x.is_nan() { !allow_gaps } else { x.abs() > MAX_MAGNITUDE };
        if let Some(position) = samples.iter().position(refused) {
            return Err(match samples[position] {
                x if x.is_nan() => format!(
                    "has NaN at position {position}; fill it, or pass nan_policy=\"omit\" to skip \
                     the templates that include it"
                ),
                x if x.is_infinite() => format!(
                    "has {x} at position {position}; replace it, or set it to NaN and pass \
                     nan_policy=\"omit\""
                ),
                x => format!("has {x:e} at position {position}, beyond {MAX_MAGNITUDE:e}"),
            });
        }
        // Dividing by a power of two is exact, and keeps the squares in range.
        let largest = samples.iter().fold(f64::MIN_POSITIVE, |max, x| max.max(x.abs()));
        let unit = f64::from_bits(largest.to_bits() & f64::INFINITY.to_bits());
        let present: Vec<_> = samples.iter().filter(|x| !x.is_nan()).map(|x| x / unit).collect();
        if present.is_empty() {
            return Err("holds nothing but NaN".into());
        }
        let (mean, sd) = mean_and_sd(&present);
        Ok(Self { samples, mean: mean * unit, sd: sd * unit, may_have_gaps: allow_gaps })
    }

    pub fn samples(&self) -> &'a [f64] {
        self.samples
    }

    pub fn may_have_gaps(&self) -> bool {
        self.may_have_gaps
    }

    pub fn mean(&self) -> f64 {
        self.mean
    }

    /// The SD (ddof 0) of the samples that are present.
    pub fn sd(&self) -> f64 {
        self.sd
    }

    /// The mean distance between consecutive samples; NaN if no two are present.
    pub fn mean_step(&self) -> f64 {
        let steps = self.samples.windows(2).map(|pair| (pair[1] - pair[0]).abs());
        let present = steps.filter(|step| !step.is_nan());
        let (sum, count) = present.fold((0.0, 0_u32), |(sum, count), step| (sum + step, count + 1));
        sum / f64::from(count)
    }

    /// Means of whole windows of `scale` samples, from `offset` on. A window that holds a gap is a gap.
    pub fn coarse_grained(&self, scale: usize, offset: usize) -> Cow<'a, [f64]> {
        if scale == 1 {
            return Cow::Borrowed(self.samples);
        }
        let windows = self.samples[offset..].chunks_exact(scale);
        windows.map(|window| pairwise_sum(window, |x| x) / scale as f64).collect()
    }
}

fn mean_and_sd(values: &[f64]) -> (f64, f64) {
    let count = values.len() as f64;
    let mean = pairwise_sum(values, |x| x) / count;
    (mean, (pairwise_sum(values, |x| (x - mean) * (x - mean)) / count).sqrt())
}

#[inline(always)]
fn pairwise_sum(values: &[f64], term: impl Fn(f64) -> f64 + Copy) -> f64 {
    if values.len() > 128 {
        return sum_halves(values, term);
    }
    let (octets, rest) = values.as_chunks::<8>();
    let mut total = 0.0;
    if !octets.is_empty() {
        let mut lanes = [0.0; 8];
        for octet in octets {
            for (lane, &value) in lanes.iter_mut().zip(octet) {
                *lane += term(value);
            }
        }
        let [a, b, c, d, e, f, g, h] = lanes;
        total = ((a + b) + (c + d)) + ((e + f) + (g + h));
    }
    rest.iter().fold(total, |total, &value| total + term(value))
}

fn sum_halves(values: &[f64], term: impl Fn(f64) -> f64 + Copy) -> f64 {
    let (left, right) = values.split_at(values.len() / 16 * 8);
    pairwise_sum(left, term) + pairwise_sum(right, term)
}
