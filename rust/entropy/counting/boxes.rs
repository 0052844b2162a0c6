//! The kernel for long series: only pairs of blocks whose bounding boxes partly overlap.
//!
//! Blocks come from a [`Partition`]. In each coordinate two blocks are apart, wholly within the
//! tolerance, or in between, and only the last case needs a lookup for each template.

use fearless_simd::Simd;

use super::block::{BLOCK, BlockIndex};
use super::partition::{Extent, Partition};
use super::ranks::{RankedSeries, Window};
use super::tally::{Columns, Pairs, Sets, TILE_ROWS, Tally, Tile, heads_among, new_sets, sweep};
use super::{Kernel, Lengths};
use crate::error::Result;
use crate::threads::Workers;

/// Windows are copied into block order for this many coordinates. Later ones are read less often.
const COPIED_COORDINATES: usize = 4;

#[derive(Clone, Copy, PartialEq)]
enum Overlap {
    Partial,
    Whole,
}

/// What the templates of one block can match in one coordinate.
#[derive(Clone, Copy)]
struct Reach {
    by_any: Window,
    by_all: Window,
}

/// The overlaps of all pairs of blocks at one tolerance.
pub struct Overlaps<'a> {
    partition: &'a Partition,
    lengths: &'a Lengths,
    /// `lengths.longest()` entries for each block.
    reaches: Vec<Reach>,
}

impl<'a> Overlaps<'a> {
    pub fn new(partition: &'a Partition, windows: &[Window], lengths: &'a Lengths) -> Self {
        let gap = windows.len() as u32 - 1;
        let reach = |extent: &Extent| {
            let (low, high) = (windows[extent.lowest as usize], windows[extent.highest as usize]);
            match (extent.lowest == gap, extent.highest == gap) {
                (true, _) => Reach { by_any: low, by_all: low },
                (_, true) => Reach { by_any: Window { start: low.start, end: gap }, by_all: high },
                _ => Reach {
                    by_any: Window { start: low.start, end: high.end },
                    by_all: Window { start: high.start, end: low.end },
                },
            }
        };
        let extents = |block| &partition.extents(block)[..lengths.longest()];
        let reaches = (0..partition.blocks()).flat_map(extents).map(reach).collect();
        Self { partition, lengths, reaches }
    }

    /// Lists the overlap in each coordinate, up to the longest wanted length that can match.
    #[inline(always)]
    fn find(&self, rows: usize, columns: &[Extent], overlaps: &mut Vec<Overlap>) {
        overlaps.clear();
        let longest = self.lengths.longest();
        for (reach, extent) in self.reaches[rows * longest..][..longest].iter().zip(columns) {
            if extent.highest < reach.by_any.start || extent.lowest >= reach.by_any.end {
                break;
            }
            let whole = extent.lowest >= reach.by_all.start && extent.highest < reach.by_all.end;
            overlaps.push(if whole { Overlap::Whole } else { Overlap::Partial });
        }
        while !overlaps.is_empty() && self.lengths.slot(overlaps.len()).is_none() {
            overlaps.pop();
        }
    }

    /// The mean number of partial overlaps in a pair of blocks, from a sample of the blocks.
    pub fn lookups_per_pair(&self) -> f64 {
        let blocks = self.partition.blocks();
        let (mut lookups, mut pairs, mut overlaps) = (0, 0, Vec::new());
        for columns in (0..blocks).step_by(blocks / 16 + 1) {
            for rows in 0..blocks {
                self.find(rows, self.partition.extents(columns), &mut overlaps);
                lookups += overlaps.iter().filter(|&&overlap| overlap == Overlap::Partial).count();
                pairs += 1;
            }
        }
        lookups as f64 / pairs.max(1) as f64
    }
}

pub struct Boxes<'a> {
    series: &'a RankedSeries,
    overlaps: Overlaps<'a>,
    windows: &'a [Window],
    /// For each block, the windows of its members, one leading coordinate after another.
    copied: Vec<Vec<Window>>,
}

pub struct Scratch {
    /// For each coordinate, an index and the block it was last built for.
    indexes: Vec<(BlockIndex, Option<usize>)>,
    sets: Box<Sets>,
    windows: Vec<Window>,
}

impl<'a> Boxes<'a> {
    pub fn new(
        series: &'a RankedSeries,
        overlaps: Overlaps<'a>,
        windows: &'a [Window],
        workers: &Workers,
    ) -> Result<Self> {
        let coordinates = overlaps.lengths.longest().min(COPIED_COORDINATES);
        let copied = workers.map(overlaps.partition.blocks(), |block, _| {
            let members = overlaps.partition.members(block);
            let mut copied = Vec::with_capacity(members.len() * coordinates);
            for coordinate in 0..coordinates {
                let ranks = ranks_at(series, members, coordinate);
                copied.extend(ranks.map(|rank| windows[rank as usize]));
            }
            Ok(copied)
        })?;
        Ok(Self { series, overlaps, windows, copied })
    }

    /// `overlaps` starts at the first partial one, which is in coordinate `first`.
    #[inline(always)]
    fn count_tile<S: Simd>(
        &self,
        simd: S,
        (block, tile): (usize, &Tile),
        (first, overlaps): (usize, &[Overlap]),
        Scratch { indexes, sets, windows }: &mut Scratch,
        tallies: &mut [impl Tally],
    ) {
        let partition = self.overlaps.partition;
        for (coordinate, &overlap) in (first..).zip(overlaps) {
            let tally = self.overlaps.lengths.slot(coordinate + 1).map(|slot| &mut tallies[slot]);
            if overlap == Overlap::Whole {
                if let Some(tally) = tally {
                    tally.add(
                        simd,
                        tile,
                        sets,
                        #[inline(always)]
                        |sets, row| sets[row].load(simd),
                    );
                }
                continue;
            }
            let (index, built_for) = &mut indexes[coordinate];
            if built_for.replace(block) != Some(block) {
                let members = partition.members(block);
                let ranks: Vec<_> = ranks_at(self.series, members, coordinate).collect();
                let Extent { lowest, highest } = partition.extents(block)[coordinate];
                index.rebuild(simd, &ranks, lowest..self.series.gap().min(highest + 1));
            }
            let within = index.compact(simd);
            let windows = if coordinate < COPIED_COORDINATES {
                let (rows, offset) = (tile.first_row / BLOCK, tile.first_row % BLOCK);
                &self.copied[rows][coordinate * partition.members(rows).len() + offset..]
            } else {
                let members = &partition.starts[tile.first_row..][..tile.rows];
                let ranks = ranks_at(self.series, members, coordinate);
                windows.clear();
                windows.extend(ranks.map(|rank| self.windows[rank as usize]));
                &windows[..]
            };
            let windows = &windows[..tile.rows];
            let any = if coordinate == first {
                sweep(
                    simd,
                    tally,
                    tile,
                    sets,
                    #[inline(always)]
                    |sets, row| sets[row].store(within(windows[row])),
                )
            } else {
                sweep(
                    simd,
                    tally,
                    tile,
                    sets,
                    #[inline(always)]
                    |sets, row| {
                        let set = sets[row].load(simd) & within(windows[row]);
                        sets[row].store(set)
                    },
                )
            };
            if !any {
                return;
            }
        }
    }
}

fn ranks_at(series: &RankedSeries, starts: &[u32], coordinate: usize) -> impl Iterator<Item = u32> {
    starts.iter().map(move |&start| series.ranks[start as usize + coordinate])
}

impl<T: Tally> Kernel<T> for Boxes<'_> {
    type Scratch = Scratch;

    fn scratch(&self) -> Scratch {
        Scratch {
            indexes: (0..self.overlaps.lengths.longest()).map(|_| Default::default()).collect(),
            sets: new_sets(),
            windows: Vec::new(),
        }
    }

    fn blocks(&self) -> usize {
        self.overlaps.partition.blocks()
    }

    #[inline(always)]
    fn count_block<S: Simd>(
        &self,
        simd: S,
        block: usize,
        scratch: &mut Scratch,
        tallies: &mut [T],
    ) {
        let Overlaps { partition, lengths, .. } = self.overlaps;
        let own = partition.members(block).len();
        let own_heads = heads_among(&partition.heads, block * BLOCK, own);
        let columns = &Columns::new(block * BLOCK, own, own_heads);
        // The templates that match every member of this block, for each wanted length.
        let mut partners = vec![Pairs::default(); tallies.len()];
        let mut overlaps = Vec::new();
        for other in 0..if T::MIRRORS { block + 1 } else { partition.blocks() } {
            self.overlaps.find(other, partition.extents(block), &mut overlaps);
            if overlaps.is_empty() {
                continue;
            }
            let mirrored = T::MIRRORS && other != block;
            let (first, count) = (other * BLOCK, partition.members(other).len());
            let heads = heads_among(&partition.heads, first, count);
            let whole = overlaps.iter().take_while(|&&overlap| overlap == Overlap::Whole).count();
            for slot in (1..=whole).filter_map(|length| lengths.slot(length)) {
                partners[slot].all += (count as u64) << u32::from(mirrored);
                partners[slot].extendable += ((count - heads.len()) as u64) << u32::from(mirrored);
            }
            if whole == overlaps.len() {
                continue;
            }
            for first_row in (first..first + count).step_by(TILE_ROWS) {
                let rows = (first + count - first_row).min(TILE_ROWS);
                let head_rows = heads_among(heads, first_row, rows);
                let tile = Tile { first_row, rows, head_rows, columns, mirrored };
                self.count_tile(
                    simd,
                    (block, &tile),
                    (whole, &overlaps[whole..]),
                    scratch,
                    tallies,
                );
            }
        }
        for (tally, partners) in tallies.iter_mut().zip(partners) {
            tally.add_alike(block * BLOCK, own, own_heads.len(), partners);
        }
    }
}
