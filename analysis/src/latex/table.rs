//! A table as floats that each fit a page.
//!
//! A table that is too wide gets smaller type and wrapped words. If it is still too wide, or too
//! long, it is continued in further floats, which repeat its header and its first columns.

use super::entry::Entry;
use super::text;
use crate::text_table::{Cell, TextTable};

/// In points: the text of an `article` less a little, and one of its two columns.
const PAGE_WIDTH: f64 = 340.0;
const PAGE_HEIGHT: f64 = 510.0;
const COLUMN_WIDTH: f64 = 220.0;

#[derive(Clone, Copy)]
struct Style {
    points: f64,
    /// In points. Computer Modern's small sizes are wide for their height.
    em: f64,
    /// In points, on each side of a column.
    padding: f64,
    /// In ems, where a cell of words wraps.
    widest_cell: f64,
    /// In ems, the most that a word of the header may widen its column to.
    widest_word: f64,
}

/// For a table that must be split in any case.
const SMALL: Style =
    Style { points: 7.0, em: 8.0, padding: 3.0, widest_cell: 10.5, widest_word: 7.0 };

/// From the most pleasant to the most compact.
const STYLES: [Style; 7] = [
    Style { points: 9.0, em: 9.3, padding: 4.0, widest_cell: 30.0, widest_word: 14.0 },
    Style { points: 8.0, em: 8.55, padding: 3.0, widest_cell: 30.0, widest_word: 14.0 },
    Style { points: 8.0, em: 8.55, padding: 3.0, widest_cell: 18.0, widest_word: 8.0 },
    Style { widest_cell: 18.0, ..SMALL },
    SMALL,
    Style { points: 6.0, em: 7.35, padding: 2.0, ..SMALL },
    Style { points: 6.0, em: 7.35, padding: 2.0, widest_cell: 8.0, ..SMALL },
];

/// In ems. An interval is narrower, and so stays in one line.
const WIDEST_NUMBER: f64 = 14.0;

struct Layout<'t> {
    table: &'t TextTable,
    /// The header first.
    rows: Vec<Vec<Entry>>,
    style: Style,
    /// In ems.
    widths: Vec<f64>,
}

/// `name` makes its label.
pub(crate) fn table(table: &TextTable, name: &str) -> String {
    let (layout, caption) = (Layout::of(table), table.caption());
    let caption_height = 12.0 * (text::width(&text::glyphs(&caption)) / 30.0 + 1.0).ceil();
    let mut floats = Vec::new();
    for columns in layout.panels() {
        let environment = if layout.width(&columns) > COLUMN_WIDTH { "table*" } else { "table" };
        for tabular in layout.tabulars(&columns, PAGE_HEIGHT - caption_height) {
            let caption = match floats.len() {
                0 => format!("\\caption{{{}}}\n\\label{{tab:{name}}}", text::prose(&caption)),
                // A continuation has the number of the table, and no entry in the list of tables.
                _ => r"\tablename~\thetable, continued.\par".to_owned(),
            };
            let Style { points, padding, .. } = layout.style;
            floats.push(format!(
                "\\begin{{{environment}}}\n\\centering\n{caption}\n\\medskip\n\
                 \\fontsize{{{points}}}{{{}}}\\selectfont\\frenchspacing\
                 \\setlength{{\\tabcolsep}}{{{padding}pt}}\n{tabular}\\end{{{environment}}}\n",
                layout.leading()
            ));
        }
    }
    super::floats(&floats)
}

impl<'t> Layout<'t> {
    fn of(table: &'t TextTable) -> Self {
        let row = |row: &Vec<Cell>| {
            let entry = |(column, cell)| Entry::new(cell, column >= table.text_columns);
            row.iter().enumerate().map(entry).collect()
        };
        let header = table.header.iter().map(|cell| Entry::new(cell, false)).collect();
        let rows = [header].into_iter().chain(table.rows.iter().map(row)).collect();
        let mut layout = Self { table, rows, style: STYLES[0], widths: Vec::new() };
        let all: Vec<usize> = (0..table.header.len()).collect();
        for style in STYLES.into_iter().chain([SMALL]) {
            layout.style = style;
            layout.widths = all.iter().map(|&column| layout.least_width(column)).collect();
            if layout.width(&all) <= PAGE_WIDTH {
                layout.unwrap_headers(&all);
                break;
            }
        }
        layout
    }

    fn least_width(&self, column: usize) -> f64 {
        let is_text = column < self.table.text_columns;
        let limit = if is_text { self.style.widest_cell } else { WIDEST_NUMBER };
        let cells = self.rows[1..].iter().filter_map(|row| row.get(column));
        let cells = cells.map(|entry| entry.width_within(limit));
        let words = text::words(&self.rows[0][column].glyphs).map(text::width);
        cells.fold(1.0, f64::max).max(words.fold(0.0, f64::max).min(self.style.widest_word))
    }

    /// Spends the room that is left on keeping headers in one line.
    fn unwrap_headers(&mut self, columns: &[usize]) {
        for &column in columns {
            let more = (self.rows[0][column].width() - self.widths[column]).max(0.0);
            if self.width(columns) + more * self.style.em <= PAGE_WIDTH {
                self.widths[column] += more;
            }
        }
    }

    /// In points.
    fn width(&self, columns: &[usize]) -> f64 {
        columns
            .iter()
            .map(|&column| self.widths[column] * self.style.em + 2.0 * self.style.padding)
            .sum()
    }

    fn leading(&self) -> f64 {
        self.style.points + 2.0
    }

    /// The columns of each part: as few parts as will fit, and of like widths.
    fn panels(&self) -> Vec<Vec<usize>> {
        let repeated = if self.table.text_columns == 2 { 2 } else { 1 };
        let within = |limit: f64| {
            let (mut panels, mut panel) = (Vec::new(), Vec::new());
            for column in 0..self.widths.len() {
                if panel.len() > repeated && self.width(&panel) + self.width(&[column]) > limit {
                    panels.push(std::mem::replace(&mut panel, (0..repeated).collect()));
                }
                panel.push(column);
            }
            panels.push(panel);
            panels
        };
        let fewest = within(PAGE_WIDTH);
        let narrower = (1..40).map(|step| within(PAGE_WIDTH - 4.0 * f64::from(step)));
        narrower.take_while(|panels| panels.len() == fewest.len()).last().unwrap_or(fewest)
    }

    /// These columns in `tabular` environments of at most `height` points.
    fn tabulars(&self, columns: &[usize], height: f64) -> Vec<String> {
        let (head, head_lines) = self.row(0, columns);
        // A part of a triangular table has rows with nothing but their name.
        let is_blank = |row: &[Entry]| {
            columns.len() > 1
                && columns[1..].iter().all(|&at| row.get(at).is_none_or(|it| it.glyphs.is_empty()))
        };
        let rows = (1..self.rows.len()).filter(|&row| !is_blank(&self.rows[row]));
        let rows: Vec<_> = rows.map(|row| self.row(row, columns)).collect();
        let most = ((height / self.leading()) as usize).saturating_sub(head_lines).max(1);
        let all: usize = rows.iter().map(|(_, lines)| lines).sum();
        let even = all.div_ceil(all.div_ceil(most).max(1));
        let (mut bodies, mut body, mut used) = (Vec::new(), String::new(), 0);
        for (index, (source, lines)) in rows.iter().enumerate() {
            if used > 0 && (used >= even || used + lines > most) {
                bodies.push(std::mem::take(&mut body));
                used = 0;
            }
            if used > 0 && index + self.table.summary_rows == rows.len() {
                body += "\\midrule\n";
            }
            body += source;
            used += lines;
        }
        bodies.push(body);
        let alignments: String = columns.iter().map(|&column| self.alignment(column)).collect();
        let tabular = |body: &String| {
            format!(
                "\\begin{{tabular}}{{{alignments}}}\n\\toprule\n{head}\\midrule\n{body}\
                 \\bottomrule\n\\end{{tabular}}\n"
            )
        };
        bodies.iter().map(tabular).collect()
    }

    /// Its source, and how many lines it takes.
    fn row(&self, row: usize, columns: &[usize]) -> (String, usize) {
        let (mut cells, mut most) = (Vec::new(), 1);
        for &column in columns {
            let Some(entry) = self.rows[row].get(column) else { continue };
            let lines = entry.lines(self.widths[column]);
            most = most.max(lines.len());
            cells.push(match &lines[..] {
                [only] => only.clone(),
                _ => format!(
                    "\\begin{{tabular}}[{}]{{@{{}}{}@{{}}}}{}\\end{{tabular}}",
                    if row == 0 { 'b' } else { 't' },
                    self.alignment(column),
                    lines.join(r"\\")
                ),
            });
        }
        (format!("{} \\\\\n", cells.join(" & ")), most)
    }

    fn alignment(&self, column: usize) -> char {
        if column < self.table.text_columns { 'l' } else { 'r' }
    }
}
