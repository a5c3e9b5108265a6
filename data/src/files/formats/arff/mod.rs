//! Weka's ARFF, dense or sparse, and KEEL's dialect of it.

mod attribute;
mod date_format;
mod keel;
mod scanner;

use self::attribute::Attribute;
use self::keel::KeelRoles;
use self::scanner::{ArffValue, Scanner};
use crate::files::error::{Refusal, refusal};
use crate::files::raw::{RawTable, check_size};
use crate::files::text::{counted, quoted};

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

pub(super) fn read(text: &str) -> Result<RawTable, Refusal> {
    let mut lines = lines(text);
    let (mut table, attributes) = read_header(&mut lines)?;
    check_size(lines.clone().count(), attributes.len())?;
    for (number, line) in lines {
        let tokens = match line.strip_prefix('{') {
            Some(entries) => sparse_row(entries, &attributes),
            None => dense_row(line, attributes.len()),
        };
        let tokens = tokens.map_err(|refusal| refusal.at_line(number))?;
        let mut cells = Vec::with_capacity(tokens.len());
        for (index, (token, attribute)) in tokens.iter().zip(&attributes).enumerate() {
            cells.push(attribute.cell(token).ok_or_else(|| {
                let (position, name, value) =
                    (index + 1, quoted(&table.name(index)), quoted(token.text()));
                refusal!(
                    InvalidValue,
                    "line {number}, column {position} ({name}): {value} is not a value that its \
                     @attribute line lists; correct one of them"
                )
            })?);
        }
        table.push(number, &cells)?;
    }
    Ok(table)
}

/// Reads up to and including the `@data` line.
fn read_header<'a>(
    lines: impl Iterator<Item = (usize, &'a str)>,
) -> Result<(RawTable, Vec<Attribute>), Refusal> {
    let mut table = RawTable::new("ARFF", "line", Vec::new());
    let (mut attributes, mut keel) = (Vec::new(), KeelRoles::default());
    for (number, line) in lines {
        let (keyword, rest) = declaration(line);
        match keyword.as_str() {
            "@relation" => {}
            "@attribute" => {
                let (column, attribute) =
                    Attribute::parse(rest).map_err(|refusal| refusal.at_line(number))?;
                table.columns.push(column);
                attributes.push(attribute);
            }
            "@input" | "@inputs" => keel.inputs.push(rest),
            "@output" | "@outputs" => keel.outputs.push(rest),
            "@data" => {
                keel.apply(&mut table);
                return Ok((table, attributes));
            }
            _ => {
                let line = quoted(line);
                return Err(refusal!(
                    Malformed,
                    "line {number}: expected @attribute or @data, not {line}"
                ));
            }
        }
    }
    Err(refusal!(Malformed, "it has no @data line"))
}

fn dense_row(line: &str, width: usize) -> Result<Vec<ArffValue<'_>>, Refusal> {
    let mut scanner = Scanner(line);
    let mut tokens = Vec::with_capacity(width);
    if line.contains(',') {
        tokens = scanner.list(|c| c == ',')?;
        tokens.pop_if(|token| token.text().is_empty() && line.ends_with(','));
    } else {
        while !scanner.is_done() {
            tokens.push(scanner.value(char::is_whitespace)?);
        }
    }
    scanner.finish()?;
    if tokens.len() + 1 == width && line.ends_with(',') {
        tokens.push(ArffValue::Bare(""));
    }
    if tokens.len() != width {
        let found = counted(tokens.len(), "value");
        return Err(refusal!(
            Malformed,
            "the row has {found} for {width} attributes; complete or remove it"
        ));
    }
    Ok(tokens)
}

fn sparse_row<'a>(
    entries: &'a str,
    attributes: &'a [Attribute],
) -> Result<Vec<ArffValue<'a>>, Refusal> {
    let (mut scanner, width) = (Scanner(entries), attributes.len());
    let mut tokens = vec![None; width];
    while !scanner.eat('}') {
        let written = scanner.value(char::is_whitespace)?;
        let Some(index) = written.text().parse().ok().filter(|&index: &usize| index < width) else {
            let written = quoted(written.text());
            return Err(refusal!(
                Malformed,
                "expected }} or an attribute's index below {width}, not {written}"
            ));
        };
        if tokens[index].replace(scanner.value(|c| c == ',' || c == '}')?).is_some() {
            return Err(refusal!(Malformed, "attribute {index} is given twice; remove one"));
        }
        scanner.eat(',');
    }
    scanner.finish()?;
    let filled = tokens.into_iter().zip(attributes);
    Ok(filled.map(|(token, attribute)| token.unwrap_or_else(|| attribute.omitted())).collect())
}
