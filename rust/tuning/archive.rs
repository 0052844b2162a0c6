//! Measures triples on all training signals, each at most once.

use std::collections::BTreeMap;

use super::column::{Classes, Column};
use crate::entropy::{Grid, Scratch, Signal};
use crate::error::{Result, require};
use crate::search::{Genome, Space};
use crate::threads::Workers;

/// Indices of channel, scale, r and m. In this order, sorted triples that share work are adjacent.
pub type Triple = Genome<4>;
pub const CHANNEL: usize = 0;
pub const SCALE: usize = 1;
pub const TOLERANCE: usize = 2;
pub const DIMENSION: usize = 3;

/// A triple that is undefined at all is mostly so on one of the first few rows, which spares the
/// others.
const TRIAL_ROWS: usize = 8;
/// Bounds the memory for values that have not been summarised yet.
const VALUES_AT_ONCE: usize = 1 << 22;

/// The training data: `channels` consecutive signals for each row.
pub struct Cohort<'a> {
    pub signals: &'a [Signal<'a>],
    pub channels: usize,
    pub class_of_row: Vec<usize>,
}

pub struct Archive<'a> {
    pub grid: &'a Grid,
    pub classes: Classes,
    signals: &'a [Signal<'a>],
    channels: usize,
    shortest: usize,
    keep_residuals: bool,
    /// `None` marks a triple that is undefined on some signal.
    columns: BTreeMap<Triple, Option<Column>>,
    /// For each (channel, scale, m), the largest r found to be undefined. A smaller r matches
    /// even less, so it need not be measured.
    undefined_up_to: BTreeMap<[u32; 3], f64>,
}

impl<'a> Archive<'a> {
    pub fn new(cohort: Cohort<'a>, grid: &'a Grid, keep_residuals: bool) -> Result<Self> {
        let Cohort { signals, channels, class_of_row } = cohort;
        let classes = Classes::new(class_of_row)?;
        require!(
            channels > 0 && Some(signals.len()) == classes.rows().checked_mul(channels),
            "{} signals do not make {} rows of {channels} channels",
            signals.len(),
            classes.rows()
        );
        let smallest = |axis: &[usize]| axis.iter().copied().min().unwrap_or(1);
        let (m, scale) = (smallest(grid.dimensions()), smallest(grid.scales()));
        grid.convention().require_length(signals, m, scale)?;
        let shortest = signals.iter().map(|signal| signal.samples().len()).min().unwrap_or(0);
        let (columns, undefined_up_to) = Default::default();
        Ok(Self {
            grid,
            classes,
            signals,
            channels,
            shortest,
            keep_residuals,
            columns,
            undefined_up_to,
        })
    }

    pub fn space(&self) -> Space<4> {
        let grid = self.grid;
        let axes = [grid.scales().len(), grid.tolerances().len(), grid.dimensions().len()];
        Space([self.channels, axes[0], axes[1], axes[2]].map(|values| values as u32))
    }

    /// Whether the triple is measured, or sure to be undefined.
    pub fn knows(&self, triple: &Triple) -> bool {
        let needed =
            self.grid.convention().samples_needed(self.dimension(triple), self.scale(triple));
        let undefined = self.undefined_up_to.get(&without_tolerance(triple));
        needed > self.shortest
            || undefined.is_some_and(|&r| self.tolerance(triple) <= r)
            || self.columns.contains_key(triple)
    }

    pub fn column(&self, triple: &Triple) -> Option<&Column> {
        self.columns.get(triple)?.as_ref()
    }

    pub fn measured(&self) -> usize {
        self.columns.len()
    }

    pub fn feasible(&self) -> impl Iterator<Item = (&Triple, &Column)> {
        self.columns.iter().filter_map(|(triple, column)| Some((triple, column.as_ref()?)))
    }

    pub fn add(&mut self, triples: impl Iterator<Item = Triple>, workers: &Workers) -> Result<()> {
        let mut new = Vec::new();
        for triple in triples {
            if !self.knows(&triple) {
                self.columns.insert(triple, None);
                new.push(triple);
            }
        }
        new.sort_unstable();
        let rows = self.classes.rows();
        for triples in new.chunks((VALUES_AT_ONCE / rows).max(1)) {
            let mut alive: Vec<_> = triples.iter().map(|&triple| (triple, Vec::new())).collect();
            for wave in [0..rows.min(TRIAL_ROWS), TRIAL_ROWS..rows] {
                let triples: Vec<_> = alive.iter().map(|(triple, _)| *triple).collect();
                let by_row = workers.map(wave.len(), |offset, workers| {
                    self.measure_row(wave.start + offset, &triples, workers)
                })?;
                for (index, (_, values)) in alive.iter_mut().enumerate() {
                    values.extend(by_row.iter().map(|row| row[index]));
                }
                let undefined =
                    |(_, values): &mut (_, Vec<f64>)| values.iter().any(|it| !it.is_finite());
                for (triple, _) in alive.extract_if(.., undefined) {
                    let r = self.tolerance(&triple);
                    let bound = self.undefined_up_to.entry(without_tolerance(&triple)).or_insert(r);
                    *bound = bound.max(r);
                }
            }
            for (triple, values) in alive {
                let column = Column::new(&values, &self.classes, self.keep_residuals);
                self.columns.insert(triple, Some(column));
            }
        }
        Ok(())
    }

    fn dimension(&self, triple: &Triple) -> usize {
        self.grid.dimensions()[triple[DIMENSION] as usize]
    }

    fn tolerance(&self, triple: &Triple) -> f64 {
        self.grid.tolerances()[triple[TOLERANCE] as usize]
    }

    fn scale(&self, triple: &Triple) -> usize {
        self.grid.scales()[triple[SCALE] as usize]
    }

    fn measure_row(&self, row: usize, sorted: &[Triple], workers: &Workers) -> Result<Vec<f64>> {
        let (mut values, mut scratch) = (Vec::with_capacity(sorted.len()), Scratch::default());
        for series in sorted.chunk_by(|a, b| a[..=SCALE] == b[..=SCALE]) {
            let signal = &self.signals[row * self.channels + series[0][CHANNEL] as usize];
            let pass = |triples: &[Triple]| {
                (self.tolerance(&triples[0]), triples.iter().map(|it| self.dimension(it)).collect())
            };
            let passes: Vec<(f64, Vec<_>)> =
                series.chunk_by(|a, b| a[TOLERANCE] == b[TOLERANCE]).map(pass).collect();
            let passes = passes.iter().map(|(r, dimensions)| (*r, &dimensions[..]));
            let estimates = self.grid.at_scale(
                (signal, self.scale(&series[0])),
                passes,
                &mut scratch,
                workers,
            )?;
            values.extend(estimates.iter().map(|it| it.value()));
        }
        Ok(values)
    }
}

fn without_tolerance(triple: &Triple) -> [u32; 3] {
    [triple[CHANNEL], triple[SCALE], triple[DIMENSION]]
}
