//! Random streams that do not depend on the platform or on the number of threads.

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;

pub type Stream = Xoshiro256PlusPlus;

/// A node in a tree of seeds. Searches branch it by purpose, generation and individual, so no
/// draw depends on the order in which others were made.
#[derive(Debug, Clone, Copy)]
pub struct Seed(pub u64);

impl Seed {
    pub fn branch(self, index: usize) -> Self {
        use rand::Rng;
        Self(self.stream().next_u64().wrapping_add(index as u64))
    }

    pub fn stream(self) -> Stream {
        Stream::seed_from_u64(self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_through_the_tree_give_distinct_seeds() {
        let seeds: std::collections::HashSet<_> = (0..27_000)
            .map(|path| Seed(path as u64 / 900).branch(path / 30 % 30).branch(path % 30).0)
            .collect();
        assert_eq!(seeds.len(), 27_000);
    }
}
