//! Small decision trees found by an ant colony (Bursa, Huptych and Lhotska, 2008).
//!
//! [`table`] ranks the data, [`shape`] is a tree over those ranks, [`refine`] improves one tree
//! exactly, and [`colony`] evolves many. [`classifier`] and [`clustering`] put these together, and
//! return a [`flat`] tree over the user's values.

mod classifier;
mod clustering;
mod colony;
mod dunn;
mod export;
mod flat;
mod greedy;
mod held_out;
mod prune;
mod refine;
mod sample;
mod shape;
mod stages;
mod table;
mod validity;

pub use classifier::{Classifier, Fold, Labelled};
pub use clustering::Clusterer;
pub use colony::{Algorithm, Effort, Fitted, MAX_DEPTH, Record, STEPS, Settings};
pub use dunn::extreme_distances;
pub use flat::{FlatTree, Router};
pub use validity::Index;
