//! The training rows, and each feature's ranks split into class centres and residuals.

use crate::error::{Result, require};
use crate::matrix::Matrix;
use crate::sort::sort_positions;
use crate::threads::Workers;

const MAX_CLASSES: usize = 100;
/// Added to each variance, in rows' worth, so that a feature with no spread within classes does
/// not have unbounded evidence.
const FLOOR_ROWS: f64 = 2.0;

pub struct Cohort<'a> {
    pub matrix: Matrix<'a>,
    pub rows: Vec<u32>,
    /// These two have an entry for each of `rows`. Each class's shares add up to 1.
    pub classes: Vec<usize>,
    shares: Vec<f64>,
    roots: Vec<f64>,
    pub class_count: usize,
    /// The number of rows in two equal classes that would give the same precision.
    pub size: f64,
}

/// In units of the feature's SD within classes.
pub struct Profile {
    pub centres: Vec<f64>,
    /// Weighted so that a dot product is a correlation within classes, each counting equally.
    pub residuals: Vec<f32>,
}

impl<'a> Cohort<'a> {
    /// `classes` and `weights` have an entry for each row of the matrix.
    pub fn new(
        matrix: Matrix<'a>,
        rows: Vec<u32>,
        classes: &[u16],
        weights: &[f64],
    ) -> Result<Self> {
        require!([classes.len(), weights.len()] == [matrix.rows; 2], "need a label for each row");
        require!(rows.iter().all(|&row| (row as usize) < matrix.rows), "a row is out of range");
        let mut present: Vec<_> = rows.iter().map(|&row| classes[row as usize]).collect();
        present.sort_unstable();
        present.dedup();
        let class_count = present.len();
        require!(
            (2..=MAX_CLASSES).contains(&class_count),
            "y must have 2 to {MAX_CLASSES} classes, got {class_count}"
        );
        let number = |&row: &u32| present.partition_point(|&class| class < classes[row as usize]);
        let classes: Vec<_> = rows.iter().map(number).collect();
        let weighted =
            || classes.iter().zip(&rows).map(|(&class, &row)| (class, weights[row as usize]));
        let mut totals = vec![0.0; class_count];
        weighted().for_each(|(class, weight)| totals[class] += weight);
        let shares: Vec<_> = weighted().map(|(class, weight)| weight / totals[class]).collect();
        let roots = shares.iter().map(|share| (share / class_count as f64).sqrt()).collect();
        let size = 2.0 * class_count as f64 / totals.iter().map(|total| total.recip()).sum::<f64>();
        Ok(Self { matrix, rows, classes, shares, roots, class_count, size })
    }

    pub fn profile(&self, feature: usize, workers: &Workers) -> Result<Profile> {
        let mut ranks = standard_ranks(&self.matrix.column(feature, &self.rows)?, workers)?;
        let mut centres = vec![0.0; self.class_count];
        for ((rank, &class), share) in ranks.iter().zip(&self.classes).zip(&self.shares) {
            centres[class] += share * rank;
        }
        let mut variance = FLOOR_ROWS / self.size;
        for ((rank, &class), root) in ranks.iter_mut().zip(&self.classes).zip(&self.roots) {
            *rank = (*rank - centres[class]) * root;
            variance += *rank * *rank;
        }
        let (mean, unit) =
            (centres.iter().sum::<f64>() / centres.len() as f64, variance.sqrt().recip());
        centres.iter_mut().for_each(|centre| *centre = (*centre - mean) * unit);
        Ok(Profile { centres, residuals: ranks.iter().map(|rank| (rank * unit) as f32).collect() })
    }

    /// Turns the sum of a profile's squared centres into t², averaged over pairs of classes.
    pub fn to_t_squared(&self) -> f64 {
        self.size / 2.0 / (self.class_count - 1) as f64
    }
}

/// Ranks with mean 0 and SD 1. Ties share theirs, and a missing value takes the middle one.
fn standard_ranks(values: &[f64], workers: &Workers) -> Result<Vec<f64>> {
    let mut order: Vec<_> = (0..values.len() as u32).collect();
    order.retain(|&at| !values[at as usize].is_nan());
    sort_positions(values, &mut order, workers)?;
    let (mut ranks, mut below, mut squares) = (vec![0.0; values.len()], 0, 0.0);
    for tied in order.chunk_by(|&a, &b| values[a as usize] == values[b as usize]) {
        let rank = (2 * below + tied.len()) as f64 - order.len() as f64;
        tied.iter().for_each(|&at| ranks[at as usize] = rank);
        squares += tied.len() as f64 * rank * rank;
        below += tied.len();
    }
    let unit = if squares > 0.0 { (values.len() as f64 / squares).sqrt() } else { 0.0 };
    ranks.iter_mut().for_each(|rank| *rank *= unit);
    Ok(ranks)
}
