//! Sorts positions by their samples, in about linear time.
//!
//! Samples are mapped linearly to integer cells, many more cells than samples, and sorted by cell
//! in two radix passes. The few that share a cell are then sorted among themselves.

use crate::error::Result;
use crate::threads::Workers;

/// Up to this many samples, comparing them beats filling histograms.
const FEW: usize = 48;

/// Sorts `positions` by `values[position]`, none of which may be NaN.
pub fn sort_positions(values: &[f64], positions: &mut [u32], workers: &Workers) -> Result<()> {
    let value = |position: u32| values[position as usize];
    let by_comparison = |positions: &mut [u32]| {
        positions.sort_unstable_by(|&a, &b| value(a).total_cmp(&value(b)));
        Ok(())
    };
    if positions.len() <= FEW {
        return by_comparison(positions);
    }
    let (lowest, highest) = extremes(values, positions);
    if lowest == highest {
        return Ok(());
    }
    let digit_bits = (positions.len().ilog2() / 2 + 4).min(13);
    let radix = 1_usize << digit_bits;
    let cells_per_unit = (radix * radix - 1) as f64 / (highest - lowest);
    if !cells_per_unit.is_normal() {
        return by_comparison(positions);
    }

    // An item is a cell in the upper half and a position in the lower.
    let low_digit = |item: u64| (item >> 32) as usize & (radix - 1);
    let high_digit = |item: u64| (item >> (32 + digit_bits)) as usize & (radix - 1);
    let mut histograms = vec![0_u32; 2 * radix];
    let (low_counts, high_counts) = histograms.split_at_mut(radix);
    let mut items: Vec<u64> = (positions.iter())
        .map(|&position| {
            let item = nearest((value(position) - lowest) * cells_per_unit) << 32 | position as u64;
            low_counts[low_digit(item)] += 1;
            high_counts[high_digit(item)] += 1;
            item
        })
        .collect();
    let mut spare = vec![0; items.len()];
    workers.check()?;
    distribute(&items, &mut spare, low_counts, low_digit);
    workers.check()?;
    distribute(&spare, &mut items, high_counts, high_digit);
    drop(spare);
    workers.check()?;

    for (position, item) in positions.iter_mut().zip(&items) {
        *position = *item as u32;
    }
    let mut next = 1;
    while next < items.len() {
        let cell = items[next] >> 32;
        if value(positions[next]) >= value(positions[next - 1]) {
            next += 1;
            continue;
        }
        let same_cell = |item: &&u64| **item >> 32 == cell;
        let start = next - items[..next].iter().rev().take_while(same_cell).count();
        let end = next + items[next..].iter().take_while(same_cell).count();
        sort_positions(values, &mut positions[start..end], workers)?;
        workers.check()?;
        next = end;
    }
    Ok(())
}

/// Rounds a float in `0..2^32`. Unlike a cast, which must saturate, this is one addition.
fn nearest(value: f64) -> u64 {
    const WHOLE_NUMBERS_ONLY: f64 = (1_u64 << 52) as f64;
    (value + WHOLE_NUMBERS_ONLY).to_bits() & u32::MAX as u64
}

fn extremes(values: &[f64], positions: &[u32]) -> (f64, f64) {
    // Four running extremes hide the latency of each comparison.
    let (mut lowest, mut highest) = ([f64::INFINITY; 4], [f64::NEG_INFINITY; 4]);
    let (quartets, _) = positions.as_chunks::<4>();
    for quartet in quartets.iter().chain(positions.last_chunk()) {
        for lane in 0..4 {
            let value = values[quartet[lane] as usize];
            lowest[lane] = if value < lowest[lane] { value } else { lowest[lane] };
            highest[lane] = if value > highest[lane] { value } else { highest[lane] };
        }
    }
    (lowest.into_iter().fold(f64::MAX, f64::min), highest.into_iter().fold(f64::MIN, f64::max))
}

#[inline(always)]
fn distribute(from: &[u64], to: &mut [u64], counts: &mut [u32], digit: impl Fn(u64) -> usize) {
    let mut total = 0;
    for count in counts.iter_mut() {
        (*count, total) = (total, total + *count);
    }
    for &item in from {
        let slot = &mut counts[digit(item)];
        to[*slot as usize] = item;
        *slot += 1;
    }
}
