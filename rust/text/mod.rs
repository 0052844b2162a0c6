//! Delimited text, as tables and signal files hold it.
//!
//! [`find_rows`] runs once through the text; rows are then independent, and [`parse_rows`] writes
//! their numbers straight into the final array on all threads. Nothing here judges a file: each
//! cell gets a [`Kind`], from which the readers decide what to accept.

mod number;
mod split;

pub use number::Kind;
pub use split::{BLANKS, find_rows};

use std::borrow::Cow;

use crate::error::{Error, Result, require};
use crate::threads::Workers;
use split::Row;

/// Work is handed out in pieces of about this many bytes.
const PIECE: usize = 1 << 16;

/// Rows of a text, each as its start and end.
#[derive(Clone, Copy)]
pub struct Rows<'a> {
    text: &'a [u8],
    spans: &'a [[usize; 2]],
    separator: u8,
}

impl<'a> Rows<'a> {
    pub fn new(text: &'a [u8], spans: &'a [[usize; 2]], separator: u8) -> Result<Self> {
        let inside = |&[start, end]: &[usize; 2]| start <= end && end <= text.len();
        require!(spans.iter().all(inside), "a row lies outside the text");
        Ok(Self { text, spans, separator })
    }

    pub fn count(&self) -> usize {
        self.spans.len()
    }

    /// From the first row to the last.
    pub fn bytes(&self) -> usize {
        let ends = self.spans.first().zip(self.spans.last());
        ends.map_or(0, |(first, last)| last[1].saturating_sub(first[0]))
    }

    #[inline]
    fn row(&self, index: usize) -> Row<'a> {
        let [start, end] = self.spans[index];
        Row::new(&self.text[start..end], self.separator)
    }

    fn per_piece(&self) -> usize {
        (PIECE * self.count() / self.bytes().max(1)).max(1)
    }
}

/// Fills `values` and `kinds`, which hold as many cells for each row, and each row's true number
/// of cells in `counts`. Whatever is no number gives NaN, and a short row is padded as empty.
pub fn parse_rows(
    rows: Rows,
    values: &mut [f64],
    kinds: &mut [u8],
    counts: &mut [isize],
    workers: &Workers,
) -> Result<()> {
    let width = values.len() / rows.count().max(1);
    require!(
        width > 0 && kinds.len() == values.len() && counts.len() == rows.count(),
        "the arrays do not match the rows"
    );
    let step = rows.per_piece();
    let cells = values.chunks_mut(step * width).zip(kinds.chunks_mut(step * width));
    let mut pieces: Vec<_> = cells.zip(counts.chunks_mut(step)).collect();
    workers.fill(&mut pieces, 1, |piece, outputs| {
        let ((values, kinds), counts) = &mut outputs[0];
        let cells = values.chunks_mut(width).zip(kinds.chunks_mut(width));
        for (at, ((values, kinds), count)) in cells.zip(counts.iter_mut()).enumerate() {
            *count = parse_row(rows.row(piece * step + at), values, kinds) as isize;
        }
        Ok(())
    })
}

#[inline(always)]
fn parse_row(mut row: Row, values: &mut [f64], kinds: &mut [u8]) -> usize {
    let mut count = 0;
    for (value, kind) in values.iter_mut().zip(kinds) {
        let cell = row
            .next_if_whole(number::leading)
            .or_else(|| row.next().map(|cell| number::classify(cell.text)));
        count += usize::from(cell.is_some());
        let (number, found) = cell.unwrap_or((f64::NAN, Kind::Empty));
        (*value, *kind) = (number, found as u8);
    }
    count + row.remaining()
}

/// The cells in `columns` as they were typed, row after row, without quotes or outer spaces.
pub fn cell_texts<'a>(
    rows: Rows<'a>,
    columns: &[usize],
    workers: &Workers,
) -> Result<Vec<Cow<'a, str>>> {
    require!(columns.is_sorted_by(|a, b| a < b), "columns must be in rising order");
    if columns.is_empty() {
        return Ok(Vec::new());
    }
    let size = rows.count().checked_mul(columns.len());
    let mut texts = vec![Cow::default(); size.ok_or(Error::Data("too many cells".into()))?];
    workers.fill(&mut texts, rows.per_piece() * columns.len(), |first, texts| {
        for (at, texts) in texts.chunks_mut(columns.len()).enumerate() {
            let (mut row, mut passed) = (rows.row(first / columns.len() + at), 0);
            for (text, &column) in texts.iter_mut().zip(columns) {
                let cell = row.after(column - passed);
                *text = cell.map_or_else(Cow::default, |cell| cell.unescaped());
                passed = column.saturating_add(1);
            }
        }
        Ok(())
    })?;
    Ok(texts)
}
