//! How trees do on rows that they have not seen, and the size that this speaks for.

use std::ops::AddAssign;

use super::sample::Sample;
use super::shape::{Node, Shape};

/// How many standard errors beyond chance a tree must agree with the classes. On noise, the best
/// of sixteen sizes gets this far in about one fit of fourteen.
const LEAST_EVIDENCE: f64 = 2.5;

/// Sums of weight over the held-out rows of all folds.
#[derive(Debug, Clone, Copy, Default)]
pub struct HeldOut {
    pub tested: f64,
    wrong: f64,
    /// What is right beyond guessing each class as often as the tree does (Cohen's kappa).
    excess: f64,
    variance: f64,
}

impl HeldOut {
    pub fn new(tree: &[Node], test: &Sample) -> Self {
        let leaves = tree.route(test.table, &test.rows);
        let rows = || {
            test.rows.iter().zip(&leaves).map(|(&row, &leaf)| {
                let classes = [test.class(row), tree[leaf as usize].class].map(usize::from);
                (classes, f64::from(test.weights[row as usize]), test.counts[row as usize])
            })
        };
        let tested = f64::from(test.weight(&test.rows));
        let count = rows().flat_map(|(classes, ..)| classes).max().map_or(0, |last| last + 1);
        let (mut actual, mut guessed) = (vec![0.0; count], vec![0.0; count]);
        for ([class, guess], weight, _) in rows() {
            actual[class] += weight;
            guessed[guess] += weight;
        }
        let by_chance = actual.iter().zip(&guessed).map(|(a, b)| a * (b / tested)).sum::<f64>();
        let mut sums = Self { tested, ..Self::default() };
        for ([class, guess], weight, copies) in rows() {
            let expected = (actual[guess] + guessed[class] - by_chance) / tested;
            let excess = weight * (f64::from(class == guess) - expected);
            sums.wrong += weight * f64::from(class != guess);
            sums.excess += excess;
            sums.variance += excess * excess / f64::from(copies);
        }
        sums
    }

    pub fn error(&self) -> f64 {
        self.wrong / self.tested
    }

    fn beats_chance(&self) -> bool {
        // Half of the least weight is beyond the rounding that one leaf's excess amounts to.
        self.excess > LEAST_EVIDENCE * self.variance.sqrt() + 0.5
    }
}

impl AddAssign for HeldOut {
    fn add_assign(&mut self, other: Self) {
        self.tested += other.tested;
        self.wrong += other.wrong;
        self.excess += other.excess;
        self.variance += other.variance;
    }
}

/// Of the sizes that beat chance, the one with the lowest error; or else one leaf. The error alone
/// cannot tell: on noise some size is always lowest, and with uneven classes a tree that finds
/// half of the cases may err as often as one that finds none.
pub fn choose_size(by_size: &[HeldOut]) -> Option<usize> {
    let informative = (1..).zip(by_size).filter(|(_, it)| it.beats_chance());
    let best = informative.min_by(|a, b| a.1.wrong.total_cmp(&b.1.wrong));
    (!by_size.is_empty()).then(|| best.map_or(1, |(size, _)| size))
}
