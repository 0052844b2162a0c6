//! Chebyshev distances between all pairs of templates, for the measures that need their values.

use fearless_simd::{Simd, SimdBase, f64x8};

use super::series::{Coordinates, Series};
use crate::error::{Error, Result};
use crate::threads::Workers;

/// The time for this many templates is minutes; it grows with their square.
const MAX_TEMPLATES: usize = 500_000;
pub const LANES: usize = 8;

/// The templates of `length` samples, if they are few enough to compare in pairs.
pub fn comparable<'a>(series: &'a Series, length: usize) -> Result<Coordinates<'a>> {
    if series.starts(length).nth(MAX_TEMPLATES).is_some() {
        return Err(Error::Data(format!(
            "a series of {} samples is over the limit of {MAX_TEMPLATES} templates for fuzzy and \
             distribution entropy; use windows or a coarser scale",
            series.samples.len()
        )));
    }
    Ok(series.coordinates(length))
}

/// Each coordinate of the templates, followed by a vector's worth of infinities.
pub struct Templates {
    coordinates: Vec<Vec<f64>>,
    pub count: usize,
}

impl Templates {
    /// `coordinate(k)` gives a value for each template. A long copy can be cancelled.
    pub fn new<Values: Iterator<Item = f64>>(
        length: usize,
        workers: &Workers,
        coordinate: impl Fn(usize) -> Values + Sync,
    ) -> Result<Self> {
        let padded = |k| coordinate(k).chain([f64::INFINITY; LANES]).collect();
        let coordinates: Vec<Vec<f64>> = workers.serial().map(length, |k, _| Ok(padded(k)))?;
        Ok(Self { count: coordinates[0].len() - LANES, coordinates })
    }

    /// The distances from template `own` to all later ones, padded with infinities to whole vectors.
    #[inline(always)]
    pub fn later<'a, S: Simd>(
        &self,
        simd: S,
        own: usize,
        buffer: &'a mut [[f64; LANES]],
    ) -> &'a [[f64; LANES]] {
        let distances = &mut buffer[..(self.count - own - 1).div_ceil(LANES)];
        for (index, coordinate) in self.coordinates.iter().enumerate() {
            let value = coordinate[own];
            for (farthest, others) in
                distances.iter_mut().zip(coordinate[own + 1..].as_chunks::<LANES>().0)
            {
                let distance = (f64x8::load_array_ref(simd, others) - value).abs();
                let distance = if index == 0 {
                    distance
                } else {
                    distance.max(f64x8::load_array_ref(simd, farthest))
                };
                distance.store_array(farthest);
            }
        }
        distances
    }

    pub fn buffer(&self) -> Vec<[f64; LANES]> {
        vec![[0.0; LANES]; self.count.div_ceil(LANES)]
    }

    /// Runs of templates that take a few milliseconds at most. They do not depend on the threads.
    pub fn tasks(&self) -> Vec<std::ops::Range<usize>> {
        let size = (4_000_000 / (self.count * self.coordinates.len()).max(1)).clamp(1, 256);
        (0..self.count).step_by(size).map(|first| first..self.count.min(first + size)).collect()
    }
}
