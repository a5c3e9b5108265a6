//! SVG elements in pixels. All text enters a chart here, and is escaped here.

use super::ink::{Ink, Shape};

pub(super) const TEXT: &str = "#222";
pub(super) const RULE: &str = "#888";
pub(super) const GRID: &str = "#e6e6e6";

/// Longer names lose their middle, since variants of a model differ at the end.
const MAX_NAME: usize = 24;

pub(super) type Point = [f64; 2];

#[derive(Clone, Copy)]
pub(super) enum Anchor {
    Start,
    Middle,
    End,
}

pub(super) struct Svg {
    title: String,
    body: String,
}

impl Svg {
    pub(super) fn new(title: &str) -> Self {
        Self { title: escape(title), body: String::new() }
    }

    /// `at` is level with the middle of the letters.
    pub(super) fn text(&mut self, at: Point, anchor: Anchor, text: &str) {
        self.coloured_text(at, anchor, TEXT, text);
    }

    pub(super) fn coloured_text(
        &mut self,
        [x, y]: Point,
        anchor: Anchor,
        colour: &str,
        text: &str,
    ) {
        let anchor = match anchor {
            Anchor::Start => "",
            Anchor::Middle => r#" text-anchor="middle""#,
            Anchor::End => r#" text-anchor="end""#,
        };
        let fill = if colour == TEXT { String::new() } else { format!(r#" fill="{colour}""#) };
        self.body += &format!(
            r#"<text x="{x:.0}" y="{:.0}"{anchor}{fill}>{}</text>"#,
            y + 4.0,
            escape(text)
        );
    }

    pub(super) fn upright_text(&mut self, [x, y]: Point, text: &str) {
        self.body += &format!(r#"<g transform="translate({x:.0} {y:.0})rotate(-90)">"#);
        self.text([0.0, 0.0], Anchor::Middle, text);
        self.body += "</g>";
    }

    /// What `draw` draws, with a title that shows under the pointer.
    pub(super) fn titled(&mut self, title: &str, draw: impl FnOnce(&mut Self)) {
        self.body += &format!("<g><title>{}</title>", escape(title));
        draw(self);
        self.body += "</g>";
    }

    pub(super) fn stroke(&mut self, path: &str, colour: &str, width: f64) {
        self.body +=
            &format!(r#"<path d="{path}" fill="none" stroke="{colour}" stroke-width="{width}"/>"#);
    }

    pub(super) fn line(&mut self, path: &str, ink: Ink) {
        let dash = if ink.dashed { r#" stroke-dasharray="5 3""# } else { "" };
        self.body += &format!(
            r#"<path d="{path}" fill="none" stroke="{}" stroke-width="1.5"{dash}/>"#,
            ink.colour
        );
    }

    pub(super) fn fill(&mut self, path: &str, colour: &str, opacity: f64) {
        self.body += &format!(r#"<path d="{path}" fill="{colour}" fill-opacity="{opacity:.2}"/>"#);
    }

    pub(super) fn markers(
        &mut self,
        points: impl IntoIterator<Item = Point>,
        ink: Ink,
        radius: f64,
        opacity: f64,
    ) {
        let (r, d, half) = (radius, 2.0 * radius, 1.25 * radius);
        let outline = match ink.shape {
            Shape::Circle => format!("m-{r} 0a{r} {r} 0 0 0 {d} 0a{r} {r} 0 0 0-{d} 0"),
            Shape::Square => format!("m-{r}-{r}v{d}h{d}v-{d}z"),
            Shape::Up => format!("m0-{half}l-{half} {d}h{}z", 2.0 * half),
            Shape::Diamond => format!("m0-{half}l-{half} {half} {half} {half} {half}-{half}z"),
            Shape::Down => format!("m0 {half}l{half}-{d}h-{}z", 2.0 * half),
        };
        let path: String = points.into_iter().map(|point| polyline([point]) + &outline).collect();
        self.fill(&path, ink.colour, opacity);
    }

    /// Lays the entries out in lines from `top`, and returns where they end.
    pub(super) fn legend(&mut self, entries: &[(String, Ink)], top: f64, with_lines: bool) -> f64 {
        let column = name_width(entries.iter().map(|(name, _)| name)) + 38.0;
        let per_line = ((super::WIDTH - 24.0) / column).max(1.0) as usize;
        let left = (super::WIDTH - column * per_line.min(entries.len()) as f64) / 2.0 + 6.0;
        for (index, (name, ink)) in entries.iter().enumerate() {
            let [x, y] = [
                left + column * (index % per_line) as f64,
                top + 17.0 * (index / per_line) as f64 + 8.0,
            ];
            if with_lines {
                self.line(&polyline([[x, y], [x + 24.0, y]]), *ink);
            }
            self.markers([[x + if with_lines { 12.0 } else { 20.0 }, y]], *ink, 3.5, 1.0);
            self.text([x + 29.0, y], Anchor::Start, &shorten(name));
        }
        top + 17.0 * entries.len().div_ceil(per_line) as f64
    }

    pub(super) fn finish(self, height: f64) -> String {
        let (Self { title, body }, width) = (self, super::WIDTH);
        // A long title is set smaller rather than cut.
        let size = (1.75 * width / title.chars().count() as f64).min(13.0);
        format!(
            r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height:.0}" width="{width}" height="{height:.0}" role="img" aria-label="{title}" font-family="Helvetica,Arial,sans-serif" font-size="12" fill="{TEXT}"><rect width="100%" height="100%" fill="#fff"/><text x="8" y="18" font-size="{size:.1}" font-weight="bold">{title}</text>{body}</svg>"##
        )
    }
}

pub(super) fn polyline(points: impl IntoIterator<Item = Point>) -> String {
    let step = |(index, [x, y]): (usize, Point)| {
        format!("{}{x:.1} {y:.1}", if index == 0 { 'M' } else { ' ' })
    };
    points.into_iter().enumerate().map(step).collect()
}

pub(super) fn rectangle([left, top]: Point, [right, bottom]: Point) -> String {
    format!("M{left:.1} {top:.1}H{right:.1}V{bottom:.1}H{left:.1}z")
}

/// About how wide the longest of these names is, once shortened.
pub(super) fn name_width(names: impl IntoIterator<Item = impl AsRef<str>>) -> f64 {
    let longest = names.into_iter().map(|name| name.as_ref().chars().count()).max();
    6.6 * longest.unwrap_or(0).min(MAX_NAME) as f64
}

pub(super) fn shorten(name: &str) -> String {
    shorten_to(name, MAX_NAME)
}

pub(super) fn shorten_to(name: &str, most: usize) -> String {
    let letters: Vec<char> = name.chars().collect();
    if letters.len() <= most {
        return name.to_owned();
    }
    let (head, tail) = (most.saturating_sub(1) / 2, most / 2);
    letters[..head].iter().chain(&['…']).chain(&letters[letters.len() - tail..]).collect()
}

/// Makes text safe in the content and the attributes of XML and HTML.
pub(crate) fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for letter in text.chars() {
        match letter {
            '&' => escaped += "&amp;",
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '"' => escaped += "&quot;",
            '\'' => escaped += "&#39;",
            // XML has no way to write these.
            '\0'..='\x08' | '\x0b' | '\x0c' | '\x0e'..='\x1f' | '\u{fffe}' | '\u{ffff}' => {
                escaped.push(' ')
            }
            _ => escaped.push(letter),
        }
    }
    escaped
}
