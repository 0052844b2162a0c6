//! Evolutionary searches. They know genomes and scores, and nothing of what those stand for.

mod dependency;
mod ecga;
mod eda;
mod evolution;
mod ga;
mod islands;
mod pso;
mod space;

pub use eda::{Curves, Eda, Outcome, SetLandscape};
pub use evolution::{Evolution, Landscape, Method, Summary};
pub use pso::Swarm;
pub use space::{Genome, Individual, Space};
