//! A dense or sparse table, read one column at a time.

use crate::error::{Error, Result};
use crate::matrix::Matrix;

pub enum Columns<'a> {
    Dense(Matrix<'a>),
    /// Compressed sparse columns, as SciPy lays them out. Absent entries are 0.
    Sparse {
        rows: usize,
        starts: &'a [i64],
        indices: &'a [i64],
        values: &'a [f64],
    },
}

impl Columns<'_> {
    pub fn rows(&self) -> usize {
        match self {
            Self::Dense(matrix) => matrix.rows,
            Self::Sparse { rows, .. } => *rows,
        }
    }

    pub fn count(&self) -> usize {
        match self {
            Self::Dense(matrix) => matrix.columns,
            Self::Sparse { starts, .. } => starts.len().saturating_sub(1),
        }
    }

    /// `all` is every row in order. NaN is a missing value; an infinity is an error.
    pub fn get(&self, column: usize, all: &[u32]) -> Result<Vec<f64>> {
        let (rows, starts, indices, values) = match *self {
            Self::Dense(matrix) => return matrix.column(column, all),
            Self::Sparse { rows, starts, indices, values } => (rows, starts, indices, values),
        };
        let malformed =
            || Error::Data(format!("the sparse matrix is malformed in column {column}"));
        let stored = starts[column] as usize..starts[column + 1] as usize;
        let (indices, values) =
            indices.get(stored.clone()).zip(values.get(stored)).ok_or_else(malformed)?;
        let mut dense = vec![0.0; rows];
        for (&row, value) in indices.iter().zip(values) {
            *dense.get_mut(row as usize).ok_or_else(malformed)? += value;
        }
        if dense.iter().any(|value| value.is_infinite()) {
            return Err(Error::Data(format!("X contains infinity in column {column}")));
        }
        Ok(dense)
    }
}
