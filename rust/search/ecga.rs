//! The extended compact GA (Harik, 1999): crossover along groups of bits that it learns.
//!
//! Genes are Gray-coded. Groups of bits merge greedily for as long as that shortens the
//! description of the selected genomes plus the model; children then draw each group whole.

use rand::RngExt;

use super::space::{Genome, Individual, Space};
use crate::random::Stream;

/// A genome as bits, or a set of bit positions.
type Code = u128;

pub struct Model<const GENES: usize> {
    space: Space<GENES>,
    selected: Vec<Code>,
    groups: Vec<Code>,
}

impl<const GENES: usize> Model<GENES> {
    pub fn fit(space: Space<GENES>, population: &[Individual<GENES>], random: &mut Stream) -> Self {
        const { assert!(32 * GENES <= Code::BITS as usize) };
        let winners = population.iter().map(|_| Individual::tournament(population, random));
        let selected: Vec<_> = winners.map(|winner| encode(space, winner.genome)).collect();
        Self { space, groups: learn_groups(&selected), selected }
    }

    pub fn sample(&self, random: &mut Stream) -> Genome<GENES> {
        let mut donor = || self.selected[random.random_range(0..self.selected.len())];
        // Bits in no group are the same in every donor.
        let code = self.groups.iter().fold(donor(), |code, group| code & !group | donor() & group);
        decode(self.space, code)
    }
}

fn width(values: u32) -> u32 {
    values.next_power_of_two().ilog2()
}

/// Values are spread evenly over the codes of their width, so that every code is a valid genome.
fn encode<const GENES: usize>(space: Space<GENES>, genome: Genome<GENES>) -> Code {
    genome.iter().zip(space.0).fold(0, |code, (&gene, values)| {
        let spread = (u64::from(gene) << width(values)).div_ceil(values.into());
        code << 32 | Code::from(spread ^ spread >> 1)
    })
}

fn decode<const GENES: usize>(space: Space<GENES>, code: Code) -> Genome<GENES> {
    std::array::from_fn(|gene| {
        let gray = (code >> (32 * (GENES - 1 - gene))) as u32;
        let spread = [1, 2, 4, 8, 16].into_iter().fold(gray, |bits, shift| bits ^ bits >> shift);
        ((u64::from(spread) * u64::from(space.0[gene])) >> width(space.0[gene])) as u32
    })
}

/// The bits needed for a group's frequency table and for the codes under it.
fn description_length(codes: &[Code], group: Code) -> f64 {
    let count = codes.len() as f64;
    let mut patterns: Vec<_> = codes.iter().map(|code| code & group).collect();
    patterns.sort_unstable();
    let repeats = patterns.chunk_by(|a, b| a == b).map(|run| run.len() as f64);
    let table = (count + 1.0).log2() * (f64::from(group.count_ones()).exp2() - 1.0);
    table + repeats.map(|repeats| repeats * (count / repeats).log2()).sum::<f64>()
}

fn learn_groups(codes: &[Code]) -> Vec<Code> {
    let varying = codes.iter().fold(0, |varying, code| varying | code ^ codes[0]);
    let bits = (0..Code::BITS).map(|bit| 1 << bit);
    let mut groups: Vec<Code> = bits.filter(|bit| varying & bit != 0).collect();
    let mut known = std::collections::HashMap::new();
    let mut length =
        |group| *known.entry(group).or_insert_with(|| description_length(codes, group));
    loop {
        let mut best = (0.0, None);
        for (second, &b) in groups.iter().enumerate() {
            for (first, &a) in groups[..second].iter().enumerate() {
                let saving = length(a) + length(b) - length(a | b);
                if saving > best.0 {
                    best = (saving, Some((first, second)));
                }
            }
        }
        let Some((first, second)) = best.1 else { return groups };
        groups[first] |= groups[second];
        groups.remove(second);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Seed;

    #[test]
    fn every_genome_survives_coding() {
        let space = Space([1, 5, 8, 37]);
        for genome in (0..space.size()).map(|index| space.nth(index)) {
            assert_eq!(decode(space, encode(space, genome)), genome);
        }
    }

    #[test]
    fn only_bits_that_vary_together_are_grouped() {
        let mut random = Seed(0).stream();
        let planted: [Code; 3] = [0b0000_1001, 0b0000_0010, 0b0111_0000];
        let mut code = || planted.iter().filter(|_| random.random()).sum::<Code>() | 0b100;
        let codes: Vec<_> = (0..500).map(|_| code()).collect();
        assert_eq!(learn_groups(&codes), planted);
    }
}
