//! Genomes of a few genes, each an index into an ordered list of values.

use rand::RngExt;

use crate::random::Stream;

pub type Genome<const GENES: usize> = [u32; GENES];

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Individual<const GENES: usize> {
    pub genome: Genome<GENES>,
    /// Higher is better; negative infinity means infeasible. Never NaN.
    pub fitness: f64,
}

impl<const GENES: usize> Individual<GENES> {
    /// Fittest first, with ties settled by genome so that no order depends on chance.
    pub fn sort(individuals: &mut [Self]) {
        individuals.sort_by(|a, b| b.fitness.total_cmp(&a.fitness).then(a.genome.cmp(&b.genome)));
    }

    /// The fitter of two drawn at random.
    pub fn tournament<'a>(population: &'a [Self], random: &mut Stream) -> &'a Self {
        let mut draw = || &population[random.random_range(0..population.len())];
        let (first, second) = (draw(), draw());
        if second.fitness > first.fitness { second } else { first }
    }
}

/// The number of values of each gene, at least 1.
#[derive(Debug, Clone, Copy)]
pub struct Space<const GENES: usize>(pub [u32; GENES]);

impl<const GENES: usize> Space<GENES> {
    pub fn size(&self) -> usize {
        self.0.iter().fold(1, |size, &values| size.saturating_mul(values as usize))
    }

    /// The genomes in lexical order.
    pub fn nth(&self, mut index: usize) -> Genome<GENES> {
        let mut genome = [0; GENES];
        for (gene, &values) in genome.iter_mut().zip(&self.0).rev() {
            *gene = (index % values as usize) as u32;
            index /= values as usize;
        }
        genome
    }

    pub fn sample(&self, random: &mut Stream) -> Genome<GENES> {
        self.0.map(|values| random.random_range(0..values))
    }

    /// Moves one gene by a log-uniform step: most moves are local, but any value is in reach.
    pub fn mutate(&self, genome: &mut Genome<GENES>, gene: usize, random: &mut Stream) {
        let last = self.0[gene] - 1;
        if last == 0 {
            return;
        }
        let reach = 1 << random.random_range(0..=last.ilog2() + 1);
        let value = genome[gene];
        let other = random.random_range(value.saturating_sub(reach)..last.min(value + reach));
        genome[gene] = other + u32::from(other >= value);
    }
}
