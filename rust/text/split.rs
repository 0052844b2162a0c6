//! Where rows and cells begin and end.
//!
//! Quotes follow RFC 4180, with spaces allowed around them. One that does not enclose a whole
//! cell is an ordinary character, so a stray quote cannot swallow the rest of the file.

use std::borrow::Cow;

use memchr::{memchr, memchr2_iter, memchr3};

use crate::error::Result;
use crate::threads::Workers;

/// As a separator, this stands for any run of spaces and tabs.
pub const BLANKS: u8 = b' ';
const NO_BREAK_SPACE: &[u8] = "\u{a0}".as_bytes();

/// The start and end of the first `limit` rows from `start` on that hold more than separators.
pub fn find_rows(
    text: &[u8],
    mut start: usize,
    separator: u8,
    limit: usize,
    workers: &Workers,
) -> Result<Vec<[usize; 2]>> {
    let mut spans = Vec::new();
    let mut marks = Marks::new(text, start);
    while start < text.len() && spans.len() < limit {
        let at = marks.next().unwrap_or(text.len());
        if text.get(at) == Some(&b'"') {
            let before = text[start..at].iter().rfind(|&&it| it != b' ' || separator == BLANKS);
            if before.is_none_or(|&it| separates(it, separator))
                && let Some((_, length)) = quoted(&text[at..], separator)
            {
                marks.skip_to(at + length);
            }
            continue;
        }
        if !is_filler(&text[start..at]) {
            workers.check()?;
            spans.push([start, at]);
        }
        start = at + 1;
    }
    Ok(spans)
}

/// The places of line ends and quotes. They are found a block at a time, because the rows of a
/// signal are so short that a search for each would cost as much as parsing it.
struct Marks<'a> {
    text: &'a [u8],
    block: usize,
    bits: u64,
}

impl<'a> Marks<'a> {
    fn new(text: &'a [u8], block: usize) -> Self {
        let rest = text.get(block..).unwrap_or_default();
        let mut flags = [0; 64];
        for (flag, byte) in flags.iter_mut().zip(rest) {
            *flag = u8::from(*byte == b'\n') | u8::from(*byte == b'\r') | u8::from(*byte == b'"');
        }
        // The product gathers the lowest bits of eight bytes in its top byte.
        let gather = |eight| u64::from_le_bytes(eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
        let bits = flags.as_chunks().0.iter().rfold(0, |bits, &eight| bits << 8 | gather(eight));
        Self { text, block, bits }
    }

    fn skip_to(&mut self, at: usize) {
        match at - self.block {
            passed @ ..64 => self.bits &= u64::MAX << passed,
            _ => *self = Self::new(self.text, at),
        }
    }

    #[inline]
    fn next(&mut self) -> Option<usize> {
        if self.bits == 0 {
            let from = self.block + 64;
            let gap = memchr3(b'\n', b'\r', b'"', self.text.get(from..)?)?;
            *self = Self::new(self.text, from + gap);
        }
        let at = self.block + self.bits.trailing_zeros() as usize;
        self.bits &= self.bits - 1;
        Some(at)
    }
}

/// `""` alone is no filler: it is how a missing value in a single column is written.
#[inline]
fn is_filler(row: &[u8]) -> bool {
    // The last three are the end mark of DOS and the bytes of a no-break space.
    let fills = |it| matches!(it, b' ' | b'\t' | b',' | b';' | b'|' | b'"' | 0x1a | 0xc2 | 0xa0);
    row.iter().copied().all(fills) && row != b"\"\""
}

#[inline]
fn separates(byte: u8, separator: u8) -> bool {
    byte == separator || (separator == BLANKS && byte == b'\t')
}

/// If `text` opens with a quoted cell: its inside, and its length up to the separator.
fn quoted(text: &[u8], separator: u8) -> Option<(&[u8], usize)> {
    let mut close = 1 + memchr(b'"', text.strip_prefix(b"\"")?)?;
    while text.get(close + 1) == Some(&b'"') {
        close += 2 + memchr(b'"', &text[close + 2..])?;
    }
    let spaces = text[close + 1..].iter().take_while(|&&it| it == b' ' && separator != BLANKS);
    let end = close + 1 + spaces.count();
    let ends = text.get(end).is_none_or(|&it| separates(it, separator) || b"\r\n".contains(&it));
    ends.then(|| (&text[1..close], end))
}

fn trimmed(mut text: &[u8]) -> &[u8] {
    loop {
        text = text.trim_ascii();
        match text.strip_prefix(NO_BREAK_SPACE).or(text.strip_suffix(NO_BREAK_SPACE)) {
            Some(shorter) => text = shorter,
            None => return text,
        }
    }
}

pub struct Cell<'a> {
    pub text: &'a [u8],
    is_quoted: bool,
}

impl<'a> Cell<'a> {
    pub fn unescaped(&self) -> Cow<'a, str> {
        let text = String::from_utf8_lossy(self.text);
        if self.is_quoted && text.contains('"') { text.replace("\"\"", "\"").into() } else { text }
    }
}

/// The cells of a row that are still to come.
pub struct Row<'a> {
    rest: Option<&'a [u8]>,
    separator: u8,
}

impl<'a> Row<'a> {
    #[inline]
    pub fn new(text: &'a [u8], separator: u8) -> Self {
        Self { rest: Some(if separator == BLANKS { text.trim_ascii() } else { text }), separator }
    }

    /// Takes the next cell if `read`, which gives a value and its length, reads all of it. A plain
    /// number is thus passed over only once.
    #[inline(always)]
    pub fn next_if_whole<T>(&mut self, read: impl Fn(&[u8]) -> Option<(T, usize)>) -> Option<T> {
        let rest = self.rest?;
        let (value, length) = read(rest)?;
        rest.get(length).is_none_or(|&it| separates(it, self.separator)).then(|| {
            self.pass(rest, length);
            value
        })
    }

    /// As `nth`, but only looks for separators, since a label is often the last of many cells.
    pub fn after(&mut self, mut skipped: usize) -> Option<Cell<'a>> {
        while skipped > 0 {
            let rest = self.rest?;
            let marks = memchr2_iter(self.separator, b'"', rest).take(skipped);
            let plain = marks.take_while(|&at| rest[at] != b'"' && self.separator != BLANKS);
            match plain.enumerate().last() {
                Some((before, at)) => {
                    (self.rest, skipped) = (Some(&rest[at + 1..]), skipped - before - 1)
                }
                None => (_, skipped) = (self.next(), skipped - 1),
            }
        }
        self.next()
    }

    /// The number of cells left.
    #[inline]
    pub fn remaining(self) -> usize {
        if self.rest.is_none() { 0 } else { self.count() }
    }

    #[inline]
    fn pass(&mut self, rest: &'a [u8], length: usize) {
        self.rest = rest.get(length + 1..);
        if self.separator == BLANKS {
            self.rest = self.rest.map(<[u8]>::trim_ascii_start);
        }
    }
}

impl<'a> Iterator for Row<'a> {
    type Item = Cell<'a>;

    fn next(&mut self) -> Option<Cell<'a>> {
        let rest = self.rest?;
        let rest = &rest[rest.iter().take_while(|&&it| it == b' ').count()..];
        let inside = quoted(rest, self.separator);
        let (text, length) = inside.unwrap_or_else(|| {
            let length = rest.iter().take_while(|&&it| !separates(it, self.separator)).count();
            (&rest[..length], length)
        });
        self.pass(rest, length);
        Some(Cell { text: trimmed(text), is_quoted: inside.is_some() })
    }
}
