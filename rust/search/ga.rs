//! The classical genetic algorithm's way to breed: selection, then crossover or reproduction.

use rand::RngExt;

use super::space::{Genome, Individual};
use crate::random::Stream;

/// With probability `crossover_rate`, each gene comes from either of two parents; otherwise the
/// child is a copy of one.
pub fn breed<const GENES: usize>(
    population: &[Individual<GENES>],
    crossover_rate: f64,
    random: &mut Stream,
) -> Genome<GENES> {
    let first = Individual::tournament(population, random).genome;
    if !random.random_bool(crossover_rate) {
        return first;
    }
    let second = Individual::tournament(population, random).genome;
    std::array::from_fn(|gene| if random.random() { first[gene] } else { second[gene] })
}
