//! One cell of a table in LaTeX.

use super::text::{self, Glyph};
use crate::text_table::Cell;
use crate::words::shorten_to;

/// How much wider bold type is.
const BOLD: f64 = 1.18;

/// A longer cell would be taller than a page.
const MAX_LETTERS: usize = 240;

/// A cell, ready to be measured.
pub(super) struct Entry {
    pub(super) glyphs: Vec<Glyph>,
    is_bold: bool,
    /// A number's star hangs into the padding, so that the digits of a column line up.
    is_starred: bool,
}

impl Entry {
    pub(super) fn new(cell: &Cell, is_number: bool) -> Self {
        let mut words = shorten_to(&cell.text, MAX_LETTERS);
        let is_starred = is_number && words.ends_with('*');
        if is_starred {
            words.pop();
        }
        if is_number {
            words = words.replace("-0", "−0").replace(" -", " −").replace(" ± ", "±");
            if let Some(size) = words.strip_prefix('-').filter(|size| !size.is_empty()) {
                words = format!("−{size}");
            }
        }
        Self { glyphs: text::glyphs(&words), is_bold: cell.is_bold, is_starred }
    }

    fn stretch(&self) -> f64 {
        if self.is_bold { BOLD } else { 1.0 }
    }

    pub(super) fn width(&self) -> f64 {
        text::width(&self.glyphs) * self.stretch()
    }

    /// That of its longest line, once it is wrapped.
    pub(super) fn width_within(&self, limit: f64) -> f64 {
        if self.width() <= limit {
            return self.width();
        }
        let lines = text::wrap(&self.glyphs, limit / self.stretch());
        lines.iter().map(|line| text::width(line) * self.stretch()).fold(0.0, f64::max)
    }

    pub(super) fn lines(&self, width: f64) -> Vec<String> {
        let line = |glyphs: &Vec<Glyph>| match text::join(glyphs) {
            source if self.is_bold => format!("\\textbf{{{source}}}"),
            source => source,
        };
        let mut lines: Vec<_> =
            text::wrap(&self.glyphs, width / self.stretch()).iter().map(line).collect();
        if let Some(last) = lines.last_mut().filter(|_| self.is_starred) {
            *last += r"\rlap{$^*$}";
        }
        lines
    }
}
