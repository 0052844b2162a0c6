//! How well a column separates the classes, given the columns already chosen.

use super::column::{Classes, Column};
use crate::fisher::{Axis, Fisher, dot, gaps};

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

/// The chosen columns, ready to score one more in O(rows x chosen + classes²).
pub struct Panel {
    objective: Objective,
    chosen: Vec<Column>,
    fisher: Fisher,
}

impl Panel {
    pub fn new<'a>(
        objective: Objective,
        classes: &Classes,
        chosen: impl IntoIterator<Item = &'a Column>,
    ) -> Self {
        let fisher = Fisher::new(classes.count(), RIDGE_ROWS / classes.rows() as f64);
        let mut panel = Self { objective, chosen: Vec::new(), fisher };
        for column in chosen.into_iter().filter(|_| objective == Objective::Joint) {
            panel.fisher.push(panel.project(column));
            panel.chosen.push(column.clone());
        }
        panel
    }

    /// The fitness with `column` added. It is never negative.
    pub fn fitness_with(&self, column: &Column) -> f64 {
        let distances = &self.fisher.squared_distances;
        let total: f64 = match self.objective {
            Objective::Paper => gaps(&column.means).map(|gap| gap * gap).sum(),
            Objective::Joint => {
                // An exact copy adds nothing, though the ridge would credit it.
                let (axis, is_new) = (self.project(column), !self.chosen.contains(column));
                let pairs = distances.iter().zip(axis.gains());
                pairs
                    .map(|(before, gain)| ((before + gain * f64::from(is_new)) / 4.0).ln_1p())
                    .sum()
            }
        };
        total / distances.len() as f64
    }

    fn project(&self, column: &Column) -> Axis {
        let centres = column.means.iter().map(|mean| mean * column.to_standard).collect();
        let covariance = |other: &Column| dot(&other.residuals, &column.residuals);
        self.fisher.project(centres, covariance(column), self.chosen.iter().map(covariance))
    }
}
