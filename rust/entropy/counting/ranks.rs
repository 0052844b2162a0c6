//! A series as ranks, and a tolerance as a window of ranks around each.
//!
//! This is the only place where samples are compared. Rounded subtraction is monotonic, so the
//! samples with `|a - b| <= r` in float64 are exactly a window, and all later work is on integers.

use std::borrow::Cow;

use fearless_simd::{Level, Select, Simd, SimdBase, dispatch, f64x8, i64x8};

use super::MAX_LENGTH;
use crate::error::Result;
use crate::sort::sort_positions;
use crate::threads::Workers;

const LANES: usize = 8;

/// The ranks `start..end`.
#[derive(Debug, Clone, Copy, Default)]
pub struct Window {
    pub start: u32,
    pub end: u32,
}

/// A series laid out so that every template is a run of consecutive positions.
///
/// Time runs backwards: templates of all lengths that end on one sample then start at one
/// position, and share the question of whether a next sample exists. With a delay, the series is
/// split into its phases with a gap between them.
pub struct RankedSeries {
    /// The distinct values in rising order, then [`LANES`] infinities.
    values: Vec<f64>,
    /// Each position's index in `values` or [`Self::gap`], then [`MAX_LENGTH`] gaps.
    pub ranks: Vec<u32>,
    /// The positions that are no gaps, by rising value.
    pub order: Vec<u32>,
    /// The positions that open a gapless stretch, in rising order. A template that starts at one
    /// has no next sample.
    pub heads: Vec<u32>,
    /// The number of samples in each gapless stretch.
    pub stretches: Vec<u32>,
}

impl RankedSeries {
    pub fn new(samples: &[f64], delay: usize, workers: &Workers) -> Result<Self> {
        let forwards = split_phases(samples, delay);
        let count = forwards.len();
        let mut order: Vec<u32> = (0..count as u32).collect();
        let has_gaps = forwards.iter().fold(false, |any, x| any | x.is_nan());
        if has_gaps {
            order.retain(|&index| !forwards[index as usize].is_nan());
        }
        sort_positions(&forwards, &mut order, workers)?;

        let mut values = vec![f64::INFINITY; order.len() + LANES];
        let mut ranks = vec![u32::MAX; count + MAX_LENGTH];
        let (mut distinct, mut previous) = (0, f64::NEG_INFINITY);
        for indices in order.chunks_mut(1 << 20) {
            workers.check()?;
            for index in indices {
                let value = forwards[*index as usize];
                distinct += usize::from(value > previous);
                previous = value;
                values[distinct - 1] = value;
                *index = count as u32 - 1 - *index;
                ranks[*index as usize] = distinct as u32 - 1;
            }
        }
        values.truncate(distinct + LANES);
        let gap = distinct as u32;
        ranks.iter_mut().for_each(|rank| *rank = gap.min(*rank));

        let (mut heads, mut stretches) = (vec![0], vec![count as u32]);
        if has_gaps {
            (heads, stretches) = (Vec::new(), Vec::new());
            let mut position = 0;
            for stretch in ranks[..count].split(|&rank| rank == gap) {
                if !stretch.is_empty() {
                    heads.push(position);
                    stretches.push(stretch.len() as u32);
                }
                position += stretch.len() as u32 + 1;
            }
        }
        Ok(Self { values, ranks, order, heads, stretches })
    }

    /// The number of positions, gaps inside the series included.
    pub fn len(&self) -> usize {
        self.ranks.len() - MAX_LENGTH
    }

    /// The rank that marks a gap: one above the highest real rank.
    pub fn gap(&self) -> u32 {
        (self.values.len() - LANES) as u32
    }

    pub fn is_head(&self, position: u32) -> bool {
        position == 0 || self.ranks[position as usize - 1] == self.gap()
    }

    /// For each rank, the ranks within `tolerance` of it. A gap's window is empty.
    pub fn windows(&self, tolerance: f64, level: Level) -> Vec<Window> {
        let distinct = self.gap() as usize;
        let mut windows = vec![Window::default(); distinct + LANES];
        // The padding must stay out of reach of any tolerance.
        let tolerance = tolerance.min(f64::MAX);
        dispatch!(level, simd => find_ends(simd, &self.values, tolerance, &mut windows));
        windows.truncate(distinct + 1);
        // Matching is symmetric: a window starts after the last rank whose window ends before it.
        for rank in 0..distinct {
            let end = windows[rank].end as usize;
            windows[end].start = rank as u32 + 1;
        }
        let mut start = 0;
        for window in &mut windows {
            start = window.start.max(start);
            window.start = start;
        }
        windows[distinct] = Window::default();
        windows
    }

    /// [`Self::windows`] looked up for each position.
    pub fn by_position(&self, windows: &[Window]) -> Vec<Window> {
        self.ranks.iter().map(|&rank| windows[rank as usize]).collect()
    }
}

fn split_phases(samples: &[f64], delay: usize) -> Cow<'_, [f64]> {
    if delay == 1 {
        return Cow::Borrowed(samples);
    }
    let phase = |first| samples.iter().copied().skip(first).step_by(delay).chain([f64::NAN]);
    (0..delay).flat_map(phase).collect()
}

/// Advances one pointer for eight ranks at a time, which spares most mispredicted branches.
#[inline(always)]
fn find_ends<S: Simd>(simd: S, values: &[f64], tolerance: f64, windows: &mut [Window]) {
    let distinct = values.len() - LANES;
    let mut next = 0;
    for first in (0..distinct).step_by(LANES) {
        let own = f64x8::from_slice(simd, &values[first..first + LANES]);
        let highest = values[(first + LANES).min(distinct) - 1];
        let mut ends = i64x8::splat(simd, next as i64);
        while values[next] - highest <= tolerance {
            let within = (f64x8::splat(simd, values[next]) - own).simd_le(tolerance);
            ends = within.select(ends + 1, ends);
            next += 1;
        }
        for (window, &end) in windows[first..first + LANES].iter_mut().zip(ends.as_slice()) {
            window.end = end as u32;
        }
    }
}
