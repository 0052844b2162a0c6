//! Cluster validity indices on Euclidean distances.

use fearless_simd::{Level, dispatch};

use crate::error::{Error, Result};
use crate::threads::Workers;
use crate::vectors;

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
    /// The same, one dimension after another.
    by_dimension: Vec<f64>,
    dimensions: usize,
    pub copies: Vec<f64>,
    /// All pairs, for the indices that need them.
    distances: Vec<Vec<f32>>,
    index: Index,
    level: Level,
}

/// Each point's summed distance to each cluster. A similar clustering needs only the differences.
#[derive(Debug)]
pub struct Sums {
    clusters: Vec<u16>,
    to_cluster: Vec<Vec<f64>>,
}

pub struct Verdict {
    pub loss: f64,
    /// What it cost, in histogram updates.
    pub work: usize,
    pub sums: Option<Sums>,
}

fn squared_distance(a: &[f64], b: &[f64]) -> f64 {
    let ((a_fours, a_rest), (b_fours, b_rest)) = (a.as_chunks::<4>(), b.as_chunks::<4>());
    let mut sums = [0.0; 4];
    for (a, b) in a_fours.iter().zip(b_fours) {
        (0..4).for_each(|lane| sums[lane] += (a[lane] - b[lane]).powi(2));
    }
    sums.into_iter().chain(a_rest.iter().zip(b_rest).map(|(a, b)| (a - b).powi(2))).sum()
}

#[inline(always)]
fn add<T: Copy + Into<f64>>(sums: &mut [f64], terms: &[T], times: f64) {
    sums.iter_mut().zip(terms).for_each(|(sum, &term)| *sum += times * term.into());
}

impl Points {
    pub fn new(
        coordinates: Vec<f64>,
        copies: Vec<f64>,
        index: Index,
        workers: &Workers,
    ) -> Result<Self> {
        let dimensions = coordinates.len() / copies.len();
        let (distances, level) = (Vec::new(), vectors::selected()?.1);
        let along = |dimension| coordinates[dimension..].iter().copied().step_by(dimensions);
        let by_dimension = (0..dimensions).flat_map(along).collect();
        let mut points =
            Self { coordinates, by_dimension, dimensions, copies, distances, index, level };
        if index != Index::DaviesBouldin {
            points.distances = workers.map(points.copies.len(), |own, _| {
                let squares = points.squared_distances(points.get(own));
                Ok(dispatch!(level, _ => squares.iter().map(|&it| (it as f32).sqrt()).collect()))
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

    /// From `origin` to each point.
    pub fn squared_distances(&self, origin: &[f64]) -> Vec<f64> {
        let mut squares = vec![0.0; self.copies.len()];
        dispatch!(self.level, _ => for (along, origin) in self.by_dimension.chunks(squares.len()).zip(origin) {
            squares.iter_mut().zip(along).for_each(|(sum, it)| *sum += (it - origin).powi(2));
        });
        squares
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

    /// Scores two or more clusters, none of them empty.
    pub fn judge(&self, clusters: Vec<u16>, count: usize, similar: Option<&Sums>) -> Verdict {
        let points = clusters.len();
        let (index, work, sums) = match self.index {
            Index::DaviesBouldin => {
                (self.davies_bouldin(&clusters, count), 4 * self.coordinates.len(), None)
            }
            Index::Dunn => {
                (dispatch!(self.level, _ => self.dunn(&clusters)), points.pow(2) / 6, None)
            }
            Index::Silhouette => {
                let (sums, visited) = self.sums(clusters, count, similar);
                (self.silhouette(&sums), points * (visited / 2 + 8 * count), Some(sums))
            }
        };
        Verdict { loss: self.index.signed(index), work, sums }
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

    /// The sums, and how many points had to be visited. An old cluster passes its sums to the new
    /// one that takes most of its points, and only the others are moved.
    fn sums(&self, clusters: Vec<u16>, count: usize, similar: Option<&Sums>) -> (Sums, usize) {
        let mut to_cluster = vec![vec![0.0; clusters.len()]; count];
        let mut heirs = Vec::new();
        if let Some(old) = similar {
            let mut shared = vec![vec![0; count]; old.to_cluster.len()];
            for (&old, &new) in old.clusters.iter().zip(&clusters) {
                shared[usize::from(old)][usize::from(new)] += 1;
            }
            for (sums, shared) in old.to_cluster.iter().zip(shared) {
                heirs.push((0..count).max_by_key(|&it| shared[it]).unwrap_or(0));
                add(&mut to_cluster[heirs[heirs.len() - 1]], sums, 1.0);
            }
        }
        let way = |&point: &usize| {
            (
                similar.map(|old| heirs[usize::from(old.clusters[point])]),
                usize::from(clusters[point]),
            )
        };
        let mut moved: Vec<_> =
            (0..clusters.len()).filter(|it| way(it).0 != Some(way(it).1)).collect();
        moved.sort_by_key(way);
        for points in moved.chunk_by(|a, b| way(a) == way(b)) {
            let (mut sums, (from, to)) = (vec![0.0; clusters.len()], way(&points[0]));
            dispatch!(self.level, _ => for &point in points {
                add(&mut sums, &self.distances[point], self.copies[point]);
            });
            add(&mut to_cluster[to], &sums, 1.0);
            from.into_iter().for_each(|from| add(&mut to_cluster[from], &sums, -1.0));
        }
        let visited = moved.len();
        (Sums { clusters, to_cluster }, visited)
    }

    fn silhouette(&self, Sums { clusters, to_cluster }: &Sums) -> f64 {
        let (sizes, mut nearest) =
            (self.sizes(clusters, to_cluster.len()), vec![f64::MAX; clusters.len()]);
        dispatch!(self.level, _ => for ((cluster, sums), size) in (0..).zip(to_cluster).zip(&sizes) {
            for ((nearest, sum), &own) in nearest.iter_mut().zip(sums).zip(clusters) {
                *nearest = if own != cluster && sum / size < *nearest { sum / size } else { *nearest };
            }
        });
        let width = |(point, &own): (usize, &u16)| {
            let others = sizes[usize::from(own)] - 1.0;
            let (within, nearest) =
                (to_cluster[usize::from(own)][point].max(0.0) / others, nearest[point]);
            let width = (nearest - within) / nearest.max(within);
            // A point alone in its cluster scores 0.
            if width.is_nan() { 0.0 } else { width * self.copies[point] }
        };
        clusters.iter().enumerate().map(width).sum::<f64>() / sizes.iter().sum::<f64>()
    }

    #[inline(always)]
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
