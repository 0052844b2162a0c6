//! Narrows all features to a pool of those that matter alone, or beside one other.
//!
//! The work is capped, so it is linear in the features of a wide table: there, each is first
//! paired only with its neighbours, and then only the strongest are paired with all that remain.

use fearless_simd::{Level, Select, Simd, SimdBase, dispatch, f32x16, i32x16};

use super::cohort::{Cohort, Profile};
use super::evidence::PAIR_FLOOR;
use crate::error::Result;
use crate::threads::Workers;

/// At most this many features are compared at a distance.
const SHORTLIST: usize = 8192;
/// The multiplications allowed for that.
const PAIR_WORK: usize = 3_000_000_000;
/// Runs of neighbouring columns, and how far they overlap.
const RUN: usize = 128;
const RUN_OVERLAP: usize = 16;
const TILE: usize = 32;
const ANCHORS_AT_ONCE: usize = 4;

/// A feature's best t², alone or given `partner`.
#[derive(Debug, Clone, Copy)]
pub struct Prospect {
    pub feature: usize,
    pub partner: usize,
    pub evidence: f32,
}

/// Up to `size` features and their partners, the strongest first.
pub fn screen(
    cohort: &Cohort,
    size: usize,
    level: Level,
    workers: &Workers,
) -> Result<Vec<Prospect>> {
    let count = cohort.matrix.columns;
    let mut features: Vec<_> = (0..count).collect();
    if count > SHORTLIST {
        let starts: Vec<_> = (0..count - RUN_OVERLAP).step_by(RUN - RUN_OVERLAP).collect();
        let runs = workers.map(starts.len(), |run, workers| {
            compare(cohort, &features[starts[run]..count.min(starts[run] + RUN)], level, workers)
        })?;
        features = strongest(runs.concat(), count, SHORTLIST).iter().map(|it| it.feature).collect();
        features.sort_unstable();
    }
    Ok(strongest(compare(cohort, &features, level, workers)?, count, size))
}

fn strongest(mut prospects: Vec<Prospect>, features: usize, size: usize) -> Vec<Prospect> {
    prospects.sort_unstable_by(|a, b| {
        b.evidence.total_cmp(&a.evidence).then((a.feature, a.partner).cmp(&(b.feature, b.partner)))
    });
    let (mut taken, mut kept) = (vec![false; features], Vec::new());
    for it in prospects {
        let both = [it, Prospect { feature: it.partner, partner: it.feature, ..it }];
        kept.extend(both.into_iter().filter(|it| !std::mem::replace(&mut taken[it.feature], true)));
        if kept.len() >= size {
            break;
        }
    }
    kept
}

/// A profile as one run of numbers: residuals, then centres scaled so that they square to t².
fn flattened(cohort: &Cohort, Profile { centres, mut residuals }: Profile) -> (Vec<f32>, f32) {
    let scale = cohort.to_t_squared().sqrt();
    residuals.extend(centres.iter().map(|centre| (centre * scale) as f32));
    let alone = residuals[cohort.rows.len()..].iter().map(|it| it * it).sum();
    (residuals, alone)
}

fn compare(
    cohort: &Cohort,
    features: &[usize],
    level: Level,
    workers: &Workers,
) -> Result<Vec<Prospect>> {
    let profiles = workers.map(features.len(), |at, workers| {
        Ok(flattened(cohort, cohort.profile(features[at], workers)?))
    })?;
    let mut anchors: Vec<_> = (0..features.len()).collect();
    anchors.sort_by(|&a, &b| profiles[b].1.total_cmp(&profiles[a].1));
    anchors.truncate((PAIR_WORK / (features.len() * cohort.rows.len())).max(16));
    anchors.resize(anchors.len().next_multiple_of(ANCHORS_AT_ONCE), anchors[0]);
    let tiles = workers.map(features.len().div_ceil(TILE), |tile, _| {
        let members = &profiles[tile * TILE..features.len().min((tile + 1) * TILE)];
        let best =
            dispatch!(level, simd => best_partners(simd, cohort, members, &profiles, &anchors));
        let prospect = |(lane, (evidence, partner)): (usize, (f32, i32))| {
            let feature = features[tile * TILE + lane];
            Prospect {
                feature,
                partner: usize::try_from(partner).map_or(feature, |it| features[it]),
                evidence,
            }
        };
        Ok(best.into_iter().take(members.len()).enumerate().map(prospect).collect::<Vec<_>>())
    })?;
    Ok(tiles.concat())
}

/// For each member, its best evidence and the anchor that gives it, or -1 if it is best alone.
#[inline(always)]
fn best_partners<S: Simd>(
    simd: S,
    cohort: &Cohort,
    members: &[(Vec<f32>, f32)],
    profiles: &[(Vec<f32>, f32)],
    anchors: &[usize],
) -> [(f32, i32); TILE] {
    let (rows, length) = (cohort.rows.len(), members[0].0.len());
    let (mut tile, mut alone) = (vec![[[0.0; 16]; 2]; length], [[0.0; 16]; 2]);
    for (lane, (profile, evidence)) in members.iter().enumerate() {
        tile.iter_mut().zip(profile).for_each(|(row, &value)| row[lane / 16][lane % 16] = value);
        alone[lane / 16][lane % 16] = *evidence;
    }
    let alone = [f32x16::load_array(simd, alone[0]), f32x16::load_array(simd, alone[1])];
    let (mut best, mut partners) = (alone, [i32x16::splat(simd, -1); 2]);
    let ceiling = f32x16::splat(simd, 1.0 + PAIR_FLOOR as f32);
    for four in anchors.as_chunks::<ANCHORS_AT_ONCE>().0 {
        let correlations = products(simd, &tile[..rows], four.map(|it| &profiles[it].0[..rows]));
        let agreements = products(simd, &tile[rows..], four.map(|it| &profiles[it].0[rows..]));
        for (index, &anchor) in four.iter().enumerate() {
            let theirs = profiles[anchor].1;
            let dilution = 1.0 + theirs / cohort.size as f32;
            for half in 0..2 {
                let (rho, agreement) = (correlations[index][half], agreements[index][half]);
                let contrast = alone[half] + rho * (rho * theirs - agreement * 2.0);
                let given = contrast * rho * rho / ((ceiling - rho * rho) * dilution);
                let better = given.simd_gt(best[half]);
                best[half] = better.select(given, best[half]);
                partners[half] = better.select(i32x16::splat(simd, anchor as i32), partners[half]);
            }
        }
    }
    std::array::from_fn(|lane| (best[lane / 16][lane % 16], partners[lane / 16][lane % 16]))
}

/// Each lane sums in row order and without fused operations, so every processor agrees.
#[inline(always)]
fn products<S: Simd>(
    simd: S,
    tile: &[[[f32; 16]; 2]],
    anchors: [&[f32]; ANCHORS_AT_ONCE],
) -> [[f32x16<S>; 2]; ANCHORS_AT_ONCE] {
    let mut sums = [[f32x16::splat(simd, 0.0); 2]; ANCHORS_AT_ONCE];
    let [a, b, c, d] = anchors;
    for ((((row, &a), &b), &c), &d) in tile.iter().zip(a).zip(b).zip(c).zip(d) {
        let row = [f32x16::load_array_ref(simd, &row[0]), f32x16::load_array_ref(simd, &row[1])];
        for (sum, value) in sums.iter_mut().zip([a, b, c, d]) {
            *sum = [sum[0] + row[0] * value, sum[1] + row[1] * value];
        }
    }
    sums
}
