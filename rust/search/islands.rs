//! The island model: populations that evolve apart and now and then pass on their best.

use super::space::Individual;

const GENERATIONS_APART: usize = 4;

/// Sizes that differ by at most one and add up to `population`.
pub fn sizes(population: usize, islands: usize) -> Vec<usize> {
    (0..islands).map(|island| (population + island) / islands).collect()
}

/// Each island's best replaces the worst on the next island of a ring. Islands are sorted,
/// fittest first, and stay so.
pub fn migrate<const GENES: usize>(islands: &mut [Vec<Individual<GENES>>], generation: usize) {
    if islands.len() < 2 || !(generation + 1).is_multiple_of(GENERATIONS_APART) {
        return;
    }
    let mut migrants: Vec<_> = islands.iter().map(|island| island[0]).collect();
    migrants.rotate_right(1);
    for (island, migrant) in islands.iter_mut().zip(migrants) {
        island.pop();
        island.push(migrant);
        Individual::sort(island);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_best_move_one_island_along_the_ring() {
        let island = |genes: [u32; 2]| {
            genes.map(|gene| Individual { genome: [gene], fitness: gene as f64 }).to_vec()
        };
        let mut islands = [island([9, 1]), island([5, 2]), island([7, 3])];
        migrate(&mut islands, 0);
        assert_eq!(islands[0], island([9, 1]));
        migrate(&mut islands, GENERATIONS_APART - 1);
        assert_eq!(islands, [island([9, 7]), island([9, 5]), island([7, 5])]);
    }
}
