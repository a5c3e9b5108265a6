//! LIBSVM: a label, then `index:value` for each feature that is not zero.

use crate::files::error::{Refusal, refusal};
use crate::files::raw::{Declared, RawColumn, RawTable, RawValue, check_size};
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

fn is_feature(word: &str) -> bool {
    feature(word).is_some_and(|(_, value)| value.parse::<f64>().is_ok())
}

/// Labels with commas between them, as in `2,7`.
fn is_multi_label(label: &str) -> bool {
    label.contains(',') && label.split(',').all(|label| label.parse::<i64>().is_ok())
}

pub(super) fn recognises(text: &str) -> bool {
    // A row of zeros is only a label, so the first row may not tell.
    let first =
        rows(text).take(100).find_map(|(_, label, mut words)| Some((label, words.next()?, words)));
    first.is_some_and(|(label, word, mut others)| {
        let is_label = label.parse::<f64>().is_ok() || label.chars().all(char::is_alphabetic);
        is_feature(word) && (is_label || is_multi_label(label) && others.all(is_feature))
    })
}

pub(super) fn read(text: &str) -> Result<RawTable, Refusal> {
    // Indices start at 1, or at 0 as scikit-learn writes them.
    let (mut first, mut last, mut count) = (1, 0, 0);
    let mut labels = Declared::Numbers;
    for (line, label, words) in rows(text) {
        if is_multi_label(label) || is_feature(label) {
            return Err(refusal!(
                Unsupported,
                "line {line} has several labels or none, as in multi-label LIBSVM, which bakeoff \
                 does not read; give each row one label"
            ));
        }
        if label.parse::<f64>().is_err() {
            labels = Declared::Nothing;
        }
        for word in words {
            let (index, _) = feature(word).ok_or_else(|| {
                refusal!(Malformed, "line {line}: expected index:value, not ", quoted(word))
            })?;
            (first, last) = (index.min(first), index.max(last));
        }
        count += 1;
    }
    let width = last.saturating_add(1) - first;
    check_size(count, width.saturating_add(1))?;
    let mut columns: Vec<_> =
        (1..=width).map(|i| RawColumn::new(&format!("x{i}"), Declared::Numbers)).collect();
    columns.push(RawColumn::new("label", labels));
    let mut table = RawTable::new("LIBSVM", "line", columns);
    table.first_index = Some(first);
    for (line, label, words) in rows(text) {
        let mut values = vec![None; width];
        for (index, value) in words.filter_map(feature) {
            if values[index - first].replace(value).is_some() {
                return Err(refusal!(
                    Malformed,
                    "line {line}: feature {index} is given twice; remove one"
                ));
            }
        }
        let values = values.into_iter().map(|value| value.unwrap_or("0")).chain([label]);
        table.push(line, &values.map(RawValue::text).collect::<Vec<_>>())?;
    }
    Ok(table)
}
