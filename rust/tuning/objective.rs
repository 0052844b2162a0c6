//! How well a column separates the classes, given the columns already chosen.

use super::column::{Classes, Column};

/// The ridge on standardised columns is this over the number of rows: about what the penalty of
/// a default logistic regression amounts to. It stops small cohorts from rewarding the tiny
/// differences between near-identical columns.
const RIDGE_ROWS: f64 = 15.0;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Objective {
    /// The mean over pairs of classes of `ln(1 + d² / 4)`, where d is their Mahalanobis distance
    /// over all chosen columns. For two classes it rises with Fisher's criterion; for more, the
    /// logarithm keeps one easy pair from hiding the hard ones.
    Joint,
    /// The squared difference of the class means (equations 17 and 19), averaged over pairs.
    Paper,
}

/// A chosen column, with those before it regressed out: one row of a Cholesky factor.
struct Axis {
    column: Column,
    loadings: Vec<f64>,
    spread: f64,
    centres: Vec<f64>,
}

/// The chosen columns, ready to score one more in O(rows x chosen + classes²).
pub struct Panel {
    objective: Objective,
    ridge: f64,
    axes: Vec<Axis>,
    squared_distances: Vec<f64>,
}

impl Panel {
    pub fn new<'a>(
        objective: Objective,
        classes: &Classes,
        chosen: impl IntoIterator<Item = &'a Column>,
    ) -> Self {
        let mut panel = Self {
            objective,
            ridge: RIDGE_ROWS / classes.rows() as f64,
            axes: Vec::new(),
            squared_distances: vec![0.0; classes.count() * (classes.count() - 1) / 2],
        };
        for column in chosen.into_iter().filter(|_| objective == Objective::Joint) {
            let (loadings, spread, centres) = panel.project(column);
            let pairs = panel.squared_distances.iter_mut().zip(squared_gaps(&centres));
            pairs.for_each(|(distance, gap)| *distance += gap);
            panel.axes.push(Axis { column: column.clone(), loadings, spread, centres });
        }
        panel
    }

    /// The fitness with `column` added. It is never negative.
    pub fn fitness_with(&self, column: &Column) -> f64 {
        let total: f64 = match self.objective {
            Objective::Paper => squared_gaps(&column.means).sum(),
            Objective::Joint => {
                // An exact copy adds nothing, though the ridge would credit it.
                let is_new = self.axes.iter().all(|axis| axis.column != *column);
                let centres = self.project(column).2;
                let pairs = self.squared_distances.iter().zip(squared_gaps(&centres));
                pairs.map(|(before, gap)| ((before + gap * f64::from(is_new)) / 4.0).ln_1p()).sum()
            }
        };
        total / self.squared_distances.len() as f64
    }

    fn project(&self, column: &Column) -> (Vec<f64>, f64, Vec<f64>) {
        let mut loadings = Vec::with_capacity(self.axes.len());
        let mut centres: Vec<_> = column.means.iter().map(|it| it * column.to_standard).collect();
        for axis in &self.axes {
            let covariance = dot(&axis.column.residuals, &column.residuals);
            let loading = (covariance - dot(&axis.loadings, &loadings)) / axis.spread;
            centres.iter_mut().zip(&axis.centres).for_each(|(own, its)| *own -= loading * its);
            loadings.push(loading);
        }
        let unexplained = dot(&column.residuals, &column.residuals) - dot(&loadings, &loadings);
        let spread = (unexplained.max(0.0) + self.ridge).sqrt();
        centres.iter_mut().for_each(|centre| *centre /= spread);
        (loadings, spread, centres)
    }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn squared_gaps(centres: &[f64]) -> impl Iterator<Item = f64> {
    let with_earlier = move |(at, own): (usize, &f64)| {
        let own = *own;
        centres[..at].iter().map(move |other| (own - other).powi(2))
    };
    centres.iter().enumerate().flat_map(with_earlier)
}
