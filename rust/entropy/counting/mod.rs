//! Exact counts of matching templates, for many lengths and tolerances from one sort.
//!
//! [`ranks`] turns samples into integers, [`block`] compares one with 512 others at once, and the
//! kernels arrange those comparisons: [`runs`], [`diagonals`] and [`boxes`]. All
//! give the same counts, in memory linear in the series, so the choice is only about time.

mod block;
mod boxes;
mod diagonals;
mod partition;
mod ranks;
mod runs;
mod tally;
#[cfg(test)]
mod tests;

use std::cell::RefCell;

use fearless_simd::{Level, Simd, dispatch};

use self::boxes::{Boxes, Overlaps};
use self::diagonals::Diagonals;
use self::partition::Partition;
use self::ranks::{RankedSeries, Window};
use self::runs::Runs;
use self::tally::Tally;
pub use self::tally::{Neighbours, Pairs};
use crate::error::Result;
use crate::threads::Workers;
use crate::vectors;

/// The longest template. Blocks of consecutive positions overlap by this much.
pub const MAX_LENGTH: usize = 257;

/// The template lengths to count. Results come in rising order of length.
pub struct Lengths {
    rising: Vec<usize>,
    slots: Vec<Option<usize>>,
}

impl Lengths {
    /// `m` and `m + 1` for each `m`, of which there is at least one, all below [`MAX_LENGTH`].
    pub fn for_dimensions(dimensions: &[usize]) -> Self {
        let mut rising: Vec<_> = dimensions.iter().flat_map(|&m| [m, m + 1]).collect();
        rising.sort_unstable();
        rising.dedup();
        let slots = (0..=rising[rising.len() - 1]).map(|length| rising.binary_search(&length).ok());
        Self { slots: slots.collect(), rising }
    }

    pub fn all(&self) -> &[usize] {
        &self.rising
    }

    /// Each `m` of `dimensions`, with its results at lengths `m` and `m + 1`.
    pub fn adjacent<'a, T>(
        &self,
        dimensions: &[usize],
        results: &'a [T],
    ) -> impl Iterator<Item = (usize, &'a T, &'a T)> {
        dimensions.iter().map(move |&m| {
            let slot = self.rising.partition_point(|&length| length < m);
            (m, &results[slot], &results[slot + 1])
        })
    }

    fn slot(&self, length: usize) -> Option<usize> {
        self.slots[length]
    }

    fn longest(&self) -> usize {
        self.slots.len() - 1
    }
}

/// A way to count that falls into independent blocks, the last ones costliest.
trait Kernel<T>: Sync {
    type Scratch: Send;

    fn scratch(&self) -> Self::Scratch;

    fn blocks(&self) -> usize;

    fn count_block<S: Simd>(
        &self,
        simd: S,
        block: usize,
        scratch: &mut Self::Scratch,
        tallies: &mut [T],
    );
}

/// One series, sorted and ready to be counted at any tolerance.
pub struct Counter {
    series: RankedSeries,
    /// Made when first needed.
    partition: RefCell<Option<Partition>>,
    level: Level,
}

impl Counter {
    /// NaN samples are gaps: a template that includes one matches nothing.
    pub fn new(samples: &[f64], delay: usize, level: Level, workers: &Workers) -> Result<Self> {
        Ok(Self {
            series: RankedSeries::new(samples, delay, workers)?,
            partition: None.into(),
            level,
        })
    }

    /// The number of templates of `length` samples that include no gap.
    pub fn templates(&self, length: usize) -> u64 {
        let stretches = self.series.stretches.iter();
        stretches.map(|&samples| (samples as u64 + 1).saturating_sub(length as u64)).sum()
    }

    /// The totals for each of `lengths`.
    pub fn pairs(
        &self,
        tolerance: f64,
        lengths: &Lengths,
        workers: &Workers,
    ) -> Result<Vec<Pairs>> {
        let windows = self.series.windows(tolerance, self.level);
        if !Runs::suit(&self.series, lengths) {
            return self.in_boxes_or_diagonals(&windows, lengths, workers);
        }
        // Break-even points, from the `kernels` benchmark, for a series in which no tile is empty.
        let (long, row_cost) = match (vectors::has_popcount(self.level), lengths.all().len() > 4) {
            (true, false) => (30_000.0, 0.5 + 0.05 * lengths.longest() as f64),
            (true, true) => (55_000.0, 1.4),
            (false, false) => (11_000.0, 1.8),
            (false, true) => (7_000.0, 7.0),
        };
        let kernel = Runs::new(&self.series, &windows, lengths);
        let (len, share) = (self.series.len(), kernel.share_of_tiles());
        if len as f64 * share > long
            && let Some(totals) = self.in_boxes(row_cost * share, &windows, lengths, workers)?
        {
            return Ok(totals);
        }
        kernel.totals(self.level, workers)
    }

    /// Each template's matches, for each of `lengths`.
    pub fn neighbours(
        &self,
        tolerance: f64,
        lengths: &Lengths,
        workers: &Workers,
    ) -> Result<Vec<Neighbours>> {
        let windows = self.series.windows(tolerance, self.level);
        self.in_boxes_or_diagonals(&windows, lengths, workers)
    }

    fn in_boxes_or_diagonals<T: Tally>(
        &self,
        windows: &[Window],
        lengths: &Lengths,
        workers: &Workers,
    ) -> Result<Vec<T>> {
        // Without a vector popcount, diagonals lose sooner; with long templates, a partition saves
        // less.
        let passes = (lengths.longest().ilog2() as usize + lengths.all().len() - 1) as f64;
        let wide = vectors::has_popcount(self.level);
        let long = if wide { 20_000 } else { 8_000 } * if lengths.longest() > 5 { 2 } else { 1 };
        let row_cost = 0.6 + passes * if wide { 0.2 } else { 0.6 };
        if self.series.len() >= long
            && let Some(tallies) = self.in_boxes(row_cost, windows, lengths, workers)?
        {
            return Ok(tallies);
        }
        self.in_diagonals(windows, lengths, workers)
    }

    /// `None` unless boxes need fewer than `budget` lookups for each pair of blocks.
    fn in_boxes<T: Tally>(
        &self,
        budget: f64,
        windows: &[Window],
        lengths: &Lengths,
        workers: &Workers,
    ) -> Result<Option<Vec<T>>> {
        workers.check()?;
        // Cutting on coordinates beyond the shortest length would scatter its matches.
        let (cuts, coordinates) = (lengths.all()[0].clamp(2, 3), lengths.longest());
        let mut kept = self.partition.borrow_mut();
        kept.take_if(|known| known.cuts != cuts || known.coordinates() < coordinates);
        let partition = match &mut *kept {
            Some(known) => known,
            none => none.insert(Partition::new(&self.series, cuts, coordinates, workers)?),
        };
        let overlaps = Overlaps::new(partition, windows, lengths);
        if overlaps.lookups_per_pair() >= budget {
            return Ok(None);
        }
        let kernel = Boxes::new(&self.series, overlaps, windows, workers)?;
        run(&kernel, self.series.len(), lengths, self.level, workers).map(Some)
    }

    fn in_diagonals<T: Tally>(
        &self,
        windows: &[Window],
        lengths: &Lengths,
        workers: &Workers,
    ) -> Result<Vec<T>> {
        let kernel = Diagonals::new(&self.series, windows, lengths);
        run(&kernel, self.series.len(), lengths, self.level, workers)
    }
}

fn run<T: Tally>(
    kernel: &impl Kernel<T>,
    templates: usize,
    lengths: &Lengths,
    level: Level,
    workers: &Workers,
) -> Result<Vec<T>> {
    let blocks = kernel.blocks();
    let workers = if blocks < 8 { workers.serial() } else { *workers };
    let new_tallies = || lengths.all().iter().map(|_| T::new(templates)).collect::<Vec<_>>();
    let mut parts = workers.fold(
        blocks,
        || (kernel.scratch(), new_tallies()),
        |(scratch, tallies), done| {
            dispatch!(level, simd => kernel.count_block(simd, blocks - 1 - done, scratch, tallies));
        },
    )?;
    let (_, mut totals) = parts.swap_remove(0);
    for (_, tallies) in &parts {
        totals.iter_mut().zip(tallies).for_each(|(total, tally)| total.merge(tally));
    }
    Ok(totals)
}
