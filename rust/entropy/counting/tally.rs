//! What is kept of the matches that a kernel finds: totals, or a count for each template.

use fearless_simd::{Simd, SimdBase, SimdInt, u64x8};

use super::MAX_LENGTH;
use super::block::Bits;

/// Few enough that the rows stay in the first-level cache beside a block's index.
pub const TILE_ROWS: usize = 128;

/// The sets of a tile's rows, and of the later rows that its templates reach into. The fixed size
/// lets the compiler drop bounds checks and unroll.
pub type Sets = [Bits; TILE_ROWS + MAX_LENGTH];

pub fn new_sets() -> Box<Sets> {
    Box::new([Bits::default(); _])
}

/// A few rows (templates) against the columns (templates) of one block.
pub struct Tile<'a> {
    /// The first row's number, in the kernel's own numbering of templates.
    pub first_row: usize,
    pub rows: usize,
    /// The numbers of the rows that have no next sample.
    pub head_rows: &'a [u32],
    pub columns: &'a Columns,
    /// Whether the tile also stands for its mirror image, which the kernel skips.
    pub mirrored: bool,
}

pub struct Columns {
    all: Bits,
    /// Those with a next sample, unless that is all of them.
    extendable: Option<Bits>,
}

impl Columns {
    /// `heads` are the numbers of the templates in `first..first + count` with no next sample.
    pub fn new(first: usize, count: usize, heads: &[u32]) -> Self {
        let all = Bits::first(count);
        let mut extendable = all;
        heads.iter().for_each(|&head| extendable.flip(head as usize - first));
        Self { all, extendable: (!heads.is_empty()).then_some(extendable) }
    }
}

/// The part of sorted `heads` that lies in `first..first + count`.
pub fn heads_among(heads: &[u32], first: usize, count: usize) -> &[u32] {
    let before = |limit| heads.partition_point(|&head| (head as usize) < limit);
    &heads[before(first)..before(first + count)]
}

/// Ordered pairs of templates, a template with itself included.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Pairs {
    pub all: u64,
    /// Those in which both templates have a next sample.
    pub extendable: u64,
}

/// The matches of one template length.
pub trait Tally: Send {
    /// Whether a match may be counted twice in place of finding its mirror image.
    const MIRRORS: bool;

    fn new(templates: usize) -> Self;

    /// Counts a tile and tells whether it held a match. `row(sets, i)` makes row `i`'s set and
    /// leaves it in `sets[i]`; it is passed in so that making and counting share one loop.
    fn add<S: Simd>(
        &mut self,
        simd: S,
        tile: &Tile,
        sets: &mut Sets,
        row: impl FnMut(&mut Sets, usize) -> u64x8<S>,
    ) -> bool;

    /// Counts rows that all match the same `partners`, which is a count of templates.
    fn add_alike(&mut self, first_row: usize, rows: usize, heads: usize, partners: Pairs);

    fn merge(&mut self, other: &Self);
}

impl Tally for Pairs {
    const MIRRORS: bool = true;

    fn new(_: usize) -> Self {
        Self::default()
    }

    #[inline(always)]
    fn add<S: Simd>(
        &mut self,
        simd: S,
        tile: &Tile,
        sets: &mut Sets,
        mut row: impl FnMut(&mut Sets, usize) -> u64x8<S>,
    ) -> bool {
        let mut columns = tile.columns.all.load(simd);
        let mut counts = u64x8::splat(simd, 0);
        for index in 0..tile.rows.min(TILE_ROWS) {
            counts += (row(sets, index) & columns).count_ones();
        }
        let all = counts.reduce_sum();
        if let Some(extendable) = &tile.columns.extendable {
            columns = extendable.load(simd);
            counts = u64x8::splat(simd, 0);
            for set in &sets[..tile.rows] {
                counts += (set.load(simd) & columns).count_ones();
            }
        }
        for &head in tile.head_rows {
            counts -= (sets[head as usize - tile.first_row].load(simd) & columns).count_ones();
        }
        self.all += all << u32::from(tile.mirrored);
        self.extendable += counts.reduce_sum() << u32::from(tile.mirrored);
        all > 0
    }

    fn add_alike(&mut self, _: usize, rows: usize, heads: usize, partners: Pairs) {
        self.all += rows as u64 * partners.all;
        self.extendable += (rows - heads) as u64 * partners.extendable;
    }

    fn merge(&mut self, other: &Self) {
        self.all += other.all;
        self.extendable += other.extendable;
    }
}

/// For each template, in no stated order, how many match it, itself included. A template that
/// holds a gap has none.
pub struct Neighbours(pub Vec<u32>);

impl Tally for Neighbours {
    const MIRRORS: bool = false;

    fn new(templates: usize) -> Self {
        Self(vec![0; templates])
    }

    #[inline(always)]
    fn add<S: Simd>(
        &mut self,
        simd: S,
        tile: &Tile,
        sets: &mut Sets,
        mut row: impl FnMut(&mut Sets, usize) -> u64x8<S>,
    ) -> bool {
        let columns = tile.columns.all.load(simd);
        let (quartets, rest) = self.0[tile.first_row..][..tile.rows].as_chunks_mut::<4>();
        let (mut index, mut any) = (0, 0);
        // Summing across lanes is slow, so four rows share one sum, 16 bits each.
        for quartet in quartets {
            let mut packed = u64x8::splat(simd, 0);
            for _ in 0..4 {
                packed = packed << 16 | (row(sets, index) & columns).count_ones();
                index += 1;
            }
            let sums = packed.reduce_sum();
            any |= sums;
            for (place, count) in quartet.iter_mut().enumerate() {
                *count += (sums >> (48 - 16 * place)) as u16 as u32;
            }
        }
        for count in rest {
            let sum = (row(sets, index) & columns).count_ones().reduce_sum();
            index += 1;
            any |= sum;
            *count += sum as u32;
        }
        any > 0
    }

    fn add_alike(&mut self, first_row: usize, rows: usize, _: usize, partners: Pairs) {
        self.0[first_row..][..rows].iter_mut().for_each(|count| *count += partners.all as u32);
    }

    fn merge(&mut self, other: &Self) {
        self.0.iter_mut().zip(&other.0).for_each(|(count, more)| *count += more);
    }
}

/// Makes a tile's rows, and counts them if there is a tally. Tells whether any match is left.
#[inline(always)]
pub fn sweep<S: Simd>(
    simd: S,
    tally: Option<&mut impl Tally>,
    tile: &Tile,
    sets: &mut Sets,
    mut row: impl FnMut(&mut Sets, usize) -> u64x8<S>,
) -> bool {
    if let Some(tally) = tally {
        return tally.add(simd, tile, sets, row);
    }
    let mut any = u64x8::splat(simd, 0);
    for index in 0..tile.rows.min(TILE_ROWS) {
        any |= row(sets, index);
    }
    any.as_slice().iter().fold(0, |any, word| any | word) != 0
}
