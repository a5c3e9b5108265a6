//! What a chart is made of: text, strokes, fills and markers, in pixels from the top left corner.

use super::ink::Ink;
use crate::words::shorten_to;

pub(super) const TEXT: &str = "#222";
pub(super) const RULE: &str = "#888";
pub(super) const GRID: &str = "#e6e6e6";

pub(super) const FONT_SIZE: f64 = 12.0;
pub(super) const DASHES: [f64; 2] = [5.0, 3.0];

/// Longer names lose their middle, since variants of a model differ at the end.
const MAX_NAME: usize = 24;
const MAX_NAME_WIDTH: f64 = 180.0;

pub(super) type Point = [f64; 2];

/// Points joined by straight lines.
pub(super) type Polyline = Vec<Point>;

/// A finished drawing, which can be written as SVG or as PDF.
pub(crate) struct Chart {
    pub(crate) title: String,
    pub(super) width: f64,
    pub(super) height: f64,
    pub(super) marks: Vec<Mark>,
}

pub(super) enum Mark {
    Text(Text),
    Stroke {
        lines: Vec<Polyline>,
        colour: &'static str,
        width: f64,
        dashed: bool,
    },
    Fill {
        outline: Polyline,
        colour: &'static str,
        opacity: f64,
    },
    Markers {
        centres: Vec<Point>,
        ink: Ink,
        radius: f64,
        opacity: f64,
    },
    /// With words that show under the pointer.
    Titled(String, Vec<Mark>),
    /// Leads to the part of the page that has this id.
    Linked(String, Vec<Mark>),
}

pub(super) struct Text {
    pub(super) words: String,
    /// Level with the middle of the letters.
    pub(super) at: Point,
    pub(super) anchor: Anchor,
    pub(super) colour: &'static str,
    pub(super) size: f64,
    /// Anticlockwise about `at`, in degrees.
    pub(super) angle: f64,
}

#[derive(Clone, Copy)]
pub(super) enum Anchor {
    Start,
    Middle,
    End,
}

impl Text {
    pub(super) fn new(at: Point, anchor: Anchor, words: &str) -> Self {
        Self { words: words.to_owned(), at, anchor, colour: TEXT, size: FONT_SIZE, angle: 0.0 }
    }

    /// How far the baseline lies below `at`.
    pub(super) fn baseline(&self) -> f64 {
        self.size / 3.0
    }
}

pub(super) struct Canvas {
    title: String,
    width: f64,
    marks: Vec<Mark>,
}

impl Canvas {
    pub(super) fn new(title: &str) -> Self {
        Self::of_width(title, super::WIDTH)
    }

    pub(super) fn of_width(title: &str, width: f64) -> Self {
        Self { title: title.to_owned(), width, marks: Vec::new() }
    }

    pub(super) fn write(&mut self, text: Text) {
        self.marks.push(Mark::Text(text));
    }

    pub(super) fn text(&mut self, at: Point, anchor: Anchor, words: &str) {
        self.write(Text::new(at, anchor, words));
    }

    pub(super) fn upright_text(&mut self, at: Point, words: &str) {
        self.write(Text { angle: 90.0, ..Text::new(at, Anchor::Middle, words) });
    }

    pub(super) fn titled(&mut self, title: &str, draw: impl FnOnce(&mut Self)) {
        let marks = self.apart(draw);
        self.marks.push(Mark::Titled(title.to_owned(), marks));
    }

    pub(super) fn linked(&mut self, id: &str, draw: impl FnOnce(&mut Self)) {
        let marks = self.apart(draw);
        self.marks.push(Mark::Linked(id.to_owned(), marks));
    }

    fn apart(&mut self, draw: impl FnOnce(&mut Self)) -> Vec<Mark> {
        let start = self.marks.len();
        draw(self);
        self.marks.split_off(start)
    }

    pub(super) fn stroke(&mut self, line: impl Into<Polyline>, colour: &'static str, width: f64) {
        self.strokes(vec![line.into()], colour, width);
    }

    pub(super) fn strokes(&mut self, lines: Vec<Polyline>, colour: &'static str, width: f64) {
        self.marks.push(Mark::Stroke { lines, colour, width, dashed: false });
    }

    pub(super) fn line(&mut self, line: impl Into<Polyline>, Ink { colour, dashed, .. }: Ink) {
        self.marks.push(Mark::Stroke { lines: vec![line.into()], colour, width: 1.5, dashed });
    }

    pub(super) fn fill(&mut self, outline: Polyline, colour: &'static str, opacity: f64) {
        self.marks.push(Mark::Fill { outline, colour, opacity });
    }

    pub(super) fn markers(
        &mut self,
        centres: impl IntoIterator<Item = Point>,
        ink: Ink,
        radius: f64,
        opacity: f64,
    ) {
        let centres = centres.into_iter().collect();
        self.marks.push(Mark::Markers { centres, ink, radius, opacity });
    }

    /// Lays the entries out in lines from `top`, and returns where they end.
    pub(super) fn legend(&mut self, entries: &[(String, Ink)], top: f64, with_lines: bool) -> f64 {
        let column = name_width(entries.iter().map(|(name, _)| name)) + 38.0;
        let per_line = ((self.width - 24.0) / column).max(1.0) as usize;
        let left = (self.width - column * per_line.min(entries.len()) as f64) / 2.0 + 6.0;
        for (index, (name, ink)) in entries.iter().enumerate() {
            let [x, y] = [
                left + column * (index % per_line) as f64,
                top + 17.0 * (index / per_line) as f64 + 8.0,
            ];
            if with_lines {
                self.line([[x, y], [x + 24.0, y]], *ink);
            }
            self.markers([[x + if with_lines { 12.0 } else { 20.0 }, y]], *ink, 3.5, 1.0);
            self.text([x + 29.0, y], Anchor::Start, &shorten(name));
        }
        top + 17.0 * entries.len().div_ceil(per_line) as f64
    }

    pub(super) fn finish(self, height: f64) -> Chart {
        let Self { title, width, marks } = self;
        Chart { title, width, height, marks }
    }
}

impl Chart {
    /// Its width, if it needs a line of the page to itself.
    pub(crate) fn unusual_width(&self) -> Option<f64> {
        (self.width > 1.25 * super::WIDTH || self.has_links()).then_some(self.width)
    }

    pub(super) fn has_links(&self) -> bool {
        self.marks.iter().any(|mark| matches!(mark, Mark::Linked(..)))
    }
}

pub(super) fn rectangle([left, top]: Point, [right, bottom]: Point) -> Polyline {
    vec![[left, top], [right, top], [right, bottom], [left, bottom]]
}

/// About how wide the longest of these names is, once shortened.
pub(super) fn name_width(names: impl IntoIterator<Item = impl AsRef<str>>) -> f64 {
    names.into_iter().map(|name| text_width(&shorten(name.as_ref()))).fold(0.0, f64::max)
}

/// At the usual size, and rather too much than too little.
pub(super) fn text_width(text: &str) -> f64 {
    let letter = |letter: char| match letter {
        'M' | 'W' | '@' | '%' | '…' | '\u{2e80}'.. => 12.0,
        _ if letter.is_uppercase() || "mw&".contains(letter) => 9.0,
        _ => 6.6,
    };
    text.chars().map(letter).sum()
}

pub(super) fn shorten(name: &str) -> String {
    let name = if name.chars().count() > MAX_NAME { with_initials(name) } else { name.to_owned() };
    let mut shorter = (1..=MAX_NAME).rev().map(|letters| shorten_to(&name, letters));
    shorter.find(|text| text_width(text) <= MAX_NAME_WIDTH).unwrap_or_default()
}

/// `hgb[mln=4]` for `hgb[max_leaf_nodes=4]`, since it is the values that tell variants apart.
fn with_initials(name: &str) -> String {
    let abbreviated = |part: &str| match part.split_once('=') {
        Some((key, value)) if key.contains('_') => {
            let initials: String = key.split('_').filter_map(|word| word.chars().next()).collect();
            format!("{initials}={value}")
        }
        _ => part.to_owned(),
    };
    name.split_inclusive(['[', ',']).map(abbreviated).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn variants_of_a_model_stay_apart_when_they_are_shortened() {
        let shortened = [
            ("hgb[max_leaf_nodes=4]", "hgb[max_leaf_nodes=4]"),
            ("hgb[max_leaf_nodes=2,learning_rate=0.2]", "hgb[mln=2,lr=0.2]"),
            (
                "hgb[max_leaf_nodes=96,n_estimators=120,learning_rate=0.2]",
                "hgb[mln=96,…=120,lr=0.2]",
            ),
        ];
        for (name, short) in shortened {
            assert_eq!(shorten(name), short);
        }
    }
}
