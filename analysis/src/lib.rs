//! Statistics, charts and the report. It takes rows, and knows no SQL.
//!
//! Rows go into a [`Table`]. Every number is computed from it once, into a [`Ranking`] or a
//! [`Report`]. The terminal, JSON, HTML, Markdown and LaTeX are views of that one result.

mod chart;
mod measure;
mod page;
mod paired;
mod ranking;
mod report;
mod scatter;
mod sheet;
mod skew;
mod stats;
mod table;
mod words;

#[cfg(test)]
mod testing;

pub use ranking::{Ranking, ranking};
pub use report::{About, Report, Worker};
pub use scatter::plot_dataset;
pub use skew::Skew;
pub use table::Table;
