//! One coarse-grained series, and the work on it that several tolerances share.

use std::borrow::Cow;

use fearless_simd::Level;

use super::counting::Counter;
use super::signal::Signal;
use crate::error::Result;
use crate::threads::Workers;
use crate::vectors;

pub struct Series<'a> {
    /// The signal at scale 1, whose mean and SD hold at every scale.
    pub signal: &'a Signal<'a>,
    pub samples: Cow<'a, [f64]>,
    pub delay: usize,
    /// What r and distances are measured in: the signal's SD, or 1.
    pub unit: f64,
    pub level: Level,
    counter: Option<Counter>,
}

impl<'a> Series<'a> {
    pub fn new(
        signal: &'a Signal<'a>,
        samples: Cow<'a, [f64]>,
        delay: usize,
        unit: f64,
    ) -> Result<Self> {
        Ok(Self { signal, samples, delay, unit, level: vectors::selected()?.1, counter: None })
    }

    /// Sorts the series on first use.
    pub fn counter(&mut self, workers: &Workers) -> Result<&Counter> {
        Ok(match &mut self.counter {
            Some(counter) => counter,
            none => none.insert(Counter::new(&self.samples, self.delay, self.level, workers)?),
        })
    }

    /// Whether there is no gap, and every sample is within `tolerance` of every other.
    pub fn lies_within(&self, tolerance: f64) -> bool {
        let (mut lowest, mut highest) = ([self.samples[0]; 8], [self.samples[0]; 8]);
        // Most series fail in the first run.
        let fits = |run: &[f64]| {
            let (octets, rest) = run.as_chunks::<8>();
            for part in octets.iter().map(|it| &it[..]).chain([rest]) {
                for ((low, high), &value) in lowest.iter_mut().zip(&mut highest).zip(part) {
                    *low = if value < *low { value } else { *low };
                    *high = if value > *high { value } else { *high };
                }
            }
            highest.into_iter().fold(f64::MIN, f64::max)
                - lowest.into_iter().fold(f64::MAX, f64::min)
                <= tolerance
        };
        // The SD is at most half of the range, and coarse series are a small part of the work.
        !self.signal.may_have_gaps()
            && self.signal.sd() <= tolerance
            && self.samples.chunks(256).all(fits)
    }

    /// Where the templates of `length` samples that include no gap begin.
    pub fn starts(&self, length: usize) -> impl Iterator<Item = usize> {
        let gapless = !self.signal.may_have_gaps();
        (0..self.samples.len() - (length - 1) * self.delay).filter(move |at| {
            gapless || (0..length).all(|k| !self.samples[at + k * self.delay].is_nan())
        })
    }

    /// The templates of `length` samples that include no gap.
    pub fn coordinates(&self, length: usize) -> Coordinates<'_> {
        let count = self.samples.len() - (length - 1) * self.delay;
        let all =
            Coordinates { values: Cow::Borrowed(&self.samples), stride: self.delay, length, count };
        if !self.signal.may_have_gaps() {
            return all;
        }
        let whole: Vec<_> = self.starts(length).collect();
        let values = all.iter().flat_map(|coordinate| whole.iter().map(|&at| coordinate[at]));
        Coordinates { values: values.collect(), stride: whole.len(), length, count: whole.len() }
    }
}

/// `count` templates of `length` samples, as a slice for each coordinate.
pub struct Coordinates<'a> {
    values: Cow<'a, [f64]>,
    stride: usize,
    pub length: usize,
    pub count: usize,
}

impl Coordinates<'_> {
    #[inline(always)]
    pub fn get(&self, coordinate: usize) -> &[f64] {
        &self.values[coordinate * self.stride..][..self.count]
    }

    pub fn iter(&self) -> impl Iterator<Item = &[f64]> {
        (0..self.length).map(|coordinate| self.get(coordinate))
    }
}
