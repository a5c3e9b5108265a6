//! A table as the text of its cells, for a caller that gives them another meaning than examples.

use std::path::Path;

use super::error::refusal;
use super::numbers::Decimal;
use super::raw::{RawColumn, StoredValue};
use super::text::tidy;
use super::{FileOptions, ReadError, raw_table, shown};
use crate::Vocabulary;

/// Any file that [`read_file`](super::read_file) reads.
#[doc(hidden)]
pub struct TextCells {
    /// Empty where the file gives none.
    pub header: Vec<String>,
    pub rows: Vec<Vec<String>>,
    /// Where each row starts in the file, from 1.
    pub lines: Vec<usize>,
    /// What `lines` counts: "line" or "row".
    pub line_noun: &'static str,
    /// The choices that the file did not dictate, each with its switch.
    pub guesses: Vec<String>,
}

impl TextCells {
    /// Blank columns are left out.
    pub fn read(
        path: &Path,
        options: &FileOptions,
        most_cells: usize,
        vocabulary: &dyn Vocabulary,
    ) -> Result<Self, ReadError> {
        let table = raw_table(path, options)?;
        if table.lines.len() * table.columns.len() > most_cells {
            let refusal = refusal!(TooLarge, "it has more than the limit of {most_cells} cells");
            return Err(ReadError::new(Some(shown(path)), refusal));
        }
        let columns: Vec<_> = table.columns.iter().filter(|column| !column.is_blank()).collect();
        let row = |row| columns.iter().map(|column| text(column, row)).collect();
        Ok(Self {
            header: columns.iter().map(|column| column.name.clone()).collect(),
            rows: (0..table.lines.len()).map(row).collect(),
            guesses: table.notes.guesses().map(|guess| guess.worded(vocabulary)).collect(),
            lines: table.lines.clone(),
            line_noun: table.line_noun,
        })
    }

    /// The number that a text is if its decimal mark is a point, and if that is a comma.
    pub fn readings(text: &str) -> [Option<f64>; 2] {
        [Decimal::Point, Decimal::Comma].map(|mark| mark.parse(text))
    }
}

fn text(column: &RawColumn, row: usize) -> String {
    match column.cells.stored(row) {
        StoredValue::Null | StoredValue::Uncalculated => String::new(),
        // With an exponent, its point cannot be taken for one that groups thousands.
        StoredValue::Number(number) if number.fract() != 0.0 => format!("{number:e}"),
        StoredValue::Number(number) => number.to_string(),
        StoredValue::Text | StoredValue::Instant(_) => tidy(&column.cells.spelling(row)),
    }
}
