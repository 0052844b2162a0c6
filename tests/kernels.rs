//! The private kernels that several searches share, against slow and obvious references.

use evomark::random::Seed;
use evomark::threads::Workers;
use evomark::{error, threads};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::RngExt;

// The crate does not export these, so they are compiled again here.
#[allow(dead_code)]
#[path = "../rust/fisher.rs"]
mod fisher;
#[allow(dead_code)]
#[path = "../rust/sort.rs"]
mod sort;

/// Values that crowd the radix sort's cells in different ways.
fn awkward(kind: usize, len: usize, seed: u64) -> Vec<f64> {
    let mut random = Seed(seed).stream();
    let value = |_| {
        let unit = random.random::<f64>() - 0.5;
        match kind {
            0 => unit,
            1 => (unit * 5.0).round(),
            2 => unit * 2_f64.powi(random.random_range(-1000..1000)),
            3 => unit * 2.0 * f64::MAX,
            4 => unit * 1e-320,
            5 => 1.0 + (unit * 99.0).round() * f64::EPSILON,
            _ => [unit, 1e12, f64::INFINITY][usize::from(unit > 0.48) + usize::from(unit > 0.499)],
        }
    };
    (0..len).map(value).collect()
}

/// `gap' matrix⁻¹ gap`, by Gauss-Jordan elimination.
fn squared_distance(matrix: &[Vec<f64>], gap: &[f64]) -> f64 {
    let mut rows: Vec<_> =
        matrix.iter().zip(gap).map(|(row, &it)| [row, &[it][..]].concat()).collect();
    for at in 0..gap.len() {
        let pivot: Vec<_> = rows[at].iter().map(|it| it / rows[at][at]).collect();
        for row in &mut rows {
            let factor = row[at];
            row.iter_mut().zip(&pivot).for_each(|(own, its)| *own -= factor * its);
        }
        rows[at] = pivot;
    }
    rows.iter().zip(gap).map(|(row, it)| row[gap.len()] * it).sum()
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(0),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_radix_sort_agrees_with_a_comparison_sort(
        kind in 0..7_usize,
        len in prop_oneof![0..200_usize, 200..20_000_usize],
        step in 1..3_usize,
        seed: u64,
    ) {
        let values = awkward(kind, len, seed);
        let given: Vec<_> = (0..len as u32).step_by(step).collect();
        let at =
            |positions: &[u32]| positions.iter().map(|&it| values[it as usize]).collect::<Vec<_>>();
        let (mut positions, mut expected) = (given.clone(), at(&given));
        sort::sort_positions(&values, &mut positions, &Workers::inline())?;
        expected.sort_by(f64::total_cmp);
        prop_assert!(at(&positions) == expected);
        positions.sort_unstable();
        prop_assert!(positions == given);
    }

    #[test]
    fn distances_grown_by_columns_are_mahalanobis(
        (columns, rows, classes) in (1..8_usize, 1..12_usize, 2..5_usize),
        ridge in 0.01..2.0,
        seed: u64,
    ) {
        let draw = |len, index| awkward(0, len, Seed(seed).branch(index).0);
        let residuals: Vec<_> = (0..columns).map(|it| draw(rows, it)).collect();
        let centres: Vec<_> = (0..columns).map(|it| draw(classes, columns + it)).collect();
        let covariance = |a: usize, b: usize| {
            (0..rows).map(|it| residuals[a][it] * residuals[b][it]).sum::<f64>()
        };
        let mut fisher = fisher::Fisher::new(classes, ridge);
        for (own, centres) in centres.iter().enumerate() {
            let earlier = (0..own).map(|other| covariance(own, other));
            fisher.push(fisher.project(centres.clone(), covariance(own, own), earlier));
        }

        let cell = |a, b| covariance(a, b) + if a == b { ridge } else { 0.0 };
        let matrix: Vec<Vec<_>> =
            (0..columns).map(|a| (0..columns).map(|b| cell(a, b)).collect()).collect();
        let pairs: Vec<_> = (0..classes).flat_map(|a| (0..a).map(move |b| (a, b))).collect();
        prop_assert_eq!(fisher.squared_distances.len(), pairs.len());
        for ((a, b), found) in pairs.into_iter().zip(fisher.squared_distances) {
            let gap: Vec<_> = centres.iter().map(|it| it[a] - it[b]).collect();
            prop_assert!((found - squared_distance(&matrix, &gap)).abs() < 1e-9);
        }
    }
}
