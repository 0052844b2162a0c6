//! The kernel for long templates, many gaps, or each template's own count: every pair.
//!
//! A row of the matrix of matching samples is one lookup in a block of consecutive positions.
//! Templates match where that matrix has a run along a diagonal, so a row is extended by ANDing
//! it with a later row, shifted. Runs can double in length at each step. The cost is
//! O(N² log m / 512), whatever the data.

use fearless_simd::{Simd, SimdBase, u64x8};

use super::block::{BLOCK, BlockIndex};
use super::ranks::{RankedSeries, Window};
use super::tally::{Columns, Sets, TILE_ROWS, Tally, Tile, heads_among, new_sets, sweep};
use super::{Kernel, Lengths};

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
        within: impl Fn(Window) -> u64x8<S> + Copy,
        sets: &mut Sets,
        tallies: &mut [impl Tally],
    ) {
        let mut live = tile.rows + self.overlap;
        let windows = &self.windows[tile.first_row..][..live];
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
        make_rows!(|sets, row| within(windows[row]));
        for &wanted in self.lengths.all() {
            while length < wanted {
                let step = (wanted - length).min(length).min(32);
                length += step;
                live -= step;
                // A constant step compiles to a funnel shift, and most steps are 1.
                if step == 1 {
                    make_rows!(|sets, row| extended(simd, sets, row, 1));
                } else {
                    make_rows!(|sets, row| extended(simd, sets, row, step));
                }
            }
        }
    }
}

/// The runs of `row` that go on in the row `step` later, `step` columns further (1 to 63).
#[inline(always)]
fn extended<S: Simd>(simd: S, sets: &Sets, row: usize, step: usize) -> u64x8<S> {
    let (later, step) = (sets[row + step].load(simd), step as u32);
    sets[row].load(simd) & (later >> step | later.shift_elements_left::<1>(0) << (64 - step))
}

impl<T: Tally> Kernel<T> for Diagonals<'_> {
    type Scratch = (BlockIndex, Box<Sets>);

    fn scratch(&self) -> Self::Scratch {
        (BlockIndex::default(), new_sets())
    }

    fn blocks(&self) -> usize {
        self.series.len().saturating_sub(BLOCK).div_ceil(BLOCK - self.overlap) + 1
    }

    #[inline(always)]
    fn count_block<S: Simd>(
        &self,
        simd: S,
        block: usize,
        (index, sets): &mut Self::Scratch,
        tallies: &mut [T],
    ) {
        let (len, heads) = (self.series.len(), &self.series.heads);
        let first = block * (BLOCK - self.overlap);
        let indexed = (len - first).min(BLOCK);
        let own = if first + indexed == len { indexed } else { BLOCK - self.overlap };
        index.rebuild(simd, &self.series.ranks[first..][..indexed], 0..self.series.gap());
        let within = index.direct(simd);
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
                self.count_tile(simd, &tile, within, sets, tallies);
            }
        }
    }
}
