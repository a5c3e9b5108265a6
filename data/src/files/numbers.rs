//! Numbers as people write them: either decimal mark, grouped thousands, accountants' negatives.

use unicode_normalization::UnicodeNormalization;

use super::error::{Refusal, refusal};
use super::message::option;
use super::raw::Marks;
use super::text::quoted;

/// The decimal mark. The other one may group thousands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Decimal {
    Point,
    Comma,
}

impl Decimal {
    pub(super) fn named(mark: &str) -> Result<Self, Refusal> {
        match mark {
            "." => Ok(Self::Point),
            "," => Ok(Self::Comma),
            _ => Err(refusal!(
                InvalidOption,
                option("decimal"),
                " must be '.' or ',', not ",
                quoted(mark)
            )),
        }
    }

    pub(super) fn other(self) -> Self {
        match self {
            Self::Point => Self::Comma,
            Self::Comma => Self::Point,
        }
    }

    /// The result may be infinite, but is never NaN or −0.
    pub(super) fn parse(self, cell: &str) -> Option<f64> {
        let is_plain = self == Self::Point || !cell.contains('.');
        let plain = if is_plain { cell.parse().ok() } else { None };
        plain.or_else(|| self.parse_typed(cell)).filter(|x: &f64| !x.is_nan()).map(|x| x + 0.0)
    }

    fn parse_typed(self, cell: &str) -> Option<f64> {
        if !cell.contains(char::is_numeric) {
            return None;
        }
        // Compatibility forms would read 10² as 102.
        if cell.contains(['²', '³', '¹']) || cell.contains(|c| ('⁰'..='₉').contains(&c)) {
            return None;
        }
        let cell: String = cell.nfkc().map(|c| if c == '−' { '-' } else { c }).collect();
        let negated = (cell.strip_prefix('-').or_else(|| cell.strip_suffix('-')))
            .or_else(|| cell.strip_prefix('(')?.strip_suffix(')'));
        let digits = negated.or_else(|| cell.strip_prefix('+')).unwrap_or(&cell);
        let (mark, grouping) = match self {
            Self::Point => ('.', ','),
            Self::Comma => (',', '.'),
        };
        let (whole, fraction) = digits.split_once(mark).unwrap_or((digits, ""));
        let groups: Vec<_> = whole.split([grouping, ' ', '\'', '’']).collect();
        let (first, rest) = groups.split_first()?;
        let is_in_thousands = first.len() <= 3 && rest.iter().all(|group| group.len() == 3);
        // As India writes them: 12,34,567.
        let is_in_lakhs = self == Self::Point
            && first.len() <= 2
            && whole.matches(',').count() == rest.len()
            && rest.split_last().is_some_and(|(last, pairs)| {
                last.len() == 3 && pairs.iter().all(|pair| pair.len() == 2)
            });
        let opens_well = !first.is_empty() && !first.starts_with('0');
        let is_grouped_well = rest.is_empty() || opens_well && (is_in_thousands || is_in_lakhs);
        if !is_grouped_well || !whole.chars().all(|c| c.is_ascii_digit() || !c.is_alphanumeric()) {
            return None;
        }
        let sign = if negated.is_some() { '-' } else { '+' };
        format!("{sign}{}.{fraction}", groups.concat()).parse().ok()
    }
}

pub(super) fn is_number(cell: &str) -> bool {
    [Decimal::Point, Decimal::Comma].iter().any(|mark| mark.parse(cell).is_some())
}

/// As `number.fract() == 0.0`, which is a call to the C library on the oldest x86-64.
pub(super) fn is_whole(number: f64) -> bool {
    // From here on every f64 is whole, so that adding it rounds.
    const ALL_WHOLE: f64 = (1_u64 << 52) as f64;
    let size = number.abs();
    (size + ALL_WHOLE - ALL_WHOLE == size) & (size < ALL_WHOLE)
        | (ALL_WHOLE..=f64::MAX).contains(&size)
}

/// What a column's cells say of its decimal mark.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum MarkEvidence {
    /// Either mark gives the same numbers.
    Indifferent,
    Shows(Decimal),
    /// This row, like every other with a mark, can be read both ways: 1.234 or 1,234.
    Ambiguous(usize),
}

impl MarkEvidence {
    pub(super) fn of_cell(row: usize, cell: &str) -> Self {
        if !cell.contains(['.', ',']) {
            return Self::Indifferent;
        }
        match (Decimal::Point.parse(cell), Decimal::Comma.parse(cell)) {
            (Some(_), None) => Self::Shows(Decimal::Point),
            (None, Some(_)) => Self::Shows(Decimal::Comma),
            (Some(_), Some(_)) => Self::Ambiguous(row),
            (None, None) => Self::Indifferent,
        }
    }

    pub(super) fn of_numeral(row: usize, marks: Marks) -> Self {
        match [Decimal::Point, Decimal::Comma].into_iter().find(|&mark| marks.has(mark)) {
            Some(_) if marks.may_group() => Self::Ambiguous(row),
            Some(mark) => Self::Shows(mark),
            None => Self::Indifferent,
        }
    }

    pub(super) fn of_all(cells: impl Iterator<Item = Self>) -> Self {
        // A vote, so that one mistyped cell is the one that gets the blame.
        const ENOUGH_VOTES: usize = 50;
        let (mut points, mut commas, mut ambiguous) = (0, 0, None);
        for cell in cells {
            match cell {
                Self::Shows(Decimal::Point) => points += 1,
                Self::Shows(Decimal::Comma) => commas += 1,
                Self::Ambiguous(row) => ambiguous = ambiguous.or(Some(row)),
                Self::Indifferent => {}
            }
            if points + commas == ENOUGH_VOTES {
                break;
            }
        }
        match (points, commas) {
            (0, 0) => ambiguous.map_or(Self::Indifferent, Self::Ambiguous),
            _ => Self::Shows(if commas > points { Decimal::Comma } else { Decimal::Point }),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Decimal::{Comma, Point};

    #[test]
    fn each_mark_reads_its_own_spellings_only() {
        for (cell, with_point, with_comma) in [
            ("1.234", Some(1.234), Some(1234.0)),
            ("0.234", Some(0.234), None),
            ("1,234.5", Some(1234.5), None),
            ("1.234,5", None, Some(1234.5)),
            ("1\u{202f}234,5", None, Some(1234.5)),
            ("1,23,45,678.5", Some(12_345_678.5), None),
            ("1,23,45", None, None),
            ("1.23.456", None, None),
            ("1 23 456", None, None),
            ("1,5e3", None, Some(1500.0)),
            ("−１２", Some(-12.0), Some(-12.0)),
            ("(2.5)", Some(-2.5), None),
            ("2.5-", Some(-2.5), None),
            ("--2", None, None),
            ("10²", None, None),
            ("1 2", None, None),
            ("31.01.2024", None, None),
            ("nan", None, None),
        ] {
            assert_eq!((Point.parse(cell), Comma.parse(cell)), (with_point, with_comma), "{cell}");
        }
    }
}
