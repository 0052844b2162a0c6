//! One statistic of each group of columns, as for the peptides of a protein.

use std::array::from_fn;

use fearless_simd::dispatch;

use crate::error::{Error, Result, require};
use crate::matrix::Matrix;
use crate::threads::Workers;
use crate::vectors;

/// Groups are small and uneven, so the vectors run across rows.
const LANES: usize = 16;
type Lanes = [f64; LANES];

#[derive(Debug, Clone, Copy)]
pub enum Statistic {
    Mean,
    Median,
    /// The smallest of the commonest values.
    Mode,
    Max,
}

impl Statistic {
    pub fn named(name: &str) -> Result<Self> {
        match name {
            "mean" => Ok(Self::Mean),
            "median" => Ok(Self::Median),
            "mode" => Ok(Self::Mode),
            "max" => Ok(Self::Max),
            _ => Err(Error::Parameter(format!("there is no statistic {name:?}"))),
        }
    }

    /// For each lane. Values that do not count are infinite, and a lane of none gives 0.
    #[inline(always)]
    fn of(self, values: &mut [Lanes]) -> Lanes {
        let counts = fold(values, 0.0, |count, _| count + 1.0);
        let mut found = match self {
            Self::Mean => {
                let sums = fold(values, 0.0, |sum, value| sum + value);
                from_fn(|lane| sums[lane] / counts[lane])
            }
            Self::Max => fold(values, f64::MIN, f64::max),
            Self::Median | Self::Mode => {
                sort(values);
                from_fn(|lane| self.of_sorted(&values[..counts[lane] as usize], lane))
            }
        };
        found.iter_mut().zip(counts).for_each(|(it, n)| *it = if n > 0.0 { *it } else { 0.0 });
        found
    }

    #[inline(always)]
    fn of_sorted(self, values: &[Lanes], lane: usize) -> f64 {
        match (self, values.len()) {
            (_, 0) => 0.0,
            (Self::Median, count) => {
                values[(count - 1) / 2][lane].midpoint(values[count / 2][lane])
            }
            _ => {
                let runs = values.chunk_by(|a, b| a[lane] == b[lane]).rev();
                runs.max_by_key(|run| run.len()).map_or(0.0, |run| run[0][lane])
            }
        }
    }
}

#[inline(always)]
fn fold(values: &[Lanes], start: f64, step: impl Fn(f64, f64) -> f64) -> Lanes {
    let mut states = [start; LANES];
    for lanes in values {
        for (state, &value) in states.iter_mut().zip(lanes) {
            *state = if value < f64::INFINITY { step(*state, value) } else { *state };
        }
    }
    states
}

/// Batcher's odd-even merge sort, whose steps are the same in every lane.
#[inline(always)]
fn sort(values: &mut [Lanes]) {
    let levels = values.len().next_power_of_two().ilog2();
    for level in 0..levels {
        for gap in (0..=level).rev().map(|it| 1 << it) {
            for low in 0..values.len() - gap {
                let leads = (low & gap == 0) == (gap == 1 << level);
                if leads && low >> (level + 1) == (low + gap) >> (level + 1) {
                    let (a, b) = (values[low], values[low + gap]);
                    values[low] = from_fn(|at| if a[at] < b[at] { a[at] } else { b[at] });
                    values[low + gap] = from_fn(|at| if a[at] < b[at] { b[at] } else { a[at] });
                }
            }
        }
    }
}

/// A column for each group, in the matrix's order. Zeros and NaN are skipped, or else both count as 0.
pub fn summarise(
    matrix: Matrix,
    groups: &[&[isize]],
    statistic: Statistic,
    skip_undetected: bool,
    workers: &Workers,
) -> Result<Vec<f64>> {
    let is_column = |&column: &isize| (0..matrix.columns as isize).contains(&column);
    require!(
        groups.iter().all(|group| group.iter().all(is_column)),
        "the fitted groups name a column that X lacks; fit again"
    );
    let (level, undetected) =
        (vectors::selected()?.1, if skip_undetected { f64::INFINITY } else { 0.0 });
    let mut summaries = vec![0.0; matrix.rows * groups.len()];
    // A piece is what lies together in memory: one group's column, or a few rows of every group.
    let (width, height) =
        if matrix.by_column { (1, matrix.rows) } else { (groups.len().max(1), LANES) };
    workers.fill(&mut summaries, width * height, |first, summaries| {
        let (top, left) = if matrix.by_column { (0, first / height) } else { (first / width, 0) };
        let mut values = Vec::new();
        dispatch!(level, _ => for (tile, rows) in summaries.chunks_mut(LANES * width).enumerate() {
            for (at, group) in groups[left..][..width].iter().enumerate() {
                values.resize(group.len(), [0.0; LANES]);
                for (lanes, &column) in values.iter_mut().zip(*group) {
                    let run: Lanes = matrix.run_down(top + tile * LANES, column as usize);
                    *lanes = from_fn(|at| if run[at].abs() > 0.0 { run[at] } else { undetected });
                }
                let found = statistic.of(&mut values);
                rows.chunks_exact_mut(width).zip(found).for_each(|(row, it)| row[at] = it);
            }
        });
        Ok(())
    })?;
    Ok(summaries)
}
