//! The module search's kernels against slow and obvious references.

use std::ops::ControlFlow::Continue;

use evomark::matrix::{Matrix, Values};
use evomark::random::Seed;
use evomark::search::Eda;
use evomark::selection::{Cohort, ModuleSearch};
use evomark::threads::Workers;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::RngExt;
use rand::seq::SliceRandom;

const EDA: Eda = Eda {
    population: 8,
    generations: 2,
    tournament: 2,
    smoothing: 0.1,
    elitism: true,
    max_size: 6,
};

/// Correlated columns in quarters, each from 0 to 1, so that no scaling or sum rounds.
fn table(rows: usize, columns: usize, seed: u64) -> Vec<f64> {
    let mut random = Seed(seed).stream();
    let mut values = [vec![0.0; columns], vec![1.0; columns]].concat();
    for _ in 2..rows {
        let shared = random.random_range(0..3);
        values.extend((0..columns).map(|_| f64::from(shared + random.random_range(0..3)) / 4.0));
    }
    values
}

fn dot<T: Copy + Into<f64>>(a: &[T], b: &[T]) -> f64 {
    a.iter().zip(b).map(|(&a, &b)| a.into() * b.into()).sum()
}

/// The training accuracy of a perceptron for two classes, after 30 passes.
fn accuracy(rows: &[(Vec<f64>, bool)]) -> f64 {
    let mut weights = vec![0.0; rows[0].0.len()];
    for (row, positive) in rows.iter().cycle().take(30 * rows.len()) {
        let miss = f64::from(*positive) - f64::from(dot(&weights, row) > 0.0);
        weights.iter_mut().zip(row).for_each(|(weight, value)| *weight += miss * value);
    }
    let right = rows.iter().filter(|(row, positive)| (dot(&weights, row) > 0.0) == *positive);
    right.count() as f64 / rows.len() as f64
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: RngSeed::Fixed(0),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_screen_finds_each_features_best_partner(
        (rows, columns, classes) in (8..60_usize, 1..80_usize, 2..4_usize),
        seed: u64,
    ) {
        let (values, workers) = (table(rows, columns, seed), Workers::inline());
        let matrix = Matrix::new(Values::Double(&values), rows, columns, false)?;
        let labels: Vec<_> = (0..rows).map(|it| (it % classes) as u16).collect();
        let cohort = Cohort::new(matrix, (0..rows as u32).collect(), &labels, &vec![1.0; rows])?;
        let profiles: Vec<_> =
            (0..columns).map(|it| cohort.profile(it, &workers).unwrap()).collect();
        let t_squared = |centres: &[f64]| dot(centres, centres) * cohort.to_t_squared();
        let evidence = |own: usize, partner: usize| {
            let (own, other) = (&profiles[own], &profiles[partner]);
            let rho = dot(&own.residuals, &other.residuals);
            let left: Vec<_> =
                own.centres.iter().zip(&other.centres).map(|(a, b)| a - rho * b).collect();
            let variance = (1.02 - rho * rho) * (1.0 + t_squared(&other.centres) / cohort.size);
            t_squared(&own.centres).max(rho * rho * t_squared(&left) / variance)
        };
        let best = |own| (0..columns).map(|it| evidence(own, it)).fold(0.0, f64::max);

        let pool = ModuleSearch { eda: EDA, paper: false }.prepare(&cohort, &workers)?.unwrap();
        prop_assert_eq!(pool.prospects.len(), columns);
        for it in &pool.prospects {
            // A feature comes in on its own evidence, or on more as another's partner.
            let found = f64::from(it.evidence);
            let close = |expected: f64| (found - expected).abs() < 1e-3 * (1.0 + expected);
            prop_assert!(close(found.max(best(it.feature))));
            prop_assert!(
                close(evidence(it.feature, it.partner)) || close(evidence(it.partner, it.feature))
            );
        }
    }

    #[test]
    fn the_papers_fitness_is_a_perceptrons_accuracy_less_the_share_of_features(
        (rows, columns) in (4..60_usize, 1..20_usize),
        seed: u64,
    ) {
        let values = table(rows, columns, seed);
        let matrix = Matrix::new(Values::Double(&values), rows, columns, false)?;
        let labels: Vec<_> = (0..rows as u16).map(|it| it % 2).collect();
        let cohort = Cohort::new(matrix, (0..rows as u32).collect(), &labels, &vec![1.0; rows])?;
        let search = ModuleSearch { eda: EDA, paper: true };
        let found = search
            .search((&cohort, None), None, Seed(seed), &Workers::inline(), || Ok(Continue(())))?;

        // Training depends on the order of the rows, so this takes the search's own.
        let mut order: Vec<_> = (0..rows).collect();
        order.shuffle(&mut Seed(seed).branch(1).stream());
        prop_assert!(!found.panels.is_empty());
        for (panel, fitness) in found.panels {
            let inputs =
                |row| panel.iter().map(move |&it| matrix.get(row, it as usize)).chain([1.0]);
            let shuffled: Vec<_> =
                order.iter().map(|&row| (inputs(row).collect(), row % 2 == 1)).collect();
            let expected = accuracy(&shuffled) - panel.len() as f64 / columns as f64;
            prop_assert!((fitness - expected).abs() < 1e-12);
        }
    }
}
