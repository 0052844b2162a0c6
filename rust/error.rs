//! Every way in which the core refuses or abandons work.

/// The bindings raise each of these as a `ValueError`, so messages address the Python user.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Error {
    /// A setting that no data could make valid.
    #[error("{0}")]
    Parameter(String),
    /// One signal cannot be measured. The caller knows its name; the core knows its index.
    #[error("signal {index} {problem}")]
    Signal { index: usize, problem: String },
    /// The data as a whole cannot support the request.
    #[error("{0}")]
    Data(String),
    #[error("could not start worker threads: {0}; try n_jobs=1")]
    Threads(String),
    #[error("cancelled")]
    Cancelled,
}

pub type Result<T> = std::result::Result<T, Error>;

/// Returns [`Error::Parameter`] with the formatted message unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::error::Error::Parameter(format!($($message)+)));
        }
    };
}
pub(crate) use require;
