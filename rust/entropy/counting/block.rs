//! Answers "which of these 512 samples lie in this window?" with one XOR.

use std::ops::Range;

use fearless_simd::{Simd, SimdBase, SimdInt, u16x16, u64x8};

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

/// Maps a rank to the members of the block that lie below it.
#[derive(Default)]
pub struct BlockIndex {
    covered: Range<u32>,
    /// Which of the covered ranks occur in the block.
    stretches: Vec<Stretch>,
    /// Entry `i` holds the members that have one of the block's `i` lowest distinct ranks.
    prefixes: Vec<Bits>,
    /// The prefix for each rank, spelled out.
    prefix_of: Vec<u16>,
}

impl BlockIndex {
    /// Indexes the members whose rank is in `covered`; the others never match.
    #[inline(always)]
    pub fn rebuild<S: Simd>(&mut self, simd: S, ranks: &[u32], covered: Range<u32>) {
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
        let (stretches, prefixes) = (&self.stretches[..], &mut self.prefixes[..]);
        for (member, &rank) in ranks.iter().enumerate() {
            if covered.contains(&rank) {
                prefixes[distinct_below(stretches, rank - covered.start) + 1].flip(member);
            }
        }
        let mut members = u64x8::splat(simd, 0);
        for prefix in prefixes {
            members = prefix.store(members | prefix.load(simd));
        }
        self.covered = covered;
    }

    /// Looks up any window, from a map of two bits for each covered rank.
    #[inline(always)]
    pub fn compact<S: Simd>(&self, simd: S) -> impl Fn(Window) -> u64x8<S> + Copy {
        let (stretches, prefixes) = (&self.stretches[..], &self.prefixes[..]);
        let Range { start: lowest, end: limit } = self.covered;
        #[inline(always)]
        move |window| {
            let start = distinct_below(stretches, window.start.max(lowest).min(limit) - lowest);
            let end = distinct_below(stretches, window.end.max(lowest).min(limit) - lowest);
            prefixes[start].load(simd) ^ prefixes[end].load(simd)
        }
    }

    /// Quicker to use than [`Self::compact`] but slower to make. The index must cover every rank.
    #[inline(always)]
    pub fn direct<S: Simd>(&mut self, simd: S) -> impl Fn(Window) -> u64x8<S> + Copy {
        self.prefix_of.resize(self.stretches.len() * 32, 0);
        let lower_bits = u16x16::from_fn(simd, |bit| (1 << bit) - 1);
        for (stretch, slots) in self.stretches.iter().zip(self.prefix_of.chunks_exact_mut(32)) {
            let (low, high) = (stretch.present as u16, (stretch.present >> 16) as u16);
            let before = stretch.present_before as u16;
            ((lower_bits & low).count_ones() + before).store_slice(&mut slots[..16]);
            let before = before + low.count_ones() as u16;
            ((lower_bits & high).count_ones() + before).store_slice(&mut slots[16..]);
        }
        let (prefix_of, prefixes) = (&self.prefix_of[..], &self.prefixes[..]);
        #[inline(always)]
        move |window| {
            let start = prefix_of[window.start as usize] as usize;
            let end = prefix_of[window.end as usize] as usize;
            prefixes[start].load(simd) ^ prefixes[end].load(simd)
        }
    }
}

#[inline(always)]
fn distinct_below(stretches: &[Stretch], offset: u32) -> usize {
    let stretch = stretches[offset as usize / 32];
    let lower = stretch.present & ((1 << (offset % 32)) - 1);
    (stretch.present_before + lower.count_ones()) as usize
}
