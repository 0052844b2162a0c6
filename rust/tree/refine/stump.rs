//! The exact best single split, without sorting all the rows.
//!
//! Histograms give the score of every cut between bins, and an upper bound for the cuts inside
//! each bin. Only the rows in bins whose bound beats the best so far are sorted.

use std::cell::RefCell;

use fearless_simd::{Level, Select, Simd, SimdBase, SimdMask, dispatch, i32x16};

use super::view::{LANES, Lanes, Panel, View, add_row};
use crate::tree::sample::Sample;
use crate::tree::shape::Split;
use crate::tree::table::BINS;

const NEVER: i32 = i32::MIN / 2;

/// Scratch space, kept between calls.
pub struct Stumps {
    /// All zero between uses.
    histogram: [Lanes; BINS],
    /// Over the groups so far: the heaviest up to each bin, and from each bin on.
    up_to: [Lanes; BINS],
    from: [Lanes; BINS + 1],
    /// The score of the cut after each bin, and the bound for cuts inside it.
    after: [Lanes; BINS],
    inside: [Lanes; BINS],
}

thread_local! {
    /// On a small table, making these for each ant would cost more than using them.
    pub static STUMPS: RefCell<Box<Stumps>> = RefCell::new(Stumps::new());
}

/// Sides are scored by their heaviest group, so a score is a weight classified correctly.
pub struct Problem<'a> {
    pub sample: &'a Sample<'a>,
    pub groups: &'a [&'a [u32]],
    pub min_leaf: i32,
}

#[derive(Clone, Copy)]
struct Best {
    score: i32,
    split: Option<Split>,
}

impl Stumps {
    fn new() -> Box<Self> {
        let zeros = [Lanes::default(); BINS];
        let from = [Lanes::default(); BINS + 1];
        Box::new(Self { histogram: zeros, up_to: zeros, from, after: zeros, inside: zeros })
    }

    /// The best split and its score, if that is above `floor`, itself at least any group's weight.
    pub fn best(
        &mut self,
        level: Level,
        view: &View,
        problem: &Problem,
        floor: i32,
    ) -> Option<(Split, i32)> {
        let mut best = Best { score: floor, split: None };
        for panel in &view.panels {
            let mut hopeful = [0; BINS];
            let lanes =
                dispatch!(level, simd => self.scan(simd, panel, problem, &mut best, &mut hopeful));
            for lane in (0..panel.columns.len()).filter(|lane| lanes >> lane & 1 == 1) {
                let column = panel.columns[lane];
                let has_room = problem.sample.table.column(column).levels as usize > BINS;
                let score = best.score;
                let open =
                    |bin: usize| hopeful[bin] >> lane & 1 == 1 && self.inside[bin].0[lane] > score;
                if has_room && (0..BINS).any(open) {
                    search_bins(problem, column, open, &mut best);
                }
            }
        }
        best.split.map(|split| (split, best.score))
    }

    /// Updates `best` from the cuts between bins. Marks the lanes of each bin that could hold a
    /// better cut, and returns all such lanes.
    #[inline(always)]
    fn scan<S: Simd>(
        &mut self,
        simd: S,
        panel: &Panel,
        problem: &Problem,
        best: &mut Best,
        hopeful: &mut [u16; BINS],
    ) -> u16 {
        let (bins, never) = (panel.bin_count.min(BINS), i32x16::splat(simd, NEVER));
        for lanes in [&mut self.up_to[..bins], &mut self.after[..bins], &mut self.inside[..bins]] {
            lanes.fill(Lanes([NEVER; LANES]));
        }
        self.from[..=bins].fill(Lanes([NEVER; LANES]));
        for group in problem.groups {
            let total = self.fill(panel, group, &problem.sample.weights);
            let (mut left, mut right) = (i32x16::splat(simd, 0), i32x16::splat(simd, total));
            // Pairing this group only with earlier ones keeps the two sides' groups distinct,
            // which makes the bound tight where one class leads throughout.
            for bin in 0..bins {
                let (here, right_with_bin) =
                    (std::mem::take(&mut self.histogram[bin]).load(simd), right);
                (left, right) = (left + here, right - here);
                let (up_to, from) = (self.up_to[bin].load(simd), self.from[bin].load(simd));
                let after = (left + self.from[bin + 1].load(simd)).max(up_to + right);
                self.after[bin].store(self.after[bin].load(simd).max(after));
                let inside = (left + from).max(up_to + right_with_bin);
                self.inside[bin].store(self.inside[bin].load(simd).max(inside));
                self.up_to[bin].store(up_to.max(left));
                self.from[bin].store(from.max(right_with_bin));
            }
        }
        if problem.min_leaf > 1 {
            let counts =
                problem.groups.iter().map(|it| self.fill(panel, it, &problem.sample.counts));
            let (fewest, most) = (problem.min_leaf, counts.sum::<i32>() - problem.min_leaf);
            let mut left = i32x16::splat(simd, 0);
            for bin in 0..bins {
                let before = left;
                left += std::mem::take(&mut self.histogram[bin]).load(simd);
                let (after, inside) = (self.after[bin].load(simd), self.inside[bin].load(simd));
                self.after[bin]
                    .store((left.simd_ge(fewest) & left.simd_le(most)).select(after, never));
                self.inside[bin]
                    .store((left.simd_gt(fewest) & before.simd_lt(most)).select(inside, never));
            }
        }

        let mut highest = never;
        for after in &self.after[..bins] {
            highest = highest.max(after.load(simd));
        }
        for (lane, &column) in panel.columns.iter().enumerate() {
            if highest[lane] > best.score {
                let bin = self.after.iter().position(|after| after.0[lane] == highest[lane]);
                let cut = problem.sample.table.column(column).top_of(bin.unwrap_or(0));
                *best = Best { score: highest[lane], split: Some(Split { column, cut }) };
            }
        }
        let mut lanes = 0;
        for (hopeful, inside) in hopeful.iter_mut().zip(&self.inside[..bins]) {
            *hopeful = inside.load(simd).simd_gt(best.score).to_bitmask() as u16;
            lanes |= *hopeful;
        }
        lanes
    }

    #[inline(always)]
    fn fill(&mut self, panel: &Panel, rows: &[u32], weights: &[i32]) -> i32 {
        let (bins, width, mut total) = (&panel.bins[..], panel.columns.len(), 0);
        for &row in rows {
            let weight = weights[row as usize];
            add_row(&mut self.histogram, &bins[row as usize], width, weight);
            total += weight;
        }
        total
    }
}

/// Tries every cut inside the open bins of one column.
fn search_bins(problem: &Problem, index: u32, open: impl Fn(usize) -> bool, best: &mut Best) {
    let Problem { sample, groups, min_leaf } = *problem;
    let column = sample.table.column(index);
    // Closed bins between two open ones act as one, which is filed under the next open bin.
    let (mut slot_of, mut slots) = ([0; BINS], 0);
    for (bin, slot) in slot_of.iter_mut().enumerate() {
        *slot = 2 * slots + u16::from(open(bin));
        slots += *slot & 1;
    }
    let mut sums = vec![(0, 0); (2 * usize::from(slots) + 1) * groups.len()];
    let mut items = Vec::new();
    let (mut rights, mut most) = (vec![0; groups.len()], -min_leaf);
    for (group, rows) in groups.iter().enumerate() {
        for row in rows.iter().map(|&row| row as usize) {
            let slot = usize::from(slot_of[usize::from(column.bins[row])]);
            let (weight, count) = (sample.weights[row], sample.counts[row]);
            let sum = &mut sums[slot * groups.len() + group];
            *sum = (sum.0 + weight, sum.1 + count);
            rights[group] += weight;
            most += count;
            if slot & 1 == 1 {
                items.push((column.ranks[row], slot as u16, group as u16, weight, count));
            }
        }
    }
    items.sort_unstable_by_key(|item| item.0);

    let (mut lefts, mut on_left, mut next_slot) = (vec![0; groups.len()], 0, 0);
    for tied in items.chunk_by(|a, b| a.0 == b.0) {
        let (cut, slot) = (tied[0].0, usize::from(tied[0].1));
        let passed = sums[next_slot.min(slot) * groups.len()..slot * groups.len()].iter();
        let passed =
            passed.zip((0..groups.len()).cycle()).map(|(sum, group)| (group, sum.0, sum.1));
        for (group, weight, count) in passed.chain(tied.iter().map(|it| (it.2.into(), it.3, it.4)))
        {
            lefts[group] += weight;
            rights[group] -= weight;
            on_left += count;
        }
        next_slot = slot + 1;
        let score = lefts.iter().max().unwrap_or(&0) + rights.iter().max().unwrap_or(&0);
        if score > best.score && (min_leaf..=most).contains(&on_left) {
            *best = Best { score, split: Some(Split { column: index, cut }) };
        }
    }
}
