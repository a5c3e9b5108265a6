//! A titled table of text, for the terminal, HTML, Markdown and LaTeX.

use std::fmt;

use comfy_table::CellAlignment;

use crate::chart::escape;
use crate::words::printable;

/// With more columns than this, a table is set in smaller type.
const WIDE: usize = 10;

#[derive(Clone, Debug)]
pub(crate) struct TextTable {
    title: String,
    header: Vec<String>,
    rows: Vec<Vec<String>>,
    /// This many columns come first and hold words. The others hold numbers.
    text_columns: usize,
}

impl TextTable {
    pub(crate) fn new(
        title: impl Into<String>,
        header: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        let header = header.into_iter().map(Into::into).collect();
        Self { title: title.into(), header, rows: Vec::new(), text_columns: 1 }
    }

    pub(crate) fn text_columns(self, text_columns: usize) -> Self {
        Self { text_columns, ..self }
    }

    pub(crate) fn push(&mut self, row: impl IntoIterator<Item = String>) {
        self.rows.push(row.into_iter().collect());
    }

    pub(crate) fn html(&self) -> String {
        let line = |tag: &str, row: &[String]| {
            let cell = |(column, text): (usize, &String)| {
                let class = if column < self.text_columns { r#" class="text""# } else { "" };
                format!("<{tag}{class}>{}</{tag}>", escape(text))
            };
            format!("<tr>{}</tr>\n", row.iter().enumerate().map(cell).collect::<String>())
        };
        let wide = if self.header.len() > WIDE { " wide" } else { "" };
        let (title, head) = (escape(&self.title), line("th", &self.header));
        let body: String = self.rows.iter().map(|row| line("td", row)).collect();
        format!(
            r#"<div class="sheet{wide}"><table><caption>{title}</caption><thead>{head}</thead><tbody>{body}</tbody></table></div>"#
        )
    }

    pub(crate) fn markdown(&self) -> String {
        let line = |row: &Vec<String>| format!("| {} |\n", join(row, markdown, " | "));
        let rule = self.alignments(" :-- |", " --: |");
        let body: String = self.rows.iter().map(line).collect();
        format!("**{}**\n\n{}|{rule}\n{body}", markdown(&self.title), line(&self.header))
    }

    /// A `table` environment, which needs the `booktabs` package.
    pub(crate) fn latex(&self) -> String {
        let line = |row: &Vec<String>| format!("{} \\\\\n", join(row, latex, " & "));
        let (title, columns, head) =
            (latex(&self.title), self.alignments("l", "r"), line(&self.header));
        let body: String = self.rows.iter().map(line).collect();
        format!(
            "\\begin{{table}}\n\\centering\n\\caption{{{title}}}\n\\begin{{tabular}}{{{columns}}}\n\
             \\toprule\n{head}\\midrule\n{body}\\bottomrule\n\\end{{tabular}}\n\\end{{table}}\n"
        )
    }

    fn alignments(&self, text: &str, number: &str) -> String {
        text.repeat(self.text_columns) + &number.repeat(self.header.len() - self.text_columns)
    }
}

impl fmt::Display for TextTable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut table = comfy_table::Table::new();
        table.load_preset(comfy_table::presets::NOTHING);
        for row in [&self.header].into_iter().chain(&self.rows) {
            table.add_row(row.iter().map(|text| printable(text)));
        }
        for (index, column) in table.column_iter_mut().enumerate() {
            column.set_padding((0, 2));
            if index >= self.text_columns {
                column.set_cell_alignment(CellAlignment::Right);
            }
        }
        writeln!(f, "{}\n\n{}", printable(&self.title), table.trim_fmt())
    }
}

fn join(row: &[String], escape: fn(&str) -> String, separator: &str) -> String {
    row.iter().map(|text| escape(text)).collect::<Vec<_>>().join(separator)
}

fn markdown(text: &str) -> String {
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

fn latex(text: &str) -> String {
    let escape = |letter| match letter {
        '&' | '%' | '$' | '#' | '_' | '{' | '}' => format!("\\{letter}"),
        // At the start of a row, these would be read as an argument of the line break before.
        '[' | '*' => format!("{{{letter}}}"),
        '\\' => r"\textbackslash{}".into(),
        '~' => r"\textasciitilde{}".into(),
        '^' => r"\textasciicircum{}".into(),
        '<' => r"\textless{}".into(),
        '>' => r"\textgreater{}".into(),
        '|' => r"\textbar{}".into(),
        '"' => r#"\texttt{\char34}"#.into(),
        _ => letter.to_string(),
    };
    printable(text).chars().map(escape).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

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
        assert!(table.latex().contains(row));
        assert!(!table.to_string().contains('\x1b'));
    }

    #[test]
    fn words_align_left_and_numbers_right() {
        assert_eq!(table("knn").to_string(), "Title\n\nModel   F1\nknn    0.5\n");
        assert_eq!(
            table("knn").markdown(),
            "**Title**\n\n| Model | F1 |\n| :-- | --: |\n| knn | 0.5 |\n"
        );
        assert!(table("knn").latex().contains(r"\begin{tabular}{lr}"));
    }
}
