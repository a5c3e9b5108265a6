//! Statistics, charts and the report. It takes rows, and knows no SQL.
//!
//! Rows go into a [`Table`]. Every number is computed from it once, into a [`Ranking`],
//! [`Findings`] or a whole [`Report`]. The terminal, JSON, HTML, Markdown and LaTeX are views of that
//! one result.
//!
//! On the way, `paired` picks the data sets that the models share, `samples` turns these into the
//! values that a test may see, and `stats` has the tests themselves. `conditions` finds where each
//! model leads.

mod chart;
mod compat;
mod conditions;
mod confusion;
mod design;
mod diagnosis;
mod full_name;
mod given;
mod latex;
mod levels;
mod page;
mod paired;
mod quantity;
mod ranking;
mod report;
mod samples;
mod scatter;
mod skew;
mod stats;
mod table;
mod text_table;
mod words;

#[cfg(test)]
mod testing;

pub use compat::ranking;
pub use design::FileDesign;
pub use diagnosis::PredictedFile;
pub use given::{ScoreError, ScoreOptions, ScoreTable};
pub use ranking::{Question, RankedModel, Ranking};
pub use report::{About, Findings, Report, Worker};
pub use scatter::plot_dataset;
pub use skew::Skew;
pub use stats::fold_interval_radius;
pub use table::{Contents, RunState, SearchState, Table};
#[doc(hidden)]
pub use words::count;
