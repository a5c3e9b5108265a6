//! Numbers and lists as a reader wants them.

use std::fmt::{self, Display};

/// Stands where a value is undefined.
pub(crate) const NONE: &str = "-";

/// A sentence names at most this many things.
pub(crate) const MAX_LISTED: usize = 12;
/// Longer lines are hard to read, however wide the terminal is.
const MAX_LINE: usize = 100;

pub(crate) fn optional<T>(value: Option<T>, format: impl FnOnce(T) -> String) -> String {
    value.map_or_else(|| NONE.to_owned(), format)
}

pub(crate) fn score(value: f64) -> String {
    match format!("{value:.3}") {
        zero if zero == "-0.000" => "0.000".to_owned(),
        text => text,
    }
}

pub(crate) fn signed(value: f64) -> String {
    format!("{value:+.4}")
}

pub(crate) fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

pub(crate) fn interval([low, high]: [f64; 2], format: fn(f64) -> String) -> String {
    format!("{} to {}", format(low), format(high))
}

/// At most three significant digits, with no trailing zeros.
pub(crate) fn short(value: f64) -> String {
    let rounded: f64 = format!("{value:.2e}").parse().unwrap_or(value);
    match rounded.abs() {
        0.0 => "0".to_owned(),
        1e-4..1e3 => rounded.to_string(),
        1e3..1e7 => format!("{value:.0}"),
        _ => format!("{rounded:e}"),
    }
}

pub(crate) fn seconds(value: f64) -> String {
    match value {
        ..0.000_999_5 => format!("{} µs", short(value * 1e6)),
        ..0.9995 => format!("{} ms", short(value * 1e3)),
        _ => format!("{} s", short(value)),
    }
}

pub(crate) fn p_value(p: f64) -> String {
    if p < 0.001 { "< 0.001".to_owned() } else { format!("{p:.3}") }
}

pub(crate) fn p_clause(p: f64) -> String {
    format!("p {}{}", if p < 0.001 { "" } else { "= " }, p_value(p))
}

/// A whole number, with commas between its thousands.
pub(crate) fn number(value: impl Display) -> String {
    let mut digits = value.to_string();
    for place in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(place, ',');
    }
    digits
}

/// A sum that is not negative: whole from 100 up, and with three significant digits below.
pub(crate) fn amount(value: f64) -> String {
    if value < 100.0 { short(value) } else { number(format!("{value:.0}")) }
}

/// As in "1 task" and "1,200 tasks".
pub fn count(value: impl Display, noun: &str) -> String {
    let value = number(value);
    format!("{value} {noun}{}", if value == "1" { "" } else { "s" })
}

pub(crate) fn list(items: impl IntoIterator<Item = impl Display>, conjunction: &str) -> String {
    counted_list(Vec::from_iter(items).into_iter(), conjunction)
}

/// As [`list`], but it makes only the items that it names.
pub(crate) fn counted_list(
    items: impl ExactSizeIterator<Item = impl Display>,
    conjunction: &str,
) -> String {
    let rest = if items.len() > MAX_LISTED { items.len() - (MAX_LISTED - 1) } else { 0 };
    let named = items.len() - rest;
    let mut items: Vec<String> = items.take(named).map(|item| item.to_string()).collect();
    items.extend((rest > 0).then(|| format!("{rest} more")));
    match items.pop() {
        Some(last) if !items.is_empty() => format!("{} {conjunction} {last}", items.join(", ")),
        last => last.unwrap_or_default(),
    }
}

pub(crate) fn capital(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// Control characters would steer a terminal, or end a table's row.
pub(crate) fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// Writes `lead` and `text` as a line, which is wrapped if the formatter has a width.
pub(crate) fn write_sentence(f: &mut fmt::Formatter<'_>, lead: &str, text: &str) -> fmt::Result {
    let width = f.width().map_or(usize::MAX, |width| width.min(MAX_LINE));
    writeln!(f, "{}", wrap(lead, &printable(text), width))
}

/// `lead` and `text` in lines of at most `width` letters, but for a longer word. Further lines are
/// indented. A line may end after a setting of `x[a=1,b=2]`, and if it must, after an underscore.
pub(crate) fn wrap(lead: &str, text: &str, width: usize) -> String {
    let is_too_long = |word: &str, used: usize| used + word.trim_end().chars().count() > width;
    let words = text
        .split_inclusive(' ')
        .flat_map(|word| word.split_inclusive(move |mark| mark == ',' && word.contains('=')));
    let pieces = words
        .flat_map(|word| word.split_inclusive(move |mark| mark == '_' && is_too_long(word, 0)));
    let (mut lines, mut used, indent) = (lead.to_owned(), lead.len(), lead.len().max(2));
    for (index, piece) in pieces.enumerate() {
        if index > 0 && is_too_long(piece, used) {
            lines = format!("{}\n{:indent$}", lines.trim_end(), "");
            used = indent;
        }
        lines += piece;
        used += piece.chars().count();
    }
    lines
}

/// A longer text loses its middle.
pub(crate) fn shorten_to(text: &str, most: usize) -> String {
    let letters: Vec<char> = text.chars().collect();
    if letters.len() <= most {
        return text.to_owned();
    }
    let (head, tail) = (most.saturating_sub(1) / 2, most / 2);
    letters[..head].iter().chain(&['…']).chain(&letters[letters.len() - tail..]).collect()
}

/// The nearest spelling of a letter, for where it cannot be written.
pub(crate) fn in_ascii(letter: char) -> &'static str {
    deunicode::deunicode_char(letter)
        .map_or("?", |ascii| if ascii == " " { ascii } else { ascii.trim_end() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_ends_between_words_and_inside_a_name_only_if_it_must() {
        assert_eq!(wrap("Data ", "1,000 rows of svm_rbf", 15), "Data 1,000 rows\n     of svm_rbf");
        assert_eq!(wrap("", "a 1,000 svm_rbf", 7), "a 1,000\n  svm_rbf");
        assert_eq!(wrap("", "our_new_method", 9), "our_new_\n  method");
    }

    #[test]
    fn a_score_that_rounds_to_zero_has_no_sign() {
        assert_eq!([-0.0004, -0.0006].map(score), ["0.000", "-0.001"]);
    }
}
