//! What each model said of each test row, whether stored or recomputed.

use bakeoff_shared::{Address, FoldPredictions, TaskOutcome};
use bakeoff_store::{Reader, StoredRow};
use roaring::RoaringBitmap;

use crate::recompute::{Purpose, Recomputation};
use crate::{Control, Error, Event, Result, Results};

/// A fold, and the weights of its rows if they have any.
pub(crate) type WeightedFold<'a> = (&'a FoldPredictions, Option<Vec<f64>>);

/// Which tasks' predictions to read. The default is all.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Selection {
    pub model: Option<String>,
    /// The name of a sweep or a file.
    pub source: Option<String>,
}

/// The predictions of one successful task.
#[derive(Debug)]
#[non_exhaustive]
pub struct TaskPredictions<'a> {
    pub source: &'a str,
    pub model: &'a str,
    pub repetition: u32,
    /// Where the task stands in its sweep, by [`Axis`](crate::Axis).
    pub axes: &'a [Option<f64>],
    /// The names of the classes, by their numbers in `folds`.
    pub classes: &'a [String],
    pub folds: &'a [FoldPredictions],
    /// By position in the data set. Empty where they are just the positions, from 1.
    row_numbers: &'a [u32],
}

impl TaskPredictions<'_> {
    /// The number of one of a fold's `rows` among its file's data rows, from 1. For generated data,
    /// and in a database from the first release, that is its position in the data set.
    pub fn row_number(&self, row: u32) -> u32 {
        self.row_numbers.get(row as usize).copied().unwrap_or(row.saturating_add(1))
    }
}

impl Results {
    /// Visits the predictions of each selected task, in the campaign's order. Those that were not
    /// stored are recomputed; a task that cannot be is left out, with a warning.
    pub fn for_each_prediction<E: From<Error>>(
        &self,
        selection: &Selection,
        control: &mut Control,
        mut visit: impl FnMut(&TaskPredictions) -> Result<(), E>,
    ) -> Result<(), E> {
        let (mut numbered, mut row_numbers) = (None, Vec::new());
        self.visit_predictions(&self.select(selection)?, control, |_, address, folds| {
            let Address { source, model, repetition, axes, .. } = address;
            if numbered.as_ref() != Some(source) {
                let provenance = self.read(|reader| reader.provenance(source))?;
                row_numbers = provenance.map(|provenance| provenance.rows).unwrap_or_default();
                numbered = Some(source.clone());
            }
            let classes =
                &self.class_names(source, folds.first().map_or(0, FoldPredictions::classes));
            let (repetition, row_numbers) = (*repetition, &row_numbers);
            visit(&TaskPredictions { source, model, repetition, axes, classes, folds, row_numbers })
        })
    }

    /// The names of a source's classes. Generated ones are called by their numbers, up to `count`.
    #[doc(hidden)]
    pub fn class_names(&self, source: &str, count: usize) -> Vec<String> {
        match self.campaign().file(source) {
            Some(file) => file.classes.clone(),
            None => (0..count).map(|class| class.to_string()).collect(),
        }
    }

    /// The positions of the selected tasks that succeeded.
    #[doc(hidden)]
    pub fn select(&self, Selection { model, source }: &Selection) -> Result<RoaringBitmap> {
        let campaign = self.campaign();
        if let Some(model) = model.as_ref().filter(|name| campaign.named_model(name).is_none()) {
            return Err(Error::UnknownModel(model.clone()));
        }
        if let Some(source) =
            source.as_ref().filter(|&name| campaign.sources().all(|it| it != name))
        {
            return Err(Error::UnknownSource(source.clone()));
        }
        self.read(|reader| reader.successes(model.as_deref(), source.as_deref()))
    }

    /// As [`Self::visit_predictions`], with the weights.
    pub(crate) fn visit_weighted(
        &self,
        tasks: &RoaringBitmap,
        control: &mut Control,
        mut visit: impl FnMut(u32, &Address, &[WeightedFold]) -> Result<()>,
    ) -> Result<()> {
        let (mut weighed, mut weights) = (None, None);
        self.visit_predictions(tasks, control, |position, address, folds| {
            if weighed.as_ref() != Some(&address.source) {
                weights = self.read(|reader| reader.weights(&address.source))?;
                weighed = Some(address.source.clone());
            }
            let pick = |fold: &FoldPredictions, all: &Vec<f64>| -> Vec<f64> {
                fold.rows.iter().map(|&row| all.get(row as usize).copied().unwrap_or(0.0)).collect()
            };
            let folds =
                folds.iter().map(|fold| (fold, weights.as_ref().map(|all| pick(fold, all))));
            visit(position, address, &folds.collect::<Vec<_>>())
        })
    }

    pub(crate) fn visit_predictions<E: From<Error>>(
        &self,
        tasks: &RoaringBitmap,
        control: &mut Control,
        mut visit: impl FnMut(u32, &Address, &[FoldPredictions]) -> Result<(), E>,
    ) -> Result<(), E> {
        if tasks.is_empty() {
            return Ok(());
        }
        let stored = self.read(Reader::with_predictions)? & tasks;
        let to_recompute = (tasks - &stored) & self.read(Reader::reproducible)?;
        let left_out = tasks.len() - stored.len() - to_recompute.len();
        if left_out > 0 {
            control.tell(Event::Warning(&format!(
                "{left_out} tasks are left out: their predictions were not stored, and their models \
                 (in Python, by linfa, or of other numerics) would not give the same again"
            )));
        }
        let positions = to_recompute.iter().collect();
        let mut recomputation =
            Recomputation::start(self, positions, Purpose::Predictions, control)?;
        for position in &stored | &to_recompute {
            let folds = if stored.contains(position) {
                self.read(|reader| reader.predictions(position))?
            } else {
                let Some((row, outcome)) = recomputation.next(control)? else { break };
                checked(&row, outcome)?
            };
            if let Some((_, address)) = self.campaign().plan().get(position) {
                visit(position, &address, &folds)?;
            }
        }
        Ok(())
    }
}

/// Recomputed predictions, provided that they give the stored scores.
fn checked(row: &StoredRow, mut outcome: TaskOutcome) -> Result<Vec<FoldPredictions>> {
    let mut folds = Vec::new();
    if let TaskOutcome::Ok(result) = &mut outcome {
        folds.extend(result.folds.iter_mut().filter_map(|fold| fold.predictions.take()));
    }
    match row.differences_in_scores(outcome).into_iter().next() {
        None => Ok(folds),
        Some(difference) => {
            let task = format!("task {} ({})", row.task.id, row.address.model);
            Err(Error::NotReproduced { task, difference })
        }
    }
}
