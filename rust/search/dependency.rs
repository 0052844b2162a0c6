//! A distribution over sets, as a tree of dependencies between their items (Chow and Liu, 1968).

use fearless_simd::{Level, dispatch};
use rand::RngExt;

use crate::error::Result;
use crate::information::{overlap, x_ln_x_table};
use crate::random::Stream;
use crate::threads::Workers;

/// Finding the tree is quadratic, so beyond this many varying items they form several trees.
const LARGEST_TREE: usize = 12_000;

/// An item, which comes after its parent.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Link {
    pub item: u32,
    pub parent: Option<u32>,
    /// With the parent, in nats.
    pub information: f64,
    /// The probability of the item without its parent, and with it.
    pub chances: [f64; 2],
}

#[derive(Debug, Clone, Default)]
pub struct DependencyTree {
    pub links: Vec<Link>,
}

/// For each item, a bit for each set that holds it.
struct Holders {
    bits: Vec<u64>,
    words: usize,
    counts: Vec<usize>,
    sets: usize,
    x_ln_x: Vec<f64>,
}

impl Holders {
    #[inline(always)]
    fn shared(&self, a: usize, b: usize) -> usize {
        overlap(
            &self.bits[a * self.words..][..self.words],
            &self.bits[b * self.words..][..self.words],
        )
    }

    /// Prim's algorithm: each item with its parent and their mutual information.
    #[inline(always)]
    fn spanning_tree(
        &self,
        items: &[usize],
        workers: &Workers,
    ) -> Result<Vec<(usize, Option<usize>, f64)>> {
        let (g, sets) = (&self.x_ln_x[..], self.sets);
        let margin = |count: usize| g[count] + g[sets - count];
        let mut outside: Vec<_> = items.iter().map(|&item| (item, None, -1.0)).collect();
        let (mut tree, mut next) = (Vec::with_capacity(items.len()), 0);
        while !outside.is_empty() {
            workers.check()?;
            let (joined, parent, information): (_, _, f64) = outside.swap_remove(next);
            tree.push((joined, parent, information.max(0.0) / sets as f64));
            let (own, mut closest) = (self.counts[joined], f64::NEG_INFINITY);
            for (index, (item, parent, information)) in outside.iter_mut().enumerate() {
                let (both, other) = (self.shared(joined, *item), self.counts[*item]);
                let cells =
                    g[both] + g[own - both] + g[other - both] + g[sets + both - own - other];
                let mutual = cells + g[sets] - margin(own) - margin(other);
                if mutual > *information {
                    (*parent, *information) = (Some(joined), mutual);
                }
                if *information > closest {
                    (next, closest) = (index, *information);
                }
            }
        }
        Ok(tree)
    }
}

impl DependencyTree {
    /// Items that are drawn apart, each with its own chance.
    pub fn independent(chances: &[f64]) -> Self {
        let link =
            |(item, &chance)| Link { item, parent: None, information: 0.0, chances: [chance; 2] };
        Self { links: (0..).zip(chances).map(link).collect() }
    }

    /// The tree of greatest mutual information over `sets`. A share `smoothing` of every
    /// probability comes from `prior`, so that no item is lost for good.
    pub fn fit(
        sets: &[&[u32]],
        prior: &[f64],
        smoothing: f64,
        level: Level,
        workers: &Workers,
    ) -> Result<Self> {
        let (items, words) = (prior.len(), sets.len().div_ceil(64));
        let (mut bits, mut counts) = (vec![0; items * words], vec![0; items]);
        for (index, set) in sets.iter().enumerate() {
            for item in set.iter().map(|&item| item as usize) {
                bits[item * words + index / 64] |= 1 << (index % 64);
                counts[item] += 1;
            }
        }
        let (varying, fixed): (Vec<_>, Vec<_>) =
            (0..items).partition(|&it| counts[it] % sets.len() != 0);
        let holders =
            Holders { bits, words, counts, sets: sets.len(), x_ln_x: x_ln_x_table(sets.len()) };
        let parts: Vec<_> = varying.chunks(LARGEST_TREE).collect();
        let trees = workers.map(
            parts.len(),
            |part, workers| dispatch!(level, _ => holders.spanning_tree(parts[part], workers)),
        )?;
        let link = |(item, parent, information): (usize, Option<usize>, f64)| {
            let own = holders.counts[item];
            let shares = match parent.map(|it| (holders.shared(item, it), holders.counts[it])) {
                Some((both, parents)) => [(own - both, sets.len() - parents), (both, parents)],
                None => [(own, sets.len()); 2],
            };
            let chances = shares.map(|(hits, of)| {
                (1.0 - smoothing) * hits as f64 / of as f64 + smoothing * prior[item]
            });
            Link { item: item as u32, parent: parent.map(|it| it as u32), information, chances }
        };
        let loose = fixed.into_iter().map(|item| (item, None, 0.0));
        Ok(Self { links: trees.into_iter().flatten().chain(loose).map(link).collect() })
    }

    /// A set, in no particular order.
    pub fn sample(&self, random: &mut Stream) -> Vec<u32> {
        let (mut held, mut set) = (vec![false; self.links.len()], Vec::new());
        for link in &self.links {
            let has_parent = link.parent.is_some_and(|parent| held[parent as usize]);
            if random.random::<f64>() < link.chances[usize::from(has_parent)] {
                held[link.item as usize] = true;
                set.push(link.item);
            }
        }
        set
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Seed;

    #[test]
    fn a_chain_is_recovered_from_its_own_samples() {
        let link = |item, parent, chances| Link { item, parent, information: 0.0, chances };
        let links = vec![
            link(3, None, [0.4; 2]),
            link(0, Some(3), [0.1, 0.9]),
            link(4, Some(0), [0.8, 0.1]),
            link(1, Some(4), [0.2, 0.7]),
            link(2, None, [0.0; 2]),
        ];
        let mut random = Seed(0).stream();
        let mut draw = |tree: &DependencyTree| {
            (0..20_000).map(|_| tree.sample(&mut random)).collect::<Vec<_>>()
        };
        let sets = draw(&DependencyTree { links });
        let borrowed: Vec<_> = sets.iter().map(|set| &set[..]).collect();
        let fitted =
            DependencyTree::fit(&borrowed, &[0.5; 5], 0.0, Level::new(), &Workers::inline())
                .unwrap();

        let edges = fitted
            .links
            .iter()
            .filter_map(|it| it.parent.map(|up| (up.min(it.item), up.max(it.item))));
        assert_eq!(edges.collect::<Vec<_>>(), [(0, 3), (0, 4), (1, 4)]);
        let again = draw(&fitted);
        for (a, b) in (0..25).map(|pair| (pair / 5, pair % 5)) {
            let together = |sets: &[Vec<u32>]| {
                sets.iter().filter(|it| it.contains(&a) && it.contains(&b)).count()
            };
            assert!(together(&sets).abs_diff(together(&again)) < 300);
        }
    }
}
