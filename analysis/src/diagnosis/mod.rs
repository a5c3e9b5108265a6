//! What a file's stored predictions show that its scores do not: what another threshold would do,
//! whether the probabilities are right, and which rows are hard. Only running totals are kept.

mod bins;
mod hard_rows;
mod rethreshold;

use std::collections::BTreeMap;

use bakeoff_shared::data::Dataset;
use bakeoff_shared::learn::{Measure, Needs};
use bakeoff_shared::{DatasetId, FoldPredictions};

use crate::table::{Contents, Role, Table};
pub(crate) use bins::{Reliability, ThresholdCurve};
pub(crate) use hard_rows::{HardRow, RowTally};

/// Repetitions are examined until they have tested this many rows. More would cost time, and move
/// the figures little.
const ENOUGH_ROWS: u64 = 20_000;
/// Of a suite, only the first files are examined.
pub(crate) const MAX_SOURCES: usize = 12;

/// A file, as its predictions refer to it.
#[derive(Clone, Copy)]
#[doc(hidden)]
pub struct PredictedFile<'a> {
    pub source: &'a str,
    pub dataset: &'a Dataset,
    pub weights: Option<&'a [f64]>,
    /// Each row's number in the file. Empty where that is just its position, from 1.
    pub row_numbers: &'a [u32],
}

impl PredictedFile<'_> {
    fn weight(&self, row: u32) -> f64 {
        self.weights.map_or(1.0, |weights| weights.get(row as usize).copied().unwrap_or(0.0))
    }
}

/// Of one file.
#[derive(Default)]
pub(crate) struct Diagnosis {
    pub(crate) classes: Vec<String>,
    /// Without the baseline.
    pub(crate) models: BTreeMap<String, ModelDiagnosis>,
    pub(crate) rows: RowTally,
}

#[derive(Default)]
pub(crate) struct ModelDiagnosis {
    /// For each repetition, what another threshold would add to the table's measure.
    pub(crate) changes: Vec<f64>,
    pub(crate) reliability: Reliability,
    pub(crate) curve: ThresholdCurve,
}

/// Whether some threshold is best for the measure, other than one that names a single class.
pub(crate) fn has_best_threshold(measure: Measure) -> bool {
    matches!(measure.needs(), Needs::Labels | Needs::Costs)
        && ![Measure::PRECISION, Measure::RECALL, Measure::SPECIFICITY].contains(&measure)
}

#[doc(hidden)]
impl Table {
    /// The data sets of a file whose predictions [`Self::diagnose`] has a use for.
    pub fn wants_diagnosis(&self, source: &str) -> Vec<DatasetId> {
        let mut sources = self.datasets_by_source();
        let is_wanted = match self.contents {
            Contents::Everything => sources.keys().take(MAX_SOURCES).any(|&name| name == source),
            Contents::Ranking => sources.len() == 1 && has_best_threshold(self.measure),
        };
        let datasets = sources.remove(source).filter(|_| is_wanted).unwrap_or_default();
        let mut tested = 0;
        let is_needed = |&&dataset: &&usize| {
            let before = tested;
            tested += self.datasets[dataset].test_rows;
            before < ENOUGH_ROWS
        };
        datasets.iter().take_while(is_needed).map(|&dataset| self.datasets[dataset].id).collect()
    }

    /// Takes in a task's predictions, after its row.
    pub fn diagnose(
        &mut self,
        file: PredictedFile,
        dataset: DatasetId,
        model: &str,
        folds: &[FoldPredictions],
    ) {
        let Some((dataset, model)) = self.place_of_dataset(dataset).zip(self.model(model)) else {
            return;
        };
        let (rows, classes) = (file.dataset.labels.len(), &file.dataset.classes);
        let is_of_file = |fold: &FoldPredictions| {
            fold.classes() == classes.len() && fold.rows.iter().all(|&row| (row as usize) < rows)
        };
        let is_selected = model.tasks_on(&[dataset]).ok > 0;
        if model.role == Role::Baseline
            || !is_selected
            || folds.is_empty()
            || !folds.iter().all(is_of_file)
        {
            return;
        }
        let (measure, costs) = (self.measure, self.costs_of(file.source));
        let is_settled = measure == Measure::COST
            && self.costs.as_ref().is_some_and(|costs| costs.has_rule(&model.name));
        let change = (has_best_threshold(measure) && !is_settled)
            .then(|| rethreshold::change(measure, costs.map(|costs| &**costs), file, folds));

        let name = model.name.clone();
        let diagnosis = self.diagnoses.entry(file.source.to_owned()).or_default();
        diagnosis.classes.clone_from(classes);
        let own = diagnosis.models.entry(name).or_default();
        own.changes.extend(change.flatten());
        if self.contents == Contents::Everything {
            own.reliability.add(file, folds);
            own.curve.add(file, folds);
            diagnosis.rows.add(file, folds);
        }
    }
}
