//! Many signals on a grid of (m, r, scale): one sort for each scale, one count for each r.

use std::time::Duration;

use super::counting::{Counter, MAX_LENGTH};
use super::signal::Signal;
use crate::error::{Error, Result, require};
use crate::threads::Workers;
use crate::vectors;

pub const MAX_DIMENSION: usize = MAX_LENGTH - 1;
/// The most values that one call may return.
pub const MAX_VALUES: usize = 200_000_000;

/// Measures a sorted series at one absolute tolerance, for each of several `m`.
pub type Measure<T> = fn(&mut Counter, f64, &[usize], &Workers) -> Result<Vec<T>>;

/// How templates are cut and tolerances read.
#[derive(Debug, Clone, Copy)]
pub struct Convention {
    /// Whether r is a multiple of the SD at scale 1.
    pub relative: bool,
    pub delay: usize,
}

impl Convention {
    pub fn counter(&self, signal: &Signal, scale: usize, workers: &Workers) -> Result<Counter> {
        Counter::new(&signal.coarse_grained(scale), self.delay, vectors::selected()?.1, workers)
    }

    pub fn tolerance(&self, signal: &Signal, r: f64) -> f64 {
        if self.relative { r * signal.sd() } else { r }
    }

    /// The fewest samples that give two templates of length `m + 1`.
    pub fn samples_needed(&self, m: usize, scale: usize) -> usize {
        m.saturating_mul(self.delay).saturating_add(2).saturating_mul(scale)
    }

    pub fn require_length(&self, signals: &[Signal], m: usize, scale: usize) -> Result<()> {
        let needed = self.samples_needed(m, scale);
        let Some(index) = signals.iter().position(|signal| signal.samples().len() < needed) else {
            return Ok(());
        };
        let problem = format!(
            "is too short: it has {} samples, and m={m} with delay={} at scale {scale} needs \
             {needed}; lower these or use a longer signal",
            signals[index].samples().len(),
            self.delay
        );
        Err(Error::Signal { index, problem })
    }
}

/// Valid, non-empty axes of (m, r, scale).
#[derive(Debug, Clone)]
pub struct Grid {
    dimensions: Vec<usize>,
    tolerances: Vec<f64>,
    scales: Vec<usize>,
    convention: Convention,
}

impl Grid {
    pub fn new(
        dimensions: Vec<usize>,
        tolerances: Vec<f64>,
        scales: Vec<usize>,
        convention: Convention,
    ) -> Result<Self> {
        require!(!dimensions.is_empty(), "m is empty; give at least one value");
        require!(!tolerances.is_empty(), "r is empty; give at least one value");
        require!(!scales.is_empty(), "scales is empty; give at least one value");
        for m in &dimensions {
            require!((1..=MAX_DIMENSION).contains(m), "m must be 1 to {MAX_DIMENSION}, got {m}");
        }
        for r in &tolerances {
            require!(r.is_finite() && *r >= 0.0, "r must be finite and at least 0, got {r}");
        }
        require!(!scales.contains(&0), "scales must be at least 1, got 0");
        require!(convention.delay > 0, "delay must be at least 1, got 0");
        Ok(Self { dimensions, tolerances, scales, convention })
    }

    pub fn dimensions(&self) -> &[usize] {
        &self.dimensions
    }

    pub fn tolerances(&self) -> &[f64] {
        &self.tolerances
    }

    pub fn scales(&self) -> &[usize] {
        &self.scales
    }

    pub fn convention(&self) -> Convention {
        self.convention
    }

    /// The rough time of [`Grid::measure`] on one thread.
    pub fn estimate(&self, signals: &[&[f64]]) -> Duration {
        let passes = self.tolerances.len() as f64 * (1.0 + self.dimensions.len() as f64) / 2.0;
        let shrinkage: f64 = self.scales.iter().map(|&scale| 1.0 / scale as f64).sum();
        let nanoseconds = signals.iter().map(|signal| {
            let samples = signal.len() as f64;
            passes * (500.0 + samples * shrinkage * (12.0 + samples / 1000.0))
        });
        Duration::from_nanos(nanoseconds.sum::<f64>() as u64)
    }

    /// Values in the order (signal, scale, r, m).
    pub fn measure<T: Copy + Send>(
        &self,
        measure: Measure<T>,
        signals: &[Signal],
        workers: &Workers,
    ) -> Result<Vec<T>> {
        let Self { dimensions, tolerances, scales, convention } = self;
        let sizes = [signals.len(), scales.len(), tolerances.len(), dimensions.len()];
        let total = sizes.into_iter().fold(1, usize::saturating_mul);
        require!(
            total <= MAX_VALUES,
            "the result would hold {total} values, over the limit of {MAX_VALUES}; use a smaller \
             grid or fewer signals at a time"
        );
        let largest = |axis: &[usize]| axis.iter().copied().max().unwrap_or(1);
        convention.require_length(signals, largest(dimensions), largest(scales))?;
        let parts = workers.map(signals.len(), |signal, workers| {
            let signal = &signals[signal];
            let at_scale = |scale: usize, _: &Workers| {
                let mut counter = convention.counter(signal, scales[scale], workers)?;
                let mut values = Vec::with_capacity(tolerances.len() * dimensions.len());
                for &r in tolerances {
                    let tolerance = convention.tolerance(signal, r);
                    values.extend(measure(&mut counter, tolerance, dimensions, workers)?);
                }
                Ok(values)
            };
            Ok(workers.map(scales.len(), at_scale)?.concat())
        })?;
        Ok(parts.concat())
    }
}
