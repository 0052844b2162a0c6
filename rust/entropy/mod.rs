//! Entropy measures of signals.
//!
//! ```
//! use evomark::entropy::{Convention, Estimate, Grid, Measure, Signal};
//! use evomark::threads::Workers;
//!
//! let workers = Workers::inline();
//! let signals = Signal::check_all(&[&[1., 2., 1., 2., 1., 3., 1., 2.]], false, &workers)?;
//! let convention = Convention { relative: false, ..Convention::default() };
//! let grid = Grid::new(Measure::Sample, vec![2], vec![0.5], vec![1], convention)?;
//! assert_eq!(grid.measure(&signals, Estimate::value, &workers)?, [2_f64.ln()]);
//! # Ok::<(), evomark::error::Error>(())
//! ```

mod approximate;
mod counting;
mod dispersion;
mod distances;
mod distribution;
mod fuzzy;
mod measure;
mod patterns;
mod permutation;
mod sample;
mod series;
mod signal;
mod surface;

pub use measure::{Estimate, Measure, Scratch};
pub use signal::Signal;
pub use surface::{Convention, Grid, MAX_VALUES, Offsets};
