//! How the models decide on each file: their probabilities, their thresholds and their mistakes.

mod show;

use bakeoff_shared::learn::{Costs, Measure};
use serde::Serialize;

use crate::diagnosis::{Diagnosis, HardRow, has_best_threshold};
use crate::table::Table;
pub(super) use show::blocks;

/// They are shared out among the classes, as those of a rare class would fill the list.
const MAX_HARD_ROWS: usize = 20;

#[derive(Serialize)]
pub(super) struct Decisions {
    source: String,
    /// Of two, the second is the positive one.
    classes: Vec<String>,
    /// What `by_threshold` shows.
    metric: Measure,
    /// The threshold that would cost least if the probabilities were right.
    threshold_by_costs: Option<f64>,
    /// Those that give probabilities.
    models: Vec<OfModel>,
    rows_tested: usize,
    /// For each class, how many of its rows are got wrong more often than right.
    hard_rows_by_class: Vec<usize>,
    hardest_rows: Vec<HardRow>,
}

#[derive(Serialize)]
struct OfModel {
    model: String,
    /// The mean probability and the observed share, by bin.
    reliability: Vec<[f64; 2]>,
    /// The mean distance between those, over the rows.
    reliability_gap: f64,
    by_threshold: Vec<[f64; 2]>,
}

pub(super) fn of_files(table: &Table) -> Vec<Decisions> {
    table.diagnoses.iter().map(|(source, own)| Decisions::of(table, source, own)).collect()
}

impl Decisions {
    fn of(table: &Table, source: &str, diagnosis: &Diagnosis) -> Self {
        let costs = table.costs_of(source).map(|costs| &**costs);
        let metric = match (costs, table.measure) {
            (Some(_), _) => Measure::COST,
            (None, ranked) if has_best_threshold(ranked) => ranked,
            (None, _) => Measure::BALANCED_ACCURACY,
        };
        let models = diagnosis.models.iter().filter_map(|(model, own)| {
            Some(OfModel {
                model: model.clone(),
                reliability: own.reliability.points(),
                reliability_gap: own.reliability.gap()?,
                by_threshold: own.curve.points(metric, costs),
            })
        });
        let by_class = diagnosis.rows.hard_rows(&diagnosis.classes);
        let hard_rows_by_class = by_class.iter().map(Vec::len).collect();
        let mut hardest: Vec<_> =
            by_class.into_iter().flat_map(|rows| (0..MAX_HARD_ROWS).zip(rows)).collect();
        hardest.sort_by_key(|&(place, _)| place);
        hardest.truncate(MAX_HARD_ROWS);
        hardest.sort_by(|a, b| a.1.label.cmp(&b.1.label));
        Self {
            source: source.to_owned(),
            classes: diagnosis.classes.clone(),
            metric,
            threshold_by_costs: costs.and_then(break_even),
            models: models.collect(),
            rows_tested: diagnosis.rows.tested(),
            hard_rows_by_class,
            hardest_rows: hardest.into_iter().map(|(_, row)| row).collect(),
        }
    }
}

/// The probability of the second of two classes at which either answer is expected to cost the same.
fn break_even(costs: &Costs) -> Option<f64> {
    let (saved, wasted) = (costs.of(1, 0) - costs.of(1, 1), costs.of(0, 1) - costs.of(0, 0));
    (costs.classes() == 2 && saved > 0.0 && wasted > 0.0).then(|| wasted / (wasted + saved))
}
