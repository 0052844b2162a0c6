//! A borrowed table of floats, as NumPy holds it, so that large inputs are never copied.

use crate::error::{Error, Result, require};

#[derive(Debug, Clone, Copy)]
pub enum Values<'a> {
    Single(&'a [f32]),
    Double(&'a [f64]),
}

#[derive(Debug, Clone, Copy)]
pub struct Matrix<'a> {
    pub values: Values<'a>,
    pub rows: usize,
    pub columns: usize,
    /// Whether a column's values are adjacent (Fortran order), or a row's.
    pub by_column: bool,
}

impl<'a> Matrix<'a> {
    pub fn new(values: Values<'a>, rows: usize, columns: usize, by_column: bool) -> Result<Self> {
        let len = match values {
            Values::Single(values) => values.len(),
            Values::Double(values) => values.len(),
        };
        require!(len > 0, "X is empty: it has {rows} rows and {columns} columns");
        require!(rows.checked_mul(columns) == Some(len), "X has the wrong number of values");
        Ok(Self { values, rows, columns, by_column })
    }

    /// How far apart consecutive rows and consecutive columns are.
    pub fn strides(&self) -> (usize, usize) {
        if self.by_column { (1, self.rows) } else { (self.columns, 1) }
    }

    #[inline]
    pub fn get(&self, row: usize, column: usize) -> f64 {
        let (down, across) = self.strides();
        match self.values {
            Values::Single(values) => values[row * down + column * across].into(),
            Values::Double(values) => values[row * down + column * across],
        }
    }

    /// `N` values of a column from row `first` on. The last row repeats if they run out.
    #[inline(always)]
    pub fn run_down<const N: usize>(&self, first: usize, column: usize) -> [f64; N] {
        let ((down, across), mut run) = (self.strides(), [0.0; N]);
        let place = |at: usize| (first + at).min(self.rows - 1) * down + column * across;
        match self.values {
            Values::Double(values) if down == 1 && first + N <= self.rows => {
                run.copy_from_slice(&values[place(0)..][..N]);
            }
            Values::Double(values) => (0..N).for_each(|at| run[at] = values[place(at)]),
            Values::Single(values) => (0..N).for_each(|at| run[at] = values[place(at)].into()),
        }
        run
    }

    /// One column at the given rows. NaN is a missing value; an infinity is an error.
    pub fn column(&self, column: usize, rows: &[u32]) -> Result<Vec<f64>> {
        let values: Vec<_> = rows.iter().map(|&row| self.get(row as usize, column)).collect();
        if values.iter().fold(false, |any, value| any | value.is_infinite()) {
            return Err(self.first_infinity());
        }
        Ok(values)
    }

    /// Names the first infinite value, whichever one was met.
    pub fn first_infinity(&self) -> Error {
        let mut cells = (0..self.rows).flat_map(|row| (0..self.columns).map(move |it| (row, it)));
        let (row, column) =
            cells.find(|&(row, it)| self.get(row, it).is_infinite()).unwrap_or_default();
        Error::Data(format!(
            "X contains infinity in row {row}, column {column}; replace it with a finite value, \
             or with NaN if it is missing"
        ))
    }
}
