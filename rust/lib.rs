//! The Rust core of evomark. Only `bindings`, behind the `python` feature, knows about Python.

#[cfg(feature = "python")]
mod bindings;
pub mod entropy;
pub mod error;
mod fisher;
mod information;
pub mod matrix;
pub mod random;
pub mod search;
pub mod selection;
mod sort;
pub mod summaries;
pub mod text;
pub mod threads;
pub mod tree;
pub mod tuning;
pub mod vectors;
