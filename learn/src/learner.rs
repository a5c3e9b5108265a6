//! What every classifier offers: a family builds a learner from parameters, and a learner fits a
//! model.

use ndarray::{Array2, ArrayView1, ArrayView2, ArrayViewMut1};

use crate::examples::{pick, select_rows};
use crate::stored::StoredModel;
use crate::tuning::Shortcut;
use crate::{Context, Error, Input, Metadata, Param, ParamError, Params, Result, Seed, Step};

/// Rows to learn from: row-major, and with each of at least two classes present. They are finite,
/// but for the NaN of an [`Input`] that the learner accepts.
#[derive(Clone, Copy, Debug)]
pub struct Training<'a> {
    pub x: ArrayView2<'a, f64>,
    pub y: &'a [u32],
    pub classes: usize,
}

/// What a model says of some rows: a class for each, and its score for every class.
#[derive(Clone, Debug, PartialEq)]
pub struct Prediction {
    pub labels: Vec<u32>,
    pub scores: Scores,
}

impl Prediction {
    /// Labels each row with its most probable class; a tie goes to the first.
    pub fn most_probable(probabilities: Array2<f64>) -> Self {
        Self::highest(Scores::Probabilities(probabilities))
    }

    /// From the logarithms of probabilities, each row's off by any constant.
    pub(crate) fn softmax(mut logs: Array2<f64>) -> Self {
        for row in logs.rows_mut() {
            softmax(row);
        }
        Self::most_probable(logs)
    }

    /// What it says of some of its rows.
    #[doc(hidden)]
    #[must_use]
    pub fn of_rows(&self, rows: &[usize]) -> Self {
        let scores = match &self.scores {
            Scores::Probabilities(all) => Scores::Probabilities(select_rows(all.view(), rows)),
            Scores::Decisions(all) => Scores::Decisions(select_rows(all.view(), rows)),
        };
        Self { labels: pick(&self.labels, rows), scores }
    }

    /// Labels each row with its highest score's class; a tie goes to the first.
    pub fn highest(scores: Scores) -> Self {
        let labels = scores.values().rows().into_iter().map(first_highest).collect();
        Self { labels, scores }
    }
}

pub(crate) fn first_highest(scores: ArrayView1<f64>) -> u32 {
    let higher =
        |best: usize, class: usize| if scores[class] > scores[best] { class } else { best };
    (1..scores.len()).fold(0, higher) as u32
}

/// Turns logarithms into probabilities. Returns the highest, and the sum of eˣ relative to it.
pub(crate) fn softmax<'a>(logs: impl Into<ArrayViewMut1<'a, f64>>) -> (f64, f64) {
    let mut logs = logs.into();
    let highest = logs.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    logs.mapv_inplace(|log| libm::exp(log - highest));
    let sum = logs.iter().sum();
    logs /= sum;
    (highest, sum)
}

/// One row per example and one column per class.
#[derive(Clone, Debug, PartialEq)]
pub enum Scores {
    Probabilities(Array2<f64>),
    /// Larger is likelier, on no fixed scale. Of two classes, the first column is minus the second.
    Decisions(Array2<f64>),
}

impl Scores {
    pub fn values(&self) -> &Array2<f64> {
        let (Self::Probabilities(values) | Self::Decisions(values)) = self;
        values
    }
}

/// A kind of classifier, as the registry lists it.
pub struct Family {
    pub name: &'static str,
    pub summary: &'static str,
    pub params: &'static [Param],
    /// The steps that suit it, in place of the data's defaults. They are frozen, as those are.
    pub(crate) steps: &'static [&'static Step],
    /// From 1. Raised whenever the same parameters and rows would give other bits.
    pub(crate) numerics: u32,
    /// Checks the parameters; every one of `params` is present.
    pub(crate) build: fn(&Params) -> Result<Box<dyn Learner>, ParamError>,
    pub(crate) shortcut: Option<Shortcut>,
}

/// A classifier with checked parameters. It must define [`fit`](Self::fit) or
/// [`fit_with`](Self::fit_with), as by default each calls the other.
pub trait Learner: Send + Sync {
    /// Learns from plain numbers, in rows that count alike.
    fn fit(&self, training: Training, seed: Seed, context: &Context) -> Result<Box<dyn Model>> {
        self.fit_with(training, Metadata::default(), seed, context)
    }

    /// What a pipeline calls. A learner that accepts any [`Input`], or splits its rows, defines it.
    fn fit_with(
        &self,
        training: Training,
        _metadata: Metadata,
        seed: Seed,
        context: &Context,
    ) -> Result<Box<dyn Model>> {
        self.fit(training, seed, context)
    }

    /// Whether it can use more than plain numbers in rows that count alike.
    fn accepts(&self, _input: Input) -> bool {
        false
    }

    /// False where code that we do not control may give other bits for the same input.
    fn is_reproducible(&self) -> bool {
        true
    }

    /// False if its models give [`Scores::Decisions`].
    fn gives_probabilities(&self) -> bool {
        true
    }

    /// A model that has seen nothing yet, if this learner can take one row at a time.
    fn online(&self, _columns: usize, _classes: usize) -> Option<Box<dyn Online>> {
        None
    }
}

/// A model that goes on learning.
pub trait Online: Model {
    fn learn(&mut self, row: &[f64], label: u32);
}

/// A fitted classifier.
pub trait Model: Send + Sync {
    fn predict(&self, x: ArrayView2<f64>, context: &Context) -> Result<Prediction>;

    /// False if the solver stopped at its cap.
    fn converged(&self) -> bool {
        true
    }

    /// What a model file holds of it.
    #[doc(hidden)]
    fn stored(&self) -> Result<StoredModel> {
        Err(Error::failed("a model of this kind cannot be saved"))
    }
}
