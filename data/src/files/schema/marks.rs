//! The decimal marks of new rows.
//!
//! They are the training file's, unless the new file shows beyond doubt that it was saved with
//! others. A column keeps the mark that it is first read with, so no two of its rows can differ.

use std::collections::HashMap;

use super::NumberStyle;
use crate::files::column::ColumnView;
use crate::files::error::{Refusal, refusal};
use crate::files::message::setting;
use crate::files::numbers::{Decimal, MarkEvidence};
use crate::files::numeric::{decimal_mark, evidence, parse};
use crate::files::raw::Declared;

#[derive(Default)]
pub(super) struct DecimalMarks {
    /// Whether this file and the training file are of a kind, as to writing a thousand as 1.000.
    is_alike: bool,
    /// Those that some column has shown beyond doubt.
    pub shown: Vec<Decimal>,
    /// Whether one of those goes against the training file.
    is_respelled: bool,
    /// By the column's place in this file.
    settled: HashMap<usize, Decimal>,
}

impl DecimalMarks {
    pub(super) fn new(is_alike: bool) -> Self {
        Self { is_alike, ..Self::default() }
    }

    /// Notes what a column shows, for the sake of those that show nothing.
    pub(super) fn survey(&mut self, column: &ColumnView, style: &NumberStyle) {
        if !self.settled.contains_key(&column.index)
            && let MarkEvidence::Shows(mark) = evidence(column, style.unit.as_deref())
        {
            self.is_respelled |= style.decimal == Some(mark.other());
            if !self.shown.contains(&mark) {
                self.shown.push(mark);
            }
        }
    }

    /// NaN for a gap.
    pub(super) fn numbers(
        &mut self,
        column: &ColumnView,
        style: &NumberStyle,
    ) -> Result<Vec<f64>, Refusal> {
        let (values, words) = parse(column, self.mark(column, style)?, style.unit.as_deref());
        let Some(&row) = words.first() else { return Ok(values) };
        Err(refusal!(
            InvalidValue,
            column.place(row),
            ": ",
            column.shown(row),
            " is not a number as the training file writes them; correct it, or pass ",
            setting("missing", &column.spelling(row)),
            " if it means no value",
        ))
    }

    fn mark(&mut self, column: &ColumnView, style: &NumberStyle) -> Result<Decimal, Refusal> {
        if let Some(&mark) = self.settled.get(&column.index) {
            return Ok(mark);
        }
        let (unit, given) = (style.unit.as_deref(), column.selection.decimal);
        let is_overruled =
            self.is_respelled || given.is_some() || *column.declared() == Declared::Numbers;
        let has =
            |row, mark| column.text(row).contains(if mark == Decimal::Point { '.' } else { ',' });
        let mark = match (evidence(column, unit), style.decimal.filter(|_| !is_overruled)) {
            (MarkEvidence::Indifferent, _) => return Ok(given.unwrap_or(Decimal::Point)),
            // Only a file of the same kind is trusted to group its thousands in the same way.
            (MarkEvidence::Ambiguous(row), Some(known)) if self.is_alike || has(row, known) => {
                known
            }
            _ => decimal_mark(column, unit)?,
        };
        self.settled.insert(column.index, mark);
        Ok(mark)
    }
}
