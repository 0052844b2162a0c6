//! Many signals on a grid of (m, r, scale): one sort for each scale, one count for each r.

use std::time::Duration;

use super::counting::MAX_LENGTH;
use super::measure::{Estimate, Measure, Scratch};
use super::series::Series;
use super::signal::Signal;
use crate::error::{Error, Result, require};
use crate::threads::Workers;

const MAX_DIMENSION: usize = MAX_LENGTH - 1;
const MAX_PER_SERIES: usize = 1_000_000;
/// The most values that one call may return.
pub const MAX_VALUES: usize = 200_000_000;

/// Which coarse-grained series stand for a scale.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Offsets {
    /// The one that starts at the first sample (Costa and others, 2002).
    First,
    /// One for each offset, with their entropies averaged: composite (Wu and others, 2013).
    Averaged,
    /// The same, with their matches pooled: refined composite (Wu and others, 2014).
    Pooled,
}

/// How templates are cut and tolerances read.
#[derive(Debug, Clone, Copy)]
pub struct Convention {
    /// Whether r is a multiple of the SD at scale 1.
    pub relative: bool,
    pub delay: usize,
    pub offsets: Offsets,
}

impl Default for Convention {
    fn default() -> Self {
        Self { relative: true, delay: 1, offsets: Offsets::First }
    }
}

impl Convention {
    fn offset_count(&self, scale: usize) -> usize {
        if self.offsets == Offsets::First { 1 } else { scale }
    }

    /// The fewest samples that give two templates of length `m + 1` at every offset.
    pub fn samples_needed(&self, m: usize, scale: usize) -> usize {
        let points = m.saturating_mul(self.delay).saturating_add(2);
        points.saturating_mul(scale).saturating_add(self.offset_count(scale) - 1)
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

/// A measure, and valid, non-empty axes of (m, r, scale).
#[derive(Debug, Clone)]
pub struct Grid {
    measure: Measure,
    dimensions: Vec<usize>,
    tolerances: Vec<f64>,
    scales: Vec<usize>,
    convention: Convention,
}

impl Grid {
    pub fn new(
        measure: Measure,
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
        require!(
            convention.offsets != Offsets::Pooled
                || matches!(measure, Measure::Sample | Measure::Fuzzy { .. }),
            "method=\"refined\" pools matches, so it needs sample or fuzzy entropy; use \"composite\""
        );
        Ok(Self { measure, dimensions, tolerances, scales, convention })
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

    pub fn shares_dimensions(&self) -> bool {
        self.measure.shares_dimensions()
    }

    /// The rough time of [`Grid::measure`] on one thread.
    pub fn estimate(&self, signals: &[&[f64]]) -> Duration {
        let passes = self.tolerances.len() as f64 * (1.0 + self.dimensions.len() as f64) / 2.0;
        let series =
            self.scales.iter().map(|&it| self.convention.offset_count(it) as f64 / it as f64);
        let (shrinkage, m) =
            (series.sum::<f64>(), self.dimensions.iter().max().map_or(1.0, |&m| m as f64));
        let nanoseconds = signals.iter().map(|signal| {
            let samples = signal.len() as f64;
            passes * (500.0 + samples * shrinkage * self.measure.cost(samples, m))
        });
        Duration::from_nanos(nanoseconds.sum::<f64>() as u64)
    }

    /// One signal at one scale. Each pass is an r with its values of m; results follow that order.
    pub fn at_scale<'a, 's>(
        &self,
        (signal, scale): (&Signal, usize),
        passes: impl Iterator<Item = (f64, &'a [usize])> + Clone,
        scratch: &'s mut Scratch,
        workers: &Workers,
    ) -> Result<&'s [Estimate]> {
        let Convention { relative, delay, offsets } = self.convention;
        let (unit, count) =
            (if relative { signal.sd() } else { 1.0 }, self.convention.offset_count(scale));
        scratch.estimates.clear();
        for offset in 0..count {
            let mut series =
                Series::new(signal, signal.coarse_grained(scale, offset), delay, unit)?;
            let earlier = scratch.estimates.len();
            for pass in passes.clone() {
                workers.check()?;
                self.measure.estimate(&mut series, pass, scratch, workers)?;
            }
            let (totals, own) = scratch.estimates.split_at_mut(earlier);
            if offsets == Offsets::Averaged {
                own.iter_mut().for_each(|it| *it = Estimate::Value(it.value() / count as f64));
            }
            if offset > 0 {
                totals.iter_mut().zip(own).for_each(|(total, own)| *total = own.plus(*total));
                scratch.estimates.truncate(earlier);
            }
        }
        Ok(&scratch.estimates)
    }

    /// What `keep` takes from each estimate, in the order (signal, scale, r, m).
    pub fn measure<T: Copy + Default + Send>(
        &self,
        signals: &[Signal],
        keep: fn(Estimate) -> T,
        workers: &Workers,
    ) -> Result<Vec<T>> {
        let Self { dimensions, tolerances, scales, convention, .. } = self;
        let sizes = [signals.len(), scales.len(), tolerances.len(), dimensions.len()];
        let total = sizes.into_iter().fold(1, usize::saturating_mul);
        require!(
            total <= MAX_VALUES,
            "the result would hold {total} values, over the limit of {MAX_VALUES}; use a smaller \
             grid or fewer signals at a time"
        );
        let per_series = tolerances.len() * dimensions.len();
        require!(
            per_series <= MAX_PER_SERIES,
            "m and r give {per_series} pairs, over the limit of {MAX_PER_SERIES}"
        );
        let largest = |axis: &[usize]| axis.iter().copied().max().unwrap_or(1);
        convention.require_length(signals, largest(dimensions), largest(scales))?;
        let passes = tolerances.iter().map(|&r| (r, &dimensions[..]));
        // A long signal's first scale is most of its work, so each scale keeps all threads.
        let inner = workers.within(signals.len());
        let piece = (total / per_series).div_ceil(256 * workers.threads()).max(1) * per_series;
        let mut values = vec![T::default(); total];
        workers.fill(&mut values, piece, |first, values| {
            let mut scratch = Scratch::default();
            for (at, values) in (first / per_series..).zip(values.chunks_mut(per_series)) {
                let series = (&signals[at / scales.len()], scales[at % scales.len()]);
                let estimates = self.at_scale(series, passes.clone(), &mut scratch, &inner)?;
                values.iter_mut().zip(estimates).for_each(|(value, &it)| *value = keep(it));
            }
            Ok(())
        })?;
        Ok(values)
    }
}
