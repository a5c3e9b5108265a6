//! The entry points of release 0.1.0, on top of today's.

use bakeoff_shared::learn::{Measure, Metric};
use bakeoff_shared::{Protocol, Row, TaskRow};

use crate::{About, Contents, Ranking, Report, Table};

impl Table {
    /// A table that keeps all that a report needs.
    pub fn new(protocol: Protocol) -> Self {
        Self::unbounded(protocol, Measure::BALANCED_ACCURACY, Contents::Everything)
    }

    /// A table that keeps only what the ranking by `metric` needs.
    pub fn for_ranking(protocol: Protocol, metric: Metric) -> Self {
        Self::unbounded(protocol, metric.into(), Contents::Ranking)
    }

    /// Adds a finished task.
    pub fn push(&mut self, row: &Row) {
        self.add(&TaskRow::from(row));
    }
}

/// Ranks the models by a metric that the table keeps, on the data sets where they all have a result.
pub fn ranking(table: &Table, metric: Metric) -> Ranking {
    Ranking::overall(table, metric.into(), None)
}

impl Report {
    /// The report on a table from [`Table::new`], which opens on `metric`.
    pub fn new(table: &Table, about: &About, metric: Metric) -> Self {
        Self::by(table, about, metric.into(), None)
    }
}

#[cfg(test)]
mod tests {
    use bakeoff_shared::learn::Named;
    use bakeoff_shared::{Axis, DatasetId, Status};

    use super::*;

    /// Five folds of a file, which have their scores and no counts.
    fn verdict(label_auc: Option<f64>) -> String {
        let mut table = Table::for_ranking(Protocol::Kfold, Metric::F1);
        for (model, scores) in [("a", [0.9, 0.8, 0.9, 0.8, 0.85]), ("b", [0.5; 5])] {
            let fold = |score| {
                let mut metrics = [Some(score); Metric::ALL.len()];
                metrics[Metric::LabelAuc as usize] = label_auc;
                metrics
            };
            table.push(&Row {
                dataset: DatasetId([0; 16]),
                source: "file",
                repetition: 0,
                model,
                axes: [None; Axis::ALL.len()],
                status: Status::Ok,
                error: None,
                converged: None,
                numerics: 1,
                overlap: None,
                bayes_error: None,
                balanced_bayes_error: None,
                regret: None,
                n_train: Some(80),
                n_test: Some(100),
                metrics: fold(scores[4]),
                folds: scores.map(fold).into(),
                times: None,
                confusion: None,
                params: None,
                curves: None,
                importance: None,
            });
        }
        ranking(&table, Metric::F1).to_string()
    }

    #[test]
    fn released_rows_are_tested_on_their_folds_unless_one_has_a_single_class() {
        assert!(
            verdict(Some(0.7)).contains("a has the best mean F1, 0.850, and beats every other")
        );
        assert!(verdict(None).contains("there is no p-value"));
    }
}
