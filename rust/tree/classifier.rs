//! A whole classification fit: check the input, search, and export.

use super::colony::{Clock, Colony, Fitted, LARGEST_KEPT, Settings};
use super::export::Exporter;
use super::held_out::{HeldOut, choose_size};
use super::sample::{Sample, whole_weights};
use super::shape::Shape;
use super::stages::Search;
use super::table::Table;
use crate::error::{Result, require};
use crate::matrix::Matrix;
use crate::threads::Workers;

const MAX_CLASSES: usize = 1000;
const MAX_ROWS: usize = 100_000_000;

pub struct Labelled<'a> {
    pub matrix: Matrix<'a>,
    pub classes: &'a [u16],
    pub weights: &'a [f64],
}

pub struct Fold {
    pub train: Vec<u32>,
    pub test: Vec<u32>,
}

pub struct Classifier {
    pub settings: Settings,
    pub max_leaves: usize,
    pub penalty: f64,
    /// With any folds, they choose the number of leaves.
    pub folds: Vec<Fold>,
    /// How many held-out rows are worth one independent one.
    pub rows_per_unit: f64,
}

impl Classifier {
    pub fn fit(&self, data: &Labelled, workers: &Workers) -> Result<Fitted> {
        let (settings, penalty) = (&self.settings, self.penalty);
        let clock = &Clock::new(settings.max_time, workers);
        let classes = self.validate(data)?;
        let whole = whole_weights(data.weights);
        let mut kept: Vec<_> = (0..data.matrix.rows as u32).collect();
        kept.retain(|&row| whole[row as usize] > 0);
        let table = &Table::new(data.matrix, &kept, data.classes, workers)?;
        let sample = |rows: &[u32]| Sample::new(table, rows, &whole, settings.min_leaf);
        let largest = if self.folds.is_empty() { usize::MAX } else { LARGEST_KEPT };
        let max_leaves = self.max_leaves.min(1 << settings.max_depth.min(30)).min(largest);
        let mut search = Search::new(settings, table, max_leaves, penalty, workers)?;

        // This comes first, so that there is a tree however soon time runs out.
        let all = &sample(&kept);
        let greedy = search.seed_tree(all, clock)?;
        let folds = self.folds.iter().map(|fold| (sample(&fold.train), sample(&fold.test)));
        let validation = search.validate(folds, clock)?;
        let chosen = choose_size(&validation, self.rows_per_unit);
        let (trees, Colony { history, pheromone, .. }) =
            search.finish(all, &greedy, chosen, clock)?;

        let total = f64::from(all.weight(&all.rows));
        let exporter = Exporter { sample: all, classes, total_weight: data.weights.iter().sum() };
        let error = |at: usize| f64::from(trees[at].errors()) / total;
        let loss = |at: usize| error(at) + penalty * trees[at].leaves() as f64;
        let allowed = trees.partition_point(|tree| tree.leaves() <= chosen.unwrap_or(max_leaves));
        let best = (0..allowed).min_by(|&a, &b| loss(a).total_cmp(&loss(b))).unwrap_or(0);
        let sizes =
            workers.map(trees.len(), |at, _| Ok((exporter.export(&trees[at]), error(at))))?;
        Ok(Fitted {
            tree: sizes[best].0.clone(),
            loss: loss(best),
            sizes,
            validation: validation.iter().map(HeldOut::error).collect(),
            history,
            pheromone,
        })
    }

    /// Returns the number of classes.
    fn validate(&self, Labelled { matrix, classes, weights }: &Labelled) -> Result<usize> {
        self.settings.validate()?;
        let (rows, penalty) = (matrix.rows, self.penalty);
        require!(rows <= MAX_ROWS, "X has {rows} rows, over the limit of {MAX_ROWS}");
        require!(self.max_leaves > 0, "max_leaf_nodes must be at least 1");
        require!(
            penalty.is_finite() && penalty >= 0.0,
            "leaf_penalty must be finite and at least 0, got {penalty}"
        );
        require!(
            classes.len() == rows && weights.len() == rows,
            "need a label and a weight for each row"
        );
        for (row, weight) in weights.iter().enumerate() {
            require!(
                (0.0..1e290).contains(weight),
                "weights must be 0 to 1e290, but row {row} has {weight}"
            );
        }
        require!(
            weights.iter().any(|&weight| weight > 0.0),
            "sample weights are all zero; at least one must be positive"
        );
        for side in self.folds.iter().flat_map(|fold| [&fold.train, &fold.test]) {
            let mut seen = vec![false; rows];
            let is_new = |&row: &u32| {
                seen.get_mut(row as usize).is_some_and(|it| !std::mem::replace(it, true))
            };
            require!(side.iter().all(is_new), "cv gave a row twice, or one beyond the {rows} of X");
        }
        let count = classes.iter().max().map_or(0, |&last| usize::from(last) + 1);
        require!(count <= MAX_CLASSES, "y has {count} classes, over the limit of {MAX_CLASSES}");
        Ok(count)
    }
}
