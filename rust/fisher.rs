//! Mahalanobis distances between class centres, updated one column at a time.

/// A column with those before it regressed out: one row of a Cholesky factor.
pub struct Axis {
    loadings: Vec<f64>,
    spread: f64,
    centres: Vec<f64>,
}

impl Axis {
    /// What the column adds to the squared distance of each pair of classes.
    pub fn gains(&self) -> impl Iterator<Item = f64> {
        gaps(&self.centres).map(|gap| gap * gap)
    }
}

pub struct Fisher {
    ridge: f64,
    axes: Vec<Axis>,
    /// For each pair of classes, in the order of [`gaps`].
    pub squared_distances: Vec<f64>,
}

impl Fisher {
    /// `ridge`, which must be positive, is added to every variance.
    pub fn new(classes: usize, ridge: f64) -> Self {
        Self { ridge, axes: Vec::new(), squared_distances: vec![0.0; classes * (classes - 1) / 2] }
    }

    /// `covariances` are within classes, with each column so far.
    pub fn project(
        &self,
        mut centres: Vec<f64>,
        variance: f64,
        covariances: impl Iterator<Item = f64>,
    ) -> Axis {
        let mut loadings = Vec::with_capacity(self.axes.len());
        for (axis, covariance) in self.axes.iter().zip(covariances) {
            let loading = (covariance - dot(&axis.loadings, &loadings)) / axis.spread;
            centres.iter_mut().zip(&axis.centres).for_each(|(own, its)| *own -= loading * its);
            loadings.push(loading);
        }
        let spread = ((variance - dot(&loadings, &loadings)).max(0.0) + self.ridge).sqrt();
        centres.iter_mut().for_each(|centre| *centre /= spread);
        Axis { loadings, spread, centres }
    }

    pub fn push(&mut self, axis: Axis) {
        let mut sums = &mut self.squared_distances[..];
        for (at, own) in axis.centres.iter().enumerate() {
            let row = sums.split_off_mut(..at).unwrap_or_default();
            row.iter_mut()
                .zip(&axis.centres)
                .for_each(|(sum, other)| *sum += (own - other).powi(2));
        }
        self.axes.push(axis);
    }
}

pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// The difference of each centre from each earlier one.
pub fn gaps(centres: &[f64]) -> impl Iterator<Item = f64> {
    let from_earlier =
        move |(at, &own): (usize, &f64)| centres[..at].iter().map(move |other| own - other);
    centres.iter().enumerate().flat_map(from_earlier)
}
