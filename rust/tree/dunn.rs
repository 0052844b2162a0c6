//! The exact Dunn index of any clustering, in memory linear in the points.

use fearless_simd::{Select, Simd, SimdBase, dispatch, f64x8};

use crate::error::{Result, require};
use crate::matrix::Matrix;
use crate::threads::Workers;
use crate::vectors;

const LANES: usize = 8;

/// Eight points: their cluster numbers, then each of their coordinates.
type Tile<'a> = &'a [[f64; LANES]];

/// The smallest distance between clusters, and the largest within one.
pub fn extreme_distances(matrix: Matrix, clusters: &[u32], workers: &Workers) -> Result<[f64; 2]> {
    require!(clusters.len() == matrix.rows, "need a cluster for each row");
    let (level, height) = (vectors::selected()?.1, matrix.columns + 1);
    let mut cells = vec![[0.0; LANES]; matrix.rows.div_ceil(LANES) * height];
    workers.fill(&mut cells, height, |first, tile| {
        // Copies of the last point fill the last tile, and change neither extreme.
        let rows: [_; LANES] =
            std::array::from_fn(|lane| (first / height * LANES + lane).min(matrix.rows - 1));
        tile[0] = rows.map(|row| clusters[row].into());
        for (column, cell) in tile[1..].iter_mut().enumerate() {
            *cell = rows.map(|row| matrix.get(row, column));
        }
        Ok(())
    })?;
    let found = workers.map(cells.len() / height, |tile, _| {
        Ok(dispatch!(level, simd => from_first(simd, &cells[tile * height..], height)))
    })?;
    let both = |[a, b]: [f64; 2], [c, d]: [f64; 2]| [a.min(c), b.max(d)];
    Ok(found.into_iter().fold([f64::INFINITY, 0.0], both).map(f64::sqrt))
}

/// The squared extremes between the first of the tiles and all of them.
#[inline(always)]
fn from_first<S: Simd>(simd: S, tiles: Tile, height: usize) -> [f64; 2] {
    let (own, zero) = (&tiles[..height], f64x8::splat(simd, 0.0));
    let (mut closest, mut widest) = (f64x8::splat(simd, f64::INFINITY), zero);
    for other in tiles.chunks_exact(height) {
        let mut sums = [zero; LANES];
        for (own, other) in own.iter().zip(other).skip(1) {
            let other = f64x8::load_array_ref(simd, other);
            for (sum, &value) in sums.iter_mut().zip(own) {
                *sum += (other - value) * (other - value);
            }
        }
        for (sum, cluster) in sums.into_iter().zip(own[0]) {
            let same = f64x8::load_array_ref(simd, &other[0]).simd_eq(cluster);
            closest = same.select(closest, closest.min(sum));
            widest = same.select(widest.max(sum), widest);
        }
    }
    [closest.reduce_min(), widest.reduce_max()]
}
