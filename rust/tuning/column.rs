//! What the objectives need to know of one triple's entropies over the training signals.

use crate::error::{Error, Result};

/// The class of each row, numbered from 0 with none missing.
pub struct Classes {
    of_row: Vec<usize>,
    sizes: Vec<usize>,
}

impl Classes {
    pub fn new(of_row: Vec<usize>) -> Result<Self> {
        let count = of_row.iter().max().map_or(0, |&last| last.saturating_add(1));
        let mut sizes = vec![0; count.min(of_row.len())];
        if sizes.len() == count {
            of_row.iter().for_each(|&class| sizes[class] += 1);
        }
        if count < 2 || sizes.contains(&0) {
            return Err(Error::Data("need at least two classes, numbered from 0".into()));
        }
        Ok(Self { of_row, sizes })
    }

    pub fn rows(&self) -> usize {
        self.of_row.len()
    }

    pub fn count(&self) -> usize {
        self.sizes.len()
    }

    fn sum_by_class(&self, term: impl Fn(usize, usize) -> f64) -> Vec<f64> {
        let mut sums = vec![0.0; self.count()];
        self.of_row.iter().enumerate().for_each(|(row, &class)| sums[class] += term(row, class));
        sums
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Column {
    pub means: Vec<f64>,
    /// With ddof 1; 0 for a class of one.
    pub sds: Vec<f64>,
    /// The reciprocal of the SD over all rows, or 0 for a constant column.
    pub to_standard: f64,
    /// Standardised deviations from the class means, weighted so that a dot product is the mean
    /// over classes of a covariance. Empty unless asked for.
    pub residuals: Vec<f64>,
}

impl Column {
    pub fn new(values: &[f64], classes: &Classes, keep_residuals: bool) -> Self {
        let size = |class: usize| classes.sizes[class] as f64;
        let means = classes.sum_by_class(|row, class| values[row] / size(class));
        let deviation = |row: usize, class: usize| values[row] - means[class];
        let squares = classes.sum_by_class(|row, class| deviation(row, class).powi(2));
        let variances = squares.iter().enumerate().map(|(c, sum)| sum / (size(c) - 1.0).max(1.0));

        let rows = values.len() as f64;
        let mean = values.iter().sum::<f64>() / rows;
        let sd = (values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / rows).sqrt();
        // Rounding alone leaves a constant column with a spread of this order.
        let to_standard = if sd > 1e-10 * mean.abs() { sd.recip() } else { 0.0 };

        let weight = |class| to_standard / (size(class) * classes.count() as f64).sqrt();
        let weights: Vec<_> = (0..classes.count()).map(weight).collect();
        let kept = classes.of_row.iter().enumerate().filter(|_| keep_residuals);
        let residuals = kept.map(|(row, &class)| deviation(row, class) * weights[class]).collect();
        Self { sds: variances.map(f64::sqrt).collect(), means, to_standard, residuals }
    }
}
