//! Chooses the (m, r, scale) triples whose entropies best separate classes (To and Pham, 2011).

mod archive;
mod column;
mod objective;
mod tuner;

pub use archive::{Cohort, Triple};
pub use objective::Objective;
pub use tuner::{Choice, Step, Tuned, Tuner};
