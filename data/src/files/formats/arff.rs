//! Weka's ARFF, dense or sparse, and KEEL's dialect of it.

use std::borrow::Cow;
use std::collections::HashSet;

use crate::files::Problem;
use crate::files::table::{Cells, Declared, Table, check_size};
use crate::files::text::{counted, fold, is_missing, quoted, tidy};

/// The lines that are neither empty nor comments, with their numbers.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    (1..)
        .zip(text.lines().map(str::trim))
        .filter(|(_, line)| !line.is_empty() && !line.starts_with('%'))
}

/// A header line's keyword in lower case, and the rest.
fn declaration(line: &str) -> (String, &str) {
    let (keyword, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
    (keyword.to_lowercase(), rest.trim_start())
}

pub(super) fn recognises(text: &str) -> bool {
    lines(text)
        .next()
        .is_some_and(|(_, line)| matches!(&*declaration(line).0, "@relation" | "@attribute"))
}

pub(super) fn read(text: &str) -> Result<Table, Problem> {
    let mut table = Table::new("ARFF", "line", Vec::new());
    let mut attributes = Vec::new();
    let mut lines = lines(text);
    loop {
        let (number, line) = lines.next().ok_or("it has no @data line")?;
        let at_line = |problem| format!("line {number}: {problem}");
        let (keyword, rest) = declaration(line);
        match keyword.as_str() {
            "@data" => break,
            "@relation" | "@input" | "@inputs" => {}
            "@attribute" => {
                let (cells, attribute) = Attribute::parse(rest).map_err(at_line)?;
                table.columns.push(cells);
                attributes.push(attribute);
            }
            "@output" | "@outputs" => {
                table.format = vec!["KEEL".into()];
                table.target = table.columns.iter().position(|column| column.name == tidy(rest));
            }
            _ => {
                return Err(at_line(format!("expected @attribute or @data, not {}", quoted(line))));
            }
        }
    }
    check_size(lines.clone().count(), attributes.len())?;
    for (number, line) in lines {
        let cells = match line.strip_prefix('{') {
            Some(entries) => sparse_row(entries, &attributes),
            None => dense_row(line, attributes.len()),
        };
        let cells = cells.map_err(|problem| format!("line {number}: {problem}"))?;
        if let Some(column) = (0..cells.len()).find(|&i| !attributes[i].allows(&cells[i])) {
            return Err(format!(
                "line {number}, column {} ({}): {} is not a value that its @attribute line lists; \
                 correct one of them",
                column + 1,
                quoted(&table.name(column)),
                quoted(&cells[column]),
            ));
        }
        table.push(number, cells.iter().map(AsRef::as_ref))?;
    }
    Ok(table)
}

struct Attribute {
    /// What a sparse row means by leaving it out.
    omitted: String,
    /// A nominal attribute's values, both as written and folded.
    values: Option<HashSet<String>>,
}

impl Attribute {
    fn parse(text: &str) -> Result<(Cells, Self), Problem> {
        let mut scanner = Scanner(text);
        let name = scanner.value(|c| c.is_whitespace() || c == '{')?;
        if scanner.eat('{') {
            let values = scanner.list(|c| c == ',' || c == '}')?;
            scanner.expect('}')?;
            let spellings = values.iter().flat_map(|value| [value.to_string(), fold(value)]);
            let attribute =
                Self { omitted: values[0].to_string(), values: Some(spellings.collect()) };
            return Ok((Cells::new(&name, Declared::Categories), attribute));
        }
        let kind = scanner.value(|c| c.is_whitespace() || c == '[')?;
        let (declared, omitted) = match kind.to_lowercase().as_str() {
            "numeric" | "real" | "integer" => (Declared::Numbers, "0"),
            "string" => (Declared::Categories, "?"),
            "date" => (Declared::Nothing, "?"),
            _ => {
                return Err(format!(
                    "attribute {} has the type {}; use numeric, real, integer, string, date or \
                     {{a, b}}, and quote a name that has spaces",
                    quoted(&name),
                    quoted(&kind),
                ));
            }
        };
        Ok((Cells::new(&name, declared), Self { omitted: omitted.into(), values: None }))
    }

    fn allows(&self, cell: &str) -> bool {
        let is_listed = |values: &HashSet<_>| values.contains(cell) || values.contains(&fold(cell));
        is_missing(cell) || self.values.as_ref().is_none_or(is_listed)
    }
}

fn dense_row(line: &str, width: usize) -> Result<Vec<Cow<'_, str>>, Problem> {
    let mut scanner = Scanner(line);
    let mut cells = Vec::with_capacity(width);
    if line.contains(',') {
        cells = scanner.list(|c| c == ',')?;
        cells.pop_if(|cell| cell.is_empty() && line.ends_with(','));
    } else {
        while !scanner.is_done() {
            cells.push(scanner.value(char::is_whitespace)?);
        }
    }
    scanner.finish()?;
    if cells.len() + 1 == width && line.ends_with(',') {
        cells.push("".into());
    }
    if cells.len() != width {
        let found = counted(cells.len(), "value");
        return Err(format!("the row has {found} for {width} attributes; complete or remove it"));
    }
    Ok(cells)
}

fn sparse_row<'a>(
    entries: &'a str,
    attributes: &'a [Attribute],
) -> Result<Vec<Cow<'a, str>>, Problem> {
    let mut scanner = Scanner(entries);
    let mut cells = vec![None; attributes.len()];
    while !scanner.eat('}') {
        let index = scanner.value(char::is_whitespace)?;
        let cell =
            index.parse().ok().and_then(|index: usize| cells.get_mut(index)).ok_or_else(|| {
                format!(
                    "expected }} or an attribute's index below {}, not {}",
                    attributes.len(),
                    quoted(&index)
                )
            })?;
        if cell.replace(scanner.value(|c| c == ',' || c == '}')?).is_some() {
            return Err(format!("attribute {index} is given twice; remove one"));
        }
        scanner.eat(',');
    }
    scanner.finish()?;
    let filled = cells.into_iter().zip(attributes);
    Ok(filled.map(|(cell, attribute)| cell.unwrap_or(Cow::Borrowed(&attribute.omitted))).collect())
}

/// The rest of a line.
struct Scanner<'a>(&'a str);

impl<'a> Scanner<'a> {
    fn eat(&mut self, wanted: char) -> bool {
        self.0.trim_start().strip_prefix(wanted).inspect(|rest| self.0 = rest).is_some()
    }

    fn expect(&mut self, wanted: char) -> Result<(), Problem> {
        if self.eat(wanted) {
            Ok(())
        } else {
            Err(format!("expected {wanted} before {}", quoted(self.0)))
        }
    }

    fn is_done(&self) -> bool {
        self.0.trim_start().chars().next().is_none_or(|c| c == '%')
    }

    fn finish(&self) -> Result<(), Problem> {
        if self.is_done() {
            Ok(())
        } else {
            Err(format!("{} follows the row; remove it", quoted(self.0)))
        }
    }

    /// One or more values, with commas between them.
    fn list(&mut self, ends_value: fn(char) -> bool) -> Result<Vec<Cow<'a, str>>, Problem> {
        let mut values = vec![self.value(ends_value)?];
        while self.eat(',') {
            values.push(self.value(ends_value)?);
        }
        Ok(values)
    }

    /// A quoted value, or the text up to a comment or a character that `ends_value`.
    fn value(&mut self, ends_value: fn(char) -> bool) -> Result<Cow<'a, str>, Problem> {
        if let Some(quote) = ['\'', '"'].into_iter().find(|&quote| self.eat(quote)) {
            return self.quoted_value(quote).map(Cow::Owned);
        }
        let text = self.0.trim_start();
        let value = text.split(ends_value).next().unwrap_or(text);
        let comment =
            value.match_indices('%').find(|(at, _)| value[..*at].ends_with(char::is_whitespace));
        let (value, rest) = text.split_at(comment.map_or(value.len(), |(at, _)| at));
        self.0 = rest;
        Ok(value.trim_end().into())
    }

    fn quoted_value(&mut self, quote: char) -> Result<String, Problem> {
        let mut value = String::new();
        let mut chars = self.0.chars();
        while let Some(c) = chars.next() {
            if c == quote {
                self.0 = chars.as_str();
                return Ok(value);
            }
            value.push(match if c == '\\' { chars.next() } else { None } {
                Some('n' | 'r' | 't') => ' ',
                escaped => escaped.unwrap_or(c),
            });
        }
        Err("a quote is opened and never closed; close or remove it".into())
    }
}
