//! LIBSVM: a label, then `index:value` for each feature that is not zero.

use crate::files::Problem;
use crate::files::table::{Cells, Declared, Table, check_size};
use crate::files::text::quoted;

/// Each line's number, label and features.
fn rows(text: &str) -> impl Iterator<Item = (usize, &str, impl Iterator<Item = &str>)> {
    (1..).zip(text.lines()).filter_map(|(number, line)| {
        let mut words = line.split('#').next()?.split_whitespace();
        Some((number, words.next()?, words.filter(|word| !word.starts_with("qid:"))))
    })
}

fn feature(word: &str) -> Option<(usize, &str)> {
    let (index, value) = word.split_once(':')?;
    Some((index.parse().ok()?, value)).filter(|_| !value.is_empty())
}

pub(super) fn recognises(text: &str) -> bool {
    // A row of zeros is only a label, so the first row may not tell.
    let first = rows(text).take(100).find_map(|(_, label, mut words)| Some((label, words.next()?)));
    first.is_some_and(|(label, word)| {
        !label.contains([',', ';'])
            && feature(word).is_some_and(|(_, value)| value.parse::<f64>().is_ok())
            && (label.parse::<f64>().is_ok() || label.chars().all(char::is_alphabetic))
    })
}

pub(super) fn read(text: &str) -> Result<Table, Problem> {
    // Indices start at 1, or at 0 as scikit-learn writes them.
    let (mut first, mut last, mut count) = (1, 0, 0);
    for (line, _, words) in rows(text) {
        for word in words {
            let (index, _) = feature(word).ok_or_else(|| {
                format!("line {line}: expected index:value, not {}", quoted(word))
            })?;
            (first, last) = (index.min(first), index.max(last));
        }
        count += 1;
    }
    let width = last.saturating_add(1) - first;
    check_size(count, width.saturating_add(1))?;
    let mut columns: Vec<_> =
        (1..=width).map(|i| Cells::new(&format!("x{i}"), Declared::Numbers)).collect();
    columns.push(Cells::new("label", Declared::Nothing));
    let mut table = Table::new("LIBSVM", "line", columns);
    for (line, label, words) in rows(text) {
        let mut cells = vec![None; width];
        for (index, value) in words.filter_map(feature) {
            if cells[index - first].replace(value).is_some() {
                return Err(format!("line {line}: feature {index} is given twice; remove one"));
            }
        }
        table.push(line, cells.into_iter().map(|cell| cell.unwrap_or("0")).chain([label]))?;
    }
    Ok(table)
}
