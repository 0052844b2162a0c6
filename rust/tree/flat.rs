//! A fitted tree as plain arrays over the user's values, and routing rows through one.

use fearless_simd::{Level, Select, Simd, SimdBase, dispatch, f64x8, u64x8};

use crate::error::{Error, Result};
use crate::matrix::{Matrix, Values};
use crate::threads::Workers;
use crate::vectors;

/// Rows that are checked and routed together, while they are in the cache.
const CHUNK: usize = 256;
/// Up to this size, asking every split of eight rows at once beats following each row's path.
const SMALL_TREE: usize = 48;

/// Nodes in preorder, as scikit-learn lays them out: a leaf has children -1 and feature -2.
#[derive(Debug, Default, Clone)]
pub struct FlatTree {
    pub children_left: Vec<i64>,
    pub children_right: Vec<i64>,
    pub feature: Vec<i64>,
    pub threshold: Vec<f64>,
    pub missing_go_to_left: Vec<bool>,
    /// Whether any training row had the feature missing at this node.
    pub saw_missing: Vec<bool>,
    /// Training rows and their weights, for each node and class.
    pub counts: Vec<Vec<i64>>,
    pub weights: Vec<Vec<f64>>,
}

#[derive(Clone, Copy)]
struct Step {
    threshold: f64,
    feature: usize,
    /// For a value at most the threshold, above it, and missing.
    next: [u32; 3],
}

/// A tree whose arrays have been checked.
pub struct Router {
    steps: Vec<Step>,
    height: usize,
    features: usize,
}

impl Router {
    pub fn new(
        (left, right): (&[i64], &[i64]),
        feature: &[i64],
        threshold: &[f64],
        missing_go_to_left: &[bool],
        features: usize,
    ) -> Result<Self> {
        let corrupt =
            |why: String| Error::Data(format!("the fitted tree is corrupted: {why}; fit it again"));
        let count = left.len();
        let lengths = [right.len(), feature.len(), threshold.len(), missing_go_to_left.len()];
        if count == 0 || count > u32::MAX as usize || lengths != [count; 4] {
            return Err(corrupt("its arrays are empty or differ in length".into()));
        }
        let (mut steps, mut depths) = (Vec::with_capacity(count), vec![None; count]);
        depths[0] = Some(0);
        for at in 0..count {
            let depth = depths[at].ok_or_else(|| corrupt(format!("node {at} has no parent")))?;
            if (left[at], right[at]) == (-1, -1) {
                steps.push(Step { threshold: 0.0, feature: 0, next: [at as u32; 3] });
                continue;
            }
            for child in [left[at], right[at]] {
                let slot = usize::try_from(child).ok().and_then(|child| depths.get_mut(child));
                if slot.is_none_or(|slot| slot.replace(depth + 1).is_some()) {
                    return Err(corrupt(format!("node {at} has the impossible child {child}")));
                }
            }
            if !(0..features as i64).contains(&feature[at]) || threshold[at].is_nan() {
                let test = format!("feature {} <= {}", feature[at], threshold[at]);
                return Err(corrupt(format!("node {at} tests {test}, with {features} features")));
            }
            let missing = if missing_go_to_left[at] { left[at] } else { right[at] };
            let next = [left[at], right[at], missing].map(|child| child as u32);
            steps.push(Step { threshold: threshold[at], feature: feature[at] as usize, next });
        }
        Ok(Self { steps, height: depths.into_iter().flatten().max().unwrap_or(0), features })
    }

    /// The leaf that each row reaches.
    pub fn apply(
        &self,
        matrix: &Matrix,
        allow_missing: bool,
        workers: &Workers,
    ) -> Result<Vec<isize>> {
        if matrix.columns != self.features {
            let (columns, features) = (matrix.columns, self.features);
            return Err(Error::Data(format!(
                "X has {columns} features, but the tree has {features}"
            )));
        }
        let (mut leaves, level) = (vec![0; matrix.rows], vectors::selected()?.1);
        workers.fill(&mut leaves, 32 * CHUNK, |first, leaves| match matrix.values {
            Values::Single(it) => self.route(level, (it, matrix), allow_missing, first, leaves),
            Values::Double(it) => self.route(level, (it, matrix), allow_missing, first, leaves),
        })?;
        Ok(leaves)
    }

    fn route<T: Copy + Into<f64>>(
        &self,
        level: Level,
        (values, matrix): (&[T], &Matrix),
        allow_missing: bool,
        first: usize,
        leaves: &mut [isize],
    ) -> Result<()> {
        let (down, across) = matrix.strides();
        let check = |run: &[T]| match dispatch!(level, _ => oddities(run)) {
            (true, _) => Err(matrix.first_infinity()),
            (_, true) if !allow_missing => {
                Err(Error::Data("X contains NaN, but clusters need every value".into()))
            }
            _ => Ok(()),
        };
        if matrix.by_column {
            values.chunks(across).try_for_each(|column| check(&column[first..][..leaves.len()]))?;
        }
        for (index, leaves) in leaves.chunks_mut(CHUNK).enumerate() {
            let values = &values[(first + index * CHUNK) * down..];
            if !matrix.by_column {
                check(&values[..leaves.len() * down])?;
            }
            if self.steps.len() <= SMALL_TREE && leaves.len() == CHUNK {
                dispatch!(level, simd => self.by_splits(simd, values, (down, across), leaves));
            } else {
                self.by_paths(values, (down, across), leaves);
            }
        }
        Ok(())
    }

    /// Children come after their parents, so one pass over the splits moves every row to its leaf.
    #[inline(always)]
    fn by_splits<S: Simd, T: Copy + Into<f64>>(
        &self,
        simd: S,
        values: &[T],
        (down, across): (usize, usize),
        leaves: &mut [isize],
    ) {
        let (mut reached, mut column) = ([[0; 8]; CHUNK / 8], [[0.0; 8]; CHUNK / 8]);
        for (node, step) in (0..).zip(&self.steps).filter(|(node, step)| step.next[0] != *node) {
            let (cells, values) = (column.as_flattened_mut(), &values[step.feature * across..]);
            if down == 1 {
                cells.iter_mut().zip(values).for_each(|(cell, &value)| *cell = value.into());
            } else {
                cells
                    .iter_mut()
                    .enumerate()
                    .for_each(|(row, cell)| *cell = values[row * down].into());
            }
            let [left, right, missing] = step.next.map(|it| u64x8::splat(simd, it.into()));
            for (reached, values) in reached.iter_mut().zip(&column) {
                let (at, values) =
                    (u64x8::load_array_ref(simd, reached), f64x8::load_array_ref(simd, values));
                let above = values.simd_gt(step.threshold).select(right, missing);
                let next = values.simd_le(step.threshold).select(left, above);
                at.simd_eq(u64::from(node)).select(next, at).store_array(reached);
            }
        }
        leaves.iter_mut().zip(reached.as_flattened()).for_each(|(leaf, &at)| *leaf = at as isize);
    }

    /// Leaves point to themselves, so eight rows can descend in step without branching.
    fn by_paths<T: Copy + Into<f64>>(
        &self,
        values: &[T],
        (down, across): (usize, usize),
        leaves: &mut [isize],
    ) {
        for (group, leaves) in leaves.chunks_mut(8).enumerate() {
            for level in 1..=self.height {
                let mut moved = false;
                for (row, at) in (8 * group..).zip(leaves.iter_mut()) {
                    let step = &self.steps[*at as usize];
                    let value: f64 = values[row * down + step.feature * across].into();
                    let way = usize::from(value > step.threshold) + 2 * usize::from(value.is_nan());
                    let next = step.next[way.min(2)] as isize;
                    moved |= std::mem::replace(at, next) != next;
                }
                if level > 6 && !moved {
                    break;
                }
            }
        }
    }
}

/// Whether there is an infinity, and whether there is a NaN.
#[inline(always)]
fn oddities<T: Copy + Into<f64>>(values: &[T]) -> (bool, bool) {
    let flags = values.iter().fold(0_u64, |flags, &value| {
        let value: f64 = value.into();
        flags | u64::from(value.is_infinite()) | u64::from(value.is_nan()) << 1
    });
    (flags & 1 > 0, flags & 2 > 0)
}
