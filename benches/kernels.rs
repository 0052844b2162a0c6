//! The entropy kernels on one thread: `cargo bench`. `EVOMARK_SIMD` selects the vector level.

use std::hint::black_box;

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use evomark::entropy::{Convention, Estimate, Grid, Measure, Signal};
use evomark::random::Seed;
use evomark::threads::Workers;
use evomark::vectors;
use fearless_simd::{Simd, SimdBase, SimdInt, dispatch, u64x8};
use rand::RngExt;

fn noise(len: usize) -> Vec<f64> {
    let mut random = Seed(0).stream();
    (0..len).map(|_| (0..12).map(|_| random.random::<f64>()).sum()).collect()
}

fn kernels(criterion: &mut Criterion) {
    let workers = Workers::inline();
    let cases = [
        (Measure::Sample, vec![2]),
        (Measure::Sample, (1..=8).collect()),
        (Measure::Approximate, vec![2]),
    ];
    for (measure, dimensions) in cases {
        let mut group = criterion.benchmark_group(format!("{measure:?}, m {dimensions:?}"));
        let grid =
            Grid::new(measure, dimensions, vec![0.2], vec![1], Convention::default()).unwrap();
        // Sizes on both sides of each switch between kernels.
        for len in [
            300, 1000, 6900, 7100, 10_900, 11_100, 15_154, 19_900, 20_100, 29_900, 30_100, 54_900,
            55_100, 1_000_000,
        ] {
            let samples = noise(len);
            let signals = Signal::check_all(&[&samples], false, &workers).unwrap();
            group.sample_size(10).throughput(Throughput::Elements(len as u64));
            group.bench_function(BenchmarkId::from_parameter(len), |bencher| {
                bencher.iter(|| grid.measure(&signals, Estimate::value, &workers));
            });
        }
    }
}

/// The vector operations that counting by bit sets needs at m 2, on rows that are ready in the
/// first-level cache, for as many pairs as 15,154 samples have: no sort, index or lookup.
fn ceiling(criterion: &mut Criterion) {
    let mut random = Seed(0).stream();
    let rows: Vec<[u64; 8]> = (0..256).map(|_| std::array::from_fn(|_| random.random())).collect();
    let (passes, level) =
        (15_154_usize.pow(2) / 2 / 512 / rows.len(), vectors::selected().unwrap().1);
    criterion.bench_function("ceiling/15154", |bencher| {
        bencher.iter(|| dispatch!(level, simd => bare_count(simd, &rows, passes)));
    });
}

#[inline(always)]
fn bare_count<S: Simd>(simd: S, rows: &[[u64; 8]], passes: usize) -> [u64; 2] {
    let [mut one, mut two, mut shorter, mut longer] = [u64x8::splat(simd, 0); 4];
    for _ in 0..passes {
        for row in black_box(rows) {
            let row = u64x8::load_array_ref(simd, row);
            longer += (two << 1 & row).count_ones();
            (one, two) = (row, one << 1 & row);
            shorter += two.count_ones();
        }
    }
    [shorter.reduce_sum(), longer.reduce_sum()]
}

criterion_group!(benches, kernels, ceiling);
criterion_main!(benches);
