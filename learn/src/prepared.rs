//! From any rows of a data set to what a learner may assume, and from its answers back again.

use std::sync::Arc;

use ndarray::{Array2, ArrayView2};

use crate::examples::{all_finite, pick};
use crate::steps::{Encoder, FittingRows, Steps, encode, resample};
use crate::{Context, Error, Examples, Extras, Learner, Metadata, Model, Prediction, Result};
use crate::{Scores, Seed, Training};

/// Training rows as a learner wants them.
pub(crate) struct Prepared {
    /// `None` if the learner will pick them from the data set.
    x: Option<Array2<f64>>,
    y: Vec<u32>,
    categories: Vec<Option<usize>>,
    groups: Option<Vec<u32>>,
    ordered: bool,
    weights: Option<Vec<f64>>,
    pub(crate) encoder: Option<Arc<Encoder>>,
    pub(crate) classes: Classes,
}

impl Prepared {
    /// Reads `rows` and nothing else: this is the only way by which data reaches a fit. For a
    /// learner that `can_pick` its rows, none is copied that no step would change.
    pub(crate) fn new(
        examples: &Examples,
        extras: Extras,
        rows: &[usize],
        steps: Steps,
        can_pick: bool,
        seed: Seed,
        context: &Context,
    ) -> Result<Self> {
        let labels = pick(examples.y, rows);
        let classes = Classes::of(&labels, examples.classes);
        let y: Vec<_> = labels.iter().map(|&label| classes.place(label) as u32).collect();
        let groups = examples.groups.map(|groups| pick(groups, rows));
        let ordered = examples.ordered;
        let can_pick = can_pick && steps.resample.is_none();
        let (encoder, x) = if steps.encodes {
            let metadata = Metadata { groups: groups.as_deref(), ordered, ..Metadata::default() };
            let (splitter, classes) = (metadata.splitter(&y), classes.present.len());
            let fitting = FittingRows { rows, splitter, classes, seed, context };
            let (encoder, x) = Encoder::fit(
                steps,
                &examples.categories(),
                examples.x,
                extras,
                &fitting,
                can_pick,
            )?;
            (Some(Arc::new(encoder)), x)
        } else if can_pick && rows.iter().all(|&row| all_finite(examples.x.row(row))) {
            (None, None)
        } else {
            (None, Some(encode(None, examples.x, extras, rows)?))
        };
        let categories = encoder.as_deref().map(Encoder::categories).unwrap_or_default();
        let weights = extras.weights.map(|weights| pick(weights, rows));
        let mut this = Self { x, y, categories, groups, ordered, weights, encoder, classes };
        if let (Some(draw), Some(training)) = (steps.resample, this.training()) {
            let draws = draw(training, &this.categories, seed.derive("resample"), context)?;
            this.resample(draws);
        }
        Ok(this)
    }

    fn resample(&mut self, mut draws: Vec<resample::Draw>) {
        // A new row follows its source and shares its group, so that time order holds and no split
        // tests on a copy of a row that it trains on.
        draws.sort_by_key(|draw| draw.row);
        let sources: Vec<_> = draws.iter().map(|draw| draw.row).collect();
        self.x = self.features().map(|x| resample::features(x, &self.categories, &draws));
        self.y = pick(&self.y, &sources);
        self.weights = self.weights.as_deref().map(|weights| pick(weights, &sources));
        let group = |&row: &usize| self.groups.as_ref().map_or(row as u32, |groups| groups[row]);
        self.groups = Some(sources.iter().map(group).collect());
    }

    pub(crate) fn features(&self) -> Option<ArrayView2<'_, f64>> {
        self.x.as_ref().map(Array2::view)
    }

    /// As [`Metadata::coded`].
    pub(crate) fn coded(&self) -> Vec<Vec<usize>> {
        let encoder = self.encoder.as_deref().filter(|_| !self.categories.is_empty());
        encoder.map(Encoder::coded).unwrap_or_default()
    }

    pub(crate) fn metadata<'a>(&'a self, coded: &'a [Vec<usize>]) -> Metadata<'a> {
        Metadata {
            categories: &self.categories,
            coded,
            groups: self.groups.as_deref(),
            ordered: self.ordered,
            weights: self.weights.as_deref(),
            picked_rows: None,
            classes: &self.classes.present,
        }
    }

    /// `None` if there is only one class, and so nothing to learn, or if no rows were copied.
    pub(crate) fn training(&self) -> Option<Training<'_>> {
        self.training_on(self.features()?)
    }

    fn training_on<'a>(&'a self, x: ArrayView2<'a, f64>) -> Option<Training<'a>> {
        let classes = self.classes.present.len();
        (classes > 1).then_some(Training { x, y: &self.y, classes })
    }

    /// A model that takes features, and answers in the data set's own classes. `table` and `rows`
    /// are those that were prepared.
    pub(crate) fn fit(
        &self,
        table: ArrayView2<f64>,
        rows: &[usize],
        learner: &dyn Learner,
        seed: Seed,
        context: &Context,
    ) -> Result<Trained> {
        context.check()?;
        let coded = self.coded();
        let metadata =
            Metadata { picked_rows: self.x.is_none().then_some(rows), ..self.metadata(&coded) };
        let training = self.training_on(self.features().unwrap_or(table.reborrow()));
        let model = training.map(|training| learner.fit_with(training, metadata, seed, context));
        Ok(Trained { model: model.transpose()?, classes: self.classes.clone() })
    }
}

pub(crate) struct Trained {
    pub(crate) model: Option<Box<dyn Model>>,
    pub(crate) classes: Classes,
}

impl Model for Trained {
    fn predict(&self, x: ArrayView2<f64>, context: &Context) -> Result<Prediction> {
        let prediction = match &self.model {
            Some(model) => model.predict(x, context)?,
            None => unanimous(x.nrows()),
        };
        self.classes.restore(prediction, x.nrows())
    }

    fn converged(&self) -> bool {
        self.model.as_ref().is_none_or(|model| model.converged())
    }
}

/// The answer of training rows that are all of one class.
pub(crate) fn unanimous(rows: usize) -> Prediction {
    Prediction::most_probable(Array2::ones((rows, 1)))
}

/// The classes that occur in the training rows. A learner knows each by its place in `present`.
#[derive(Clone)]
pub(crate) struct Classes {
    pub(crate) present: Vec<u32>,
    total: usize,
}

impl Classes {
    pub(crate) fn of(labels: &[u32], total: usize) -> Self {
        let mut is_present = vec![false; total];
        for &label in labels {
            is_present[label as usize] = true;
        }
        Self {
            present: (0..total as u32).filter(|&class| is_present[class as usize]).collect(),
            total,
        }
    }

    fn place(&self, label: u32) -> usize {
        self.present.partition_point(|&class| class < label)
    }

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
