//! Entropy measures of signals.
//!
//! ```
//! use evomark::entropy::{Convention, Grid, Signal, match_counts};
//! use evomark::threads::Workers;
//!
//! let workers = Workers::inline();
//! let signals = Signal::check_all(&[&[1., 2., 1., 2., 1., 3., 1., 2.]], false, &workers)?;
//! let grid = Grid::new(vec![2], vec![0.5], vec![1], Convention { relative: false, delay: 1 })?;
//! let counts = grid.measure(match_counts, &signals, &workers)?;
//! assert_eq!((counts[0].a, counts[0].b), (1, 2));
//! # Ok::<(), evomark::error::Error>(())
//! ```

mod approximate;
mod counting;
mod sample;
mod signal;
mod surface;

pub use approximate::approximate_entropy;
pub use counting::Counter;
pub use sample::{MatchCounts, match_counts, sample_entropy};
pub use signal::{MAX_SAMPLES, Signal};
pub use surface::{Convention, Grid, MAX_DIMENSION, MAX_VALUES, Measure};

use crate::error::{Error, Result};

/// The measure that users call `name`.
pub fn measure_named(name: &str) -> Result<Measure<f64>> {
    match name {
        "sample" => Ok(sample_entropy),
        "approximate" => Ok(approximate_entropy),
        _ => Err(Error::Parameter(format!(
            "measure must be \"sample\" or \"approximate\", got {name:?}"
        ))),
    }
}
