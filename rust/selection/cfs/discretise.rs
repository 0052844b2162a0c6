//! Supervised discretisation by minimum description length (Fayyad and Irani, 1993).
//!
//! As in Weka, the cost of naming a cut counts the distinct boundaries and not the rows, and the
//! order of the additions decides between tied cuts.

use std::f64::consts::LN_2;

use super::variable::MISSING;
use crate::error::{Error, Result};
use crate::sort::sort_positions;
use crate::threads::Workers;

pub const MAX_LEVELS: usize = 2000;

pub struct Discretiser<'a> {
    pub classes: &'a [u16],
    pub class_count: usize,
    pub x_ln_x: &'a [f64],
}

impl Discretiser<'_> {
    /// Each row's level and the number of levels. A nominal column keeps its distinct values.
    pub fn levels(
        &self,
        values: &[f64],
        nominal: bool,
        workers: &Workers,
    ) -> Result<(Vec<u16>, usize)> {
        let mut order: Vec<_> = (0..values.len() as u32).collect();
        order.retain(|&row| !values[row as usize].is_nan());
        sort_positions(values, &mut order, workers)?;
        let value = |at: usize| values[order[at] as usize];
        let mut cuts: Vec<_> = (1..order.len()).filter(|&at| value(at - 1) < value(at)).collect();
        if !nominal {
            let classes: Vec<_> = order.iter().map(|&row| self.classes[row as usize]).collect();
            cuts = self.accepted(&classes, &cuts, workers)?;
        }
        if cuts.len() >= MAX_LEVELS {
            let levels = cuts.len() + 1;
            return Err(Error::Data(format!(
                "has {levels} levels, over the limit of {MAX_LEVELS}"
            )));
        }
        let (mut levels, mut start) = (vec![MISSING; values.len()], 0);
        for (level, end) in cuts.iter().copied().chain([order.len()]).enumerate() {
            order[start..end].iter().for_each(|&row| levels[row as usize] = level as u16);
            start = end;
        }
        Ok((levels, cuts.len() + 1))
    }

    /// Of the `boundaries` between distinct values in sorted rows, those worth their description.
    fn accepted(
        &self,
        classes: &[u16],
        boundaries: &[usize],
        workers: &Workers,
    ) -> Result<Vec<usize>> {
        let mut counts = vec![0; self.class_count];
        classes.iter().for_each(|&class| counts[usize::from(class)] += 1);
        let (mut cuts, mut open) = (Vec::new(), vec![(0..classes.len(), boundaries, counts)]);
        while let Some((rows, boundaries, counts)) = open.pop() {
            workers.check()?;
            let best = self.best_cut(&classes[rows.clone()], rows.start, boundaries, counts);
            if let Some((index, [left, right])) = best {
                let cut = boundaries[index];
                cuts.push(cut);
                open.push((rows.start..cut, &boundaries[..index], left));
                open.push((cut..rows.end, &boundaries[index + 1..], right));
            }
        }
        cuts.sort_unstable();
        Ok(cuts)
    }

    /// The index of the best boundary, if it pays, and the class counts on its sides. `classes`
    /// starts at sorted row `offset`, and `all` are their counts.
    fn best_cut(
        &self,
        classes: &[u16],
        offset: usize,
        boundaries: &[usize],
        all: Vec<usize>,
    ) -> Option<(usize, [Vec<usize>; 2])> {
        let (rows, g) = (classes.len(), self.x_ln_x);
        let (present, entropy) = self.describe(&all);
        let contenders = self.contenders(classes, offset, boundaries, &all);
        let (mut left, mut right, mut moved) = (vec![0; self.class_count], all, 0);
        let mut best = (entropy, None);
        for (index, boundary) in contenders.map(|index| (index, boundaries[index] - offset)) {
            for &class in &classes[moved..boundary] {
                left[usize::from(class)] += 1;
                right[usize::from(class)] -= 1;
            }
            moved = boundary;
            let sum = left.iter().fold(0.0, |sum, &count| sum + g[count]) - g[moved];
            let sum = right.iter().fold(sum, |sum, &count| sum + g[count]) - g[rows - moved];
            let split_entropy = -sum / (rows as f64 * LN_2);
            if split_entropy < best.0 {
                best = (split_entropy, Some((index, [left.clone(), right.clone()])));
            }
        }
        let sides = best.1.as_ref()?.1.each_ref().map(|side| self.describe(side));
        let after = sides[0].0 * sides[0].1 + sides[1].0 * sides[1].1;
        // 3^k overflows from 647 classes on, by when the 2 has long ceased to matter.
        let labelling = (3_f64.powf(present) - 2.0).log2().min(present * 3_f64.log2());
        let cost = (boundaries.len() as f64).log2() + (labelling - (present * entropy - after));
        best.1.filter(|_| entropy - best.0 > cost / rows as f64)
    }

    /// The boundaries that are best but for rounding, from a running sum whose cost does not grow
    /// with the classes.
    fn contenders(
        &self,
        classes: &[u16],
        offset: usize,
        boundaries: &[usize],
        counts: &[usize],
    ) -> impl Iterator<Item = usize> + use<> {
        let (rows, g) = (classes.len(), self.x_ln_x);
        let (mut left, mut sum, mut moved) = (vec![0; self.class_count], 0.0, 0);
        let leeway = g[rows] * (rows + self.class_count) as f64 * 4.0 * f64::EPSILON;
        let (mut least, mut leaders) = (f64::MIN, Vec::new());
        for (index, boundary) in boundaries.iter().map(|it| it - offset).enumerate() {
            while moved < boundary {
                let class = usize::from(classes[moved]);
                let (before, after) = (left[class], counts[class] - left[class]);
                sum += (g[before + 1] - g[before]) - (g[after] - g[after - 1]);
                (left[class], moved) = (before + 1, moved + 1);
            }
            let purity = sum - g[moved] - g[rows - moved];
            if purity >= least {
                if purity > least + 2.0 * leeway {
                    leaders.clear();
                }
                least = least.max(purity - leeway);
                leaders.push(index);
            }
        }
        leaders.into_iter()
    }

    /// The number of classes present, and their entropy in bits.
    fn describe(&self, counts: &[usize]) -> (f64, f64) {
        let (rows, present) =
            (counts.iter().sum::<usize>(), counts.iter().filter(|&&it| it > 0).count());
        let sum = counts.iter().fold(0.0, |sum, &count| sum - self.x_ln_x[count]);
        (present as f64, (sum + self.x_ln_x[rows]) / (rows.max(1) as f64 * LN_2))
    }
}
