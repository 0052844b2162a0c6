//! What a cell holds. Numbers are correctly rounded, as by Python's `float`.

/// One bit each, so that a column is summed up by OR. `evomark.io._cells` has the same values.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Empty = 0,
    /// A marker such as NA.
    Missing = 1,
    Text = 2,
    /// A number without a decimal mark.
    Plain = 4,
    Point = 8,
    /// As in 1.234, where the mark could also set off thousands.
    PointOrThousands = 16,
    Comma = 32,
    CommaOrThousands = 64,
}

const MISSING: [&[u8]; 8] = [b"NA", b"N/A", b"n/a", b"null", b"NULL", b"#N/A", b"<NA>", b"?"];
const MINUS_SIGN: &str = "\u{2212}";

/// The number that `text` opens with, and its length.
#[inline(always)]
pub fn leading(text: &[u8]) -> Option<((f64, Kind), usize)> {
    let (value, length) = fast_float2::parse_partial::<f64, _>(text).ok()?;
    let kind = match &text[..length] {
        _ if value.is_nan() => Kind::Missing,
        [whole @ .., b'.', a, b, c] if could_be_thousands(whole, [a, b, c]) => {
            Kind::PointOrThousands
        }
        digits if digits.contains(&b'.') => Kind::Point,
        _ => Kind::Plain,
    };
    Some(((value, kind), length))
}

#[inline]
fn could_be_thousands(whole: &[u8], group: [&u8; 3]) -> bool {
    let ([b'-' | b'+', digits @ ..] | digits) = whole;
    (1..=3).contains(&digits.len())
        && digits[0] != b'0'
        && group.iter().all(|it| it.is_ascii_digit())
}

/// A whole cell, which may have a decimal comma or a typographic minus.
#[inline(never)]
pub fn classify(cell: &[u8]) -> (f64, Kind) {
    let whole = |text: &[u8]| leading(text).filter(|it| it.1 == text.len()).map(|it| it.0);
    let with_comma = |text: &[u8]| {
        let mut buffer = [0; 64];
        let copy = buffer.get_mut(..text.len())?;
        copy.copy_from_slice(text);
        *copy.iter_mut().find(|it| **it == b',')? = b'.';
        let (value, kind) = whole(copy)?;
        Some((value, if kind == Kind::Point { Kind::Comma } else { Kind::CommaOrThousands }))
    };
    let number = |text: &[u8]| whole(text).or_else(|| with_comma(text));
    let with_minus = || {
        let text = str::from_utf8(cell).ok().filter(|it| !it.is_ascii())?;
        number(text.replace(MINUS_SIGN, "-").as_bytes())
    };
    if cell.is_empty() {
        return (f64::NAN, Kind::Empty);
    }
    number(cell).or_else(with_minus).unwrap_or_else(|| {
        (f64::NAN, if MISSING.contains(&cell) { Kind::Missing } else { Kind::Text })
    })
}
