//! The default fitness of a panel: mostly its members' own evidence, and partly their joint fit.
//!
//! A joint fit alone overfits when features far outnumber samples; evidence alone picks ten copies
//! of one marker. A member's evidence may be conditional on one other member, which credits the
//! features that matter only together. It is discounted by their squared correlation: weakly
//! related pairs are so many that some always look good.

use super::cohort::Cohort;
use super::screen::Prospect;
use crate::error::Result;
use crate::fisher::{Fisher, gaps};
use crate::threads::Workers;

/// The ridge of the joint fit, in rows' worth.
const RIDGE_ROWS: f64 = 30.0;
/// The weight of each member's evidence beside the joint fit.
const OWN_WEIGHT: f64 = 0.6;
/// Added to the variance that a partner leaves unexplained, so near-copies are not overrated.
pub const PAIR_FLOOR: f64 = 0.02;

pub struct Pool {
    pub prospects: Vec<Prospect>,
    centres: Vec<Vec<f64>>,
    /// For each member, t for each pair of classes.
    statistics: Vec<Vec<f64>>,
    correlations: Vec<Vec<f64>>,
    size: f64,
    classes: usize,
    all_features: usize,
}

impl Pool {
    pub fn new(cohort: &Cohort, prospects: Vec<Prospect>, workers: &Workers) -> Result<Self> {
        let profiles = workers
            .map(prospects.len(), |at, workers| cohort.profile(prospects[at].feature, workers))?;
        let correlations = workers.map(profiles.len(), |own, _| {
            Ok(profiles
                .iter()
                .map(|other| dot(&profiles[own].residuals, &other.residuals))
                .collect())
        })?;
        let (size, centres): (_, Vec<_>) =
            (cohort.size, profiles.into_iter().map(|it| it.centres).collect());
        let statistics =
            centres.iter().map(|it| gaps(it).map(|gap| gap * size.sqrt() / 2.0).collect());
        let (classes, all_features) = (cohort.class_count, cohort.matrix.columns);
        Ok(Self {
            prospects,
            statistics: statistics.collect(),
            centres,
            correlations,
            size,
            classes,
            all_features,
        })
    }

    /// Whether the best prospect is beyond what so many features would offer by chance.
    pub fn stands_out(&self) -> bool {
        self.deviance(self.prospects[0].evidence.into())
            > 2.0 * (self.all_features as f64).ln() + 3.0
    }

    /// t² as a likelihood-ratio statistic, which grows more slowly once a marker is beyond doubt.
    fn deviance(&self, t_squared: f64) -> f64 {
        self.size * (t_squared / self.size).ln_1p()
    }

    /// `panel` holds places in the pool.
    pub fn fitness(&self, panel: &[u32]) -> f64 {
        let members = || panel.iter().map(|&member| member as usize);
        let mut fisher = Fisher::new(self.classes, RIDGE_ROWS / self.size);
        for member in members() {
            let covariances = members().map(|other| self.correlations[member][other]);
            fisher.push(fisher.project(self.centres[member].clone(), 1.0, covariances));
        }
        let log_scores = fisher.squared_distances.iter().enumerate().map(|(pair, distance)| {
            let own = members().map(|member| {
                let t = self.statistics[member][pair];
                let given = members().map(|other| {
                    let (rho, theirs) =
                        (self.correlations[member][other], self.statistics[other][pair]);
                    let variance =
                        (1.0 + PAIR_FLOOR - rho * rho) * (1.0 + theirs * theirs / self.size);
                    rho * rho * (t - rho * theirs).powi(2) / variance
                });
                // A marker that echoes a stronger one adds little of its own.
                let echoes = members().map(|other| {
                    let (rho, theirs) =
                        (self.correlations[member][other], self.statistics[other][pair]);
                    let is_echo =
                        (theirs.abs(), other) > (t.abs(), member) && rho * t * theirs > 0.0;
                    if is_echo { (rho * rho) * (rho * rho) } else { 0.0 }
                });
                let alone = t * t * (1.0 - echoes.fold(0.0, f64::max));
                self.deviance(given.fold(alone, f64::max))
            });
            (self.deviance(distance * self.size / 4.0) + OWN_WEIGHT * own.sum::<f64>()).ln_1p()
        });
        // A geometric mean, so that every pair of classes gets its markers.
        let score = (log_scores.sum::<f64>() / fisher.squared_distances.len() as f64).exp_m1();
        // The k-th strongest of F noise features has a t² of about 2 ln(F / k).
        let chance =
            (1..=panel.len()).map(|k| 2.0 * (self.all_features as f64 / k as f64).ln() + 2.0);
        score - OWN_WEIGHT * chance.sum::<f64>() * 2.0 / self.classes as f64
    }
}

pub fn dot(a: &[f32], b: &[f32]) -> f64 {
    let ((a_runs, a_rest), (b_runs, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (a, b) in a_runs.iter().zip(b_runs) {
        (0..8).for_each(|lane| sums[lane] += a[lane] * b[lane]);
    }
    sums.into_iter().chain(a_rest.iter().zip(b_rest).map(|(a, b)| a * b)).map(f64::from).sum()
}
