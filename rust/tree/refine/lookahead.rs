//! The depth-2 solver: the split whose two sides have the best splits of their own.
//!
//! Rows are rebinned at the values of a random few, so resolution follows the node and differs
//! from ant to ant. For one top column, rows then cross from right to left a bin at a time, and
//! after each bin every second split is scored from the running histograms.

use fearless_simd::{Level, Select, Simd, SimdBase, dispatch, i32x16, u8x16, u8x64};
use rand::seq::IndexedRandom;

use super::view::{LANES, Lanes, View, add_row};
use crate::random::Stream;
use crate::tree::sample::Sample;
use crate::tree::shape::Split;

const MAX_BINS: usize = 64;
type Histogram = [Lanes; MAX_BINS];

struct Rebinned {
    width: usize,
    /// The original bins at which the new ones end, rising in each lane.
    tops: Vec<[u8; LANES]>,
    bins: Vec<[u8; LANES]>,
    /// For each channel, the sums up to each bin over all rows.
    cumulative: Vec<Histogram>,
}

/// A node's rows. There is a channel for each class present, and one for counts if leaves have a
/// minimum size.
pub struct Lookahead<'a> {
    sample: &'a Sample<'a>,
    view: &'a View,
    level: Level,
    /// Each row's channel, weight and count.
    rows: Vec<(usize, i32, i32)>,
    classes: usize,
    totals: Vec<i32>,
    bin_count: usize,
    panels: Vec<Rebinned>,
}

impl<'a> Lookahead<'a> {
    pub fn new(
        level: Level,
        sample: &'a Sample<'a>,
        view: &'a View,
        rows: &[u32],
        focus: &[u32],
        random: &mut Stream,
    ) -> Self {
        let groups: Vec<_> = sample.by_class(rows).collect();
        // Balances the cost of scoring, which is quadratic in bins, against that of counting.
        let bin_count =
            (6 * rows.len() / groups.len()).isqrt().clamp(10, MAX_BINS).min(rows.len() + 1);
        // Half of the other marks go to the classes in turn, so that small ones are resolved too.
        let pool = |mark: usize| {
            if mark.is_multiple_of(2) { rows } else { groups[mark / 2 % groups.len()] }
        };
        let marks: Vec<_> = if rows.len() < bin_count {
            rows.to_vec()
        } else {
            let drawn = (0..).filter_map(|mark| pool(mark).choose(random));
            focus.iter().take(2 * bin_count / 3).chain(drawn).take(bin_count - 1).copied().collect()
        };
        let mut totals: Vec<_> = groups.iter().map(|group| sample.weight(group)).collect();
        totals.extend((sample.min_leaf > 1).then(|| sample.count(rows)));
        let described = groups.iter().enumerate().flat_map(|(channel, group)| {
            group.iter().map(move |&row| {
                (channel, sample.weights[row as usize], sample.counts[row as usize])
            })
        });
        let mut this = Self {
            sample,
            view,
            level,
            rows: described.collect(),
            classes: groups.len(),
            totals,
            bin_count,
            panels: Vec::new(),
        };
        dispatch!(level, simd => this.rebin(simd, rows, &marks));
        this
    }

    /// The cost of one call to [`Self::best_cut`], in histogram updates.
    pub fn work(&self) -> usize {
        let scoring = 4 * self.bin_count.pow(2) * self.totals.len() * self.panels.len();
        self.rows.len() * (self.view.width() + 6) + scoring
    }

    #[inline(always)]
    fn rebin<S: Simd>(&mut self, simd: S, rows: &[u32], marks: &[u32]) {
        for panel in &self.view.panels {
            let mut tops: Vec<u8x16<S>> = Vec::with_capacity(marks.len());
            for &mark in marks {
                // An insertion sort of all lanes at once.
                let mut carried = u8x16::load_array(simd, panel.bins[mark as usize]);
                for top in &mut tops {
                    (*top, carried) = (top.min(carried), top.max(carried));
                }
                tops.push(carried);
            }
            let tops: Vec<_> = tops.iter().map(|top| top.to_array()).collect();
            let mut bins: Vec<_> = rows.iter().map(|&row| panel.bins[row as usize]).collect();
            bins.resize(rows.len().next_multiple_of(8), [0; LANES]);
            for eight in bins.as_flattened_mut().chunks_exact_mut(8 * LANES) {
                let halves = [&eight[..64], &eight[64..]].map(|it| u8x64::from_slice(simd, it));
                let mut below = [u8x64::splat(simd, 0); 2];
                for top in &tops {
                    let top = u8x64::block_splat(u8x16::load_array(simd, *top));
                    for half in 0..2 {
                        below[half] =
                            halves[half].simd_gt(top).select(below[half] + 1, below[half]);
                    }
                }
                below[0].store_slice(&mut eight[..64]);
                below[1].store_slice(&mut eight[64..]);
            }
            bins.truncate(rows.len());
            let cumulative = vec![[Lanes::default(); MAX_BINS]; self.totals.len()];
            let mut rebinned = Rebinned { width: panel.columns.len(), tops, bins, cumulative };
            let mut cumulative = std::mem::take(&mut rebinned.cumulative);
            self.add(&mut cumulative, &rebinned, 0..rows.len());
            for histogram in &mut cumulative {
                let mut sum = i32x16::splat(simd, 0);
                for bin in &mut histogram[..self.bin_count] {
                    sum += bin.load(simd);
                    bin.store(sum);
                }
            }
            self.panels.push(Rebinned { cumulative, ..rebinned });
        }
    }

    #[inline(always)]
    fn add(
        &self,
        histograms: &mut [Histogram],
        panel: &Rebinned,
        rows: impl Iterator<Item = usize>,
    ) {
        let (described, bins, width, classes) =
            (&self.rows[..], &panel.bins[..], panel.width, self.classes);
        for row in rows {
            let (channel, weight, count) = described[row];
            add_row(&mut histograms[channel], &bins[row], width, weight);
            if let Some(counts) = histograms.get_mut(classes) {
                add_row(counts, &bins[row], width, count);
            }
        }
    }

    /// The best cut of the view's column number `top`, with the weight that two more splits then
    /// get right. Each of those is made only if it gains more than `price`, which it then pays.
    pub fn best_cut(&self, top: usize, price: i32) -> Option<(Split, i32)> {
        let (panel, lane) = (&self.panels[top / LANES], top % LANES);
        let mut starts = [0; MAX_BINS + 2];
        panel.bins.iter().for_each(|bins| starts[usize::from(bins[lane]) % MAX_BINS + 2] += 1);
        (1..starts.len()).for_each(|bin| starts[bin] += starts[bin - 1]);
        let mut order = vec![0; self.rows.len()];
        for (row, bins) in panel.bins.iter().enumerate() {
            let next = &mut starts[usize::from(bins[lane]) % MAX_BINS + 1];
            order[*next] = row as u32;
            *next += 1;
        }
        let (bin, score) = dispatch!(self.level, simd => self.sweep(simd, &order, &starts, price))?;
        let column = self.view.panels[top / LANES].columns[lane];
        let cut = self.sample.table.column(column).top_of(panel.tops[bin][lane].into());
        Some((Split { column, cut }, score))
    }

    #[inline(always)]
    fn sweep<S: Simd>(
        &self,
        simd: S,
        order: &[u32],
        starts: &[usize],
        price: i32,
    ) -> Option<(usize, i32)> {
        let channels = self.totals.len();
        let mut histograms = vec![[Lanes::default(); MAX_BINS]; channels * self.panels.len()];
        let (mut lefts, mut running) = (vec![0; channels], vec![Lanes::default(); channels]);
        let mut best = None;
        for bin in 0..self.bin_count - 1 {
            let crossing = order[starts[bin]..starts[bin + 1]].iter().map(|&row| row as usize);
            if starts[bin + 1] == order.len() {
                break;
            } else if crossing.len() == 0 {
                continue;
            }
            let mut scores = [0, 0];
            for (panel, histograms) in self.panels.iter().zip(histograms.chunks_mut(channels)) {
                self.add(histograms, panel, crossing.clone());
            }
            // Any one lane of a histogram adds up to its channel's total.
            for (left, histogram) in lefts.iter_mut().zip(&histograms) {
                *left = histogram[..self.bin_count].iter().map(|bin| bin.0[0]).sum();
            }
            let min_leaf = self.sample.min_leaf;
            let counts =
                lefts.get(self.classes).map(|&left| (left, self.totals[self.classes] - left));
            if counts.is_some_and(|(left, right)| left.min(right) < min_leaf) {
                continue;
            }
            for (panel, histograms) in self.panels.iter().zip(histograms.chunks(channels)) {
                let found = if channels == 2 {
                    // With a known number of classes, the running sums stay in registers.
                    self.score(
                        simd,
                        panel,
                        &histograms[..2],
                        &lefts[..2],
                        &mut [Lanes::default(); 2],
                        None,
                    )
                } else {
                    running.fill(Lanes::default());
                    self.score(simd, panel, histograms, &lefts, &mut running, counts)
                };
                scores = [scores[0].max(found[0] - price), scores[1].max(found[1] - price)];
            }
            for (left, total) in lefts[..self.classes].iter().zip(&self.totals) {
                scores = [scores[0].max(*left), scores[1].max(total - left)];
            }
            if best.is_none_or(|(_, score)| scores[0] + scores[1] > score) {
                best = Some((bin, scores[0] + scores[1]));
            }
        }
        best
    }

    /// The best score of one split on the left side, and of one on the right.
    #[inline(always)]
    fn score<S: Simd>(
        &self,
        simd: S,
        panel: &Rebinned,
        histograms: &[Histogram],
        lefts: &[i32],
        running: &mut [Lanes],
        counts: Option<(i32, i32)>,
    ) -> [i32; 2] {
        let zero = i32x16::splat(simd, 0);
        let classes = running.len() - usize::from(counts.is_some());
        let (totals, cumulative) =
            (&self.totals[..running.len()], &panel.cumulative[..running.len()]);
        let mut best = [zero; 2];
        for bin in 0..(self.bin_count - 1).min(MAX_BINS) {
            let mut heaviest = [zero; 4];
            let channel =
                |it: usize| (&histograms[it][bin], &cumulative[it][bin], lefts[it], totals[it]);
            for (class, running) in running[..classes].iter_mut().enumerate() {
                let weights = quarters(simd, running, channel(class));
                for quarter in 0..4 {
                    heaviest[quarter] = heaviest[quarter].max(weights[quarter]);
                }
            }
            let mut scores = [heaviest[0] + heaviest[1], heaviest[2] + heaviest[3]];
            if counts.is_some() {
                let sizes = quarters(simd, &mut running[classes], channel(classes));
                for side in 0..2 {
                    let allowed =
                        sizes[2 * side].min(sizes[2 * side + 1]).simd_ge(self.sample.min_leaf);
                    scores[side] = allowed.select(scores[side], zero);
                }
            }
            best = [best[0].max(scores[0]), best[1].max(scores[1])];
        }
        [best[0].reduce_max(), best[1].reduce_max()]
    }
}

/// Moves one channel's running sum on by a bin, and returns its weight below and above that bin on
/// the left side, then on the right.
#[inline(always)]
fn quarters<S: Simd>(
    simd: S,
    running: &mut Lanes,
    (left_in_bin, all_up_to_bin, left, all): (&Lanes, &Lanes, i32, i32),
) -> [i32x16<S>; 4] {
    let low_left = running.load(simd) + left_in_bin.load(simd);
    running.store(low_left);
    let low_right = all_up_to_bin.load(simd) - low_left;
    let (left, right) = (i32x16::splat(simd, left), i32x16::splat(simd, all - left));
    [low_left, left - low_left, low_right, right - low_right]
}
