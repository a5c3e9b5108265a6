//! A chart as a PDF for a paper: vectors, with real text in an embedded font. The title is left to
//! the figure's caption.

use std::collections::BTreeSet;

use pdf_writer::{Content, Name, Pdf, Rect, Ref, Str, TextStr};

use super::canvas::{Anchor, Chart, DASHES, Mark, Point, Text};
use super::font::Font;

/// In points. With its caption, such a figure fits on a page of LaTeX's `article`.
const MAX_WIDTH: f64 = 340.0;
const MAX_HEIGHT: f64 = 440.0;

/// The pixels at the top, which hold only the title.
const TITLE_HEIGHT: f64 = 24.0;

/// Layouts leave room for Helvetica. DejaVu Sans is as wide, and looks as large, at this share of its size.
const FONT_SCALE: f64 = 0.88;

/// How far the control points of a Bézier curve reach, for a quarter of a unit circle.
const ARC: f64 = 0.5523;

const FONT: Name = Name(b"F");

impl Chart {
    pub(crate) fn pdf(&self) -> Vec<u8> {
        let height = self.height - TITLE_HEIGHT;
        let scale = (MAX_WIDTH / self.width).min(MAX_HEIGHT / height);
        let mut painter = Painter {
            content: Content::new(),
            font: Font::new(),
            opacities: BTreeSet::new(),
            width: self.width,
        };
        // A PDF measures upwards from the bottom.
        painter.content.transform(singles([scale, 0.0, 0.0, -scale, 0.0, scale * self.height]));
        painter.paint(&self.marks);

        let (mut pdf, mut next) = (Pdf::new(), Ref::new(1));
        let [catalog, tree, page_id, stream, info] = [(); 5].map(|()| next.bump());
        pdf.set_version(1, 4);
        pdf.catalog(catalog).pages(tree);
        pdf.pages(tree).kids([page_id]).count(1);
        pdf.document_info(info).title(TextStr(&self.title)).producer(TextStr("bakeoff"));
        pdf.stream(stream, &painter.content.finish());
        let font = painter.font.embed(&mut pdf, &mut next);

        let mut page = pdf.page(page_id);
        let [right, top] = singles([scale * self.width, scale * height]);
        page.parent(tree).media_box(Rect::new(0.0, 0.0, right, top)).contents(stream);
        let mut resources = page.resources();
        resources.fonts().pair(FONT, font);
        let mut states = resources.ext_g_states();
        for percent in painter.opacities {
            let mut state = states.insert(Name(state_name(percent).as_bytes())).dict();
            state.pair(Name(b"ca"), f32::from(percent) / 100.0);
        }
        drop(states);
        drop(resources);
        drop(page);
        pdf.finish()
    }
}

struct Painter {
    content: Content,
    font: Font,
    /// Those that were used, in percent.
    opacities: BTreeSet<u8>,
    width: f64,
}

impl Painter {
    fn paint(&mut self, marks: &[Mark]) {
        for mark in marks {
            self.content.save_state();
            match mark {
                Mark::Text(text) => self.text(text),
                Mark::Stroke { lines, colour, width, dashed } => {
                    let [red, green, blue] = channels(colour);
                    self.content.set_stroke_rgb(red, green, blue).set_line_width(*width as f32);
                    if *dashed {
                        self.content.set_dash_pattern(singles(DASHES), 0.0);
                    }
                    for line in lines.iter().filter(|line| line.len() > 1) {
                        self.trace(line.iter().copied());
                        self.content.stroke();
                    }
                }
                Mark::Fill { outline, .. } if outline.is_empty() => {}
                Mark::Fill { outline, colour, opacity } => {
                    self.set_fill(colour, *opacity);
                    self.trace(outline.iter().copied());
                    self.content.fill_nonzero();
                }
                Mark::Markers { centres, .. } if centres.is_empty() => {}
                Mark::Markers { centres, ink, radius, opacity } => {
                    self.set_fill(ink.colour, *opacity);
                    let corners = ink.shape.corners(*radius);
                    for &[x, y] in centres {
                        match &corners {
                            Some(all) => self.trace(all.iter().map(|[dx, dy]| [x + dx, y + dy])),
                            None => self.circle([x, y], *radius),
                        }
                    }
                    self.content.fill_nonzero();
                }
                Mark::Titled(_, marks) | Mark::Linked(_, marks) => self.paint(marks),
            }
            self.content.restore_state();
        }
    }

    fn set_fill(&mut self, colour: &str, opacity: f64) {
        let ([red, green, blue], percent) = (channels(colour), (100.0 * opacity).round() as u8);
        self.content.set_fill_rgb(red, green, blue);
        if percent < 100 {
            self.opacities.insert(percent);
            self.content.set_parameters(Name(state_name(percent).as_bytes()));
        }
    }

    fn trace(&mut self, points: impl Iterator<Item = Point>) {
        for (index, [x, y]) in points.map(singles).enumerate() {
            match index {
                0 => self.content.move_to(x, y),
                _ => self.content.line_to(x, y),
            };
        }
    }

    fn circle(&mut self, [x, y]: Point, radius: f64) {
        self.trace([[x + radius, y]].into_iter());
        let [mut dx, mut dy] = [radius, 0.0];
        for _ in 0..4 {
            let [to_x, to_y] = [-dy, dx];
            let [x1, y1] = singles([x + dx + ARC * to_x, y + dy + ARC * to_y]);
            let [x2, y2] = singles([x + to_x + ARC * dx, y + to_y + ARC * dy]);
            let [x3, y3] = singles([x + to_x, y + to_y]);
            self.content.cubic_to(x1, y1, x2, y2, x3, y3);
            [dx, dy] = [to_x, to_y];
        }
    }

    fn text(&mut self, text: &Text) {
        let (glyphs, ems) = self.font.encode(&text.words);
        let ([x, y], size) = (text.at, FONT_SCALE * text.size);
        let (share_before, room) = match text.anchor {
            Anchor::Start => (0.0, self.width - x),
            Anchor::Middle => (0.5, 2.0 * x.min(self.width - x)),
            Anchor::End => (1.0, x),
        };
        // A name of wide letters is narrowed rather than cut at the edge.
        let narrowing =
            if text.angle == 0.0 { ((room - 1.0) / (ems * size)).min(1.0) } else { 1.0 };
        let (sin, cos) = text.angle.to_radians().sin_cos();
        let (before, drop) = (share_before * ems * size * narrowing, text.baseline());
        let start = [x - before * cos + drop * sin, y + before * sin + drop * cos];
        let along = [narrowing * cos, -narrowing * sin];
        self.set_fill(text.colour, 1.0);
        self.content.begin_text().set_font(FONT, size as f32);
        self.content.set_text_matrix(singles([along[0], along[1], -sin, -cos, start[0], start[1]]));
        self.content.show(Str(&glyphs)).end_text();
    }
}

fn state_name(percent: u8) -> String {
    format!("A{percent}")
}

/// Rounded, so that a file does not depend on the last bits of a sine.
fn singles<const N: usize>(values: [f64; N]) -> [f32; N] {
    values.map(|value| ((value * 1e4).round() / 1e4) as f32)
}

fn channels(colour: &str) -> [f32; 3] {
    singles(super::ink::channels(colour).map(|channel| channel / 255.0))
}
