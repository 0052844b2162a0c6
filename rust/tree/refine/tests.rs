//! The kernels against trying every split.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::RngExt;

use super::*;
use crate::matrix::{Matrix, Values};
use crate::random::Seed;
use crate::threads::Workers;
use crate::tree::sample::whole_weights;
use crate::tree::table::Table;
use crate::vectors;

#[derive(Debug, Clone, Copy)]
struct Case {
    rows: usize,
    features: usize,
    classes: u16,
    levels: u32,
    min_leaf: i32,
    seed: u64,
}

fn cases(rows: std::ops::Range<usize>) -> impl Strategy<Value = Case> {
    let levels = prop::sample::select(vec![2, 7, 300, 1_000_000]);
    (rows, 1..20_usize, 2..6_u16, levels, prop::sample::select(vec![1, 1, 2, 30]), any::<u64>())
        .prop_map(|(rows, features, classes, levels, min_leaf, seed)| Case {
            rows,
            features,
            classes,
            levels,
            min_leaf,
            seed,
        })
}

fn with_refiners(case: Case, mut check: impl FnMut(&mut Refiner)) {
    let (mut random, workers) = (Seed(case.seed).stream(), Workers::inline());
    let mut value = |_| match random.random_range(0..case.levels + 1) {
        0 => f64::NAN,
        level => level.into(),
    };
    let values: Vec<_> = (0..case.rows * case.features).map(&mut value).collect();
    let classes: Vec<_> = (0..case.rows).map(|_| random.random_range(0..case.classes)).collect();
    let weights: Vec<_> = (0..case.rows).map(|_| random.random_range(1..4).into()).collect();
    let matrix = Matrix::new(Values::Double(&values), case.rows, case.features, true).unwrap();
    let all: Vec<_> = (0..case.rows as u32).collect();
    let table = Table::new(matrix, &all, &classes, &workers).unwrap();
    let sample = Sample::new(&table, &all, &whole_weights(&weights), case.min_leaf);
    let view = View::new(&table, &(0..table.columns.len() as u32).collect::<Vec<_>>());
    let clock = Clock::new(None, &workers);
    for (_, level) in vectors::available() {
        check(&mut Refiner::new(&sample, &view, level, &clock));
    }
}

fn all_splits(sample: &Sample) -> impl Iterator<Item = Split> {
    let columns = (0..).zip(&sample.table.columns);
    columns.flat_map(|(column, it)| (0..it.levels).map(move |cut| Split { column, cut }))
}

fn fewest_errors(sample: &Sample, rows: &[u32], depth: usize) -> i32 {
    let below = all_splits(sample).filter(|_| depth > 0).filter_map(|split| {
        let (left, right) = split.divide(sample.table, rows);
        let allowed = !sample.is_too_small(&left) && !sample.is_too_small(&right);
        allowed.then(|| [left, right].iter().map(|it| fewest_errors(sample, it, depth - 1)).sum())
    });
    below.fold(sample.leaf(rows).errors, i32::min)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 40, rng_seed: RngSeed::Fixed(0), max_shrink_iters: 30, ..Default::default()
    })]

    #[test]
    fn the_stump_is_the_best_there_is(case in cases(2..900)) {
        let mut expected = None;
        with_refiners(case, |refiner| {
            let sample = refiner.sample;
            let expected = *expected.get_or_insert_with(|| fewest_errors(sample, &sample.rows, 1));
            let stump = refiner.stump(&sample.rows);
            assert_eq!((stump.errors(), sample.errors_of(&stump)), (expected, expected));
        });
    }

    #[test]
    fn two_levels_are_optimal_when_every_row_marks_a_bin(case in cases(2..10)) {
        with_refiners(case, |refiner| {
            let (sample, tops) = (refiner.sample, (0..refiner.view.width()).collect::<Vec<_>>());
            let tree = refiner.two_levels(&sample.rows, &tops, 0.0, &mut Seed(0).stream());
            assert_eq!(tree.errors(), fewest_errors(sample, &sample.rows, 2));
        });
    }

    #[test]
    fn settling_never_hurts_and_leaves_no_better_top_split(case in cases(20..200)) {
        with_refiners(case, |refiner| {
            let (sample, clock) = (refiner.sample, refiner.clock);
            let start = crate::tree::greedy::grow(sample, 3, 8, clock, &Workers::inline()).unwrap().tree;
            let mut tree = start.clone();
            for _ in 0..5 {
                tree = refiner.settle(&tree, &sample.rows, 3);
            }
            assert!(tree.errors() <= start.errors() && tree.height() <= 3);
            assert_eq!(sample.errors_of(&tree), tree.errors());
            assert_eq!(sample.recounted(&tree, &sample.rows).fingerprint(), tree.fingerprint());
            if let Some((left, right)) = tree.children().filter(|_| case.min_leaf == 1) {
                let errors = |split| sample.errors_of(&join(tree[0], split, left, right));
                assert_eq!(all_splits(sample).map(errors).min(), Some(tree.errors()));
            }
        });
    }
}
