//! Fitting trees, and routing rows through one.

use std::time::Duration;

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;

use super::matrix::Floats;
use super::threads;
use crate::random::Seed;
use crate::threads::Workers;
use crate::tree::{
    Algorithm, Classifier, Clusterer, Effort, Fitted, FlatTree, Fold, Index, Labelled, MAX_DEPTH,
    Record, Router, Settings, extreme_distances,
};

/// `evomark.tree._base.ColonySettings`.
#[derive(FromPyObject)]
pub struct ColonySettings {
    paper: bool,
    max_depth: Option<usize>,
    min_leaf: i32,
    use_pheromone: bool,
    population: Option<usize>,
    iterations: Option<usize>,
    until_time: bool,
    seconds: Option<f64>,
    seed: u64,
    n_jobs: Option<i64>,
}

impl From<&ColonySettings> for Settings {
    fn from(it: &ColonySettings) -> Self {
        let open_ended = if it.until_time { Effort::UntilTime } else { Effort::Auto };
        Self {
            algorithm: if it.paper { Algorithm::Paper } else { Algorithm::Refined },
            max_depth: it.max_depth.unwrap_or(MAX_DEPTH),
            min_leaf: it.min_leaf,
            use_pheromone: it.use_pheromone,
            population: it.population,
            effort: it.iterations.map_or(open_ended, Effort::Iterations),
            max_time: it.seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()),
            seed: Seed(it.seed),
        }
    }
}

#[derive(IntoPyObject)]
struct TreeRecord {
    children_left: Vec<i64>,
    children_right: Vec<i64>,
    feature: Vec<i64>,
    threshold: Vec<f64>,
    missing_go_to_left: Vec<bool>,
    saw_missing: Vec<bool>,
    counts: Vec<Vec<i64>>,
    value: Vec<Vec<f64>>,
}

impl From<FlatTree> for TreeRecord {
    fn from(it: FlatTree) -> Self {
        Self {
            children_left: it.children_left,
            children_right: it.children_right,
            feature: it.feature,
            threshold: it.threshold,
            missing_go_to_left: it.missing_go_to_left,
            saw_missing: it.saw_missing,
            counts: it.counts,
            value: it.weights,
        }
    }
}

#[derive(IntoPyObject)]
pub struct FittedRecord {
    tree: TreeRecord,
    loss: f64,
    sizes: Vec<(TreeRecord, f64)>,
    validation: Vec<f64>,
    history: Vec<(f64, f64, f64, usize, f64, f64, f64)>,
    background: f64,
    trails: Vec<(usize, usize, f64)>,
}

impl From<Fitted> for FittedRecord {
    fn from(it: Fitted) -> Self {
        let step = |it: &Record| {
            (
                it.seconds,
                it.best,
                it.mean,
                it.leaves,
                it.pheromone,
                it.lay_rate,
                it.evaporation_rate,
            )
        };
        Self {
            tree: it.tree.into(),
            loss: it.loss,
            sizes: it.sizes.into_iter().map(|(tree, score)| (tree.into(), score)).collect(),
            validation: it.validation,
            history: it.history.iter().map(step).collect(),
            background: it.pheromone.background,
            trails: it
                .pheromone
                .edges
                .iter()
                .map(|(&(from, to), &level)| (from, to, level))
                .collect(),
        }
    }
}

type Rows<'py> = PyReadonlyArray1<'py, u32>;

#[pyfunction]
pub fn fit_classifier_tree(
    py: Python,
    settings: ColonySettings,
    data: (Floats, PyReadonlyArray1<u16>, PyReadonlyArray1<f64>),
    max_leaves: Option<usize>,
    penalty: f64,
    validation: (Vec<(Rows, Rows)>, f64),
    on_step: Option<Py<PyAny>>,
) -> PyResult<FittedRecord> {
    let (matrix, classes, weights) = (data.0.matrix()?, data.1.as_slice()?, data.2.as_slice()?);
    let fold = |(train, test): &(Rows, Rows)| Fold {
        train: train.as_array().to_vec(),
        test: test.as_array().to_vec(),
    };
    let classifier = Classifier {
        settings: (&settings).into(),
        max_leaves: max_leaves.unwrap_or(usize::MAX),
        penalty,
        folds: validation.0.iter().map(fold).collect(),
        rows_per_unit: validation.1,
    };
    let fitted = threads::run(py, settings.n_jobs, Duration::MAX, on_step.as_ref(), |workers| {
        classifier.fit(&Labelled { matrix, classes, weights }, workers)
    })?;
    Ok(fitted?.into())
}

#[pyfunction]
pub fn fit_cluster_tree(
    py: Python,
    settings: ColonySettings,
    data: (Floats, Vec<f64>, Vec<f64>),
    clusters: (usize, usize),
    index: &str,
    on_step: Option<Py<PyAny>>,
) -> PyResult<FittedRecord> {
    let clusterer =
        Clusterer { settings: (&settings).into(), clusters, index: Index::named(index)? };
    let (matrix, centres, scales) = (data.0.matrix()?, &data.1, &data.2);
    let fitted = threads::run(py, settings.n_jobs, Duration::MAX, on_step.as_ref(), |workers| {
        clusterer.fit(matrix, centres, scales, workers)
    })?;
    Ok(fitted?.into())
}

/// The smallest distance between clusters, and the largest within one.
#[pyfunction]
pub fn cluster_distances(
    py: Python,
    table: Floats,
    clusters: Rows,
    n_jobs: Option<i64>,
) -> PyResult<[f64; 2]> {
    let (matrix, clusters) = (table.matrix()?, clusters.as_slice()?);
    let terms = (matrix.rows * matrix.columns).saturating_mul(matrix.rows) as u64;
    let job = |workers: &Workers| extreme_distances(matrix, clusters, workers);
    Ok(threads::run(py, n_jobs, Duration::from_nanos(terms / 20), None, job)??)
}

/// `evomark.tree.Tree`.
#[derive(FromPyObject)]
pub struct TreeArrays<'py> {
    children_left: PyReadonlyArray1<'py, i64>,
    children_right: PyReadonlyArray1<'py, i64>,
    feature: PyReadonlyArray1<'py, i64>,
    threshold: PyReadonlyArray1<'py, f64>,
    missing_go_to_left: PyReadonlyArray1<'py, bool>,
}

#[pyfunction]
pub fn apply_tree<'py>(
    py: Python<'py>,
    tree: TreeArrays,
    table: Floats,
    allow_missing: bool,
    n_jobs: Option<i64>,
) -> PyResult<Bound<'py, PyArray1<isize>>> {
    let matrix = table.matrix()?;
    let router = Router::new(
        (tree.children_left.as_slice()?, tree.children_right.as_slice()?),
        tree.feature.as_slice()?,
        tree.threshold.as_slice()?,
        tree.missing_go_to_left.as_slice()?,
        matrix.columns,
    )?;
    let estimate = Duration::from_nanos((matrix.rows * (matrix.columns / 4 + 6)) as u64);
    let leaves = threads::run(py, n_jobs, estimate, None, |workers| {
        router.apply(&matrix, allow_missing, workers)
    })?;
    Ok(leaves?.into_pyarray(py))
}
