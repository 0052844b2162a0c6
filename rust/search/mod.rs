//! Evolutionary searches. They know genomes and scores, and nothing of what those stand for.

mod ecga;
mod evolution;
mod ga;
mod islands;
mod space;

pub use evolution::{Evolution, Landscape, Method, Summary};
pub use space::{Genome, Individual, Space};
