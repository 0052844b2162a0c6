//! The training data as ranks, with identical rows merged and rows sorted by class.
//!
//! A feature with missing values becomes two columns, in which they rank lowest and highest. No
//! search then needs to know about missing values.

use crate::error::Result;
use crate::matrix::Matrix;
use crate::sort::sort_positions;
use crate::threads::Workers;

pub const BINS: usize = 256;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Missing {
    None,
    Lowest,
    Highest,
}

pub struct Column {
    pub feature: usize,
    missing: Missing,
    pub ranks: Vec<u32>,
    /// Each row's bin of consecutive ranks. Bins hold about as many ranks each.
    pub bins: Vec<u8>,
    /// The number of distinct values.
    pub levels: u32,
}

impl Column {
    pub fn bin_count(&self) -> usize {
        BINS.min(self.levels as usize)
    }

    pub fn missing_rank(&self) -> Option<u32> {
        match self.missing {
            Missing::None => None,
            Missing::Lowest => Some(0),
            Missing::Highest => Some(self.levels - 1),
        }
    }

    /// The highest rank in a bin.
    pub fn top_of(&self, bin: usize) -> u32 {
        let (bin, count) = (bin.min(self.bin_count() - 1) as u64, self.bin_count() as u64);
        ((bin + 1) * u64::from(self.levels)).div_ceil(count) as u32 - 1
    }
}

pub struct Table<'a> {
    pub matrix: Matrix<'a>,
    pub columns: Vec<Column>,
    /// Where each feature's columns start, and then their end.
    first_column: Vec<u32>,
    /// For each distinct row, its class and a row of the matrix that it stands for.
    pub classes: Vec<u16>,
    pub sources: Vec<u32>,
    /// For each row of the matrix, the distinct row; `None` if it was left out.
    pub merged_into: Vec<Option<u32>>,
}

impl<'a> Table<'a> {
    /// Takes the rows in `kept`. The order of the result depends on their contents alone.
    pub fn new(
        matrix: Matrix<'a>,
        kept: &[u32],
        classes: &[u16],
        workers: &Workers,
    ) -> Result<Self> {
        let ranked = workers.map(matrix.columns, |feature, workers| {
            dense_ranks(&matrix.column(feature, kept)?, workers)
        })?;
        let mut hashes = vec![0_u64; kept.len()];
        for (ranks, ..) in &ranked {
            workers.check()?;
            for (hash, &rank) in hashes.iter_mut().zip(ranks) {
                *hash = mix(*hash ^ u64::from(rank));
            }
        }
        let class_of = |at: usize| classes[kept[at] as usize];
        let key = |at: usize| (u64::from(class_of(at)) << 48 | hashes[at] >> 16, at as u32);
        let mut order: Vec<_> = (0..kept.len()).map(key).collect();
        order.sort_unstable_by_key(|&(key, _)| key);
        workers.check()?;

        let (mut distinct, mut merged_into) = (Vec::new(), vec![None; matrix.rows]);
        let same = |a: &(u64, u32), b: &(u64, u32)| {
            a.0 == b.0
                && ranked.iter().all(|(ranks, ..)| ranks[a.1 as usize] == ranks[b.1 as usize])
        };
        for copies in order.chunk_by(same) {
            for &(_, at) in copies {
                merged_into[kept[at as usize] as usize] = Some(distinct.len() as u32);
            }
            distinct.push(copies[0].1 as usize);
        }

        let (mut columns, mut first_column) = (Vec::new(), vec![0]);
        for (feature, (mut ranks, levels, has_missing)) in ranked.into_iter().enumerate() {
            workers.check()?;
            // Reusing the allocation keeps a second copy of the table out of the peak.
            let reordered: Vec<_> = distinct.iter().map(|&at| ranks[at]).collect();
            ranks.clone_from(&reordered);
            if has_missing {
                let rotated = ranks.iter().map(|rank| (rank + 1) % levels).collect();
                columns.push(column(feature, Missing::Lowest, rotated, levels));
            }
            let missing = if has_missing { Missing::Highest } else { Missing::None };
            columns.push(column(feature, missing, ranks, levels));
            first_column.push(columns.len() as u32);
        }
        let classes = distinct.iter().map(|&at| class_of(at)).collect();
        let sources = distinct.iter().map(|&at| kept[at]).collect();
        Ok(Self { matrix, columns, first_column, classes, sources, merged_into })
    }

    pub fn rows(&self) -> usize {
        self.sources.len()
    }

    pub fn features(&self) -> usize {
        self.matrix.columns
    }

    pub fn column(&self, column: u32) -> &Column {
        &self.columns[column as usize]
    }

    pub fn columns_of(&self, feature: usize) -> std::ops::Range<u32> {
        self.first_column[feature]..self.first_column[feature + 1]
    }

    pub fn value(&self, row: u32, feature: usize) -> f64 {
        self.matrix.get(self.sources[row as usize] as usize, feature)
    }
}

/// Scrambles bits, for hashes that are the same on every platform.
pub fn mix(value: u64) -> u64 {
    let product = value.wrapping_add(1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    product ^ product >> 29
}

/// The ranks with missing values highest, their number, and whether any value is missing.
fn dense_ranks(values: &[f64], workers: &Workers) -> Result<(Vec<u32>, u32, bool)> {
    let mut order: Vec<_> = (0..values.len() as u32).collect();
    order.retain(|&at| !values[at as usize].is_nan());
    sort_positions(values, &mut order, workers)?;
    let (mut ranks, mut levels, mut previous) =
        (vec![u32::MAX; values.len()], 0, f64::NEG_INFINITY);
    for &at in &order {
        levels += u32::from(values[at as usize] > previous);
        previous = values[at as usize];
        ranks[at as usize] = levels - 1;
    }
    ranks.iter_mut().for_each(|rank| *rank = levels.min(*rank));
    let has_missing = order.len() < values.len();
    Ok((ranks, levels + u32::from(has_missing), has_missing))
}

fn column(feature: usize, missing: Missing, ranks: Vec<u32>, levels: u32) -> Column {
    let count = u64::from(levels).min(BINS as u64);
    let bins =
        ranks.iter().map(|&rank| (u64::from(rank) * count / u64::from(levels)) as u8).collect();
    Column { feature, missing, ranks, bins, levels }
}
