//! Distribution entropy (Li and others, 2015): how evenly the distances between templates fill
//! equal bins over their range. It is normalised to run from 0 to 1.

use std::ops::Range;

use fearless_simd::{Simd, SimdBase, SimdFloat, dispatch, f64x8};

use super::distances::{LANES, Templates, comparable};
use super::patterns::shannon;
use super::series::Series;
use crate::error::{Result, require};
use crate::threads::Workers;

const MAX_BINS: usize = 1 << 16;

pub fn entropy(series: &Series, m: usize, bins: usize, workers: &Workers) -> Result<f64> {
    require!((2..=MAX_BINS).contains(&bins), "n_bins must be 2 to {MAX_BINS}, got {bins}");
    let coordinates = comparable(series, m)?;
    let range = |it: &[f64]| {
        it.iter().copied().fold(f64::MIN, f64::max) - it.iter().copied().fold(f64::MAX, f64::min)
    };
    let ranges = workers.serial().map(m, |k, _| Ok(range(coordinates.get(k))))?;
    let farthest = ranges.into_iter().fold(0.0, f64::max);
    let templates = Templates::new(m, workers, |k| coordinates.get(k).iter().copied())?;
    let (tasks, level) = (templates.tasks(), series.level);
    let nearest = workers.map(tasks.len(), |task, _| {
        Ok(dispatch!(level, simd => nearest(simd, &templates, tasks[task].clone())))
    })?;
    let nearest = nearest.into_iter().fold(f64::INFINITY, f64::min);
    if nearest >= farthest {
        return Ok(if templates.count < 2 { f64::NAN } else { 0.0 });
    }
    // Each lane has its own counts. Two more bins take the farthest pairs and the padding.
    let parts = workers.fold(tasks.len(), || vec![[0; LANES]; bins + 2], |counts, task| {
        dispatch!(level, simd => count(simd, &templates, tasks[task].clone(), nearest..farthest, counts));
    })?;
    let mut counts: Vec<u64> =
        (0..=bins).map(|bin| parts.iter().flat_map(|part| part[bin]).sum()).collect();
    counts[bins - 1] += counts[bins];
    Ok(shannon(counts[..bins].iter().map(|&count| count as f64)) / (bins as f64).ln())
}

#[inline(always)]
fn nearest<S: Simd>(simd: S, templates: &Templates, rows: Range<usize>) -> f64 {
    let (mut buffer, mut nearest) = (templates.buffer(), f64x8::splat(simd, f64::INFINITY));
    for own in rows {
        for distances in templates.later(simd, own, &mut buffer) {
            nearest = nearest.min(f64x8::load_array_ref(simd, distances));
        }
    }
    nearest.reduce_min()
}

#[inline(always)]
fn count<S: Simd>(
    simd: S,
    templates: &Templates,
    rows: Range<usize>,
    span: Range<f64>,
    counts: &mut [[u64; LANES]],
) {
    const WHOLE_NUMBERS_ONLY: f64 = (1_u64 << 52) as f64;
    let (mut buffer, bins) = (templates.buffer(), (counts.len() - 2) as f64);
    // The nudge puts a distance that lies on an edge, as many do in quantised data, in the upper
    // bin whatever the rounding.
    let per_unit = bins / (span.end - span.start) * (1.0 + 1e-12);
    let mut places = vec![[0; LANES]; buffer.len()];
    for own in rows {
        let distances = templates.later(simd, own, &mut buffer);
        for (place, distances) in places.iter_mut().zip(distances) {
            let scaled = (f64x8::load_array_ref(simd, distances) - span.start) * per_unit;
            (scaled.min(bins + 1.0).floor() + WHOLE_NUMBERS_ONLY).to_bits().store_array(place);
        }
        for place in &places[..distances.len()] {
            for lane in 0..LANES {
                counts[place[lane] as u32 as usize][lane] += 1;
            }
        }
    }
}
