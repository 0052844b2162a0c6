//! How trees do on rows that they have not seen, and the size that this speaks for.

use super::sample::Sample;
use super::shape::{Node, Shape};

/// How many standard errors beyond chance a tree must agree with the classes. Each size is one
/// more try, so larger trees need more: from 2 for one split to 3 for sixteen.
fn least_evidence(leaves: usize) -> f64 {
    2.0 + ((leaves - 1).max(1) as f64).log2() / 4.0
}

/// Weights of the held-out rows of one class, over all folds.
#[derive(Debug, Clone, Copy, Default)]
struct ClassSums {
    actual: f64,
    squares: f64,
    found: f64,
    /// Of the rows of any class that were given this one.
    guessed: f64,
}

#[derive(Debug, Clone, Default)]
pub struct HeldOut(Vec<ClassSums>);

impl HeldOut {
    pub fn add(&mut self, tree: &[Node], test: &Sample) {
        for (&row, leaf) in test.rows.iter().zip(tree.route(test.table, &test.rows)) {
            let [class, guess] = [test.class(row), tree[leaf as usize].class].map(usize::from);
            let weight = f64::from(test.weights[row as usize]);
            self.0.resize(self.0.len().max(class.max(guess) + 1), ClassSums::default());
            self.0[class].actual += weight;
            self.0[class].squares += weight * weight / f64::from(test.counts[row as usize]);
            self.0[class].found += weight * f64::from(class == guess);
            self.0[guess].guessed += weight;
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn error(&self) -> f64 {
        self.sum(|it| it.actual - it.found) / self.sum(|it| it.actual)
    }

    fn sum(&self, term: impl Fn(&ClassSums) -> f64) -> f64 {
        self.0.iter().map(term).sum()
    }

    /// The test of Cohen's kappa: chance is guessing each class as often as the tree does.
    fn beats_chance(&self, standard_errors: f64) -> bool {
        let total = self.sum(|it| it.actual);
        let over_classes = |term: &dyn Fn(f64, f64, f64) -> f64| {
            self.sum(|it| term(it.actual / total, it.guessed / total, it.squares / total / total))
        };
        let (agreement, square) =
            (over_classes(&|p, q, _| p * q), over_classes(&|p, q, _| p * p * q));
        let variance = over_classes(&|p, q, rows| {
            rows * (q * (1.0 - 2.0 * p) + square - (q - agreement).powi(2))
        });
        // One leaf has neither an excess nor a variance, but for rounding.
        1.0 - self.error() - agreement > standard_errors * variance.max(1e-18).sqrt()
    }
}

/// Of the sizes that beat chance, the one with the lowest error; or else one leaf. The error alone
/// cannot tell: on noise some size is always lowest, and with uneven classes a tree that finds
/// half of the cases may err as often as one that finds none.
/// `alike` rows are together worth one independent row.
pub fn choose_size(by_size: &[HeldOut], alike: f64) -> Option<usize> {
    let informative = (1..)
        .zip(by_size)
        .filter(|(size, it)| it.beats_chance(least_evidence(*size) * alike.sqrt()));
    let best = informative.min_by(|a, b| a.1.error().total_cmp(&b.1.error()));
    (!by_size.is_empty()).then(|| best.map_or(1, |(size, _)| size))
}
