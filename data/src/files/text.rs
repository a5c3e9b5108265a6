//! Text as people type it: when two spellings are one, and how to show a user's text.

use unicode_normalization::UnicodeNormalization;

fn is_blank(c: char) -> bool {
    c.is_whitespace() || c.is_control() || matches!(c, '\u{200b}' | '\u{feff}')
}

pub(super) fn trim(text: &str) -> &str {
    let is_shown = |byte: Option<&u8>| byte.is_none_or(u8::is_ascii_graphic);
    let is_trim = is_shown(text.as_bytes().first()) && is_shown(text.as_bytes().last());
    if is_trim { text } else { text.trim_matches(is_blank) }
}

/// With composed accents and single spaces.
pub(super) fn tidy(text: &str) -> String {
    let words: Vec<_> = text.split(is_blank).filter(|word| !word.is_empty()).collect();
    words.join(" ").nfc().collect()
}

/// Equal for spellings that differ only in case, spaces, Unicode form or a final full stop.
pub(super) fn fold(text: &str) -> String {
    let mut key = tidy(&text.nfkc().collect::<String>()).to_lowercase();
    if key.strip_suffix('.').is_some_and(|word| word.ends_with(char::is_alphabetic)) {
        key.pop();
    }
    key
}

/// Short, and safe to print on a terminal.
pub(super) fn quoted(text: &str) -> String {
    match text.char_indices().nth(40) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}

/// The first few of `items`, and how many more there are.
pub(super) fn listed(items: impl IntoIterator<Item = String>) -> String {
    let mut items = items.into_iter();
    let shown = items.by_ref().take(12).collect::<Vec<_>>().join(", ");
    match items.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

pub(super) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
