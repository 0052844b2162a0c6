//! All kernels, at every vector level, against a comparison of all pairs.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::RngExt;

use super::*;
use crate::random::Seed;

/// The pairs, and the sorted neighbour counts of the complete templates.
fn direct(samples: &[f64], length: usize, delay: usize, tolerance: f64) -> (Pairs, Vec<u32>) {
    let complete = |start: usize, length: usize| {
        (0..length).all(|k| samples.get(start + k * delay).is_some_and(|x| !x.is_nan()))
    };
    let starts = (0..samples.len()).filter(|&start| complete(start, length));
    let templates: Vec<_> = starts.map(|start| (start, complete(start, length + 1))).collect();
    let (mut pairs, mut neighbours) = (Pairs::default(), Vec::new());
    for &(a, a_extends) in &templates {
        let before = pairs.all;
        for &(b, b_extends) in &templates {
            let distance = |k: usize| (samples[a + k * delay] - samples[b + k * delay]).abs();
            if (0..length).all(|k| distance(k) <= tolerance) {
                pairs.all += 1;
                pairs.extendable += u64::from(a_extends && b_extends);
            }
        }
        neighbours.push((pairs.all - before) as u32);
    }
    neighbours.sort_unstable();
    (pairs, neighbours)
}

fn series(kind: usize, len: usize, gap_share: f64, seed: u64) -> Vec<f64> {
    let mut random = Seed(seed).stream();
    let mut walk = 0.0;
    let sample = |index: usize| {
        let uniform = random.random_range(-2.0..2.0_f64);
        walk += uniform / 20.0;
        let value = match kind {
            0 => uniform,
            1 => walk,
            2 => uniform.round() / 10.0,
            3 => (index / 700) as f64 / 10.0,
            4 => 1e9 + uniform,
            5 => uniform * 10_f64.powi(random.random_range(-320..20)),
            _ => uniform * if index % 97 == 5 { 1e12 } else { 1.0 },
        };
        if random.random_bool(gap_share) { f64::NAN } else { value }
    };
    (0..len).map(sample).collect()
}

fn by_each_kernel<T: Tally>(
    counter: &Counter,
    windows: &[Window],
    lengths: &Lengths,
) -> [Vec<T>; 2] {
    let workers = &Workers::inline();
    let boxed = counter.in_boxes(f64::INFINITY, windows, lengths, workers).unwrap();
    [boxed.unwrap(), counter.in_diagonals(windows, lengths, workers).unwrap()]
}

fn assert_exact(samples: &[f64], dimensions: &[usize], delay: usize, tolerance: f64) {
    let (lengths, workers) = (Lengths::for_dimensions(dimensions), Workers::inline());
    let expected = lengths.all().iter().map(|&length| direct(samples, length, delay, tolerance));
    let (pairs, neighbours): (Vec<_>, Vec<_>) = expected.unzip();
    for (name, level) in vectors::available() {
        let counter = Counter::new(samples, delay, level, &workers).unwrap();
        let windows = &counter.series.windows(tolerance, level);
        if Runs::suit(&counter.series, &lengths) {
            assert_eq!(
                Runs::new(&counter.series, windows, &lengths).totals(level, &workers).unwrap(),
                pairs,
                "{name}"
            );
        }
        for found in by_each_kernel::<Pairs>(&counter, windows, &lengths) {
            assert_eq!(found, pairs, "{name}");
        }
        for found in by_each_kernel(&counter, windows, &lengths) {
            for (Neighbours(mut counts), expected) in found.into_iter().zip(&neighbours) {
                counts.retain(|&count| count > 0);
                counts.sort_unstable();
                assert_eq!(&counts, expected, "{name}");
            }
        }
        for (&length, counts) in lengths.all().iter().zip(&neighbours) {
            assert_eq!(counter.templates(length), counts.len() as u64);
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200, rng_seed: RngSeed::Fixed(0), max_shrink_iters: 50, ..Default::default()
    })]

    #[test]
    fn counts_equal_the_direct_count(
        kind in 0..7_usize,
        len in prop_oneof![1..80_usize, 500..530_usize, 1000..2600_usize],
        gap_share in prop::sample::select(vec![0.0, 0.0, 0.002, 0.2, 1.0]),
        dimensions in prop::collection::vec(prop_oneof![3 => 1..5_usize, 2 => 5..12_usize, 1 => 12..45_usize], 1..3),
        delay in prop::sample::select(vec![1, 1, 2, 7]),
        tolerance in prop::sample::select(vec![0.0, 0.1, 0.2, 1.0, 3.9, f64::INFINITY]),
        seed: u64,
    ) {
        assert_exact(&series(kind, len, gap_share, seed), &dimensions, delay, tolerance);
    }
}

#[test]
fn the_longest_templates_cross_blocks() {
    assert_exact(&series(1, 1400, 0.0, 1), &[70, MAX_LENGTH - 1], 1, 1.0);
}

#[test]
fn partitions_with_several_slabs_are_exact() {
    for (kind, m, tolerance) in [(0, 2, 1.0), (1, 3, 0.5), (2, 1, 0.1), (3, 5, 0.1)] {
        assert_exact(&series(kind, 9000, 0.0005, 2), &[m], 1, tolerance);
    }
}
