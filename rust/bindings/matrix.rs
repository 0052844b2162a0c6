//! The one place where a NumPy table becomes a [`Matrix`], with its memory order made explicit.

use numpy::{PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::prelude::*;

use crate::matrix::{Matrix, Values};

#[derive(FromPyObject)]
pub enum Floats<'py> {
    Double(PyReadonlyArray2<'py, f64>),
    Single(PyReadonlyArray2<'py, f32>),
}

impl Floats<'_> {
    /// Fails unless the array is contiguous in C or Fortran order.
    pub fn matrix(&self) -> PyResult<Matrix<'_>> {
        let (values, shape, by_row) = match self {
            Self::Double(it) => (Values::Double(it.as_slice()?), it.shape(), it.is_c_contiguous()),
            Self::Single(it) => (Values::Single(it.as_slice()?), it.shape(), it.is_c_contiguous()),
        };
        Ok(Matrix::new(values, shape[0], shape[1], !by_row)?)
    }
}
