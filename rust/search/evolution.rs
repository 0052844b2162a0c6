//! The generation loop that all methods share. They differ only in how they propose children.

use std::collections::HashSet;
use std::ops::ControlFlow;

use rand::RngExt;

use super::space::{Genome, Individual, Space};
use super::{ecga, ga, islands};
use crate::error::{Result, require};
use crate::random::{Seed, Stream};

const MAX_POPULATION: usize = 100_000;
const MAX_GENERATIONS: usize = 100_000;
/// How often a child that is already known is mutated again before it is accepted as it is.
const ATTEMPTS_AT_NOVELTY: usize = 64;

/// What a search climbs.
pub trait Landscape<const GENES: usize> {
    /// Scores a generation at once. It may hand back a fitter neighbour in a genome's place.
    fn evaluate(&mut self, genomes: &[Genome<GENES>]) -> Result<Vec<Individual<GENES>>>;

    /// A name shared by all the genomes that one evaluation covers.
    fn canonical(&self, genome: Genome<GENES>) -> Genome<GENES>;

    /// Whether evaluating the genome would teach nothing new.
    fn is_known(&self, genome: Genome<GENES>) -> bool;

    /// Hears of each finished generation, and may end the search.
    fn generation_done(&mut self, summary: Summary) -> Result<ControlFlow<()>>;
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Method {
    Ga,
    Ecga,
    Islands(usize),
    Random,
    /// Every genome, in as many slices as there are generations.
    Exhaustive,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Summary {
    pub generation: usize,
    /// The best fitness so far.
    pub best: f64,
    /// The mean over this generation's feasible children; NaN without any.
    pub mean: f64,
}

#[derive(Debug, Clone, Copy)]
pub struct Evolution {
    pub method: Method,
    pub population: usize,
    /// The first generation, which is random, counts as one.
    pub generations: usize,
    pub crossover_rate: f64,
    /// For each gene. Unless it is 0, a child that is already known also mutates until it is new.
    pub mutation_rate: f64,
    /// Whether parents compete with their children for a place, or give way to them.
    pub elitism: bool,
}

impl Evolution {
    pub fn validate(&self) -> Result<()> {
        let Self { population, generations, crossover_rate, mutation_rate, .. } = *self;
        require!(
            (2..=MAX_POPULATION).contains(&population),
            "population_size must be 2 to {MAX_POPULATION}, got {population}"
        );
        require!(
            (1..=MAX_GENERATIONS).contains(&generations),
            "n_generations must be 1 to {MAX_GENERATIONS}, got {generations}"
        );
        for (name, rate) in [("crossover_rate", crossover_rate), ("mutation_rate", mutation_rate)] {
            require!((0.0..=1.0).contains(&rate), "{name} must be 0 to 1, got {rate}");
        }
        if let Method::Islands(count) = self.method {
            require!(
                (1..=population / 2).contains(&count),
                "n_islands must be 1 to half of population_size={population}, got {count}"
            );
        }
        Ok(())
    }

    /// Searches `space`, with `settlers` (already scored) as extra parents of the second
    /// generation. The landscape sees every result; `Break` means that it ended the search.
    pub fn run<const GENES: usize>(
        &self,
        space: Space<GENES>,
        settlers: &[Individual<GENES>],
        seed: Seed,
        landscape: &mut impl Landscape<GENES>,
    ) -> Result<ControlFlow<()>> {
        self.validate()?;
        let count = if let Method::Islands(count) = self.method { count } else { 1 };
        let sizes = islands::sizes(self.population, count);
        let mut islands: Vec<Vec<_>> = (0..count)
            .map(|island| settlers.iter().copied().skip(island).step_by(count).collect())
            .collect();
        let mut best = settlers.iter().fold(f64::NEG_INFINITY, |best, it| best.max(it.fitness));
        for generation in 0..self.generations {
            let seed = seed.branch(generation);
            let genomes = self.propose(space, &islands, &sizes, generation, seed, landscape);
            let children = landscape.evaluate(&genomes)?;
            let mut unplaced = children.iter().copied();
            for (island, &size) in islands.iter_mut().zip(&sizes) {
                if !self.elitism && generation > 0 {
                    island.clear();
                }
                island.extend(unplaced.by_ref().take(size));
                Individual::sort(island);
                island.truncate(size);
            }
            islands::migrate(&mut islands, generation);

            let feasible = || children.iter().map(|it| it.fitness).filter(|it| it.is_finite());
            best = feasible().fold(best, f64::max);
            let mean = feasible().sum::<f64>() / feasible().count() as f64;
            if landscape.generation_done(Summary { generation, best, mean })?.is_break() {
                return Ok(ControlFlow::Break(()));
            }
        }
        Ok(ControlFlow::Continue(()))
    }

    fn propose<const GENES: usize>(
        &self,
        space: Space<GENES>,
        islands: &[Vec<Individual<GENES>>],
        sizes: &[usize],
        generation: usize,
        seed: Seed,
        landscape: &impl Landscape<GENES>,
    ) -> Vec<Genome<GENES>> {
        if self.method == Method::Exhaustive {
            let slice = space.size().div_ceil(self.generations);
            let indices = generation * slice..space.size().min((generation + 1) * slice);
            return indices.map(|index| space.nth(index)).collect();
        }
        let blind = generation == 0 || self.method == Method::Random;
        let model = (self.method == Method::Ecga && !blind)
            .then(|| ecga::Model::fit(space, &islands[0], &mut seed.stream()));
        let mut proposed = HashSet::new();
        let homes = islands.iter().zip(sizes).flat_map(|(it, &size)| std::iter::repeat_n(it, size));
        let child = |(index, parents): (usize, &Vec<_>)| {
            let random = &mut seed.branch(index).stream();
            let mut genome = match &model {
                _ if blind => space.sample(random),
                Some(model) => model.sample(random),
                None => ga::breed(parents, self.crossover_rate, random),
            };
            if self.mutation_rate > 0.0 {
                let is_new =
                    |it| !landscape.is_known(it) && proposed.insert(landscape.canonical(it));
                self.vary(space, &mut genome, blind, is_new, random);
            }
            genome
        };
        homes.enumerate().map(child).collect()
    }

    fn vary<const GENES: usize>(
        &self,
        space: Space<GENES>,
        genome: &mut Genome<GENES>,
        blind: bool,
        mut is_new: impl FnMut(Genome<GENES>) -> bool,
        random: &mut Stream,
    ) {
        for gene in 0..GENES {
            if !blind && random.random_bool(self.mutation_rate) {
                space.mutate(genome, gene, random);
            }
        }
        for _ in 0..ATTEMPTS_AT_NOVELTY {
            if is_new(*genome) {
                return;
            } else if blind {
                *genome = space.sample(random);
            } else {
                space.mutate(genome, random.random_range(0..GENES), random);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SPACE: Space<3> = Space([40, 50, 30]);
    const PEAK: Genome<3> = [31, 7, 18];

    /// One smooth hill among 60,000 genomes, a third of which are infeasible.
    #[derive(Default)]
    struct Hill {
        visited: Vec<Genome<3>>,
        best: Vec<f64>,
    }

    impl Landscape<3> for Hill {
        fn evaluate(&mut self, genomes: &[Genome<3>]) -> Result<Vec<Individual<3>>> {
            self.visited.extend(genomes);
            let score = |&genome: &Genome<3>| {
                let distance: u32 = genome.iter().zip(PEAK).map(|(a, b)| a.abs_diff(b)).sum();
                let fitness = if genome[2] < 10 { f64::NEG_INFINITY } else { -f64::from(distance) };
                Individual { genome, fitness }
            };
            Ok(genomes.iter().map(score).collect())
        }
        fn canonical(&self, genome: Genome<3>) -> Genome<3> {
            genome
        }
        fn is_known(&self, genome: Genome<3>) -> bool {
            self.visited.contains(&genome)
        }
        fn generation_done(&mut self, summary: Summary) -> Result<ControlFlow<()>> {
            self.best.push(summary.best);
            Ok(ControlFlow::Continue(()))
        }
    }

    fn climb(method: Method, mutation_rate: f64, seed: u64) -> Hill {
        let evolution = Evolution {
            method,
            population: 40,
            generations: 25,
            crossover_rate: 0.9,
            mutation_rate,
            elitism: mutation_rate > 0.0,
        };
        let mut hill = Hill::default();
        assert!(evolution.run(SPACE, &[], Seed(seed), &mut hill).unwrap().is_continue());
        assert!(hill.best.is_sorted());
        hill
    }

    #[test]
    fn guided_methods_find_a_peak_that_chance_misses() {
        let hits = |method| {
            (0..10).filter(|&seed| climb(method, 0.1, seed).visited.contains(&PEAK)).count()
        };
        for method in [Method::Ga, Method::Ecga, Method::Islands(4)] {
            assert!(hits(method) >= 9, "{method:?}");
        }
        assert!(hits(Method::Random) <= 2);
    }

    #[test]
    fn no_evaluation_is_spent_twice() {
        for (method, count) in [(Method::Ga, 1000), (Method::Exhaustive, 60_000)] {
            let visited = climb(method, 0.1, 0).visited;
            assert_eq!(
                (visited.len(), visited.iter().collect::<HashSet<_>>().len()),
                (count, count)
            );
        }
    }

    #[test]
    fn without_mutation_every_gene_comes_from_the_first_generation() {
        let visited = climb(Method::Ga, 0.0, 0).visited;
        let (founders, heirs) = visited.split_at(40);
        let inherited =
            |heir: &Genome<3>, gene: usize| founders.iter().any(|it| it[gene] == heir[gene]);
        assert!(heirs.iter().all(|heir| (0..3).all(|gene| inherited(heir, gene))));
        assert!(heirs.iter().any(|heir| !founders.contains(heir)));
    }
}
