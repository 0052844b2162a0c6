//! One statistic of each group of columns, as for the peptides of a protein.

use crate::error::{Error, Result, require};
use crate::matrix::Matrix;
use crate::threads::Workers;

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

    /// 0 if there are no values.
    fn of(self, values: &mut [f64]) -> f64 {
        let count = values.len();
        if matches!(self, Self::Median | Self::Mode) {
            values.sort_unstable_by(f64::total_cmp);
        }
        match self {
            _ if count == 0 => 0.0,
            Self::Mean => values.iter().sum::<f64>() / count as f64,
            Self::Max => values.iter().copied().fold(f64::MIN, f64::max),
            Self::Median => values[(count - 1) / 2].midpoint(values[count / 2]),
            Self::Mode => {
                let runs = values.chunk_by(|a, b| a == b).rev();
                runs.max_by_key(|run| run.len()).map_or(0.0, |run| run[0])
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
    let mut summaries = vec![0.0; matrix.rows * groups.len()];
    let line = if matrix.by_column { matrix.rows } else { groups.len().max(1) };
    let largest = groups.iter().map(|group| group.len()).max().unwrap_or(0);
    workers.fill(&mut summaries, line, |first, summaries| {
        let (outer, mut values) = (first / line, vec![0.0; largest]);
        for (inner, summary) in summaries.iter_mut().enumerate() {
            let (row, group) = if matrix.by_column { (inner, outer) } else { (outer, inner) };
            let mut kept = 0;
            for &column in groups[group] {
                let value = matrix.get(row, column as usize);
                let value = if value.is_nan() { 0.0 } else { value };
                values[kept] = value;
                kept += usize::from(!skip_undetected | (value != 0.0));
            }
            *summary = statistic.of(&mut values[..kept]);
        }
        Ok(())
    })?;
    Ok(summaries)
}
