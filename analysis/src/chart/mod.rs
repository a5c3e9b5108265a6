//! Charts, drawn once on a canvas and written as SVG or as PDF.
//!
//! They are drawn here, and not by a plotting crate, because they must show the report's own
//! summaries (quantiles, densities, intervals, groups) rather than work out others from raw values,
//! and because a page holds hundreds of them.

mod canvas;
mod critical;
mod font;
mod heat;
mod ink;
mod pdf;
mod plot;
mod rows;
mod scale;
mod svg;
mod tiles;

pub(crate) use canvas::Chart;
pub(crate) use critical::critical_difference;
pub(crate) use font::is_in_font;
pub(crate) use heat::{Heat, HeatRow, heat_map};
pub(crate) use ink::{Ink, Palette};
pub(crate) use plot::Plot;
pub(crate) use rows::Rows;
pub(crate) use scale::Scale;
pub(crate) use svg::escape;
pub(crate) use tiles::{Fill, Tile, Tiles};

/// Two charts fit side by side on a laptop's screen.
const WIDTH: f64 = 540.0;
