//! Results that mean a model learnt nothing, however good its accuracy looks.

use std::cmp::Reverse;

use bakeoff_shared::Campaign;
use serde::Serialize;

use crate::page::Block;
use crate::table::{Degeneracies, HIGH_ACCURACY, Role, Table};
use crate::text_table::TextTable;
use crate::words::{list, number, percent};

/// The warning names this many models; the table has them all.
const MAX_NAMED: usize = 3;

#[derive(Default, Serialize)]
pub(super) struct Degenerates(Vec<OfModel>);

#[derive(Serialize)]
struct OfModel {
    model: String,
    #[serde(flatten)]
    counts: Degeneracies,
    #[serde(skip)]
    role: Role,
}

impl Degenerates {
    pub(super) fn of(table: &Table, campaign: &Campaign) -> Self {
        let models = campaign.named_models().iter().filter_map(|model| table.model(&model.name));
        let counts = models.filter(|model| model.degeneracies.tasks > 0).map(|model| OfModel {
            model: model.name.clone(),
            counts: model.degeneracies,
            role: model.role,
        });
        Self(counts.collect())
    }

    /// Guessing the majority is all that the baseline is meant to do, so it draws none.
    pub(super) fn warning(&self) -> Option<String> {
        let tasks = |of: &OfModel| of.counts.no_better_than_majority;
        let mut flattered: Vec<&OfModel> =
            self.0.iter().filter(|of| of.role != Role::Baseline && tasks(of) > 0).collect();
        flattered.sort_by_key(|of| Reverse(tasks(of)));
        let named = flattered.iter().take(MAX_NAMED).map(|of| {
            format!("{} ({})", of.model, percent(tasks(of) as f64 / of.counts.tasks as f64))
        });
        let named = list(named, "and");
        let tasks = number(flattered.iter().map(|of| tasks(of)).sum::<u64>());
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
        let mut table = TextTable::new("Degenerate results of each model", header);
        for OfModel { model, counts, .. } in &self.0 {
            let tasks = counts.tasks;
            let kinds = [
                counts.f1_zero,
                counts.label_auc_half,
                counts.label_auc_below_half,
                counts.no_better_than_majority,
            ];
            let cells = kinds
                .map(|some| format!("{} ({})", number(some), percent(some as f64 / tasks as f64)));
            table.push([model.clone(), number(tasks)].into_iter().chain(cells));
        }
        let meaning = format!(
            "At F1 = 0 a model found no positive case. A label AUC of 0.5 is what naming one class every time gives, \
             and less is worse than chance. The last column counts accuracies of {HIGH_ACCURACY} or more that always \
             naming the test rows' largest class would match."
        );
        vec![Block::Text(meaning), Block::Table("degenerate".into(), table)]
    }
}
