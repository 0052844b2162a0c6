//! Groups templates into blocks that are compact in their leading coordinates.
//!
//! Templates are cut into slabs by first coordinate, each slab by second coordinate, and so on
//! (sort-tile-recursive packing). The series is already sorted, so each cut is one linear pass.

use super::block::BLOCK;
use super::ranks::RankedSeries;
use crate::error::Result;
use crate::threads::Workers;

/// The lowest and highest rank of one coordinate in one block. A gap counts as the highest rank.
#[derive(Clone, Copy)]
pub struct Extent {
    pub lowest: u32,
    pub highest: u32,
}

/// Independent of the tolerance, so one partition serves every r.
pub struct Partition {
    /// Where each template starts, block after block.
    pub starts: Vec<u32>,
    /// The indices into `starts` of the templates with no next sample, in rising order.
    pub heads: Vec<u32>,
    extents: Vec<Vec<Extent>>,
    pub cuts: usize,
}

impl Partition {
    /// Cuts on the first `cuts` coordinates, and records the extents of `coordinates`.
    pub fn new(
        series: &RankedSeries,
        cuts: usize,
        coordinates: usize,
        workers: &Workers,
    ) -> Result<Self> {
        let starts = pack(series, cuts, workers)?;
        let blocks: Vec<_> = starts.chunks(BLOCK).collect();
        let described = workers.map(blocks.len(), |block, _| {
            let mut extents = vec![Extent { lowest: u32::MAX, highest: 0 }; coordinates];
            let mut heads = Vec::new();
            for (member, &start) in blocks[block].iter().enumerate() {
                for (extent, &rank) in extents.iter_mut().zip(&series.ranks[start as usize..]) {
                    extent.lowest = extent.lowest.min(rank);
                    extent.highest = extent.highest.max(rank);
                }
                if series.is_head(start) {
                    heads.push((block * BLOCK + member) as u32);
                }
            }
            Ok((extents, heads))
        })?;
        let (extents, heads): (_, Vec<_>) = described.into_iter().unzip();
        Ok(Self { starts, heads: heads.concat(), extents, cuts })
    }

    pub fn blocks(&self) -> usize {
        self.extents.len()
    }

    pub fn members(&self, block: usize) -> &[u32] {
        &self.starts[block * BLOCK..self.starts.len().min((block + 1) * BLOCK)]
    }

    pub fn extents(&self, block: usize) -> &[Extent] {
        &self.extents[block]
    }

    pub fn coordinates(&self) -> usize {
        self.extents.first().map_or(0, Vec::len)
    }
}

fn pack(series: &RankedSeries, cuts: usize, workers: &Workers) -> Result<Vec<u32>> {
    const NO_TEMPLATE: u32 = u32::MAX;
    let count = series.order.len();
    let fan_out = (count.div_ceil(BLOCK).max(1) as f64).powf(1.0 / cuts as f64).ceil() as usize;
    let gaps = (0..series.ranks.len()).filter(|&at| series.ranks[at] == series.gap());
    let gaps: Vec<_> = gaps.map(|at| at as u32).collect();
    let mut starts = series.order.clone();
    let mut slab_of = vec![NO_TEMPLATE; series.ranks.len()];
    for coordinate in 1..cuts {
        let slab_size = BLOCK * fan_out.pow((cuts - coordinate) as u32);
        for (slab, members) in starts.chunks(slab_size).enumerate() {
            workers.check()?;
            members.iter().for_each(|&start| slab_of[start as usize] = slab as u32);
        }
        let mut next_slot: Vec<_> = (0..count).step_by(slab_size).collect();
        for positions in series.order.chunks(1 << 20).chain([&gaps[..]]) {
            workers.check()?;
            for start in positions.iter().filter_map(|at| at.checked_sub(coordinate as u32)) {
                if let Some(slot) = next_slot.get_mut(slab_of[start as usize] as usize) {
                    starts[*slot] = start;
                    *slot += 1;
                }
            }
        }
    }
    Ok(starts)
}
