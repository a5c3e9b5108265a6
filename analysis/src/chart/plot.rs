//! Charts with two numeric axes: lines, points and histograms.

use super::canvas::{Anchor, Canvas, Chart, GRID, Point, RULE, name_width, rectangle, shorten};
use super::{Ink, Scale, WIDTH};

const TOP: f64 = 34.0;
const BOTTOM: f64 = 284.0;
const RIGHT: f64 = WIDTH - 20.0;

pub(crate) struct Plot {
    canvas: Canvas,
    x: Scale,
    y: Scale,
    left: f64,
    legend: Vec<(String, Ink)>,
    has_lines: bool,
    /// The corners of the labels so far.
    labels: Vec<[Point; 2]>,
}

impl Plot {
    pub(crate) fn new(title: &str, x: Scale, y: Scale) -> Self {
        let mut canvas = Canvas::new(title);
        let ticks = y.ticks();
        let left = 36.0 + name_width(ticks.iter().map(|(_, text)| text));
        let mut grid = Vec::new();
        for (share, text) in ticks {
            let height = BOTTOM + share * (TOP - BOTTOM);
            grid.push(vec![[left, height], [RIGHT, height]]);
            canvas.text([left - 6.0, height], Anchor::End, &text);
        }
        canvas.strokes(grid, GRID, 1.0);
        canvas.upright_text([14.0, (TOP + BOTTOM) / 2.0], &y.label);
        horizontal_axis(&mut canvas, &x, [left, TOP], [RIGHT, BOTTOM]);
        Self { canvas, x, y, left, legend: Vec::new(), has_lines: false, labels: Vec::new() }
    }

    pub(crate) fn line(&mut self, name: &str, ink: Ink, points: &[Point]) {
        self.guide(ink, points);
        // A few markers, at other places on each line, tell the lines apart without colour.
        let marked = points.iter().skip(4 + 3 * self.legend.len() % 25).step_by(25);
        let marked: Vec<Point> = marked.map(|&point| self.place(point)).collect();
        self.canvas.markers(marked, ink, 2.5, 1.0);
        self.has_lines = true;
        self.legend.push((name.to_owned(), ink));
    }

    /// A line that has no entry in the legend.
    pub(crate) fn guide(&mut self, ink: Ink, points: &[Point]) {
        let line: Vec<Point> = points.iter().map(|&point| self.place(point)).collect();
        self.canvas.line(line, ink);
    }

    /// Marked points joined by a line, each with its interval. `nudge` moves them sideways by that
    /// many pixels, so that the intervals of several series do not hide each other.
    pub(crate) fn estimates(
        &mut self,
        name: &str,
        ink: Ink,
        nudge: f64,
        points: &[(Point, Option<[f64; 2]>)],
    ) {
        let place = |point| {
            let [x, y] = self.place(point);
            [x + nudge, y]
        };
        let bar = |&([x, _], ends): &(Point, Option<[f64; 2]>)| {
            Some(Vec::from(ends?.map(|y| place([x, y]))))
        };
        let bars = points.iter().filter_map(bar).collect();
        let centres: Vec<Point> = points.iter().map(|&(point, _)| place(point)).collect();
        self.canvas.strokes(bars, ink.colour, 0.6);
        self.canvas.line(centres.clone(), ink);
        self.canvas.markers(centres, ink, 2.5, 1.0);
        self.has_lines = true;
        self.legend.push((name.to_owned(), ink));
    }

    /// Many points are drawn small and faint, and a few large.
    pub(crate) fn points(&mut self, name: &str, ink: Ink, points: &[Point]) {
        let (radius, opacity) = if points.len() > 1 { (2.5, 0.65) } else { (4.5, 1.0) };
        let placed: Vec<Point> = points.iter().map(|&point| self.place(point)).collect();
        self.canvas.markers(placed, ink, radius, opacity);
        self.legend.push((name.to_owned(), ink));
    }

    /// Names a point, unless the name would run into an earlier one.
    pub(crate) fn label(&mut self, point: Point, name: &str) {
        let ([x, y], width) = (self.place(point), name_width([name]));
        let left = (x - width / 2.0).min(RIGHT - width).max(self.left + 2.0);
        let [from, to] = [[left, y - 19.0], [left + width, y - 7.0]];
        if !self
            .labels
            .iter()
            .any(|[a, b]| (0..2).all(|axis| a[axis] < to[axis] && from[axis] < b[axis]))
        {
            self.canvas.text([left + width / 2.0, y - 13.0], Anchor::Middle, &shorten(name));
            self.labels.push([from, to]);
        }
    }

    pub(crate) fn bar(&mut self, ink: Ink, [from, to]: [f64; 2], height: f64) {
        let ([left, top], [right, bottom]) = (self.place([from, height]), self.place([to, 0.0]));
        self.canvas.fill(rectangle([left + 0.5, top], [right - 0.5, bottom]), ink.colour, 0.9);
    }

    pub(crate) fn finish(mut self) -> Chart {
        let end = self.canvas.legend(&self.legend, BOTTOM + 44.0, self.has_lines);
        self.canvas.finish(end + 4.0)
    }

    fn place(&self, [x, y]: Point) -> Point {
        [
            self.left + self.x.share(x) * (RIGHT - self.left),
            BOTTOM + self.y.share(y) * (TOP - BOTTOM),
        ]
    }
}

/// Draws the axis under the frame with these corners, and its grid inside the frame.
pub(super) fn horizontal_axis(
    canvas: &mut Canvas,
    scale: &Scale,
    [left, top]: Point,
    [right, bottom]: Point,
) {
    let mut grid = Vec::new();
    for (share, text) in scale.ticks() {
        let x = left + share * (right - left);
        grid.push(vec![[x, top], [x, bottom]]);
        canvas.text([x, bottom + 12.0], Anchor::Middle, &text);
    }
    canvas.strokes(grid, GRID, 1.0);
    canvas.stroke([[left, top], [left, bottom], [right, bottom]], RULE, 1.0);
    canvas.text([(left + right) / 2.0, bottom + 30.0], Anchor::Middle, &scale.label);
}
