//! The columns that one ant can see, laid out for kernels that treat sixteen at a time.

use fearless_simd::{Simd, SimdBase, i32x16};

use crate::tree::table::{Table, mix};

pub const LANES: usize = 16;

/// One number for each column of a panel.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Lanes(pub [i32; LANES]);

impl Lanes {
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> i32x16<S> {
        i32x16::load_array_ref(simd, &self.0)
    }

    #[inline(always)]
    pub fn store<S: Simd>(&mut self, lanes: i32x16<S>) {
        lanes.store_array(&mut self.0);
    }
}

/// Up to sixteen columns, with their bins row by row. Spare lanes are all bin 0.
pub struct Panel {
    pub columns: Vec<u32>,
    pub bins: Vec<[u8; LANES]>,
    pub bin_count: usize,
}

pub struct View {
    pub panels: Vec<Panel>,
    pub fingerprint: u64,
}

impl View {
    pub fn new(table: &Table, columns: &[u32]) -> Self {
        let panel = |columns: &[u32]| {
            let mut bins = vec![[0; LANES]; table.rows()];
            for (lane, &column) in columns.iter().enumerate() {
                bins.iter_mut()
                    .zip(&table.column(column).bins)
                    .for_each(|(row, &bin)| row[lane] = bin);
            }
            let bin_count = columns.iter().map(|&it| table.column(it).bin_count()).max();
            Panel { columns: columns.to_vec(), bins, bin_count: bin_count.unwrap_or(1) }
        };
        let fingerprint = columns.iter().fold(0, |hash, &column| mix(hash ^ u64::from(column)));
        Self { panels: columns.chunks(LANES).map(panel).collect(), fingerprint }
    }

    pub fn columns(&self) -> impl Iterator<Item = u32> {
        self.panels.iter().flat_map(|panel| panel.columns.iter().copied())
    }

    pub fn width(&self) -> usize {
        self.panels.iter().map(|panel| panel.columns.len()).sum()
    }
}

/// Adds `weight` to one bin of each of the first `width` lanes. `SIZE` is a power of two.
#[inline(always)]
pub fn add_row<const SIZE: usize>(
    histogram: &mut [Lanes; SIZE],
    bins: &[u8; LANES],
    width: usize,
    weight: i32,
) {
    for quarter in 0..LANES / 4 {
        if 4 * quarter < width {
            // Taken from one word, the bins stay out of vector registers, where they are slow to read.
            let word = u32::from_le_bytes(bins.as_chunks().0[quarter]) as usize;
            for byte in 0..4 {
                let cell = &mut histogram[(word >> (8 * byte)) % SIZE].0[4 * quarter + byte];
                *cell = cell.wrapping_add(weight);
            }
        }
    }
}
