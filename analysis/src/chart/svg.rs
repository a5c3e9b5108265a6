//! A chart as stand-alone SVG. All its text is escaped here.

use super::canvas::{Anchor, Chart, DASHES, FONT_SIZE, Mark, Point, TEXT, Text, text_width};
use super::ink::Shape;
use crate::words::shorten_to;

const TITLE_SIZES: [f64; 2] = [9.5, 13.0];

impl Chart {
    pub(crate) fn svg(&self) -> String {
        let Self { width, height, .. } = self;
        let (title, body) = (escape(&self.title), elements(&self.marks));
        let (heading, size) = self.heading();
        let heading = escape(&heading);
        format!(
            r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width:.0} {height:.0}" width="{width:.0}" height="{height:.0}" role="{role}" aria-label="{title}" font-family="Helvetica,Arial,sans-serif" font-size="{FONT_SIZE}" fill="{TEXT}"><rect width="100%" height="100%" fill="#fff"/><text x="8" y="18" font-size="{size:.1}" font-weight="bold">{heading}</text>{body}</svg>"##,
            // A screen reader skips the links inside an image.
            role = if self.has_links() { "group" } else { "img" },
        )
    }

    /// The title as it is drawn, and its size. A long one is set smaller, and then loses its middle.
    fn heading(&self) -> (String, f64) {
        let [least, most] = TITLE_SIZES;
        // Bold letters are wider than the usual ones.
        let size = |text: &str| (0.82 * FONT_SIZE * self.width / text_width(text)).min(most);
        let mut shorter =
            (1..=self.title.chars().count()).rev().map(|it| shorten_to(&self.title, it));
        let heading = shorter.find(|text| size(text) >= least).unwrap_or_default();
        let size = size(&heading);
        (heading, size)
    }
}

fn elements(marks: &[Mark]) -> String {
    marks.iter().map(element).collect()
}

fn element(mark: &Mark) -> String {
    let filled = |path: String, colour: &str, opacity: f64| {
        format!(r#"<path d="{path}" fill="{colour}" fill-opacity="{opacity:.2}"/>"#)
    };
    match mark {
        Mark::Text(words) => text(words),
        Mark::Stroke { lines, colour, width, dashed } => {
            let path: String = lines.iter().map(|line| path(line)).collect();
            let [dash, gap] = DASHES;
            let dash = if *dashed {
                format!(r#" stroke-dasharray="{dash} {gap}""#)
            } else {
                String::new()
            };
            format!(
                r#"<path d="{path}" fill="none" stroke="{colour}" stroke-width="{width}"{dash}/>"#
            )
        }
        Mark::Fill { outline, colour, opacity } => filled(path(outline), colour, *opacity),
        Mark::Markers { centres, ink, radius, opacity } => {
            let outline = marker(ink.shape, *radius);
            let each = centres.iter().map(|&centre| path(&[centre]) + &outline);
            filled(each.collect(), ink.colour, *opacity)
        }
        Mark::Titled(title, marks) => {
            format!("<g><title>{}</title>{}</g>", escape(title), elements(marks))
        }
        Mark::Linked(id, marks) => {
            format!(r##"<a href="#{}">{}</a>"##, escape(id), elements(marks))
        }
    }
}

fn text(text: &Text) -> String {
    let &Text { at: [x, y], colour, size, angle, .. } = text;
    let mut attributes = format!(r#"x="{x:.0}" y="{:.0}""#, y + text.baseline());
    attributes += match text.anchor {
        Anchor::Start => "",
        Anchor::Middle => r#" text-anchor="middle""#,
        Anchor::End => r#" text-anchor="end""#,
    };
    if colour != TEXT {
        attributes += &format!(r#" fill="{colour}""#);
    }
    if size != FONT_SIZE {
        attributes += &format!(r#" font-size="{size}""#);
    }
    if angle != 0.0 {
        attributes += &format!(r#" transform="rotate({} {x:.0} {y:.0})""#, -angle);
    }
    format!("<text {attributes}>{}</text>", escape(&text.words))
}

fn path(points: &[Point]) -> String {
    let step = |(index, [x, y]): (usize, &Point)| {
        format!("{}{x:.1} {y:.1}", if index == 0 { 'M' } else { ' ' })
    };
    points.iter().enumerate().map(step).collect()
}

/// The outline of a marker, from its centre.
fn marker(shape: Shape, r: f64) -> String {
    let d = 2.0 * r;
    match (shape, shape.corners(r)) {
        (_, None) => format!("m-{r} 0a{r} {r} 0 0 0 {d} 0a{r} {r} 0 0 0-{d} 0"),
        (Shape::Square, _) => format!("m-{r}-{r}v{d}h{d}v-{d}z"),
        (_, Some(corners)) => {
            let from = [[0.0; 2]].into_iter().chain(corners.iter().copied());
            let steps =
                from.zip(&corners).map(|([x, y], to)| format!("{} {}", to[0] - x, to[1] - y));
            format!("m{}z", steps.collect::<Vec<_>>().join(" "))
        }
    }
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

#[cfg(test)]
mod tests {
    use crate::chart::canvas::Canvas;

    #[test]
    fn a_title_too_long_to_read_loses_its_middle() {
        let heading = |title: &str| Canvas::new(title).finish(100.0).heading();
        assert_eq!(heading("ROC curves on iris"), ("ROC curves on iris".into(), 13.0));
        let (text, size) = heading(&format!("ROC curves on {}_v2", "export".repeat(30)));
        assert!(size >= 9.5 && text.starts_with("ROC curves on export") && text.ends_with("_v2"));
    }
}
