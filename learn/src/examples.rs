//! From any rows of a data set to what a learner may assume, and from its answers back again.

use std::slice::ChunksExact;
use std::sync::Arc;

use ndarray::{Array2, ArrayView2};

use crate::steps::{Encoder, Steps};
use crate::{Context, Error, Learner, Model, Prediction, Preprocessing, Result};
use crate::{Metadata, Scores, Seed, Training};

/// A whole data set, as it was generated or read.
#[derive(Clone, Copy, Debug)]
pub struct Examples<'a> {
    pub x: ArrayView2<'a, f64>,
    /// The labels to learn from.
    pub y: &'a [u32],
    pub classes: usize,
    pub groups: Option<&'a [u32]>,
    /// Whether the rows are in time order, which tuning must then respect.
    pub ordered: bool,
    /// `None` if the columns are numbers with no gaps, which by default stay as they are.
    pub preprocessing: Option<&'a Preprocessing>,
}

impl Examples<'_> {
    /// Reads `rows` and nothing else: this is the only way by which data reaches a fit.
    pub(crate) fn prepare(&self, rows: &[usize], steps: Option<Steps>) -> Result<Prepared> {
        let fit = |steps| Arc::new(Encoder::fit(steps, &self.categories(), self.x, rows));
        let encoder = steps.map(fit);
        let mut is_present = vec![false; self.classes];
        rows.iter().for_each(|&row| is_present[self.y[row] as usize] = true);
        let present: Vec<_> =
            (0..self.classes as u32).filter(|&c| is_present[c as usize]).collect();
        let compact = |&row: &usize| present.partition_point(|&class| class < self.y[row]) as u32;
        Ok(Prepared {
            x: self.features(encoder.as_deref(), rows)?,
            y: rows.iter().map(compact).collect(),
            categories: encoder.as_deref().map(Encoder::categories).unwrap_or_default(),
            groups: self.groups.map(|groups| rows.iter().map(|&row| groups[row]).collect()),
            ordered: self.ordered,
            encoder,
            classes: Classes { present, total: self.classes },
        })
    }

    /// For each column, its number of categories; `None` if it is numeric.
    pub(crate) fn categories(&self) -> Vec<Option<usize>> {
        self.preprocessing.map_or_else(|| vec![None; self.x.ncols()], |p| p.categories.clone())
    }

    /// Whether numbers are standardised for a model that does not say otherwise.
    pub(crate) fn is_scaled(&self) -> bool {
        self.preprocessing.is_some_and(|preprocessing| preprocessing.scale)
    }

    pub(crate) fn features(
        &self,
        encoder: Option<&Encoder>,
        rows: &[usize],
    ) -> Result<Array2<f64>> {
        match encoder {
            Some(encoder) => encoder.encode_all(rows.iter().map(|&row| self.x.row(row))),
            None => {
                let table = select_rows(self.x, rows);
                check_finite(table.as_slice().unwrap_or_default())?;
                Ok(table)
            }
        }
    }
}

/// A row-major copy of some rows. ndarray's `select` takes many times as long on narrow tables.
pub fn select_rows(x: ArrayView2<f64>, rows: &[usize]) -> Array2<f64> {
    Array2::from_shape_fn((rows.len(), x.ncols()), |(at, column)| x[[rows[at], column]])
}

/// The rows of a table that the pipeline has made, as plain slices.
pub(crate) fn rows<'a>(x: &ArrayView2<'a, f64>) -> Result<ChunksExact<'a, f64>> {
    let cells = x.to_slice().filter(|_| x.ncols() > 0);
    let cells = cells.ok_or_else(|| Error::failed("features must be row-major, and not empty"))?;
    Ok(cells.chunks_exact(x.ncols()))
}

pub(crate) fn check_finite(features: &[f64]) -> Result<()> {
    if all_finite(features) { Ok(()) } else { Err(too_large()) }
}

pub(crate) fn too_large() -> Error {
    Error::failed("a feature is infinite, or too large to square; rescale it")
}

fn all_finite<'a>(values: impl IntoIterator<Item = &'a f64>) -> bool {
    values.into_iter().fold(true, |finite, value| finite & value.is_finite())
}

/// Training rows as a learner wants them.
pub(crate) struct Prepared {
    x: Array2<f64>,
    y: Vec<u32>,
    categories: Vec<Option<usize>>,
    groups: Option<Vec<u32>>,
    ordered: bool,
    pub(crate) encoder: Option<Arc<Encoder>>,
    pub(crate) classes: Classes,
}

impl Prepared {
    pub(crate) fn cells(&self) -> usize {
        self.x.len()
    }

    /// `None` if there is only one class, and so nothing to learn.
    pub(crate) fn training(&self) -> Option<Training<'_>> {
        let classes = self.classes.present.len();
        (classes > 1).then(|| Training { x: self.x.view(), y: &self.y, classes })
    }

    /// A model that takes features, and answers in the data set's own classes.
    pub(crate) fn fit(
        &self,
        learner: &dyn Learner,
        seed: Seed,
        context: &Context,
    ) -> Result<Trained> {
        context.check()?;
        let (categories, groups) = (&self.categories[..], self.groups.as_deref());
        let metadata = Metadata { categories, groups, ordered: self.ordered, weights: None };
        let fit = |rows| learner.fit_with(rows, metadata, seed, context);
        let model = self.training().map(fit).transpose()?;
        Ok(Trained { model, classes: self.classes.clone() })
    }
}

pub(crate) struct Trained {
    model: Option<Box<dyn Model>>,
    classes: Classes,
}

impl Model for Trained {
    fn predict(&self, x: ArrayView2<f64>, context: &Context) -> Result<Prediction> {
        let prediction = match &self.model {
            Some(model) => model.predict(x, context)?,
            None => Prediction::most_probable(Array2::ones((x.nrows(), 1))),
        };
        self.classes.restore(prediction, x.nrows())
    }

    fn converged(&self) -> bool {
        self.model.as_ref().is_none_or(|model| model.converged())
    }
}

/// The classes that occur in the training rows. A learner knows each by its place in `present`.
#[derive(Clone)]
pub(crate) struct Classes {
    pub(crate) present: Vec<u32>,
    total: usize,
}

impl Classes {
    /// Checks a learner's answer for `rows` rows, and gives absent classes the lowest score.
    pub(crate) fn restore(&self, prediction: Prediction, rows: usize) -> Result<Prediction> {
        prediction.check(rows, self.present.len())?;
        if self.present.len() == self.total {
            return Ok(prediction);
        }
        let widen = |scores: Array2<f64>, lowest: f64| {
            let mut wide = Array2::from_elem((rows, self.total), lowest);
            for (column, &class) in scores.columns().into_iter().zip(&self.present) {
                wide.column_mut(class as usize).assign(&column);
            }
            wide
        };
        Ok(Prediction {
            labels: prediction.labels.iter().map(|&label| self.present[label as usize]).collect(),
            scores: match prediction.scores {
                Scores::Probabilities(scores) => Scores::Probabilities(widen(scores, 0.0)),
                Scores::Decisions(scores) => Scores::Decisions(widen(scores, f64::MIN)),
            },
        })
    }
}

impl Prediction {
    pub(crate) fn check(&self, rows: usize, classes: usize) -> Result<()> {
        let scores = self.scores.values();
        let problem = if self.labels.len() != rows || scores.dim() != (rows, classes) {
            let (labels, shape) = (self.labels.len(), scores.dim());
            format!("{labels} labels and {shape:?} scores for {rows} rows of {classes} classes")
        } else if self.labels.iter().any(|&label| label as usize >= classes) {
            "a class that it was not trained on".to_owned()
        } else if !all_finite(scores) {
            "scores that are not finite; the features may need rescaling".to_owned()
        } else {
            return Ok(());
        };
        Err(Error::Failed(format!("the model gave {problem}")))
    }
}
