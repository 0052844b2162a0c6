//! The measures that users can name, behind one call.

use super::patterns::Patterns;
use super::series::Series;
use super::{approximate, dispersion, distribution, fuzzy, permutation, sample};
use crate::error::Result;
use crate::threads::Workers;

#[derive(Debug, Clone)]
pub enum Measure {
    Sample,
    Approximate,
    Fuzzy {
        power: f64,
    },
    Permutation {
        weighted: bool,
        normalize: bool,
    },
    /// `edges` divide the classes, in SDs from the mean.
    Dispersion {
        edges: Vec<f64>,
        normalize: bool,
    },
    Distribution {
        bins: usize,
    },
}

/// An entropy, kept as a ratio where it is one, so that several series can be pooled.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Estimate {
    /// `ln(b / a)`: infinite when `a` is 0, and NaN when `b` is 0 too.
    Ratio {
        a: f64,
        b: f64,
    },
    Value(f64),
}

impl Estimate {
    pub fn value(self) -> f64 {
        match self {
            Self::Ratio { a, b } => (b / a).ln(),
            Self::Value(value) => value,
        }
    }

    /// Ratios add their terms; anything else adds its values.
    pub fn plus(self, other: Self) -> Self {
        match (self, other) {
            (Self::Ratio { a, b }, Self::Ratio { a: c, b: d }) => {
                Self::Ratio { a: a + c, b: b + d }
            }
            _ => Self::Value(self.value() + other.value()),
        }
    }
}

/// Kept from one series to the next, since on a short one allocating costs more than measuring.
#[derive(Default)]
pub struct Scratch {
    pub estimates: Vec<Estimate>,
    patterns: Patterns,
}

impl Measure {
    /// Appends an estimate for each `m` in `dimensions`, all of which the series is long enough for.
    pub fn estimate(
        &self,
        series: &mut Series,
        (r, dimensions): (f64, &[usize]),
        Scratch { estimates, patterns }: &mut Scratch,
        workers: &Workers,
    ) -> Result<()> {
        let tolerance = r * series.unit;
        for &m in dimensions {
            let estimate = match *self {
                Self::Sample => {
                    return sample::match_counts(series, tolerance, dimensions, estimates, workers);
                }
                Self::Approximate => {
                    return approximate::entropy(series, tolerance, dimensions, estimates, workers);
                }
                Self::Fuzzy { power } => fuzzy::similarities(series, m, r, power, workers)?,
                Self::Permutation { weighted, normalize } => Estimate::Value(permutation::entropy(
                    series, m, weighted, normalize, patterns, workers,
                )?),
                Self::Dispersion { ref edges, normalize } => Estimate::Value(dispersion::entropy(
                    series, m, edges, normalize, patterns, workers,
                )?),
                Self::Distribution { bins } => {
                    Estimate::Value(distribution::entropy(series, m, bins, workers)?)
                }
            };
            estimates.push(estimate);
        }
        Ok(())
    }

    /// Roughly the nanoseconds for each sample of a series of this length.
    pub fn cost(&self, samples: f64, m: f64) -> f64 {
        match self {
            Self::Sample | Self::Approximate => 12.0 + samples / 1000.0,
            Self::Fuzzy { .. } | Self::Distribution { .. } => 20.0 + samples * m / 3.0,
            Self::Permutation { .. } | Self::Dispersion { .. } => 1.0 + m * m / 8.0,
        }
    }

    /// Whether one pass serves several `m` for little more than the price of one.
    pub fn shares_dimensions(&self) -> bool {
        matches!(self, Self::Sample | Self::Approximate)
    }
}
