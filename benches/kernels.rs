//! The entropy kernels on one thread: `cargo bench`. `EVOMARK_SIMD` selects the vector level.

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use evomark::entropy::{Convention, Estimate, Grid, Measure, Signal};
use evomark::random::Seed;
use evomark::threads::Workers;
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
            300, 1000, 6900, 7100, 10_900, 11_100, 19_900, 20_100, 29_900, 30_100, 54_900, 55_100,
            1_000_000,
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

criterion_group!(benches, kernels);
criterion_main!(benches);
