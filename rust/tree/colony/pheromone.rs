//! Pheromone on the edges from a parent's feature to a child's.
//!
//! The matrix is sparse: edges that no good tree has used share one background level. A dense
//! one would not fit in memory for a wide table.

use std::collections::BTreeMap;

use rand::RngExt;

use crate::random::Stream;

const LOWEST: f64 = 0.05;
const HIGHEST: f64 = 1.05;
const MIDDLE: f64 = (LOWEST + HIGHEST) / 2.0;
const ADAPTATION: f64 = 1.2;
/// The excess over the background from which a trail is always followed.
const CLEAR_TRAIL: f64 = 0.1;
const MOST_SATURATED: f64 = 0.1;

/// An edge, and a multiple of the lay rate.
pub type Deposit = ((usize, usize), f64);
type Trail = ((usize, usize), f64);

pub struct Pheromone {
    features: usize,
    pub background: f64,
    /// The edges above the background, as (parent, child).
    pub edges: BTreeMap<(usize, usize), f64>,
    pub lay_rate: f64,
    pub evaporation_rate: f64,
    /// The edges in order, each with the total excess over the background up to and including it.
    trails: Vec<Trail>,
}

impl Pheromone {
    pub fn new(features: usize) -> Self {
        let (edges, trails) = Default::default();
        Self { features, background: MIDDLE, edges, lay_rate: 0.1, evaporation_rate: 0.05, trails }
    }

    /// Evaporates, then lays on each edge its share of the lay rate.
    pub fn update(&mut self, deposits: impl Iterator<Item = Deposit>) {
        let evaporated = |level: f64| LOWEST.max(level * (1.0 - self.evaporation_rate));
        let background = evaporated(self.background);
        self.edges.retain(|_, level| {
            *level = evaporated(*level);
            *level > background + 1e-3
        });
        for (edge, share) in deposits {
            let level = self.edges.entry(edge).or_insert(background);
            *level = HIGHEST.min(*level + share * self.lay_rate);
        }
        let mut total = 0.0;
        self.trails.clear();
        self.trails.extend(self.edges.iter().map(|(&edge, level)| {
            total += level - background;
            (edge, total)
        }));
        self.background = background;
    }

    pub fn mean(&self) -> f64 {
        let excess = self.trails.last().map_or(0.0, |&(_, total)| total);
        self.background + excess / (self.features as f64).powi(2)
    }

    /// Steers the rates to keep the mean within a tenth of where it began, and few edges saturated.
    pub fn adapt(&mut self) {
        let saturated = self.edges.values().filter(|&&level| level >= HIGHEST).count();
        let too_many = saturated as f64 > MOST_SATURATED * (self.features as f64).powi(2);
        let factor = if too_many || self.mean() > 1.1 * MIDDLE {
            1.0 / ADAPTATION
        } else if self.mean() < 0.9 * MIDDLE {
            ADAPTATION
        } else {
            1.0
        };
        self.lay_rate = (self.lay_rate * factor).clamp(0.01, 0.5);
        self.evaporation_rate = (self.evaporation_rate / factor).clamp(0.01, 0.3);
    }

    /// A child feature, in proportion to the pheromone on its edge from `parent`.
    pub fn child_of(&self, parent: usize, random: &mut Stream) -> usize {
        let (_, before, through) = self.row(parent);
        let everywhere = self.background * self.features as f64;
        let on_trail = random.random::<f64>() * (everywhere + through - before) >= everywhere;
        let followed =
            if on_trail { self.draw(Some(parent), random).map(|(_, child)| child) } else { None };
        followed.unwrap_or_else(|| random.random_range(0..self.features))
    }

    /// A child feature in proportion to the excess over the background, from `parent` or from any
    /// feature. On a wide table the background outweighs all trails, so only this can see them.
    /// A faint trail is often lost.
    pub fn follow(&self, parent: Option<usize>, random: &mut Stream) -> Option<usize> {
        let edge = self.draw(parent, random)?;
        let strength = (self.edges[&edge] - self.background) / CLEAR_TRAIL;
        (random.random::<f64>() < strength).then_some(edge.1)
    }

    fn draw(&self, parent: Option<usize>, random: &mut Stream) -> Option<(usize, usize)> {
        let (edges, before, through) = match parent {
            Some(parent) => self.row(parent),
            None => (&self.trails[..], 0.0, self.trails.last()?.1),
        };
        let point = before + random.random::<f64>() * (through - before);
        let found = edges.get(edges.partition_point(|&(_, total)| total < point));
        found.map(|&(edge, _)| edge)
    }

    /// The trails from `parent`, and the running total before and after them.
    fn row(&self, parent: usize) -> (&[Trail], f64, f64) {
        let [start, end] =
            [parent, parent + 1].map(|it| self.trails.partition_point(|(edge, _)| edge.0 < it));
        let total = |count: usize| self.trails[..count].last().map_or(0.0, |&(_, total)| total);
        (&self.trails[start..end], total(start), total(end))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Seed;

    #[test]
    fn levels_stay_in_bounds_and_children_follow_them() {
        let mut pheromone = Pheromone::new(4);
        for _ in 0..200 {
            pheromone.update([((1, 2), 9.0), ((3, 0), 9.0)].into_iter());
        }
        assert_eq!((pheromone.background, pheromone.edges[&(1, 2)]), (LOWEST, HIGHEST));
        let mut random = Seed(0).stream();
        let hits = (0..12_000).filter(|_| pheromone.child_of(1, &mut random) == 2).count();
        assert!(hits.abs_diff(10_500) < 150, "{hits}");
        assert_eq!(pheromone.follow(Some(0), &mut random), None);
    }

    #[test]
    fn adapting_holds_the_mean() {
        for share in [0.05, 2.0] {
            let mut pheromone = Pheromone::new(4);
            let mut means = Vec::new();
            for _ in 0..600 {
                pheromone.update((0..16).map(|edge| ((edge / 4, edge % 4), share)));
                pheromone.adapt();
                means.push(pheromone.mean());
            }
            let mean = means[100..].iter().sum::<f64>() / 500.0;
            assert!((mean - MIDDLE).abs() < 0.1, "{mean}");
        }
    }
}
