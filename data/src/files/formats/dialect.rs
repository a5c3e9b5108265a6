//! The characters that separate, quote and comment out the cells of a text file.

use std::borrow::Cow;

use super::layout::{SAMPLE_ROWS, commonest};
use super::records::Records;
use crate::files::FileOptions;
use crate::files::error::{Refusal, refusal};
use crate::files::message::option;
use crate::files::text::{quoted, trim};

/// Where two fit equally well the later wins, as commas also occur inside numbers.
const SEPARATORS: [u8; 4] = [b',', b'|', b';', b'\t'];

type Row<'a> = Vec<Cow<'a, str>>;

#[derive(Clone, Copy)]
pub(super) struct Dialect {
    /// A space stands for any run of spaces and tabs.
    pub separator: u8,
    pub quote: Option<u8>,
    /// Only as the user gave it. Otherwise the table's layout tells which lines are comments.
    pub comment: Option<u8>,
}

impl Dialect {
    /// As the options say, and where they are silent, as the first rows suggest.
    pub(super) fn of(text: &str, options: &FileOptions) -> Result<Self, Refusal> {
        let mut dialect = Self {
            separator: b',',
            quote: options
                .quote
                .as_deref()
                .map_or(Ok(Some(b'"')), |quote| character_or_none("quote", quote))?,
            comment: comment(options)?,
        };
        dialect.separator = match options.separator.as_deref() {
            None => dialect.likeliest_separator(text),
            Some("tab" | "\\t") => b'\t',
            Some("space") => b' ',
            Some(other) => character("separator", other, "tab or space")?,
        };
        if options.quote.is_none() && dialect.has_single_quotes(text) {
            dialect.quote = Some(b'\'');
        }
        Ok(dialect)
    }

    /// The first rows that are filled, from below any opening comments.
    fn sample(self, text: &str) -> Vec<Row<'_>> {
        let is_comment = |line: &&str| line.starts_with('#') || line.trim().is_empty();
        let comments: usize = text.split_inclusive('\n').take_while(is_comment).map(str::len).sum();
        let mut records =
            Records::new(text, if comments < text.len() { comments } else { 0 }, self);
        let rows = std::iter::from_fn(|| {
            let mut places = Vec::new();
            Some(records.read(&mut places)?.cells(text, &places))
        });
        rows.filter(|row| row.iter().any(|cell| !trim(cell).is_empty())).take(SAMPLE_ROWS).collect()
    }

    /// The one that splits most of the first rows into the same number of cells; else runs of spaces.
    fn likeliest_separator(self, text: &str) -> u8 {
        let agreement = |separator: u8| {
            let sample = Self { separator, ..self }.sample(text);
            let (width, rows) = commonest(sample.iter().map(Row::len))?;
            (width > 1).then_some((rows, separator))
        };
        let best = SEPARATORS.into_iter().filter_map(agreement).max_by_key(|&(rows, _)| rows);
        best.map_or(b' ', |(_, separator)| separator)
    }

    /// Whether most rows have cells in single quotes, all are closed, and none has double quotes.
    fn has_single_quotes(self, text: &str) -> bool {
        let sample = Self { quote: None, ..self }.sample(text);
        let rows_with =
            |is_such: fn(&Row) -> bool| sample.iter().filter(|row| is_such(row)).count();
        let has_double = |row: &Row| row.iter().any(|cell| trim(cell).starts_with('"'));
        let has_single = |row: &Row| {
            let opened = row.iter().filter(|cell| trim(cell).starts_with('\'')).count();
            opened > 0 && opened == row.iter().filter(|cell| trim(cell).ends_with('\'')).count()
        };
        2 * rows_with(has_single) > sample.len() && rows_with(has_double) == 0
    }
}

/// The character that the user says starts a comment.
pub(super) fn comment(options: &FileOptions) -> Result<Option<u8>, Refusal> {
    options.comment.as_deref().map_or(Ok(None), |mark| character_or_none("comment", mark))
}

fn character_or_none(key: &'static str, value: &str) -> Result<Option<u8>, Refusal> {
    if value == "none" { Ok(None) } else { character(key, value, "or none").map(Some) }
}

fn character(key: &'static str, value: &str, words: &str) -> Result<u8, Refusal> {
    match *value.as_bytes() {
        [byte] if byte != b'\n' && byte != b'\r' => Ok(byte),
        _ => Err(refusal!(
            InvalidOption,
            option(key),
            " must be one ASCII character, {words}, not ",
            quoted(value),
        )),
    }
}
