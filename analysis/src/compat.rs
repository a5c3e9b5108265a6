//! The entry points of release 0.1.0, on top of today's.

use bakeoff_shared::learn::{Measure, Metric};
use bakeoff_shared::{Protocol, Row, TaskRow};

use crate::{About, Contents, Ranking, Report, Table};

impl Table {
    /// A table that keeps all that a report needs. [`Table::of`] also bounds its memory.
    pub fn new(protocol: Protocol) -> Self {
        Self::unbounded(protocol, Measure::BALANCED_ACCURACY, Contents::Everything)
    }

    /// A table that keeps only what the ranking by `metric` needs.
    pub fn for_ranking(protocol: Protocol, metric: Metric) -> Self {
        Self::unbounded(protocol, metric.into(), Contents::Ranking)
    }

    /// As [`Table::add`].
    pub fn push(&mut self, row: &Row) {
        self.add(&TaskRow::from(row));
    }
}

/// As [`Ranking::of`], by any metric that the table keeps.
pub fn ranking(table: &Table, metric: Metric) -> Ranking {
    Ranking::overall(table, metric.into(), None)
}

impl Report {
    /// As [`Report::of`], by any metric.
    pub fn new(table: &Table, about: &About, metric: Metric) -> Self {
        Self::by(table, about, metric.into(), None)
    }
}
