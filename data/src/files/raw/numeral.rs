//! Numerals: finite numbers as programs write them, such as `-12.5`, `12,5` and `1.25e+01`.

use crate::files::numbers::Decimal;

/// The set of marks in a numeral, or in several.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(in crate::files) struct Marks(pub(super) u8);

impl Marks {
    pub(super) const POINT: u8 = 1;
    pub(super) const COMMA: u8 = 2;
    pub(super) const MAY_GROUP: u8 = 4;

    pub(in crate::files) fn has(self, mark: Decimal) -> bool {
        self.0 & if mark == Decimal::Point { Self::POINT } else { Self::COMMA } != 0
    }

    pub(in crate::files) fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Whether the mark could also stand between thousands, as in 1.234.
    pub(in crate::files) fn may_group(self) -> bool {
        self.0 & Self::MAY_GROUP != 0
    }

    pub(super) fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// How a numeral is written: four bytes for its text, then its length and its marks.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Written([u8; 6]);

pub(super) enum Text<'a> {
    /// As that of a label is, which spares a look at the file for each row.
    Short(&'a str),
    /// In the file, or past its end, among the numerals that were copied.
    At { start: usize, length: usize },
}

impl Written {
    const SHORT: u64 = 4;

    /// `head` is the first four bytes from `start`. All are words, to share vector lanes.
    #[inline(always)]
    pub(super) fn bits(head: u64, start: u64, length: u64, marks: u64) -> u64 {
        let text = if length <= Self::SHORT { head & !(u64::MAX << (8 * length)) } else { start };
        text | length << 32 | marks << 40
    }

    #[inline(always)]
    pub(super) fn from_bits(bits: u64) -> Self {
        Self(bits.to_le_bytes().first_chunk().copied().unwrap_or_default())
    }

    pub(super) fn length(self) -> usize {
        self.0[4].into()
    }

    pub(super) fn marks(self) -> Marks {
        Marks(self.0[5])
    }

    pub(super) fn text(&self) -> Text<'_> {
        let ([a, b, c, d, ..], length) = (self.0, self.length());
        if length <= Self::SHORT as usize {
            Text::Short(str::from_utf8(&self.0[..length]).unwrap_or_default())
        } else {
            Text::At { start: u32::from_le_bytes([a, b, c, d]) as usize, length }
        }
    }
}

/// One numeral that has no comma, and lies at `start`. It is never −0.
pub(super) fn parse(cell: &str, start: usize) -> Option<(f64, Written)> {
    let value = cell.parse().ok().filter(|value: &f64| value.is_finite())?;
    let marks = match cell.trim_start_matches(['+', '-']).as_bytes() {
        [b'1'..=b'9', more @ .., b'.', b'0'..=b'9', b'0'..=b'9', b'0'..=b'9'] if more.len() < 3 => {
            Marks::POINT | Marks::MAY_GROUP
        }
        digits if digits.contains(&b'.') => Marks::POINT,
        _ => 0,
    };
    let head = cell.bytes().take(4).rev().fold(0, |head, byte| head << 8 | u64::from(byte));
    let bits =
        Written::bits(head, start as u64, u8::try_from(cell.len()).ok()?.into(), marks.into());
    Some((value + 0.0, Written::from_bits(bits)))
}
