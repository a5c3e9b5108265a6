//! What a fitted model says of new rows.

use std::ops::ControlFlow;
use std::path::Path;

use bakeoff_execute::{FittedMember, RunningMeasures};
use bakeoff_shared::data::{FileOptions, KeptColumn, NewRows, ReadError, Values};
use bakeoff_shared::learn::{self, Context, Measure, MeasureValues, Prediction, weighted_mean};

use super::{FittedModel, ModelRecipe};
use crate::{Control, Error, Event, Result};

/// What [`FittedModel::predict_file`] may be told.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct PredictOptions {
    /// Columns to carry along, each item as one of [`FileOptions::drop`].
    pub keep: Vec<String>,
    /// How the file is written, where that differs from the training file. What gives a column its
    /// type or its role has no effect.
    pub file: FileOptions,
}

/// Some neighbouring rows of a file.
#[derive(Debug)]
#[non_exhaustive]
pub struct PredictedRows {
    pub kept: Vec<KeptColumn>,
    /// Its classes are [`FittedModel::classes`].
    pub prediction: Prediction,
}

/// What there is to say of all of a file's rows.
#[derive(Debug)]
#[non_exhaustive]
pub struct PredictionSummary {
    pub rows: u64,
    /// Those that were left out for having only empty cells.
    pub empty_rows: u64,
    /// Columns, each with the number of its cells that are of a category which the training file
    /// lacks.
    pub unseen: Vec<(String, u64)>,
    /// The rows of a class that the training file lacks. They are not measured.
    pub unseen_classes: u64,
    /// The rows that `measures` are of: those whose target is one of the model's classes.
    pub measured_rows: u64,
    /// The model's classes that no measured row is of.
    pub absent_classes: Vec<String>,
    /// They are weighted, if this file and the training file have a column of weights.
    pub measures: MeasureValues,
    /// Those of the measures that come from a sample of the rows, as there are too many to hold.
    pub estimated: Vec<Measure>,
    /// Why there are no measures, though the file has the target.
    pub unreadable_truth: Option<ReadError>,
}

impl FittedModel {
    /// Predicts a file in any format, in bounded memory. The path `-` is standard input. `visit` gets
    /// the rows in their order, some at a time, and is called at least once.
    pub fn predict_file<E: From<Error>>(
        &self,
        path: impl AsRef<Path>,
        options: &PredictOptions,
        control: &mut Control,
        mut visit: impl FnMut(PredictedRows) -> Result<(), E>,
    ) -> Result<PredictionSummary, E> {
        let mut measures = RunningMeasures::new(self.classes().len(), self.gives_probabilities());
        let mut predict = |rows: NewRows| {
            let prediction = self.predict(&rows, control)?;
            if let Some(truth) = &rows.truth {
                measures.add(&prediction, truth);
            }
            visit(PredictedRows { kept: rows.kept, prediction })
        };
        let mut outcome = Ok(());
        let read =
            self.schema.read_rows(path.as_ref(), &options.file, &options.keep, &mut |rows| {
                outcome = predict(rows);
                if outcome.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            });
        outcome?;
        let read = read.map_err(Error::Read)?;
        if read.unreadable_truth.is_some() {
            measures = RunningMeasures::new(self.classes().len(), self.gives_probabilities());
        }
        let costs = self.recipe.members.iter().find_map(|it| it.model.pipeline.costs.as_ref());
        Ok(PredictionSummary {
            rows: read.rows,
            empty_rows: read.empty_rows,
            unseen: read.unseen,
            unseen_classes: read.unseen_classes,
            measured_rows: measures.rows(),
            absent_classes: (self.classes().iter().enumerate())
                .filter(|&(class, _)| !measures.has_class(class))
                .map(|(_, name)| name.clone())
                .collect(),
            measures: measures.values(costs.map(|it| it.for_classes(self.classes())).as_ref()),
            estimated: measures.estimated(),
            unreadable_truth: read.unreadable_truth,
        })
    }

    /// Predicts named columns in memory, which are read as those of a file would be. Categories
    /// that the training file lacks draw a warning.
    pub fn predict_columns(
        &self,
        columns: Vec<(String, Values)>,
        control: &mut Control,
    ) -> Result<Prediction> {
        let mut outcome = Err(Error::Predict("there are no rows".to_owned()));
        let read = self.schema.read_columns(columns, &mut |rows| {
            outcome = self.predict(&rows, control);
            ControlFlow::Continue(())
        })?;
        for (column, rows) in read.unseen {
            control.tell(Event::Warning(&format!(
                "{column:?} has a category that the training file lacks, in {rows} of its rows"
            )));
        }
        outcome
    }

    fn predict(&self, rows: &NewRows, control: &Control) -> Result<Prediction> {
        control.work(|context| self.combine(rows, context))?.map_err(|error| match error {
            learn::Error::Cancelled => Error::CANCELLED,
            _ => Error::Predict(error.to_string()),
        })
    }

    /// The members' mean, summed in their order.
    fn combine(&self, rows: &NewRows, context: &Context) -> learn::Result<Prediction> {
        let predict = |member: &FittedMember| member.predict(rows, &self.schema, context);
        let mut answers: Vec<_> = self.members.iter().map(predict).collect::<Result<_, _>>()?;
        let ModelRecipe { members, calibration, rule, .. } = &self.recipe;
        let total = self.recipe.total_weight();
        let shares = members.iter().map(|member| member.weight / total);
        let scores = shares.zip(answers.iter().map(|answer| answer.scores.values().view()));
        Ok(match calibration {
            Some(calibration) => calibration.predict(scores, rule.as_ref()),
            None if answers.len() == 1 => answers.remove(0),
            None => Prediction::most_probable(weighted_mean(scores)),
        })
    }
}
