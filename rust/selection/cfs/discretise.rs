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
        let (mut cuts, mut open) = (Vec::new(), vec![(0..classes.len(), boundaries)]);
        while let Some((rows, boundaries)) = open.pop() {
            workers.check()?;
            if let Some(index) = self.best_cut(&classes[rows.clone()], rows.start, boundaries) {
                let cut = boundaries[index];
                cuts.push(cut);
                open.push((rows.start..cut, &boundaries[..index]));
                open.push((cut..rows.end, &boundaries[index + 1..]));
            }
        }
        cuts.sort_unstable();
        Ok(cuts)
    }

    /// The index of the best boundary, if it pays. `classes` starts at sorted row `offset`.
    fn best_cut(&self, classes: &[u16], offset: usize, boundaries: &[usize]) -> Option<usize> {
        let (rows, g) = (classes.len(), self.x_ln_x);
        let counted = |classes: &[u16]| {
            let mut counts = vec![0; self.class_count];
            classes.iter().for_each(|&class| counts[usize::from(class)] += 1);
            counts
        };
        let all = counted(classes);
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
                best = (split_entropy, Some(index));
            }
        }
        let (left, right) = classes.split_at(boundaries[best.1?] - offset);
        let sides = [left, right].map(|side| self.describe(&counted(side)));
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
        let (mut left, mut sum) = (vec![0; self.class_count], 0.0);
        let cross = |&class: &u16| {
            let (count, all) = (&mut left[usize::from(class)], counts[usize::from(class)]);
            sum += (g[*count + 1] - g[*count]) - (g[all - *count] - g[all - *count - 1]);
            *count += 1;
            sum
        };
        let sums: Vec<_> = classes.iter().map(cross).collect();
        let purity = |moved: usize| sums[moved - 1] - g[moved] - g[rows - moved];
        let purities: Vec<_> = boundaries.iter().map(|it| purity(it - offset)).collect();
        let highest = purities.iter().fold(f64::MIN, |max, &it| if it > max { it } else { max });
        let least = highest - g[rows] * (rows + self.class_count) as f64 * 4.0 * f64::EPSILON;
        (0..boundaries.len()).filter(move |&index| purities[index] >= least)
    }

    /// The number of classes present, and their entropy in bits.
    fn describe(&self, counts: &[usize]) -> (f64, f64) {
        let (rows, present) =
            (counts.iter().sum::<usize>(), counts.iter().filter(|&&it| it > 0).count());
        let sum = counts.iter().fold(0.0, |sum, &count| sum - self.x_ln_x[count]);
        (present as f64, (sum + self.x_ln_x[rows]) / (rows.max(1) as f64 * LN_2))
    }
}
