//! How long each model takes, as a table. Unlike the box plots, it needs only one task of each.

use serde::Serialize;

use crate::paired::Paired;
use crate::quantity::Quantity;
use crate::text_table::TextTable;
use crate::words::{optional, seconds};

/// The fastest first.
#[derive(Default, Serialize)]
#[serde(transparent)]
pub(super) struct MeanTimes(Vec<OfModel>);

#[derive(Serialize)]
struct OfModel {
    model: String,
    train_s: Option<f64>,
    test_s: Option<f64>,
    total_s: f64,
    #[serde(skip)]
    full_name: Option<String>,
}

impl MeanTimes {
    /// Over the tasks that the ranking uses, so that the totals are its own.
    pub(super) fn of(ranked: &Paired) -> Self {
        let models = ranked.models.iter().filter_map(|model| {
            let [train_s, test_s, total_s] = Quantity::TIMES.map(|time| ranked.mean(model, time));
            let (full_name, model) = (model.full_name.clone(), model.name.clone());
            Some(OfModel { model, train_s, test_s, total_s: total_s?, full_name })
        });
        let mut models: Vec<OfModel> = models.collect();
        models.sort_by(|a, b| a.total_s.total_cmp(&b.total_s));
        Self(models)
    }

    pub(super) fn table(&self) -> Option<TextTable> {
        let header = ["Model", "Training", "Predicting", "Total"];
        let mut table = TextTable::new("Mean time of a task", header).note(
            "A task is one repetition on one data set, with all its folds and any tuning. Times \
             depend on the machine, and on what else it was doing.",
        );
        for of in &self.0 {
            let times = [of.train_s, of.test_s, Some(of.total_s)].map(|it| optional(it, seconds));
            table.push([of.model.clone()].into_iter().chain(times));
        }
        let full_names = self.0.iter().map(|of| of.full_name.clone());
        (!self.0.is_empty()).then(|| table.full_names(full_names))
    }
}
