//! The kernel for short series and long templates: every pair, 512 at a time.
//!
//! A row of the matrix of matching samples is one lookup in a block of consecutive positions.
//! Templates match where that matrix has a run along a diagonal, so a row is extended by ANDing
//! it with a later row, shifted. Runs can double in length at each step. The cost is
//! O(N² log m / 512), whatever the data.

use fearless_simd::{Simd, SimdBase, u64x8};

use super::block::{BLOCK, Bits, BlockIndex};
use super::ranks::{RankedSeries, Window};
use super::tally::{Columns, Tally, Tile, heads_among, sweep};
use super::{Kernel, Lengths};

/// Few enough that the rows stay in the first-level cache beside the block's index.
const TILE_ROWS: usize = 128;

pub struct Diagonals<'a> {
    series: &'a RankedSeries,
    windows: Vec<Window>,
    lengths: &'a Lengths,
    /// The extra rows and columns that the longest template reaches into.
    overlap: usize,
}

impl<'a> Diagonals<'a> {
    pub fn new(series: &'a RankedSeries, windows: &[Window], lengths: &'a Lengths) -> Self {
        let windows = series.by_position(windows);
        Self { series, windows, lengths, overlap: lengths.longest() - 1 }
    }

    #[inline(always)]
    fn count_tile<S: Simd>(
        &self,
        simd: S,
        tile: &Tile,
        (index, sets): &mut <Self as Kernel>::Scratch,
        tallies: &mut [impl Tally],
    ) {
        let index = &*index;
        let mut live = tile.rows + self.overlap;
        let windows = &self.windows[tile.first_row..][..live];
        let sets = &mut sets[..live];
        let mut length = 1;
        macro_rules! make_rows {
            (|$sets:ident, $row:ident| $set:expr) => {
                let tally = self.lengths.slot(length).map(|slot| &mut tallies[slot]);
                let any = sweep(
                    simd,
                    tally,
                    tile,
                    sets,
                    #[inline(always)]
                    |$sets, $row| {
                        let set = $set;
                        $sets[$row].store(set)
                    },
                );
                if !any {
                    return;
                }
                for $row in tile.rows..live {
                    let $sets = &mut *sets;
                    let set = $set;
                    $sets[$row].store(set);
                }
            };
        }
        make_rows!(|sets, row| index.within_covered(simd, windows[row]));
        for &wanted in self.lengths.all() {
            while length < wanted {
                let step = (wanted - length).min(length).min(32);
                length += step;
                live -= step;
                make_rows!(|sets, row| {
                    sets[row].load(simd) & shifted(sets[row + step].load(simd), step as u32)
                });
            }
        }
    }
}

/// Moves each column `step` places down, for a step of 1 to 63.
#[inline(always)]
fn shifted<S: Simd>(set: u64x8<S>, step: u32) -> u64x8<S> {
    set >> step | set.shift_elements_left::<1>(0) << (64 - step)
}

impl Kernel for Diagonals<'_> {
    type Scratch = (BlockIndex, Vec<Bits>);

    fn scratch(&self) -> Self::Scratch {
        (BlockIndex::default(), vec![Bits::default(); TILE_ROWS + self.overlap])
    }

    fn blocks(&self) -> usize {
        self.series.len().saturating_sub(BLOCK).div_ceil(BLOCK - self.overlap) + 1
    }

    #[inline(always)]
    fn count_block<S: Simd, T: Tally>(
        &self,
        simd: S,
        block: usize,
        scratch: &mut Self::Scratch,
        tallies: &mut [T],
    ) {
        let (len, heads) = (self.series.len(), &self.series.heads);
        let first = block * (BLOCK - self.overlap);
        let indexed = (len - first).min(BLOCK);
        let own = if first + indexed == len { indexed } else { BLOCK - self.overlap };
        scratch.0.rebuild(simd, &self.series.ranks[first..][..indexed], 0..self.series.gap());
        let columns = &Columns::new(first, own, heads_among(heads, first, own));
        let parts = if T::MIRRORS {
            [(0..first, true), (first..first + own, false)]
        } else {
            [(0..0, true), (0..len, false)]
        };
        for (part, mirrored) in parts {
            for first_row in part.clone().step_by(TILE_ROWS) {
                let rows = (part.end - first_row).min(TILE_ROWS);
                let head_rows = heads_among(heads, first_row, rows);
                let tile = Tile { first_row, rows, head_rows, columns, mirrored };
                self.count_tile(simd, &tile, scratch, tallies);
            }
        }
    }
}
