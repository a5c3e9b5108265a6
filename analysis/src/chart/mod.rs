//! Charts as stand-alone SVG.
//!
//! They are drawn here, and not by a plotting crate, because they must show the report's own
//! summaries (quantiles, densities, intervals, groups) rather than work out others from raw values,
//! and because a page holds hundreds of them.

mod critical;
mod ink;
mod plot;
mod rows;
mod scale;
mod svg;
mod tiles;

pub(crate) use critical::critical_difference;
pub(crate) use ink::{Ink, Palette};
pub(crate) use plot::Plot;
pub(crate) use rows::Rows;
pub(crate) use scale::Scale;
pub(crate) use svg::escape;
pub(crate) use tiles::{Fill, Tile, Tiles};

/// Two charts fit side by side on a laptop's screen.
const WIDTH: f64 = 540.0;
