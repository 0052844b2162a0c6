//! Choosing a few features from many.

mod cfs;
mod columns;
mod modules;

pub use cfs::{Cfs, Subset};
pub use columns::Columns;
pub use modules::{Cohort, Found, Judge, ModuleSearch};
