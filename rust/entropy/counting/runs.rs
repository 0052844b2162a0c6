//! [`Diagonals`] for the totals of short templates, with every length held in registers.
//!
//! Rows are visited last to first, so each one's runs follow from the previous row's. Nothing is
//! stored, which leaves the few templates without a next sample to be counted apart.

use fearless_simd::{Level, Simd, SimdBase, SimdInt, dispatch, u64x8};

use super::block::{Bits, BlockIndex};
use super::diagonals::{Diagonals, shifted};
use super::ranks::{RankedSeries, Window};
use super::{Kernel, Lengths, Pairs};

/// Each length takes two of AVX-512's 32 registers.
const LONGEST: usize = 9;
const MOST_HEADS: usize = 8;
const TILE_ROWS: usize = 256;

pub struct Runs<'a> {
    diagonals: Diagonals<'a>,
    /// For each tile of rows, a window that includes all of theirs.
    reaches: Vec<Window>,
}

impl<'a> Runs<'a> {
    pub fn suit(series: &RankedSeries, lengths: &Lengths) -> bool {
        lengths.longest() <= LONGEST && series.heads.len() <= MOST_HEADS
    }

    pub fn new(diagonals: Diagonals<'a>) -> Self {
        let reach = |rows: &[Window]| Window {
            start: rows.iter().fold(u32::MAX, |start, it| start.min(it.start)),
            end: rows.iter().fold(0, |end, it| end.max(it.end)),
        };
        let reaches = diagonals.windows[..diagonals.series.len()].chunks(TILE_ROWS).map(reach);
        Self { reaches: reaches.collect(), diagonals }
    }

    /// Fills in `extendable`, by taking out the pairs that include a head.
    pub fn set_heads_apart(&self, totals: &mut [Pairs], level: Level) {
        let Diagonals { series, windows, lengths, .. } = &self.diagonals;
        totals.iter_mut().for_each(|pairs| pairs.extendable = pairs.all);
        let mut alive = Vec::new();
        for head in series.heads.iter().map(|&head| head as usize) {
            alive.clear();
            alive.resize(series.len(), 1_u32);
            for (step, window) in windows[head..][..lengths.longest()].iter().enumerate() {
                let mut matches = 0;
                dispatch!(level, _ => for (alive, rank) in alive.iter_mut().zip(&series.ranks[step..]) {
                    *alive &= u32::from(rank.wrapping_sub(window.start) < window.end - window.start);
                    matches += *alive;
                });
                if let Some(slot) = lengths.slot(step + 1) {
                    let heads: u32 = series.heads.iter().map(|&it| alive[it as usize]).sum();
                    totals[slot].extendable -= u64::from(2 * matches - heads);
                }
            }
        }
    }
}

impl Kernel<Pairs> for Runs<'_> {
    type Scratch = BlockIndex;

    fn scratch(&self) -> BlockIndex {
        BlockIndex::default()
    }

    fn blocks(&self) -> usize {
        self.diagonals.block_count()
    }

    #[inline(always)]
    fn count_block<S: Simd>(
        &self,
        simd: S,
        block: usize,
        index: &mut BlockIndex,
        tallies: &mut [Pairs],
    ) {
        let Diagonals { windows, lengths, .. } = &self.diagonals;
        let own = self.diagonals.index(simd, block, index);
        let (within, columns) = (index.direct(simd), Bits::first(own.len()).load(simd));
        let (longest, every) = (lengths.longest(), lengths.all().len() > 2);
        let mut tried = longest;
        for (tile, &reach) in self.reaches.iter().enumerate().take(own.end.div_ceil(TILE_ROWS)) {
            if within(reach).count_ones().reduce_sum() == 0 {
                continue;
            }
            let (start, end) = (tile * TILE_ROWS, own.end.min((tile + 1) * TILE_ROWS));
            for (rows, copies) in [(start..end.min(own.start), 2), (start.max(own.start)..end, 1)] {
                if rows.is_empty() {
                    continue;
                }
                // Runs seldom grow much longer than in the tile before. If they do, count again.
                let counts = loop {
                    let windows = &windows[rows.start..rows.end + tried - 1];
                    let counts = count_up_to(simd, (tried, every), windows, within, columns);
                    if tried == longest || counts[tried - 1] == 0 {
                        break counts;
                    }
                    tried = longest;
                };
                for (pairs, length) in tallies.iter_mut().zip(lengths.all()) {
                    pairs.all += copies * counts[length - 1];
                }
                if every {
                    tried = longest.min(counts.iter().take_while(|&&it| it > 0).count() + 2);
                }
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
    columns: u64x8<S>,
) -> [u64; LONGEST] {
    macro_rules! for_lengths {
        ($($length:literal)*) => {
            match (longest, every) {
                $(
                    ($length, true) => count::<S, $length, true>(simd, windows, within, columns),
                    ($length, false) => count::<S, $length, false>(simd, windows, within, columns),
                )*
                _ => count::<S, 2, true>(simd, windows, within, columns),
            }
        };
    }
    for_lengths!(3 4 5 6 7 8 9)
}

/// `windows` has `LENGTH - 1` rows after those that are counted.
#[inline(always)]
fn count<S: Simd, const LENGTH: usize, const EVERY: bool>(
    simd: S,
    windows: &[Window],
    within: impl Fn(Window) -> u64x8<S> + Copy,
    columns: u64x8<S>,
) -> [u64; LONGEST] {
    let (counted, later) = windows.split_at(windows.len() + 1 - LENGTH);
    let (mut runs, mut counts) = ([u64x8::splat(simd, 0); LENGTH], [u64x8::splat(simd, 0); LENGTH]);
    let first = if EVERY { 0 } else { LENGTH - 2 };
    for &window in later.iter().rev() {
        extend(&mut runs, within(window));
    }
    for &window in counted.iter().rev() {
        extend(&mut runs, within(window));
        for length in first..LENGTH {
            counts[length] += (runs[length] & columns).count_ones();
        }
    }
    let mut sums = [0; LONGEST];
    for length in first..LENGTH {
        sums[length] = counts[length].reduce_sum();
    }
    sums
}

#[inline(always)]
fn extend<S: Simd, const LENGTH: usize>(runs: &mut [u64x8<S>; LENGTH], row: u64x8<S>) {
    for length in (1..LENGTH).rev() {
        runs[length] = row & shifted(runs[length - 1], 1);
    }
    runs[0] = row;
}
