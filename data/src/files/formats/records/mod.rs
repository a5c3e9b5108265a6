//! Splits delimited text into records, without copying it.
//!
//! Separators, quotes and line ends are found 64 bytes at a time, as bits, so that most cells take
//! no look at the text. The rules are those of the `csv` crate, to which a test holds them.

mod stops;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::ops::Range;

use self::stops::Stops;
use super::dialect::Dialect;
use crate::files::raw::Place;
use crate::files::text::trim;

/// It stands for an absent quote or comment mark.
const NEVER_IN_UTF_8: u8 = 0xff;

pub(super) struct Record {
    /// Where it starts, from 1.
    pub line: usize,
    /// With its line end.
    pub source: Range<usize>,
    /// Whether a quote holds a line end.
    pub spans_lines: bool,
    /// The cells that the text does not hold in one piece, by their index.
    pub unescaped: Vec<(usize, String)>,
}

impl Record {
    pub(super) fn cells<'a>(self, text: &'a str, places: &[Place]) -> Vec<Cow<'a, str>> {
        let mut cells: Vec<Cow<_>> = places.iter().map(|it| text[it.range()].into()).collect();
        for (index, cell) in self.unescaped {
            cells[index] = cell.into();
        }
        cells
    }
}

/// Of a text in which every line ends in "\n".
pub(super) struct Records<'a> {
    text: &'a str,
    dialect: Dialect,
    stops: Stops<'a>,
    /// Where the next record, or what is to be passed over before it, starts.
    at: usize,
    line: usize,
}

impl<'a> Records<'a> {
    pub(super) fn new(text: &'a str, start: usize, dialect: Dialect) -> Self {
        let at =
            text.len() - text[start..].strip_prefix('\u{feff}').unwrap_or(&text[start..]).len();
        let (separator, quote) = (dialect.separator, dialect.quote.unwrap_or(NEVER_IN_UTF_8));
        let stops = Stops::new(text.as_bytes(), at, separator, quote);
        Self { text, dialect, stops, at, line: 1 }
    }

    /// Adds the places of the next record's cells to `all`.
    pub(super) fn read(&mut self, all: &mut Vec<Place>) -> Option<Record> {
        self.pass_empty_lines_and_comments()?;
        // A local's length can stay in a register.
        let mut places = std::mem::take(all);
        let (first, line, mut unescaped) = (places.len(), self.line, Vec::new());
        let (mut stops, mut start) = (self.stops, self.at);
        loop {
            stops.take_plain_cells(&mut start, &mut places);
            let is_quoted = stops.byte(start) == stops.quote;
            let close = is_quoted.then(|| stops.closing_quote(&mut self.line));
            let end = stops.end_of_cell();
            let mut place = start..end;
            match close {
                Some((close, false)) if end <= close + 1 => place = start + 1..close,
                Some((close, _)) => {
                    unescaped.push((places.len() - first, self.unescape(start, close, end)));
                }
                None => {}
            }
            if stops.separator != b' ' || !place.is_empty() {
                if stops.byte(place.start) == b' ' {
                    place = self.unpadded(self.text, place);
                }
                places.push(place.into());
            }
            start = end + 1;
            if stops.byte(end) == b'\n' {
                break;
            }
        }
        *all = places;
        let (source, spans_lines) = (self.at..start.min(self.text.len()), self.line > line);
        (self.stops, self.at, self.line) = (stops, start, self.line + 1);
        Some(Record { line, source, spans_lines, unescaped })
    }

    /// `None` at the end of the text.
    fn pass_empty_lines_and_comments(&mut self) -> Option<()> {
        loop {
            let opening = *self.text.as_bytes().get(self.at)?;
            if opening != b'\n' && Some(opening) != self.dialect.comment {
                return Some(());
            }
            self.at = self.stops.next_where(|byte| byte == b'\n') + 1;
            self.line += 1;
        }
    }

    /// A cell with doubled quotes, or with more text after its closing quote.
    #[cold]
    fn unescape(&self, open: usize, close: usize, end: usize) -> String {
        let quote = &self.text[open..=open];
        let rest = self.text.get(close + 1..end).unwrap_or("");
        let cell = self.text[open + 1..close].replace(&quote.repeat(2), quote) + rest;
        cell[self.unpadded(&cell, 0..cell.len())].to_owned()
    }

    /// People also open a quote after a space, where it protects no separator.
    fn unpadded(&self, text: &str, place: Range<usize>) -> Range<usize> {
        let Some(cell) = text[place.clone()].strip_prefix(' ').map(trim) else { return place };
        let quote = self.dialect.quote.map(char::from);
        let inner = quote.and_then(|quote| cell.strip_prefix(quote)?.strip_suffix(quote));
        let cell = inner.unwrap_or(cell);
        let start = cell.as_ptr().addr() - text.as_ptr().addr();
        start..start + cell.len()
    }
}
