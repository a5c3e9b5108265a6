//! A table in columns of plain text.
//!
//! With a width, as in `{table:80}`, it keeps within that: its words are wrapped, and any columns
//! that still do not fit follow below. Without one, each row is one line, as a script expects.

use std::fmt;

use comfy_table::CellAlignment;

use super::TextTable;
use crate::words::{printable, wrap, write_sentence};

/// Between two columns.
const GAP: usize = 2;

impl fmt::Display for TextTable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (table, width) = (self.for_screen(), f.width().unwrap_or(usize::MAX));
        let text_width = table.text_width(width);
        write_sentence(f, "", &table.title)?;
        for columns in panels(&table.column_widths(text_width), width) {
            writeln!(f, "\n{}", table.laid_out(&columns, text_width).trim_fmt())?;
        }
        Ok(())
    }
}

impl TextTable {
    /// Where the columns of words must wrap for the table to fit. They keep a quarter of `width`.
    fn text_width(&self, width: usize) -> usize {
        let widths = self.column_widths(usize::MAX);
        let (texts, numbers) = widths.split_at(self.text_columns);
        let room = width.saturating_sub(numbers.iter().sum::<usize>() + GAP * (widths.len() - 1));
        let fits = |&limit: &usize| texts.iter().map(|&own| own.min(limit)).sum::<usize>() <= room;
        let widest = texts.iter().copied().max().unwrap_or(0);
        (width / 4..=widest).rev().find(fits).unwrap_or(width / 4)
    }

    fn column_widths(&self, text_width: usize) -> Vec<usize> {
        let all = self.laid_out(&Vec::from_iter(0..self.header.len()), text_width);
        all.column_max_content_widths().into_iter().map(usize::from).collect()
    }

    fn laid_out(&self, columns: &[usize], text_width: usize) -> comfy_table::Table {
        let mut table = comfy_table::Table::new();
        table.load_preset(comfy_table::presets::NOTHING);
        for row in [&self.header].into_iter().chain(&self.rows) {
            table.add_row(columns.iter().map(|&column| {
                let width = if column < self.text_columns { text_width } else { usize::MAX };
                wrap("", &printable(&row[column].text), width)
            }));
        }
        for (&column, layout) in columns.iter().zip(table.column_iter_mut()) {
            layout.set_padding((0, GAP as u16));
            if column >= self.text_columns {
                layout.set_cell_alignment(CellAlignment::Right);
            }
        }
        table
    }
}

/// The columns of each part of a table. Every part begins with the first.
fn panels(widths: &[usize], most: usize) -> Vec<Vec<usize>> {
    let (mut panels, mut panel) = (Vec::new(), vec![0]);
    for column in 1..widths.len() {
        let used: usize = panel.iter().map(|&column| widths[column] + GAP).sum();
        if panel.len() > 1 && used + widths[column] > most {
            panels.push(std::mem::replace(&mut panel, vec![0]));
        }
        panel.push(column);
    }
    panels.push(panel);
    panels
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_table_keeps_within_a_width_by_wrapping_its_words_and_then_by_continuing_below() {
        let mut table = TextTable::new("Title", ["Model", "Accuracy", "ROC AUC"]);
        table.push(["rf[criterion=x,bootstrap=no]", "0.500", "0.600"].map(String::from));
        let whole = "Title

Model                         Accuracy  ROC AUC
rf[criterion=x,bootstrap=no]     0.500    0.600
";
        let wrapped = "Title

Model            Accuracy  ROC AUC
rf[criterion=x,     0.500    0.600
  bootstrap=no]
";
        let continued = "Title

Model            Accuracy
rf[criterion=x,     0.500
  bootstrap=no]

Model            ROC AUC
rf[criterion=x,    0.600
  bootstrap=no]
";
        assert_eq!([table.to_string(), format!("{table:47}")], [whole; 2]);
        assert_eq!(format!("{table:46}"), wrapped);
        assert_eq!(format!("{table:33}"), continued);
    }
}
