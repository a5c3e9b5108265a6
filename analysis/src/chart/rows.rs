//! Charts with one named row for each thing, along one numeric axis.

use super::canvas::{Anchor, Canvas, Chart, GRID, TEXT, name_width, rectangle, shorten};
use super::plot::horizontal_axis;
use super::{Ink, Scale, WIDTH};

const TOP: f64 = 34.0;
const RIGHT: f64 = WIDTH - 24.0;
const ROW: f64 = 24.0;

pub(crate) struct Rows {
    canvas: Canvas,
    x: Scale,
    left: f64,
    bottom: f64,
    legend: Vec<(String, Ink)>,
}

impl Rows {
    pub(crate) fn new<'a>(
        title: &str,
        x: Scale,
        names: impl IntoIterator<Item = &'a String>,
    ) -> Self {
        let names: Vec<&String> = names.into_iter().collect();
        let (left, bottom) = (18.0 + name_width(&names), TOP + ROW * names.len() as f64);
        let mut canvas = Canvas::new(title);
        horizontal_axis(&mut canvas, &x, [left, TOP], [RIGHT, bottom]);
        for (row, name) in names.iter().enumerate() {
            canvas.text([left - 8.0, middle(row)], Anchor::End, &shorten(name));
            canvas.stroke([[left, middle(row)], [RIGHT, middle(row)]], GRID, 0.5);
        }
        Self { canvas, x, left, bottom, legend: Vec::new() }
    }

    pub(crate) fn estimate(&mut self, row: usize, ink: Ink, mean: f64, interval: Option<[f64; 2]>) {
        if let Some(ends) = interval {
            self.span(row, ends, ink.colour, 2.0);
        }
        self.canvas.markers([[self.place(mean), middle(row)]], ink, 4.5, 1.0);
    }

    /// A dashed line down all the rows.
    pub(crate) fn guide(&mut self, value: f64, ink: Ink) {
        let x = self.place(value);
        self.canvas.line([[x, TOP], [x, self.bottom]], ink);
    }

    /// One marker in each row that has a value.
    pub(crate) fn series(
        &mut self,
        name: &str,
        ink: Ink,
        values: impl IntoIterator<Item = Option<f64>>,
    ) {
        let place = |(row, value): (usize, Option<f64>)| Some([self.place(value?), middle(row)]);
        let points: Vec<_> = values.into_iter().enumerate().filter_map(place).collect();
        self.canvas.markers(points, ink, 3.5, 0.85);
        self.legend.push((name.to_owned(), ink));
    }

    pub(crate) fn boxed(&mut self, row: usize, ink: Ink, whiskers: [f64; 2], quartiles: [f64; 3]) {
        let ([lower, median, upper], y) = (quartiles.map(|value| self.place(value)), middle(row));
        self.span(row, whiskers, ink.colour, 1.2);
        self.canvas.fill(rectangle([lower, y - 7.0], [upper, y + 7.0]), ink.colour, 0.6);
        self.canvas.stroke([[median, y - 8.0], [median, y + 8.0]], TEXT, 1.5);
    }

    /// `density` holds values, and their heights from 0 to 1.
    pub(crate) fn violin(
        &mut self,
        row: usize,
        ink: Ink,
        density: &[[f64; 2]],
        quartiles: [f64; 3],
    ) {
        let edge = |side: f64, &[x, height]: &[f64; 2]| {
            [self.place(x), middle(row) + side * height * 0.46 * ROW]
        };
        let (over, under) =
            (density.iter().map(|at| edge(-1.0, at)), density.iter().rev().map(|at| edge(1.0, at)));
        self.canvas.fill(over.chain(under).collect(), ink.colour, 0.6);
        self.span(row, [quartiles[0], quartiles[2]], TEXT, 1.5);
        let (x, y) = (self.place(quartiles[1]), middle(row));
        self.canvas.stroke([[x, y - 5.0], [x, y + 5.0]], TEXT, 2.0);
    }

    pub(crate) fn bar(&mut self, row: usize, ink: Ink, length: f64) {
        let corners =
            ([self.place(0.0), middle(row) - 9.0], [self.place(length), middle(row) + 9.0]);
        self.canvas.fill(rectangle(corners.0, corners.1), ink.colour, 0.9);
    }

    pub(crate) fn finish(mut self) -> Chart {
        let end = self.canvas.legend(&self.legend, self.bottom + 44.0, false);
        self.canvas.finish(end + 4.0)
    }

    fn span(&mut self, row: usize, ends: [f64; 2], colour: &'static str, width: f64) {
        self.canvas.stroke(ends.map(|end| [self.place(end), middle(row)]), colour, width);
    }

    fn place(&self, value: f64) -> f64 {
        self.left + self.x.share(value) * (RIGHT - self.left)
    }
}

fn middle(row: usize) -> f64 {
    TOP + ROW * (row as f64 + 0.5)
}
