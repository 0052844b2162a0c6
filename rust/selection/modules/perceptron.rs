//! The paper's fitness: a perceptron's training accuracy (equations 7 and 8).

use rand::seq::SliceRandom;

use super::cohort::Cohort;
use super::evidence::dot;
use crate::error::Result;
use crate::random::Stream;
use crate::threads::Workers;

/// Training ends sooner if an epoch makes no mistake.
const EPOCHS: usize = 30;

pub struct Perceptron {
    /// Scaled to run from 0 to 1, as beta values do, with the mean for missing values.
    columns: Vec<Vec<f32>>,
    classes: Vec<usize>,
    class_count: usize,
}

impl Perceptron {
    /// Rows are shuffled once, since a table sorted by class would mislead the updates.
    pub fn new(cohort: &Cohort, random: &mut Stream, workers: &Workers) -> Result<Self> {
        let mut labelled: Vec<_> =
            cohort.rows.iter().copied().zip(cohort.classes.iter().copied()).collect();
        labelled.shuffle(random);
        let (rows, classes): (Vec<_>, _) = labelled.into_iter().unzip();
        let columns = workers.map(cohort.matrix.columns, |feature, _| {
            let values = cohort.matrix.column(feature, &rows)?;
            let present = || values.iter().copied().filter(|value| !value.is_nan());
            let (low, high) =
                (present().fold(f64::MAX, f64::min), present().fold(f64::MIN, f64::max));
            let scaled = |value: f64| {
                if high > low { (value / 2.0 - low / 2.0) / (high / 2.0 - low / 2.0) } else { 0.0 }
            };
            let mean = present().map(scaled).sum::<f64>() / present().count().max(1) as f64;
            Ok(values
                .iter()
                .map(|&it| if it.is_nan() { mean } else { scaled(it) } as f32)
                .collect())
        })?;
        Ok(Self { columns, classes, class_count: cohort.class_count })
    }

    /// With more than two classes, each has a perceptron against the rest and the highest wins.
    pub fn accuracy(&self, features: &[u32], workers: &Workers) -> Result<f64> {
        let width = features.len() + 1;
        let mut inputs = vec![1.0; self.classes.len() * width];
        for (slot, &feature) in features.iter().enumerate() {
            let column = inputs.chunks_exact_mut(width).zip(&self.columns[feature as usize]);
            column.for_each(|(row, &value)| row[slot] = value);
        }
        let rows = || inputs.chunks_exact(width).zip(&self.classes);
        // From zero weights, the learning rate changes no prediction.
        let mut units = vec![vec![0.0; width]; self.class_count];
        for (unit, weights) in units.iter_mut().enumerate().skip(usize::from(self.class_count == 2))
        {
            for _ in 0..EPOCHS {
                workers.check()?;
                let mut converged = true;
                for (row, &class) in rows() {
                    if (dot(weights, row) > 0.0) != (class == unit) {
                        let sign = if class == unit { 1.0 } else { -1.0 };
                        weights
                            .iter_mut()
                            .zip(row)
                            .for_each(|(weight, value)| *weight += sign * value);
                        converged = false;
                    }
                }
                if converged {
                    break;
                }
            }
        }
        let predicted = |row| {
            let outputs = units.iter().map(|weights| dot(weights, row)).enumerate();
            outputs.reduce(|best, next| if next.1 > best.1 { next } else { best }).map(|it| it.0)
        };
        Ok(rows().filter(|&(row, &class)| predicted(row) == Some(class)).count() as f64
            / self.classes.len() as f64)
    }
}
