//! Results that mean a model learnt nothing, however good its accuracy looks.

use std::cmp::Reverse;

use bakeoff_shared::Campaign;
use bakeoff_shared::learn::Metric;
use serde::Serialize;

use crate::page::Block;
use crate::sheet::Sheet;
use crate::stats::snap;
use crate::table::{Model, Table};
use crate::words::{list, number, percent};

/// An accuracy that a reader would take for a success.
const HIGH_ACCURACY: f64 = 0.7;

/// The warning names this many models; the table has them all.
const MAX_NAMED: usize = 3;

#[derive(Serialize)]
pub(super) struct Degenerates(Vec<Counts>);

#[derive(Serialize)]
struct Counts {
    model: String,
    tasks: usize,
    f1_zero: usize,
    label_auc_half: usize,
    label_auc_below_half: usize,
    /// A high accuracy that always guessing the majority would match.
    no_better_than_majority: usize,
    /// Guessing the majority is all that it is meant to do.
    #[serde(skip)]
    is_baseline: bool,
}

impl Degenerates {
    pub(super) fn of(table: &Table, campaign: &Campaign) -> Self {
        let counts = campaign.models().iter().filter_map(|definition| {
            let model = table.model(&definition.name).filter(|model| model.tasks().ok > 0)?;
            Some(Counts::of(table, model, definition.spec.family == "majority"))
        });
        Self(counts.collect())
    }

    pub(super) fn warning(&self) -> Option<String> {
        let mut flattered: Vec<&Counts> =
            self.0.iter().filter(|c| !c.is_baseline && c.no_better_than_majority > 0).collect();
        flattered.sort_by_key(|counts| Reverse(counts.no_better_than_majority));
        let tasks: usize = flattered.iter().map(|counts| counts.no_better_than_majority).sum();
        let named = flattered.iter().take(MAX_NAMED).map(|counts| {
            format!(
                "{} ({})",
                counts.model,
                percent(counts.no_better_than_majority as f64 / counts.tasks as f64)
            )
        });
        let (tasks, named) = (number(tasks), list(named, "and"));
        (!flattered.is_empty()).then(|| format!(
            "Warning: in {tasks} of the tasks, an accuracy of {HIGH_ACCURACY} or more is no better than always \
             guessing the majority class, most often for {named}."
        ))
    }

    pub(super) fn blocks(&self) -> Vec<Block> {
        if self.0.is_empty() {
            return Vec::new();
        }
        let header = [
            "Model",
            "Tasks",
            "F1 = 0",
            "Label AUC = 0.5",
            "Label AUC < 0.5",
            "No better than the majority",
        ];
        let mut sheet = Sheet::new("Degenerate results of each model", header);
        for counts in &self.0 {
            let kinds = [
                counts.f1_zero,
                counts.label_auc_half,
                counts.label_auc_below_half,
                counts.no_better_than_majority,
            ];
            let cells = kinds.map(|tasks| {
                format!("{} ({})", number(tasks), percent(tasks as f64 / counts.tasks as f64))
            });
            sheet.push([counts.model.clone(), number(counts.tasks)].into_iter().chain(cells));
        }
        let meaning = format!(
            "At F1 = 0 a model found no positive case. A label AUC of 0.5 is what naming one class every time gives, \
             and less is worse than chance. The last column counts accuracies of {HIGH_ACCURACY} or more that always \
             naming the test rows' largest class would match."
        );
        vec![Block::Text(meaning), Block::Sheet("degenerate".into(), sheet)]
    }
}

impl Counts {
    fn of(table: &Table, model: &Model, is_baseline: bool) -> Self {
        let tally = |metric: Metric, holds: fn(f64) -> bool| {
            model.values(metric).filter(|&value| holds(snap(value))).count()
        };
        let flattered = table.datasets.iter().enumerate().filter(|(index, dataset)| {
            let both = model.value(Metric::Accuracy, *index).zip(dataset.majority);
            both.is_some_and(|(accuracy, majority)| {
                (HIGH_ACCURACY..=snap(majority)).contains(&snap(accuracy))
            })
        });
        Self {
            model: model.name.clone(),
            tasks: model.tasks().ok as usize,
            f1_zero: tally(Metric::F1, |f1| f1 == 0.0),
            label_auc_half: tally(Metric::LabelAuc, |auc| auc == 0.5),
            label_auc_below_half: tally(Metric::LabelAuc, |auc| auc < 0.5),
            no_better_than_majority: flattered.count(),
            is_baseline,
        }
    }
}
