//! The EDA's model against Kruskal's algorithm on mutual information from its definition.

use evomark::threads::Workers;
use evomark::{error, random, threads, vectors};
use proptest::collection::{btree_set, vec};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

// The crate does not export these, so they are compiled again here.
#[allow(dead_code)]
#[path = "../rust/search/dependency.rs"]
mod dependency;
#[allow(dead_code)]
#[path = "../rust/information.rs"]
mod information;

const ITEMS: u32 = 9;

fn mutual_information(sets: &[Vec<u32>], a: u32, b: u32) -> f64 {
    let share = |wanted: &[(u32, bool)]| {
        let fits = |set: &&Vec<u32>| wanted.iter().all(|(item, held)| set.contains(item) == *held);
        sets.iter().filter(fits).count() as f64 / sets.len() as f64
    };
    let term = |cell: u32| {
        let (a, b) = ((a, cell % 2 == 1), (b, cell / 2 == 1));
        let joint = share(&[a, b]);
        if joint > 0.0 { joint * (joint / (share(&[a]) * share(&[b]))).ln() } else { 0.0 }
    };
    (0..4).map(term).sum()
}

fn greatest_information(sets: &[Vec<u32>]) -> f64 {
    let pairs = (0..ITEMS).flat_map(|a| (0..a).map(move |b| (a, b)));
    let mut edges: Vec<_> = pairs.map(|(a, b)| (mutual_information(sets, a, b), a, b)).collect();
    edges.sort_by(|a, b| b.0.total_cmp(&a.0));
    let (mut parts, mut total) = (Vec::from_iter(0..ITEMS), 0.0);
    for (information, a, b) in edges {
        let (from, to) = (parts[a as usize], parts[b as usize]);
        if from != to {
            parts.iter_mut().filter(|it| **it == from).for_each(|it| *it = to);
            total += information;
        }
    }
    total
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(0),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_tree_holds_the_most_information(
        sets in vec(btree_set(0..ITEMS, 0..6).prop_map(Vec::from_iter), 1..150),
    ) {
        let borrowed: Vec<_> = sets.iter().map(|it| &it[..]).collect();
        let (prior, workers) = ([0.5; ITEMS as usize], Workers::inline());
        for (_, level) in vectors::available() {
            let tree = dependency::DependencyTree::fit(&borrowed, &prior, 0.0, level, &workers)?;
            let mut total = 0.0;
            for link in &tree.links {
                let own = link.parent.map_or(0.0, |it| mutual_information(&sets, link.item, it));
                prop_assert!((link.information - own).abs() < 1e-9);
                total += own;
            }
            prop_assert!((total - greatest_information(&sets)).abs() < 1e-9);
        }
    }
}
