//! Splits delimited text into records, without copying it.
//!
//! Separators, quotes and line ends are found 64 bytes at a time, as bits, so that most cells take
//! no look at the text. The rules are those of the `csv` crate, to which a test holds them.

use std::borrow::Cow;
use std::ops::Range;

use super::dialect::Dialect;
use crate::files::raw::Place;
use crate::files::text::trim;

const BLOCK: usize = 64;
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
        let bytes = text.as_bytes();
        let stops = Stops { bytes, separator, quote, next_block: at, separators: 0, others: 0 };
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

/// The separators, quotes, spaces and line ends of a text, in order. Its end counts as a line end.
#[derive(Clone, Copy)]
struct Stops<'a> {
    bytes: &'a [u8],
    separator: u8,
    quote: u8,
    next_block: usize,
    /// A bit for each that is left in the last block.
    separators: u64,
    others: u64,
}

impl Stops<'_> {
    #[inline(always)]
    fn byte(&self, at: usize) -> u8 {
        self.bytes.get(at).copied().unwrap_or(b'\n')
    }

    /// False at the end of the text.
    #[inline(always)]
    fn load_block(&mut self) -> bool {
        let Some(rest) = self.bytes.get(self.next_block..) else { return false };
        (self.separators, self.others) = stops_in(rest, self.separator, self.quote);
        self.next_block += BLOCK;
        true
    }

    /// Passes the cells from `start` on that have no stop but the separator at their end.
    #[inline(always)]
    fn take_plain_cells(&mut self, start: &mut usize, places: &mut Vec<Place>) {
        loop {
            let mut ends = self.separators & self.others.wrapping_sub(1) & !self.others;
            self.separators ^= ends;
            let (block, mut from) = (self.next_block.wrapping_sub(BLOCK), *start);
            while ends != 0 {
                let end = block + ends.trailing_zeros() as usize;
                places.push((from..end).into());
                (from, ends) = (end + 1, ends & (ends - 1));
            }
            *start = from;
            if self.others != 0 || !self.load_block() {
                break;
            }
        }
    }

    #[inline(always)]
    fn next(&mut self) -> usize {
        while self.separators | self.others == 0 {
            if !self.load_block() {
                return self.bytes.len();
            }
        }
        let all = self.separators | self.others;
        self.separators &= all - 1;
        self.others &= all - 1;
        self.next_block + all.trailing_zeros() as usize - BLOCK
    }

    #[inline(always)]
    fn next_where(&mut self, is_wanted: impl Fn(u8) -> bool) -> usize {
        loop {
            let at = self.next();
            if is_wanted(self.byte(at)) {
                return at;
            }
        }
    }

    #[inline(always)]
    fn end_of_cell(&mut self) -> usize {
        let separator = self.separator;
        self.next_where(|byte| byte == separator || byte == b'\n')
    }

    /// Passes an opening quote and all up to its partner, or else to the end of the text. Gives that
    /// place, and whether any quote was doubled.
    #[inline(always)]
    fn closing_quote(&mut self, line: &mut usize) -> (usize, bool) {
        let mut has_doubles = false;
        self.next();
        loop {
            let at = self.next();
            if self.byte(at) == self.quote && self.byte(at + 1) == self.quote {
                self.next();
                has_doubles = true;
            } else if self.byte(at) == self.quote || at == self.bytes.len() {
                return (at, has_doubles);
            } else if self.byte(at) == b'\n' {
                *line += 1;
            }
        }
    }
}

/// A bit for each separator, and for each other stop, in the first block of `bytes`.
#[inline(always)]
fn stops_in(bytes: &[u8], separator: u8, quote: u8) -> (u64, u64) {
    let mut padded;
    let block = match bytes.first_chunk() {
        Some(block) => block,
        None => {
            padded = [0x80; BLOCK];
            padded[..bytes.len()].copy_from_slice(bytes);
            &padded
        }
    };
    (bits_of(block, [separator]), bits_of(block, [quote, b'\n', b' ']))
}

/// A bit for each byte that is one of `wanted`.
#[inline(always)]
fn bits_of<const N: usize>(block: &[u8; BLOCK], wanted: [u8; N]) -> u64 {
    // The compiler does not find the instruction that makes bits of a comparison.
    #[cfg(target_arch = "x86_64")]
    if let Some(sse) = pulp::core_arch::x86::Sse2::try_new() {
        return block.as_chunks::<16>().0.iter().rev().fold(0, |bits, &bytes| {
            let equals =
                wanted.map(|it| sse._mm_cmpeq_epi8(pulp::cast(bytes), pulp::cast([it; 16])));
            let any = equals.into_iter().fold(equals[0], |any, own| sse._mm_or_si128(any, own));
            bits << 16 | sse._mm_movemask_epi8(any) as u64
        });
    }
    portable_bits_of(block, wanted)
}

#[inline(always)]
fn portable_bits_of<const N: usize>(block: &[u8; BLOCK], wanted: [u8; N]) -> u64 {
    let mut flags = [0; BLOCK];
    for (flag, &byte) in flags.iter_mut().zip(block) {
        *flag = wanted.iter().fold(0, |any, &it| any | u8::from(byte == it));
    }
    // The product gathers the lowest bits of eight bytes in its highest byte.
    let gathered = |eight| u64::from_le_bytes(eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks().0.iter().rev().fold(0, |bits, &eight| bits << 8 | gathered(eight))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::select;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// The trimmed cells of each record that holds anything.
    fn plain_twin(text: &str, dialect: Dialect) -> Vec<Vec<String>> {
        let reader = csv::ReaderBuilder::new()
            .delimiter(dialect.separator)
            .quoting(dialect.quote.is_some())
            .quote(dialect.quote.unwrap_or(b'"'))
            .comment(dialect.comment)
            .has_headers(false)
            .flexible(true)
            .from_reader(text.as_bytes());
        let unquoted = |cell: &str| {
            let quote = char::from(dialect.quote?);
            Some(trim(cell.strip_prefix(' ')?).strip_prefix(quote)?.strip_suffix(quote)?.to_owned())
        };
        let cells = |record: csv::StringRecord| {
            let cells = record.iter().filter(|cell| dialect.separator != b' ' || !cell.is_empty());
            cells
                .map(|cell| trim(&unquoted(cell).unwrap_or(cell.to_owned())).to_owned())
                .collect::<Vec<_>>()
        };
        reader.into_records().flatten().map(cells).filter(|it| !it.concat().is_empty()).collect()
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 3000,
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn any_text_is_split_as_the_csv_crate_splits_it(
            text in "\u{feff}?[\n\",' #a1é]{0,200}",
            separator in select(&b", \"#"[..]),
            quote in select(&[Some(b'"'), Some(b'\''), None][..]),
            comment in select(&[Some(b'#'), None][..]),
        ) {
            let dialect = Dialect { separator, quote, comment };
            let (mut records, mut places) = (Records::new(&text, 0, dialect), Vec::new());
            let mut found = Vec::new();
            while let Some(record) = records.read(&mut places) {
                prop_assert_eq!(record.line, 1 + text[..record.source.start].matches('\n').count());
                let cells = record.cells(&text, &std::mem::take(&mut places));
                found.push(cells.iter().map(|cell| trim(cell).to_owned()).collect::<Vec<_>>());
            }
            found.retain(|cells| !cells.concat().is_empty());
            prop_assert_eq!(found, plain_twin(&text, dialect));
        }
    }
}
