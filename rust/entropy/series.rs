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
    pub fn counter(&mut self, workers: &Workers) -> Result<&mut Counter> {
        Ok(match &mut self.counter {
            Some(counter) => counter,
            none => none.insert(Counter::new(&self.samples, self.delay, self.level, workers)?),
        })
    }

    /// Each coordinate of the templates of `length` samples that include no gap.
    pub fn coordinates(&self, length: usize) -> Vec<Cow<'_, [f64]>> {
        let count = self.samples.len() - (length - 1) * self.delay;
        let all: Vec<_> = (0..length).map(|k| &self.samples[k * self.delay..][..count]).collect();
        if !self.signal.may_have_gaps() {
            return all.into_iter().map(Cow::Borrowed).collect();
        }
        let whole: Vec<_> =
            (0..count).filter(|&at| all.iter().all(|it| !it[at].is_nan())).collect();
        all.iter().map(|coordinate| whole.iter().map(|&at| coordinate[at]).collect()).collect()
    }
}
