//! What each model said of each test row, whether stored or recomputed.

use bakeoff_analysis::count;
use bakeoff_shared::{Address, FoldPredictions, TaskOutcome};
use bakeoff_store::{PredictionSources, StoredRow};
use roaring::RoaringBitmap;

use crate::recompute::{Purpose, Recomputation};
use crate::{Control, Error, Event, Result, Results};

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
    /// In the campaign's plan.
    pub(crate) position: u32,
    rows: &'a SourceRows,
}

/// What is stored of a source's rows, by their positions in its data set.
#[derive(Debug, Default)]
struct SourceRows {
    source: String,
    /// Empty where they are just the positions, from 1.
    numbers: Vec<u32>,
    weights: Option<Vec<f64>>,
}

impl TaskPredictions<'_> {
    /// The number of one of a fold's `rows` among its file's data rows, from 1. For generated data,
    /// and in a database from the first release, that is its position in the data set.
    pub fn row_number(&self, row: u32) -> u32 {
        self.rows.numbers.get(row as usize).copied().unwrap_or(row.saturating_add(1))
    }

    /// The weight of each row of one of `folds`, if the file has weights.
    pub fn weights(&self, fold: &FoldPredictions) -> Option<Vec<f64>> {
        let all = self.rows.weights.as_ref()?;
        Some(fold.rows.iter().map(|&row| all.get(row as usize).copied().unwrap_or(0.0)).collect())
    }
}

impl Results {
    /// Visits the predictions of each selected task, in the campaign's order. Those that were not
    /// stored are recomputed; a task that cannot be is left out, with a warning.
    pub fn for_each_prediction<E: From<Error>>(
        &self,
        selection: &Selection,
        control: &mut Control,
        visit: impl FnMut(&TaskPredictions) -> Result<(), E>,
    ) -> Result<(), E> {
        self.for_each_prediction_of(&self.select(selection)?, control, visit)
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
        let mut tasks =
            self.read(|reader| reader.successes(model.as_deref(), source.as_deref()))?;
        if let Some(filter) = &self.filter {
            tasks &= self.read(|reader| reader.meeting(filter))?;
        }
        Ok(tasks)
    }

    /// As [`Self::for_each_prediction`], for the tasks at these positions.
    pub(crate) fn for_each_prediction_of<E: From<Error>>(
        &self,
        tasks: &RoaringBitmap,
        control: &mut Control,
        mut visit: impl FnMut(&TaskPredictions) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut rows = SourceRows::default();
        self.visit_predictions(tasks, control, |position, address, folds| {
            let Address { source, model, repetition, axes, .. } = address;
            if rows.source != *source {
                rows = self.rows_of(source)?;
            }
            let classes = folds.first().map_or(0, FoldPredictions::classes);
            visit(&TaskPredictions {
                source,
                model,
                repetition: *repetition,
                axes,
                classes: &self.class_names(source, classes),
                folds: &folds,
                position,
                rows: &rows,
            })
        })
    }

    fn rows_of(&self, source: &str) -> Result<SourceRows> {
        self.read(|reader| {
            let numbers = reader.provenance(source)?.unwrap_or_default().rows;
            let weights = reader.common_supplement(source)?.and_then(|common| common.weights);
            Ok(SourceRows { source: source.to_owned(), numbers, weights })
        })
    }

    /// Hands over the folds of those of `tasks` that succeeded, and reads nothing of their files.
    pub(crate) fn visit_predictions<E: From<Error>>(
        &self,
        tasks: &RoaringBitmap,
        control: &mut Control,
        mut visit: impl FnMut(u32, &Address, Vec<FoldPredictions>) -> Result<(), E>,
    ) -> Result<(), E> {
        let PredictionSources { stored, recomputable, lost } =
            self.read(|reader| reader.prediction_sources(tasks))?;
        if lost > 0 {
            control.tell(Event::Warning(&format!(
                "left out {} whose predictions were not stored: a model in Python, by linfa, or \
                 of other numerics would not give the same again",
                count(lost, "task")
            )));
        }
        let positions = recomputable.iter().collect();
        let mut recomputation =
            Recomputation::start(self, positions, Purpose::Predictions, control)?;
        for position in &stored | &recomputable {
            let folds = if stored.contains(position) {
                self.read(|reader| reader.predictions(position))?
            } else {
                let Some((row, outcome)) = recomputation.next(control)? else { break };
                checked(&row, outcome)?
            };
            if let Some((_, address)) = self.campaign().plan().get(position) {
                visit(position, &address, folds)?;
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
