//! Cluster validity indices on Euclidean distances.

use crate::error::{Error, Result};
use crate::threads::Workers;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Index {
    DaviesBouldin,
    Silhouette,
    Dunn,
}

impl Index {
    pub fn named(name: &str) -> Result<Self> {
        match name {
            "davies_bouldin" => Ok(Self::DaviesBouldin),
            "silhouette" => Ok(Self::Silhouette),
            "dunn" => Ok(Self::Dunn),
            _ => Err(Error::Parameter(format!("there is no validity index {name:?}"))),
        }
    }

    /// Converts between the index and a loss, which is lower when better.
    pub fn signed(self, value: f64) -> f64 {
        if self == Self::DaviesBouldin { value } else { -value }
    }
}

/// Distinct points, each standing for a number of copies.
pub struct Points {
    coordinates: Vec<f64>,
    dimensions: usize,
    pub copies: Vec<f64>,
    /// All pairs, for the indices that need them.
    distances: Vec<Vec<f32>>,
    index: Index,
}

pub fn squared_distance(a: &[f64], b: &[f64]) -> f64 {
    let ((a_fours, a_rest), (b_fours, b_rest)) = (a.as_chunks::<4>(), b.as_chunks::<4>());
    let mut sums = [0.0; 4];
    for (a, b) in a_fours.iter().zip(b_fours) {
        (0..4).for_each(|lane| sums[lane] += (a[lane] - b[lane]).powi(2));
    }
    sums.into_iter().chain(a_rest.iter().zip(b_rest).map(|(a, b)| (a - b).powi(2))).sum()
}

impl Points {
    pub fn new(
        coordinates: Vec<f64>,
        copies: Vec<f64>,
        index: Index,
        workers: &Workers,
    ) -> Result<Self> {
        let dimensions = coordinates.len() / copies.len();
        let mut points = Self { coordinates, dimensions, copies, distances: Vec::new(), index };
        if index != Index::DaviesBouldin {
            points.distances = workers.map(points.copies.len(), |own, _| {
                Ok(points
                    .iter()
                    .map(|other| squared_distance(points.get(own), other).sqrt() as f32)
                    .collect())
            })?;
        }
        Ok(points)
    }

    pub fn get(&self, point: usize) -> &[f64] {
        &self.coordinates[point * self.dimensions..][..self.dimensions]
    }

    pub fn iter(&self) -> impl Iterator<Item = &[f64]> {
        self.coordinates.chunks_exact(self.dimensions)
    }

    /// The cost of scoring one clustering, in histogram updates.
    pub fn work(&self) -> usize {
        self.distances.len().pow(2) / 3 + 4 * self.coordinates.len()
    }

    fn sizes(&self, clusters: &[u16], count: usize) -> Vec<f64> {
        let mut sizes = vec![0.0; count];
        clusters
            .iter()
            .zip(&self.copies)
            .for_each(|(&it, copies)| sizes[usize::from(it)] += copies);
        sizes
    }

    /// The centre of an empty cluster is the origin.
    pub fn centres(&self, clusters: &[u16], count: usize) -> Vec<Vec<f64>> {
        let (sizes, mut centres) =
            (self.sizes(clusters, count), vec![vec![0.0; self.dimensions]; count]);
        for ((point, &cluster), copies) in self.iter().zip(clusters).zip(&self.copies) {
            let share = copies / sizes[usize::from(cluster)];
            centres[usize::from(cluster)]
                .iter_mut()
                .zip(point)
                .for_each(|(sum, it)| *sum += share * it);
        }
        centres
    }

    /// The loss of a clustering into two or more clusters, none of them empty.
    pub fn loss(&self, clusters: &[u16], count: usize) -> f64 {
        self.index.signed(match self.index {
            Index::DaviesBouldin => self.davies_bouldin(clusters, count),
            Index::Silhouette => self.silhouette(clusters, count),
            Index::Dunn => self.dunn(clusters),
        })
    }

    fn davies_bouldin(&self, clusters: &[u16], count: usize) -> f64 {
        let (centres, sizes) = (self.centres(clusters, count), self.sizes(clusters, count));
        let mut spreads = vec![0.0; count];
        for ((point, &cluster), copies) in self.iter().zip(clusters).zip(&self.copies) {
            let cluster = usize::from(cluster);
            spreads[cluster] +=
                copies * squared_distance(point, &centres[cluster]).sqrt() / sizes[cluster];
        }
        let likeness = |a: usize, b: usize| {
            (spreads[a] + spreads[b])
                / squared_distance(&centres[a], &centres[b]).sqrt().max(1e-300)
        };
        let worst = |a| (0..count).filter(|&b| b != a).map(|b| likeness(a, b)).fold(0.0, f64::max);
        (0..count).map(worst).sum::<f64>() / count as f64
    }

    fn silhouette(&self, clusters: &[u16], count: usize) -> f64 {
        let sizes = self.sizes(clusters, count);
        let mut sums = vec![vec![0.0_f32; clusters.len()]; count];
        for ((distances, &cluster), &copies) in
            self.distances.iter().zip(clusters).zip(&self.copies)
        {
            let pairs = sums[usize::from(cluster)].iter_mut().zip(distances);
            pairs.for_each(|(sum, distance)| *sum += copies as f32 * distance);
        }
        let width = |(point, &own): (usize, &u16)| {
            let own = usize::from(own);
            let within = f64::from(sums[own][point]) / (sizes[own] - 1.0);
            let others = (0..count).filter(|&other| other != own);
            let nearest =
                others.map(|it| f64::from(sums[it][point]) / sizes[it]).fold(f64::MAX, f64::min);
            let width = (nearest - within) / nearest.max(within);
            // A point alone in its cluster scores 0.
            if width.is_nan() { 0.0 } else { width * self.copies[point] }
        };
        clusters.iter().enumerate().map(width).sum::<f64>() / sizes.iter().sum::<f64>()
    }

    fn dunn(&self, clusters: &[u16]) -> f64 {
        // Non-negative floats order as their bits do, and integer extremes vectorise.
        let (mut closest, mut widest) = (i32::MAX, 0);
        for (point, (distances, own)) in self.distances.iter().zip(clusters).enumerate() {
            for (distance, other) in distances[..point].iter().zip(clusters) {
                let (bits, same) = (distance.to_bits() as i32, -i32::from(own == other));
                closest = closest.min(bits | (same & i32::MAX));
                widest = widest.max(bits & same);
            }
        }
        let [closest, widest] =
            [closest, widest].map(|bits| f64::from(f32::from_bits(bits as u32)));
        closest / widest.max(f64::MIN_POSITIVE.sqrt())
    }
}
