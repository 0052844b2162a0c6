//! Each search against a record of all that it evaluated, on landscapes of pure noise.

use std::collections::BTreeMap;
use std::ops::ControlFlow::{self, Continue};

use evomark::error::Result;
use evomark::random::Seed;
use evomark::search::{
    Eda, Evolution, Genome, Individual, Landscape, Method, SetLandscape, Space, Summary, Swarm,
};
use evomark::threads::Workers;
use evomark::vectors;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::RngExt;

fn noise(seed: u64, genes: &[u32]) -> f64 {
    genes.iter().fold(Seed(seed), |seed, &it| seed.branch(it as usize)).stream().random()
}

#[derive(Default)]
struct Record {
    seed: u64,
    genomes: Vec<Genome<3>>,
    /// The best that was reported after each generation, and the best that there had been.
    bests: Vec<(f64, f64)>,
    prior: Vec<f64>,
    sets: Vec<Vec<u32>>,
}

impl Landscape<3> for Record {
    fn evaluate(&mut self, genomes: &[Genome<3>]) -> Result<Vec<Individual<3>>> {
        self.genomes.extend(genomes);
        let scored =
            |&genome: &Genome<3>| Individual { genome, fitness: noise(self.seed, &genome) };
        Ok(genomes.iter().map(scored).collect())
    }

    fn canonical(&self, genome: Genome<3>) -> Genome<3> {
        genome
    }

    fn is_known(&self, genome: Genome<3>) -> bool {
        self.genomes.contains(&genome)
    }

    fn generation_done(&mut self, summary: Summary) -> Result<ControlFlow<()>> {
        let best = self.genomes.iter().map(|it| noise(self.seed, it)).fold(0.0, f64::max);
        self.bests.push((summary.best, best));
        Ok(Continue(()))
    }
}

impl SetLandscape for Record {
    fn prior(&self) -> &[f64] {
        &self.prior
    }

    fn evaluate(&mut self, sets: &[Vec<u32>]) -> Result<Vec<f64>> {
        self.sets.extend_from_slice(sets);
        Ok(sets.iter().map(|it| noise(self.seed, it)).collect())
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(0),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn evolution_stays_in_its_space_and_reports_its_best(
        method in prop::sample::select(&[
            Method::Ga, Method::Ecga, Method::Islands(3), Method::Random, Method::Exhaustive,
        ][..]),
        sizes in [1..10_u32, 1..10_u32, 1..10_u32],
        (population, generations) in (6..30_usize, 1..8_usize),
        mutation_rate in prop::sample::select(&[0.0, 0.3][..]),
        elitism: bool,
        seed: u64,
    ) {
        let search = Evolution {
            method,
            population,
            generations,
            crossover_rate: 0.8,
            mutation_rate,
            elitism,
        };
        let mut record = Record { seed, ..Record::default() };
        prop_assert!(search.run(Space(sizes), &[], Seed(seed), &mut record)?.is_continue());
        prop_assert_eq!(record.bests.len(), generations);
        prop_assert!(record.bests.iter().all(|(reported, real)| reported == real));

        let [a, b, c] = sizes;
        let all: Vec<_> = (0..a * b * c).map(|it| [it / (b * c), it / c % b, it % c]).collect();
        if method == Method::Exhaustive {
            prop_assert_eq!(record.genomes, all);
        } else {
            prop_assert_eq!(record.genomes.len(), population * generations);
            prop_assert!(record.genomes.iter().all(|it| all.contains(it)));
        }
    }

    #[test]
    fn the_eda_keeps_the_best_set_of_each_size(
        prior in prop::collection::vec(0.0..1.0, 1..20),
        (population, generations, max_size) in (3..90_usize, 1..5_usize, 1..9_usize),
        elitism: bool,
        seed: u64,
    ) {
        let search =
            Eda { population, generations, tournament: 3, smoothing: 0.1, elitism, max_size };
        let mut record = Record { seed, prior, ..Record::default() };
        let machine = (vectors::selected()?.1, &Workers::inline());
        let outcome = search.run(&mut record, Seed(seed), machine, || Ok(Continue(())))?;

        record.sets.sort_by(|a, b| noise(seed, a).total_cmp(&noise(seed, b)));
        let mut best = BTreeMap::new();
        for set in record.sets {
            prop_assert!((1..=max_size).contains(&set.len()) && set.is_sorted_by(|a, b| a < b));
            best.insert(set.len(), (set.clone(), noise(seed, &set)));
        }
        prop_assert_eq!(outcome.by_size, best);
    }

    #[test]
    fn the_swarm_stays_in_the_cube_and_returns_its_best(
        start in prop::collection::vec(0.0..1.0, 1..6),
        (particles, steps) in (1..9_usize, 1..20_usize),
        seed: u64,
    ) {
        let loss = |at: &[f64]| at.iter().map(|it| (it * 37.0).sin() - it).sum::<f64>();
        let mut visited = vec![start.clone()];
        let start = (start.clone(), loss(&start));
        let (position, found) =
            Swarm { particles, steps }.minimise(start, &mut Seed(seed).stream(), |at| {
                visited.push(at.to_vec());
                Some(loss(at))
            });
        prop_assert_eq!(visited.len(), 1 + particles * steps);
        prop_assert!(visited.concat().iter().all(|it| (0.0..=1.0).contains(it)));
        prop_assert_eq!(found, loss(&position));
        prop_assert_eq!(found, visited.iter().map(|it| loss(it)).fold(f64::MAX, f64::min));
    }
}
