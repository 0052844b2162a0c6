//! The kernel for the totals of short templates: every pair, with every length held in registers.
//!
//! As in [`super::diagonals`], templates match where the matrix of matching samples has a run along
//! a diagonal. Here each word of a set holds a stretch of columns of its own, overlapping the next
//! one's, so extending a run is one shift and one AND. No set is stored, which leaves the few
//! templates without a next sample to be counted apart.

use fearless_simd::{Level, Simd, SimdBase, SimdInt, dispatch, u64x8};

use super::block::{BLOCK, Bits, BlockIndex};
use super::ranks::{RankedSeries, Window};
use super::{Kernel, Lengths, Pairs, run};
use crate::error::Result;
use crate::threads::Workers;

/// Each length takes two of AVX-512's 32 registers.
const LONGEST: usize = 12;
const MOST_HEADS: usize = 8;
const WORDS: usize = BLOCK / 64;

pub struct Runs<'a> {
    series: &'a RankedSeries,
    lengths: &'a Lengths,
    /// For each position.
    windows: Vec<Window>,
    /// The columns of a word in which runs start. The rest are only reached into.
    stride: usize,
    /// For each block, a window that includes all of its rows'.
    reaches: Vec<Window>,
}

pub struct Scratch {
    index: BlockIndex,
    /// The length beyond which the last tile suggests that no run reaches.
    expected: usize,
}

impl<'a> Runs<'a> {
    pub fn suit(series: &RankedSeries, lengths: &Lengths) -> bool {
        lengths.longest() <= LONGEST && series.heads.len() <= MOST_HEADS
    }

    pub fn new(series: &'a RankedSeries, windows: &[Window], lengths: &'a Lengths) -> Self {
        let (windows, stride) = (series.by_position(windows), 65 - lengths.longest());
        let reach = |rows: &[Window]| Window {
            start: rows.iter().fold(u32::MAX, |start, it| start.min(it.start)),
            end: rows.iter().fold(0, |end, it| end.max(it.end)),
        };
        // The last block is never rows to another.
        let reaches = windows[..series.len()].chunks_exact(WORDS * stride).map(reach).collect();
        Self { series, lengths, windows, stride, reaches }
    }

    /// Roughly the share of pairs of blocks that cannot be skipped.
    pub fn share_of_tiles(&self) -> f64 {
        let sample = || self.reaches.iter().step_by(self.reaches.len() / 32 + 1);
        let meets = |a: &Window| sample().filter(|b| a.start < b.end && b.start < a.end).count();
        sample().map(meets).sum::<usize>() as f64 / sample().count().pow(2).max(1) as f64
    }

    pub fn totals(&self, level: Level, workers: &Workers) -> Result<Vec<Pairs>> {
        let mut totals = run(self, self.series.len(), self.lengths, level, workers)?;
        self.set_heads_apart(&mut totals, level);
        Ok(totals)
    }

    /// Fills in `extendable`, by taking out the pairs that include a head.
    fn set_heads_apart(&self, totals: &mut [Pairs], level: Level) {
        let Self { series, windows, lengths, .. } = self;
        totals.iter_mut().for_each(|pairs| pairs.extendable = pairs.all);
        for head in series.heads.iter().map(|&head| head as usize) {
            let mut alive = vec![1_u32; series.len()];
            for (step, window) in windows[head..][..lengths.longest()].iter().enumerate() {
                let (ranks, alive) = (&series.ranks[step..], &mut alive[..]);
                let matches = dispatch!(level, _ => narrow(alive, ranks, *window));
                if let Some(slot) = lengths.slot(step + 1) {
                    let heads: u32 = series.heads.iter().map(|&it| alive[it as usize]).sum();
                    totals[slot].extendable -= u64::from(2 * matches - heads);
                }
            }
        }
    }
}

/// Clears the flags of the ranks outside the window, and counts those that are left.
#[inline(always)]
fn narrow(alive: &mut [u32], ranks: &[u32], Window { start, end }: Window) -> u32 {
    let left = alive.iter_mut().zip(ranks).map(|(alive, rank)| {
        *alive &= u32::from(rank.wrapping_sub(start) < end - start);
        *alive
    });
    left.sum()
}

impl Kernel<Pairs> for Runs<'_> {
    type Scratch = Scratch;

    fn scratch(&self) -> Scratch {
        Scratch { index: BlockIndex::default(), expected: self.lengths.longest() }
    }

    fn blocks(&self) -> usize {
        self.series.len().div_ceil(WORDS * self.stride)
    }

    #[inline(always)]
    fn count_block<S: Simd>(
        &self,
        simd: S,
        block: usize,
        Scratch { index, expected }: &mut Scratch,
        tallies: &mut [Pairs],
    ) {
        let Self { series, lengths, windows, stride, .. } = self;
        let (size, longest, every) = (WORDS * stride, lengths.longest(), lengths.all().len() > 2);
        let (mut members, words) =
            ([0; BLOCK], (series.len() - block * size).div_ceil(*stride).min(WORDS));
        for (word, members) in members.chunks_exact_mut(64).take(words).enumerate() {
            members.copy_from_slice(&series.ranks[block * size + word * stride..][..64]);
        }
        index.rebuild(simd, &members[..64 * words], 0..series.gap());
        let (within, starts) = (index.direct(simd), Bits([(1 << stride) - 1; WORDS]).load(simd));
        for rows in 0..=block {
            let is_own = rows == block;
            if !is_own && within(self.reaches[rows]).count_ones().reduce_sum() == 0 {
                continue;
            }
            let (first, end) = (rows * size, series.len().min((rows + 1) * size));
            let mut tried = if is_own { longest } else { *expected };
            let counts = loop {
                let windows = &windows[first..end + tried - 1];
                let counts = count_up_to(simd, (tried, every), windows, within, starts);
                if tried == longest || counts[tried - 1] == 0 {
                    break counts;
                }
                tried = longest;
            };
            for (pairs, length) in tallies.iter_mut().zip(lengths.all()) {
                pairs.all += counts[length - 1] << u32::from(!is_own);
            }
            if !is_own {
                let reached = counts.iter().rposition(|&count| count > 0);
                *expected = reached.map_or(tried - 1, |at| at + 3).max(3).min(longest);
            }
        }
    }
}

/// The matches of each length up to `longest`: of `every` one, or of the last two.
#[inline(always)]
fn count_up_to<S: Simd>(
    simd: S,
    (longest, every): (usize, bool),
    windows: &[Window],
    within: impl Fn(Window) -> u64x8<S> + Copy,
    starts: u64x8<S>,
) -> [u64; LONGEST] {
    macro_rules! for_lengths {
        ($($length:literal)*) => {
            match (longest, every) {
                $(
                    ($length, true) => count::<S, $length, true>(simd, windows, within, starts),
                    ($length, false) => count::<S, $length, false>(simd, windows, within, starts),
                )*
                _ => count::<S, 2, true>(simd, windows, within, starts),
            }
        };
    }
    for_lengths!(3 4 5 6 7 8 9 10 11 12)
}

/// `windows` ends with `LENGTH - 1` rows in which runs go on, but none start.
#[inline(always)]
fn count<S: Simd, const LENGTH: usize, const EVERY: bool>(
    simd: S,
    windows: &[Window],
    within: impl Fn(Window) -> u64x8<S> + Copy,
    starts: u64x8<S>,
) -> [u64; LONGEST] {
    let (zero, first) = (u64x8::splat(simd, 0), if EVERY { 0 } else { LENGTH - 2 });
    let (mut runs, mut counts, mut sums) = ([zero; LENGTH], [zero; LENGTH], [0; LONGEST]);
    let (own, later) = windows.split_at(windows.len() + 1 - LENGTH);
    for (windows, starts) in [(own, starts), (later, zero)] {
        for &window in windows {
            let row = within(window);
            for length in (1..LENGTH).rev() {
                runs[length] = runs[length - 1] << 1 & row;
            }
            runs[0] = row & starts;
            for length in first..LENGTH {
                counts[length] += runs[length].count_ones();
            }
        }
    }
    for length in first..LENGTH {
        sums[length] = counts[length].reduce_sum();
    }
    sums
}
