//! How tasks, and their predictions, enter a table.

use bakeoff_shared::{DatasetId, FoldPredictions, Protocol, Status, TaskRow};

use super::scores::TaskScores;
use super::{CellKind, ModelResults, Role, Table};
use crate::confusion::ConfusionMatrix;
use crate::quantity::Quantity;
use crate::samples::{BlockVariances, FoldValues};

#[doc(hidden)]
impl Table {
    /// Adds a finished task.
    pub fn add(&mut self, row: &TaskRow) {
        *self.numerics.entry(row.numerics).or_default() += 1;
        if let Some(races) = &mut self.races {
            races.add(row);
        }
        let (index, is_selective) = (self.model_of(row.model), self.is_selective(row.repetition));
        let costs = self.costs_of(row.source).cloned();
        let counts = row.confusion.and_then(ConfusionMatrix::parse);
        let is_kfold = self.protocol_of(row.source) == Protocol::Kfold;
        let (model, counts) =
            (&mut self.models[index], counts.map(|it| it.costing(costs.as_ref())));
        model.count(row);
        if row.status == Status::Ok && !is_selective {
            model.tally(row, counts.as_ref(), self.contents);
        }

        let mut scores = TaskScores::new(row, counts);
        if model.role == Role::Baseline && is_kfold {
            model.guess_varied |= scores.guess_one_class(costs.as_ref());
        }
        if scores.classes() == Some(1) {
            scores.forget(&self.class_wise);
        }
        if let Some(census) = &mut self.census {
            census.add(row, index, Quantity::from(self.measure).of(&scores.measures, None));
        }
        if self.keeps(row.dataset, CellKind::of(row), row.repetition) {
            self.keep(row, index, &scores);
            self.thin_if_full();
        }
    }

    /// The data sets of `source` whose predictions would improve the intervals: those of a file that
    /// is tested on one set of rows.
    pub fn wants_predictions(&self, source: &str) -> Vec<DatasetId> {
        let of_file = self.datasets.iter().filter(|dataset| {
            let cell = &self.cells[dataset.cell];
            cell.is_file() && cell.source == source
        });
        let ids: Vec<DatasetId> = of_file.map(|dataset| dataset.id).collect();
        if self.is_one_pass(source, ids.len()) { ids } else { Vec::new() }
    }

    /// Adds a task's predictions, after its row. `groups` and `weights` have an item for each row of
    /// the file.
    pub fn add_predictions(
        &mut self,
        dataset: DatasetId,
        model: &str,
        predictions: &FoldPredictions,
        groups: Option<&[u32]>,
        weights: Option<&[f64]>,
    ) {
        if let (Some(&dataset), Some(&model)) =
            (self.dataset_index.get(&dataset), self.model_index.get(model))
        {
            let measures = self.kept.iter().filter_map(|quantity| quantity.measure());
            let costs = self.costs_of(&self.cell(dataset).source).map(|costs| &**costs);
            if let Some(variances) =
                BlockVariances::new(measures, predictions, groups, weights, costs)
            {
                self.models[model].block_variances.insert(dataset, variances);
            }
        }
    }

    fn keep(&mut self, row: &TaskRow, model: usize, scores: &TaskScores) {
        let index = self.dataset_of(row);
        let (model, dataset) = (&mut self.models[model], &mut self.datasets[index]);
        model.set_ending(index, row);
        if row.status != Status::Ok {
            return;
        }
        for &quantity in &self.kept {
            if let Some(value) = quantity.of(&scores.measures, row.times) {
                model.set_value(quantity, index, value);
            }
        }
        self.thinning.count_values(self.kept.len());
        dataset.overlap = row.overlap;
        dataset.classes = scores.classes();
        dataset.test_ratio = row.n_test.zip(row.n_train).map(|(a, b)| a as f64 / b.max(1) as f64);
        dataset.test_rows = row.n_test.unwrap_or(0);
        dataset.test_weight = row.test_weight.or(row.n_test.map(|rows| rows as f64));
        if scores.folds.len() > 1 {
            let measures = self.kept.iter().filter_map(|quantity| quantity.measure());
            let folds = FoldValues::of_task(measures, &scores.measures, &scores.folds);
            self.thinning.count_values(folds.len() * scores.folds.len());
            model.folds.insert(index, folds);
        }
    }

    fn model_of(&mut self, name: &str) -> usize {
        self.model_index.get(name).copied().unwrap_or_else(|| {
            self.model_index.insert(name.to_owned(), self.models.len());
            self.models
                .push(self.awaited.remove(name).unwrap_or_else(|| ModelResults::named(name)));
            self.models.len() - 1
        })
    }
}
