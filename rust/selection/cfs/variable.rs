//! Discrete variables, and the symmetrical uncertainty between two.

use crate::information::{overlap, x_ln_x};

pub const MISSING: u16 = u16::MAX;
/// Weka treats anything below this as zero.
const SMALL: f64 = 1e-6;
/// With up to this many levels, counting bits beats visiting rows.
const FEW_LEVELS: usize = 8;

pub struct Variable {
    /// Missing values are counted as one more level, the last.
    codes: Vec<u16>,
    counts: Vec<usize>,
    shares_missing: bool,
    /// The rows of each level but the last, if there are few levels.
    members: Vec<u64>,
    /// The number of rows times the entropy, in nats.
    information: f64,
}

impl Variable {
    /// `None` for a constant, which is related to nothing.
    pub fn new(
        mut codes: Vec<u16>,
        levels: usize,
        missing_is_level: bool,
        g: &[f64],
    ) -> Option<Self> {
        let mut counts = vec![0; levels + 1];
        for code in &mut codes {
            *code = (*code).min(levels as u16);
            counts[usize::from(*code)] += 1;
        }
        if counts.contains(&codes.len()) {
            return None;
        }
        let has_missing = counts.pop_if(|missing| *missing == 0).is_none();
        let (words, mut members) = (codes.len().div_ceil(64), Vec::new());
        if counts.len() <= FEW_LEVELS {
            members.resize(counts.len() * words, 0);
            for (row, &code) in codes.iter().enumerate() {
                members[usize::from(code) * words + row / 64] |= 1 << (row % 64);
            }
            members.truncate((counts.len() - 1) * words);
        }
        let information = g[codes.len()] - counts.iter().map(|&count| g[count]).sum::<f64>();
        Some(Self {
            codes,
            counts,
            shares_missing: has_missing && !missing_is_level,
            members,
            information,
        })
    }

    /// In float32, as Weka keeps it, and 0 if negligible. `cells` is scratch space.
    #[inline(always)]
    pub fn uncertainty(&self, other: &Self, g: &[f64], cells: &mut Vec<usize>) -> f32 {
        self.tabulate(other, cells);
        let [own, others, joint] = if self.shares_missing || other.shares_missing {
            self.with_missing_shared(other, cells)
        } else {
            let joint = g[self.codes.len()] - cells.iter().map(|&count| g[count]).sum::<f64>();
            [self.information, other.information, joint]
        };
        let value = 2.0 * (own + others - joint) / (own + others);
        if own < SMALL || others < SMALL || value < SMALL { 0.0 } else { value as f32 }
    }

    /// The contingency table, row by row.
    #[inline(always)]
    fn tabulate(&self, other: &Self, cells: &mut Vec<usize>) {
        let (height, width) = (self.counts.len(), other.counts.len());
        cells.clear();
        cells.resize(height * width, 0);
        if height.max(width) > FEW_LEVELS {
            for (&a, &b) in self.codes.iter().zip(&other.codes) {
                cells[usize::from(a) * width + usize::from(b)] += 1;
            }
            return;
        }
        // The last row and column follow from the margins.
        let (words, (upper, last)) =
            (self.codes.len().div_ceil(64), cells.split_at_mut((height - 1) * width));
        last.copy_from_slice(&other.counts);
        for level in 0..height - 1 {
            let (own, mut rest) = (&self.members[level * words..][..words], self.counts[level]);
            for column in 0..width {
                let theirs = other.members.get(column * words..(column + 1) * words);
                let count = theirs.map_or(rest, |theirs| overlap(own, theirs));
                upper[level * width + column] = count;
                last[column] -= count;
                rest -= count;
            }
        }
    }

    /// Rows times entropy of each variable and of both, after sharing out the missing values.
    fn with_missing_shared(&self, other: &Self, cells: &[usize]) -> [f64; 3] {
        let [height, width] =
            [self, other].map(|it| it.counts.len() - usize::from(it.shares_missing));
        let count = |a: usize, b: usize| {
            let inside = a < self.counts.len() && b < other.counts.len();
            if inside { cells[a * other.counts.len() + b] as f64 } else { 0.0 }
        };
        let observed = [&self.counts[..height], &other.counts[..width]]
            .map(|it| it.iter().sum::<usize>() as f64);
        let (rows, both_missing) = (self.codes.len() as f64, count(height, width));
        let complete = observed[0] + observed[1] + both_missing - rows;
        let growth = if complete > 0.0 { both_missing / complete } else { 0.0 };
        // Without a complete pair to go by, the rows that lack both stay a cell of their own.
        let apart = if complete > 0.0 { 0.0 } else { x_ln_x(both_missing) };
        let (mut own, mut joint, mut columns) = (apart, apart, vec![0.0; width]);
        for a in 0..height {
            let mut row = 0.0;
            for (b, column) in columns.iter_mut().enumerate() {
                let cell = count(a, b) * (1.0 + growth)
                    + self.counts[a] as f64 / observed[0] * count(height, b)
                    + other.counts[b] as f64 / observed[1] * count(a, width);
                row += cell;
                *column += cell;
                joint += x_ln_x(cell);
            }
            own += x_ln_x(row);
        }
        let others = apart + columns.into_iter().map(x_ln_x).sum::<f64>();
        [own, others, joint].map(|sum| x_ln_x(rows) - sum)
    }
}
