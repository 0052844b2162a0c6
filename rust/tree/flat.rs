//! A fitted tree as plain arrays over the user's values, and routing rows through one.

use crate::error::{Error, Result};
use crate::matrix::{Matrix, Values};
use crate::threads::Workers;

/// Rows that are checked and routed together, while they are in the cache.
const CHUNK: usize = 512;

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
    pub fn apply(&self, matrix: &Matrix, workers: &Workers) -> Result<Vec<isize>> {
        if matrix.columns != self.features {
            let (columns, features) = (matrix.columns, self.features);
            return Err(Error::Data(format!(
                "X has {columns} features, but the tree has {features}"
            )));
        }
        let mut leaves = vec![0; matrix.rows];
        workers.fill(&mut leaves, 16 * CHUNK, |first, leaves| {
            for (index, leaves) in leaves.chunks_mut(CHUNK).enumerate() {
                let first = first + index * CHUNK;
                let finite = match matrix.values {
                    Values::Single(values) => self.route(values, matrix, first, leaves),
                    Values::Double(values) => self.route(values, matrix, first, leaves),
                };
                if !finite {
                    return Err(matrix.first_infinity());
                }
            }
            Ok(())
        })?;
        Ok(leaves)
    }

    /// Tells whether the rows were free of infinities.
    fn route<T: Copy + Into<f64>>(
        &self,
        values: &[T],
        matrix: &Matrix,
        first: usize,
        leaves: &mut [isize],
    ) -> bool {
        let (down, across) = matrix.strides();
        let infinite = |run: &[T]| run.iter().fold(false, |any, &it| any | it.into().is_infinite());
        let any_infinite = if matrix.by_column {
            values.chunks(across).any(|column| infinite(&column[first..][..leaves.len()]))
        } else {
            infinite(&values[first * down..][..leaves.len() * down])
        };
        // Leaves point to themselves, so eight rows can descend in step without branching.
        for (group, leaves) in leaves.chunks_mut(8).enumerate() {
            let start = (first + 8 * group) * down;
            for level in 1..=self.height {
                let mut moved = false;
                for (row, at) in leaves.iter_mut().enumerate() {
                    let step = &self.steps[*at as usize];
                    let value: f64 = values[start + row * down + step.feature * across].into();
                    let way = usize::from(value > step.threshold) + 2 * usize::from(value.is_nan());
                    let next = step.next[way.min(2)] as isize;
                    moved |= std::mem::replace(at, next) != next;
                }
                if level > 6 && !moved {
                    break;
                }
            }
        }
        !any_infinite
    }
}
