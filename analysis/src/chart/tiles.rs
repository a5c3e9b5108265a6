//! A grid of labelled tiles: the map of winners, and the confusion matrix.

use super::canvas::{Anchor, Canvas, Chart, TEXT, Text, name_width, rectangle, shorten};
use super::{Ink, WIDTH};
use crate::words::shorten_to;

const TOP: f64 = 34.0;
const RIGHT: f64 = WIDTH - 12.0;

pub(crate) struct Tiles {
    pub(crate) title: String,
    pub(crate) x_label: String,
    pub(crate) y_label: String,
    pub(crate) columns: Vec<String>,
    /// From the top.
    pub(crate) rows: Vec<String>,
    pub(crate) tiles: Vec<Tile>,
}

pub(crate) struct Tile {
    pub(crate) column: usize,
    pub(crate) row: usize,
    pub(crate) ink: Ink,
    pub(crate) fill: Fill,
    pub(crate) lines: [String; 2],
}

pub(crate) enum Fill {
    /// Up to 1, which is solid.
    Shade(f64),
    /// Pale, with only a strip of the full ink.
    Undecided,
}

impl Tiles {
    pub(crate) fn draw(&self) -> Chart {
        let mut canvas = Canvas::new(&self.title);
        let left = 38.0 + name_width(&self.rows);
        let width = (RIGHT - left) / self.columns.len() as f64;
        let height = (250.0 / self.rows.len() as f64).clamp(36.0, 90.0);
        let bottom = TOP + height * self.rows.len() as f64;
        let fit = |text: &str| shorten_to(text, (width / 6.2) as usize);
        for (column, name) in self.columns.iter().enumerate() {
            canvas.text(
                [left + width * (column as f64 + 0.5), bottom + 12.0],
                Anchor::Middle,
                &fit(name),
            );
        }
        for (row, name) in self.rows.iter().enumerate() {
            canvas.text(
                [left - 6.0, TOP + height * (row as f64 + 0.5)],
                Anchor::End,
                &shorten(name),
            );
        }
        canvas.text([(left + RIGHT) / 2.0, bottom + 30.0], Anchor::Middle, &self.x_label);
        canvas.upright_text([14.0, (TOP + bottom) / 2.0], &self.y_label);

        for tile in &self.tiles {
            let [x, y] = [left + width * tile.column as f64, TOP + height * tile.row as f64];
            let (from, to) = ([x + 1.0, y + 1.0], [x + width - 1.0, y + height - 1.0]);
            let mut colour = TEXT;
            match tile.fill {
                Fill::Shade(shade) => {
                    canvas.fill(rectangle(from, to), tile.ink.colour, shade.max(0.04));
                    if shade > 0.6 && tile.ink.is_dark() {
                        colour = "#fff";
                    }
                }
                Fill::Undecided => {
                    canvas.fill(rectangle(from, to), tile.ink.colour, 0.14);
                    canvas.fill(rectangle([from[0], to[1] - 4.0], to), tile.ink.colour, 1.0);
                }
            }
            for (text, offset) in tile.lines.iter().zip([-8.0, 6.0]) {
                let at = [x + width / 2.0, y + height / 2.0 + offset];
                canvas.write(Text { colour, ..Text::new(at, Anchor::Middle, &fit(text)) });
            }
        }
        canvas.finish(bottom + 46.0)
    }
}
