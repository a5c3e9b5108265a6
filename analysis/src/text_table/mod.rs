//! A titled table of text, for the terminal, HTML and Markdown. `latex` sets it for a paper.

mod terminal;

use std::borrow::Cow;

use crate::chart::escape;
use crate::page::wrappable;
use crate::words::{NONE, printable};

/// With more columns than this, or more letters in its headings, a table is set in smaller type.
const WIDE: (usize, usize) = (10, 100);

#[derive(Clone, Debug)]
pub(crate) struct TextTable {
    title: String,
    /// What a reader needs to know if the table stands alone, as it does in a paper.
    note: Option<String>,
    pub(crate) header: Vec<Cell>,
    pub(crate) rows: Vec<Vec<Cell>>,
    /// This many columns come first and hold words. The others hold numbers.
    pub(crate) text_columns: usize,
    /// This many rows come last and sum up the others.
    pub(crate) summary_rows: usize,
    /// Of the model in each row. A screen shows them; a paper introduces its models itself.
    full_names: Vec<Option<String>>,
}

#[derive(Clone, Debug)]
pub(crate) struct Cell {
    pub(crate) text: String,
    pub(crate) is_bold: bool,
}

impl From<String> for Cell {
    fn from(text: String) -> Self {
        Self { text, is_bold: false }
    }
}

impl TextTable {
    pub(crate) fn new(
        title: impl Into<String>,
        header: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        Self {
            title: title.into(),
            note: None,
            header: header.into_iter().map(|text| Cell::from(text.into())).collect(),
            rows: Vec::new(),
            text_columns: 1,
            summary_rows: 0,
            full_names: Vec::new(),
        }
    }

    pub(crate) fn text_columns(self, text_columns: usize) -> Self {
        Self { text_columns, ..self }
    }

    pub(crate) fn note(self, note: impl Into<String>) -> Self {
        Self { note: Some(note.into()), ..self }
    }

    pub(crate) fn full_names(self, names: impl IntoIterator<Item = Option<String>>) -> Self {
        Self { full_names: names.into_iter().collect(), ..self }
    }

    pub(crate) fn push(&mut self, row: impl IntoIterator<Item = String>) {
        self.push_cells(row.into_iter().map(Cell::from));
    }

    pub(crate) fn push_cells(&mut self, row: impl IntoIterator<Item = Cell>) {
        self.rows.push(row.into_iter().collect());
    }

    pub(crate) fn push_summary(&mut self, row: impl IntoIterator<Item = String>) {
        self.push(row);
        self.summary_rows += 1;
    }

    /// Leaves out the columns of numbers that have none.
    pub(crate) fn without_empty_columns(mut self) -> Self {
        for column in (self.text_columns..self.header.len()).rev() {
            let is_empty = |row: &Vec<Cell>| row.get(column).is_some_and(|cell| cell.text == NONE);
            if !self.rows.is_empty() && self.rows.iter().all(is_empty) {
                for row in self.rows.iter_mut().chain([&mut self.header]) {
                    row.remove(column);
                }
            }
        }
        self
    }

    /// With a column for the full names, if there are any.
    fn for_screen(&self) -> Cow<'_, Self> {
        if self.full_names.iter().all(Option::is_none) {
            return Cow::Borrowed(self);
        }
        let mut table = self.clone();
        table.header.insert(1, "Full name".to_owned().into());
        for (row, name) in table.rows.iter_mut().zip(&self.full_names) {
            row.insert(1, name.clone().unwrap_or_default().into());
        }
        table.text_columns += 1;
        Cow::Owned(table)
    }

    pub(crate) fn caption(&self) -> String {
        match &self.note {
            Some(note) => format!("{}. {note}", self.title),
            None => format!("{}.", self.title),
        }
    }

    pub(crate) fn html(&self) -> String {
        let table = self.for_screen();
        let line = |tag: &str, row: &[Cell]| {
            let cell = |(column, Cell { text, is_bold }): (usize, &Cell)| {
                let class = if column < table.text_columns { r#" class="text""# } else { "" };
                let [open, close] = if *is_bold { ["<b>", "</b>"] } else { [""; 2] };
                format!("<{tag}{class}>{open}{}{close}</{tag}>", wrappable(text))
            };
            format!("<tr>{}</tr>\n", row.iter().enumerate().map(cell).collect::<String>())
        };
        let letters: usize = self.header.iter().map(|cell| cell.text.chars().count()).sum();
        let wide = if self.header.len() > WIDE.0 || letters > WIDE.1 { " wide" } else { "" };
        let (title, head) = (escape(&self.title), line("th", &table.header));
        let note = self.note.as_ref().map(|note| format!(". <span>{}</span>", escape(note)));
        let lines = |rows: &[Vec<Cell>]| rows.iter().map(|row| line("td", row)).collect::<String>();
        let (body, foot) = table.rows.split_at(self.rows.len() - self.summary_rows);
        format!(
            r#"<div class="sheet{wide}"><table><caption><div>{title}{}</div></caption><thead>{head}</thead><tbody>{}</tbody><tfoot>{}</tfoot></table></div>"#,
            note.unwrap_or_default(),
            lines(body),
            lines(foot)
        )
    }

    pub(crate) fn markdown(&self) -> String {
        let cell = |Cell { text, is_bold }: &Cell| match markdown(text) {
            text if *is_bold => format!("**{text}**"),
            text => text,
        };
        let line = |row: &Vec<Cell>| {
            format!("| {} |\n", row.iter().map(cell).collect::<Vec<_>>().join(" | "))
        };
        let numbers = self.header.len() - self.text_columns;
        let rule = " :-- |".repeat(self.text_columns) + &" --: |".repeat(numbers);
        let body: String = self.rows.iter().map(line).collect();
        let note = self.note.as_ref().map(|note| format!("\n{}\n", markdown(note)));
        let (title, head) = (markdown(&self.title), line(&self.header));
        format!("**{title}**\n\n{head}|{rule}\n{body}{}", note.unwrap_or_default())
    }
}

pub(crate) fn markdown(text: &str) -> String {
    let (mut escaped, mut in_word) = (String::new(), false);
    for letter in printable(text).chars() {
        // An underscore that follows a letter cannot open an emphasis.
        if r"\`*[]<>|&~$".contains(letter) || (letter == '_' && !in_word) {
            escaped.push('\\');
        }
        escaped.push(letter);
        in_word = letter.is_alphanumeric();
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::latex;

    fn table(name: &str) -> TextTable {
        let mut table = TextTable::new("Title", ["Model", "F1"]);
        table.push([name.to_owned(), "0.5".to_owned()]);
        table
    }

    #[test]
    fn a_name_stays_text_in_every_format() {
        let table = table("[<b>_a_b&\"|\\x%\n\x1b");
        assert!(table.html().contains("[&lt;b&gt;_a_b&amp;&quot;|\\x%\n </td>"));
        assert!(table.markdown().ends_with("| \\[\\<b\\>\\_a_b\\&\"\\|\\\\x%   | 0.5 |\n"));
        let row = r"{[}\textless{}b\textgreater{}\_a\_b\&\texttt{\char34}\textbar{}\textbackslash{}x\%   & 0.5 \\";
        assert!(latex::table(&table, "t").contains(row));
        assert!(!table.to_string().contains('\x1b'));
    }

    #[test]
    fn words_align_left_and_numbers_right() {
        assert_eq!(table("knn").to_string(), "Title\n\nModel   F1\nknn    0.5\n");
        assert_eq!(
            table("knn").markdown(),
            "**Title**\n\n| Model | F1 |\n| :-- | --: |\n| knn | 0.5 |\n"
        );
        assert!(latex::table(&table("knn"), "t").contains(r"\begin{tabular}{lr}"));
    }
}
