//! Answers "which of these 512 samples lie in this window?" with one XOR.

use std::ops::Range;

use fearless_simd::{Simd, SimdBase, u64x8};

use super::ranks::Window;

pub const BLOCK: usize = 512;

/// One bit for each member of a block, on its own cache line.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Bits(pub [u64; 8]);

impl Bits {
    /// The first `count` members.
    pub fn first(count: usize) -> Self {
        Self(std::array::from_fn(|word| {
            let ones = count.saturating_sub(64 * word);
            if ones >= 64 { u64::MAX } else { (1 << ones) - 1 }
        }))
    }

    pub fn flip(&mut self, member: usize) {
        self.0[member / 64] ^= 1 << (member % 64);
    }

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> u64x8<S> {
        u64x8::load_array_ref(simd, &self.0)
    }

    #[inline(always)]
    pub fn store<S: Simd>(&mut self, set: u64x8<S>) -> u64x8<S> {
        set.store_array(&mut self.0);
        set
    }
}

/// Thirty-two consecutive ranks.
#[derive(Clone, Copy, Default)]
struct Stretch {
    present: u32,
    present_before: u32,
}

#[derive(Default)]
pub struct BlockIndex {
    lowest: u32,
    span: u32,
    /// Which ranks from `lowest` on occur in the block.
    stretches: Vec<Stretch>,
    /// Entry `i` holds the members that have one of the block's `i` lowest distinct ranks.
    prefixes: Vec<Bits>,
}

impl BlockIndex {
    /// Indexes the members whose rank is in `covered`; the others never match.
    #[inline(always)]
    pub fn rebuild<S: Simd>(&mut self, simd: S, ranks: &[u32], covered: Range<u32>) {
        (self.lowest, self.span) = (covered.start, covered.len() as u32);
        self.stretches.clear();
        self.stretches.resize(covered.len() / 32 + 1, Stretch::default());
        for rank in ranks.iter().filter(|rank| covered.contains(rank)) {
            let offset = rank - covered.start;
            self.stretches[offset as usize / 32].present |= 1 << (offset % 32);
        }
        let mut distinct = 0;
        for stretch in &mut self.stretches {
            stretch.present_before = distinct;
            distinct += stretch.present.count_ones();
        }
        self.prefixes.clear();
        self.prefixes.resize(distinct as usize + 1, Bits::default());
        for (member, &rank) in ranks.iter().enumerate() {
            if covered.contains(&rank) {
                let below = distinct_below(&self.stretches, rank - covered.start);
                self.prefixes[below + 1].flip(member);
            }
        }
        let mut members = u64x8::splat(simd, 0);
        for prefix in &mut self.prefixes {
            members = prefix.store(members | prefix.load(simd));
        }
    }

    /// The members with a rank in `window`.
    #[inline(always)]
    pub fn within<S: Simd>(&self, simd: S, window: Window) -> u64x8<S> {
        let offset = |rank: u32| rank.saturating_sub(self.lowest).min(self.span);
        self.within_covered(simd, Window { start: offset(window.start), end: offset(window.end) })
    }

    /// As [`Self::within`], for an index that covers every rank.
    #[inline(always)]
    pub fn within_covered<S: Simd>(&self, simd: S, window: Window) -> u64x8<S> {
        let start = &self.prefixes[distinct_below(&self.stretches, window.start)];
        let end = &self.prefixes[distinct_below(&self.stretches, window.end)];
        start.load(simd) ^ end.load(simd)
    }
}

#[inline(always)]
fn distinct_below(stretches: &[Stretch], offset: u32) -> usize {
    let stretch = stretches[offset as usize / 32];
    let lower = stretch.present & ((1 << (offset % 32)) - 1);
    (stretch.present_before + lower.count_ones()) as usize
}
