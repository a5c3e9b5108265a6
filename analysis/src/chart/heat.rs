//! A heat map with many small cells, each of which shows its number.

use super::canvas::{Anchor, Canvas, Chart, Text, name_width, rectangle, shorten};
use super::{Ink, WIDTH};

const ROW: f64 = 18.0;
const NUMBER_SIZE: f64 = 10.0;
const HEADER_ANGLE: f64 = 50.0;
const LINK: &str = "#0a5c94";

pub(crate) struct HeatRow {
    pub(crate) name: String,
    /// The id of the part of the page that has its details.
    pub(crate) link: Option<String>,
    pub(crate) cells: Vec<(String, Heat)>,
}

#[derive(Clone, Copy)]
pub(crate) enum Heat {
    /// From 0 to 1, which is the darkest.
    Level(f64),
    Alarm,
    Blank,
}

pub(crate) fn heat_map(title: &str, columns: &[String], rows: &[HeatRow]) -> Chart {
    let (sin, cos) = HEADER_ANGLE.to_radians().sin_cos();
    let left = 16.0 + name_width(rows.iter().map(|row| &row.name));
    let (top, overhang) = (44.0 + sin * name_width(columns), cos * name_width(columns));
    let texts = rows.iter().flat_map(|row| &row.cells).map(|(text, _)| text.chars().count());
    let least = 8.0 + 5.6 * texts.max().unwrap_or(0).max(3) as f64;
    let cell = ((WIDTH - left - overhang) / columns.len() as f64).clamp(least, least.max(64.0));
    let centre = |column: usize| left + cell * (column as f64 + 0.5);
    let mut canvas =
        Canvas::of_width(title, (left + cell * columns.len() as f64 + overhang).floor().max(WIDTH));

    for (column, name) in columns.iter().enumerate() {
        let text = Text::new([centre(column) - 2.0, top - 6.0], Anchor::Start, &shorten(name));
        canvas.write(Text { angle: HEADER_ANGLE, ..text });
    }
    for (index, row) in rows.iter().enumerate() {
        let y = top + ROW * (index as f64 + 0.5);
        let draw = |canvas: &mut Canvas| {
            let name = Text::new([left - 6.0, y], Anchor::End, &shorten(&row.name));
            canvas.write(if row.link.is_some() { Text { colour: LINK, ..name } } else { name });
            for (column, (words, heat)) in row.cells.iter().enumerate() {
                let (x, [across, down]) =
                    (centre(column), [cell, ROW].map(|side| side / 2.0 - 0.5));
                let (ink, opacity) = match *heat {
                    Heat::Level(level) => (Ink::nth(0), 0.04 + 0.96 * level),
                    Heat::Alarm => (Ink::nth(1), 0.6),
                    Heat::Blank => (Ink::NEUTRAL, 0.0),
                };
                let outline = rectangle([x - across, y - down], [x + across, y + down]);
                canvas.fill(outline, ink.colour, opacity);
                let text = Text { size: NUMBER_SIZE, ..Text::new([x, y], Anchor::Middle, words) };
                canvas.write(if opacity > 0.72 { Text { colour: "#fff", ..text } } else { text });
            }
        };
        match &row.link {
            Some(id) => canvas.linked(id, draw),
            None => draw(&mut canvas),
        }
    }
    canvas.finish(top + ROW * rows.len() as f64 + 6.0)
}
