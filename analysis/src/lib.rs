//! Statistics, charts and the report. It takes rows, and knows no SQL.
//!
//! Rows go into a [`Table`]. Every number is computed from it once, into a [`Ranking`] or a report,
//! and the terminal, JSON, HTML, Markdown and LaTeX are views of that one result.

mod measure;
mod paired;
mod ranking;
mod sheet;
mod stats;
mod table;
mod words;

pub use ranking::{Ranking, ranking};
pub use table::Table;
