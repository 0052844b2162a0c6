//! The default fitness of a panel: mostly its members' own evidence, and partly their joint fit.
//!
//! A joint fit alone overfits when features far outnumber samples; evidence alone picks ten copies
//! of one marker. A member's evidence may be conditional on one other member, which credits the
//! features that matter only together. It is discounted by their squared correlation: weakly
//! related pairs are so many that some always look good.

use std::iter::repeat;

use fearless_simd::{Level, dispatch};

use super::cohort::Cohort;
use super::screen::Prospect;
use crate::error::Result;
use crate::fisher::{Fisher, gaps};
use crate::threads::Workers;
use crate::vectors;

/// The ridge of the joint fit, in rows' worth.
const RIDGE_ROWS: f64 = 30.0;
/// The weight of each member's evidence beside the joint fit.
const OWN_WEIGHT: f64 = 0.6;
/// Added to the variance that a partner leaves unexplained, so near-copies are not overrated.
pub const PAIR_FLOOR: f64 = 0.02;

/// Pairs of classes are scored this many at a time.
const LANES: usize = 8;

pub struct Pool {
    pub prospects: Vec<Prospect>,
    centres: Vec<Vec<f64>>,
    /// For each member, t for each pair of classes, padded to whole vectors.
    statistics: Vec<Vec<f64>>,
    /// The share of the member's variance that lies within those classes.
    within: Vec<Vec<f64>>,
    /// What a panel of each size would score on noise.
    by_chance: Vec<f64>,
    level: Level,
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
        let (classes, all_features) = (cohort.class_count, cohort.matrix.columns);
        let padded = (classes * (classes - 1) / 2).next_multiple_of(LANES);
        let statistics = centres.iter().map(|it| {
            gaps(it).map(|gap| gap * size.sqrt() / 2.0).chain(repeat(0.0)).take(padded).collect()
        });
        let statistics: Vec<Vec<_>> = statistics.collect();
        let within = |all: &Vec<f64>| all.iter().map(|t| size / (size + t * t)).collect();
        // The k-th strongest of F noise features has a t² of about 2 ln(F / k).
        let by_chance = (1..=prospects.len()).scan(0.0, |sum, k| {
            *sum += 2.0 * (all_features as f64 / k as f64).ln() + 2.0;
            Some(OWN_WEIGHT * *sum * 2.0 / classes as f64)
        });
        Ok(Self {
            by_chance: by_chance.collect(),
            level: vectors::selected()?.1,
            prospects,
            within: statistics.iter().map(within).collect(),
            statistics,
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
        let distances = &fisher.squared_distances;
        let log_score = |(distance, own): (&f64, f64)| {
            (self.deviance(distance * self.size / 4.0) + OWN_WEIGHT * own).ln_1p()
        };
        let log_scores = if let [distance] = &distances[..] {
            log_score((distance, self.own_evidence::<1>(panel, 0)[0]))
        } else {
            let own = (0..distances.len()).step_by(LANES).flat_map(
                |first| dispatch!(self.level, _ => self.own_evidence::<LANES>(panel, first)),
            );
            distances.iter().zip(own).map(log_score).sum()
        };
        // A geometric mean, so that every pair of classes gets its markers.
        (log_scores / distances.len() as f64).exp_m1() - self.by_chance[panel.len() - 1]
    }

    /// The members' summed deviances, for `PAIRS` pairs of classes from `first` on.
    #[inline(always)]
    fn own_evidence<const PAIRS: usize>(&self, panel: &[u32], first: usize) -> [f64; PAIRS] {
        let larger = |a: f64, b: f64| if a > b { a } else { b };
        let mut sums = [0.0; PAIRS];
        // One logarithm serves as many members as cannot overflow their product.
        for members in panel.chunks(16) {
            let mut products = [1.0; PAIRS];
            for member in members.iter().map(|&member| member as usize) {
                let own = &self.statistics[member][first..][..PAIRS];
                let (mut given, mut echoes) = ([0.0; PAIRS], [0.0; PAIRS]);
                for other in panel.iter().map(|&other| other as usize) {
                    let rho = self.correlations[member][other];
                    let weight = rho * rho / (1.0 + PAIR_FLOOR - rho * rho);
                    let theirs = &self.statistics[other][first..][..PAIRS];
                    let within = &self.within[other][first..][..PAIRS];
                    for pair in 0..PAIRS {
                        let (t, theirs) = (own[pair], theirs[pair]);
                        let contrast = weight * (t - rho * theirs).powi(2) * within[pair];
                        given[pair] = larger(given[pair], contrast);
                        // A marker that echoes a stronger one adds little of its own.
                        let is_weaker =
                            (theirs.abs() > t.abs()) | (theirs.abs() == t.abs()) & (other > member);
                        let is_echo = is_weaker & (rho * t * theirs > 0.0);
                        let echo = if is_echo { (rho * rho) * (rho * rho) } else { 0.0 };
                        echoes[pair] = larger(echoes[pair], echo);
                    }
                }
                for pair in 0..PAIRS {
                    let alone = own[pair] * own[pair] * (1.0 - echoes[pair]);
                    products[pair] *= 1.0 + larger(alone, given[pair]) / self.size;
                }
            }
            sums.iter_mut().zip(products).for_each(|(sum, it)| *sum += self.size * it.ln());
        }
        sums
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
