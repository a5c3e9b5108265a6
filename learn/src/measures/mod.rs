//! The registry of measures. Each is defined as scikit-learn or imbalanced-learn defines it. Of two
//! classes, the second is the positive one; of more, each is set against the rest and the results
//! are averaged.

mod confusion;
mod cost;
mod curves;
mod ece;
mod g_mean;
mod labels;
mod own;
mod ranking;
mod regret;
mod scores;
mod specificity;
mod truth;
mod values;

use std::fmt;

use ndarray::ArrayView2;
use serde::{Deserialize, Serialize};

use crate::{Costs, Prediction, Scores};
use confusion::Confusion;
pub use confusion::{confusion, weighted_confusion};
pub use curves::MeanCurves;
pub(crate) use ranking::Ranking;
pub(crate) use truth::Truth;
pub use values::MeasureValues;

/// Gives each definition a constant, and a place in [`Measure::all`].
macro_rules! registry {
    ($($constant:ident = $definition:path),+ $(,)?) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Index { $($constant),+ }

        const DEFINITIONS: &[Definition] = &[$($definition),+];

        impl Measure {
            $(pub const $constant: Self = Self::registered(Index::$constant as u8);)+
        }
    };
}

// A new measure goes at the end.
registry! {
    ACCURACY = labels::ACCURACY,
    BALANCED_ACCURACY = labels::BALANCED_ACCURACY,
    PRECISION = labels::PRECISION,
    RECALL = labels::RECALL,
    F1 = labels::F1,
    MACRO_F1 = labels::MACRO_F1,
    KAPPA = labels::KAPPA,
    MCC = labels::MCC,
    LABEL_AUC = labels::LABEL_AUC,
    LABEL_RMSE = labels::LABEL_RMSE,
    LABEL_MSE = labels::LABEL_MSE,
    LABEL_LOG_LOSS = labels::LABEL_LOG_LOSS,
    ROC_AUC = scores::ROC_AUC,
    PR_AUC = scores::PR_AUC,
    LOG_LOSS = scores::LOG_LOSS,
    BRIER = scores::BRIER,
    REGRET = regret::MEASURE,
    G_MEAN = g_mean::MEASURE,
    SPECIFICITY = specificity::MEASURE,
    ECE = ece::MEASURE,
    COST = cost::MEASURE,
}

/// A way to score a prediction against the truth.
///
/// ```
/// use bakeoff_learn::{Direction, Measure};
///
/// // Of 10 negatives, 9 were found; of 10 positives, 4.
/// let g_mean = Measure::from_name("g_mean").unwrap();
/// assert!((g_mean.of_counts(&[9, 1, 6, 4]).unwrap() - 0.6).abs() < 1e-12);
/// assert_eq!(g_mean.direction(), Direction::Higher);
/// ```
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Measure {
    index: u8,
    own: Option<&'static own::Own>,
}

crate::named! {
    /// Which end of a measure's range is the better one.
    pub enum Direction { Higher = "higher", Lower = "lower" }
}

/// What a measure is computed from. That also says how the folds of a task are combined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Needs {
    /// The predicted classes. The folds' counts are pooled.
    Labels,
    /// Scores on any scale. The folds' values are averaged, since pooling scores biases AUC.
    Scores,
    /// Probabilities. The folds' values are averaged.
    Probabilities,
    /// The predicted classes, and what the optimal rule scores on the same rows, which is known
    /// only for generated data. The folds' counts are pooled.
    BayesRule,
    /// The predicted classes, and the campaign's costs. The folds' counts are pooled.
    Costs,
    /// A user's own function of the predictions. The folds' values are averaged.
    Python,
}

struct Definition {
    name: &'static str,
    label: &'static str,
    direction: Direction,
    range: [f64; 2],
    formula: Formula,
}

/// Each gives `None` where the measure is undefined.
#[derive(Clone, Copy)]
enum Formula {
    Labels(fn(&Confusion) -> Option<f64>),
    Scores(fn(&Scores, Truth) -> Option<f64>),
    Probabilities(fn(ArrayView2<f64>, Truth) -> Option<f64>),
    /// Also takes the optimal rule's accuracy.
    BayesRule(fn(&Confusion, f64) -> Option<f64>),
    Costs,
    Python,
}

impl Measure {
    /// The number of measures. It grows from one release to the next.
    #[doc(hidden)]
    pub const COUNT: usize = DEFINITIONS.len();

    /// The built-in ones.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        (0..Self::COUNT as u8).map(Self::registered)
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::all().find(|measure| measure.name() == name)
    }

    /// Its name in campaigns, in flags and in exports.
    pub fn name(self) -> &'static str {
        self.own.map_or(self.definition().name, |own| &own.name)
    }

    /// Its name inside a sentence.
    pub fn label(self) -> &'static str {
        self.own.map_or(self.definition().label, |own| &own.name)
    }

    /// Its place in [`Self::all`]. A campaign's own measures come after those.
    #[doc(hidden)]
    pub const fn index(self) -> usize {
        self.index as usize
    }

    pub fn direction(self) -> Direction {
        self.own.map_or(self.definition().direction, |own| own.direction)
    }

    /// The least and the most that it can be.
    pub fn range(self) -> [f64; 2] {
        self.definition().range
    }

    pub fn needs(self) -> Needs {
        match self.definition().formula {
            Formula::Labels(_) => Needs::Labels,
            Formula::Scores(_) => Needs::Scores,
            Formula::Probabilities(_) => Needs::Probabilities,
            Formula::BayesRule(_) => Needs::BayesRule,
            Formula::Costs => Needs::Costs,
            Formula::Python => Needs::Python,
        }
    }

    /// Whether a confusion matrix is too little to compute it from.
    #[doc(hidden)]
    pub fn needs_scores(self) -> bool {
        match self.definition().formula {
            Formula::Scores(_) | Formula::Probabilities(_) | Formula::Python => true,
            Formula::Labels(_) | Formula::BayesRule(_) | Formula::Costs => false,
        }
    }

    /// Scores a prediction. `None` where the measure is undefined, or needs more than this gives.
    pub fn of(self, prediction: &Prediction, truth: &[u32]) -> Option<f64> {
        self.of_weighted(prediction, truth, None)
    }

    /// As [`Self::of`], with a weight of at least 0 for each row, as scikit-learn's `sample_weight`.
    pub fn of_weighted(
        self,
        prediction: &Prediction,
        truth: &[u32],
        weights: Option<&[f64]>,
    ) -> Option<f64> {
        self.against(prediction, Truth { labels: truth, weights })
    }

    /// As [`Self::of_weighted`], for [`Self::COST`] too.
    #[doc(hidden)]
    pub fn of_costed(
        self,
        prediction: &Prediction,
        truth: &[u32],
        weights: Option<&[f64]>,
        costs: Option<&Costs>,
    ) -> Option<f64> {
        match self.needs() {
            Needs::Costs => costs?.per_row(prediction, truth, weights),
            _ => self.of_weighted(prediction, truth, weights),
        }
    }

    /// As [`Self::of_costed`], from a [`weighted_confusion`] matrix.
    #[doc(hidden)]
    pub fn of_cells(self, cells: &[f64], costs: Option<&Costs>) -> Option<f64> {
        match self.needs() {
            Needs::Costs => costs?.per_row_of_cells(cells),
            _ => self.of_confusion(&Confusion::new(cells)?, None),
        }
    }

    pub(crate) fn against(self, prediction: &Prediction, truth: Truth) -> Option<f64> {
        match (self.definition().formula, &prediction.scores) {
            (Formula::Labels(_), scores) => {
                let (predicted, classes) = (&prediction.labels, scores.values().ncols());
                let cells = weighted_confusion(truth.labels, predicted, classes, truth.weights);
                self.of_confusion(&Confusion::new(&cells)?, None)
            }
            (Formula::Scores(formula), scores) => formula(scores, truth),
            (Formula::Probabilities(formula), Scores::Probabilities(probabilities)) => {
                formula(probabilities.view(), truth)
            }
            (Formula::Probabilities(_), Scores::Decisions(_))
            | (Formula::BayesRule(_) | Formula::Costs | Formula::Python, _) => None,
        }
    }

    /// Scores a [`confusion`] matrix. `None` where the measure is undefined, or needs more.
    pub fn of_counts(self, counts: &[u64]) -> Option<f64> {
        self.of_confusion(&Confusion::of_counts(counts)?, None)
    }

    fn of_confusion(self, confusion: &Confusion, bayes_accuracy: Option<f64>) -> Option<f64> {
        match self.definition().formula {
            Formula::Labels(formula) => formula(confusion),
            Formula::BayesRule(formula) => formula(confusion, bayes_accuracy?),
            Formula::Scores(_) | Formula::Probabilities(_) | Formula::Costs | Formula::Python => {
                None
            }
        }
    }

    const fn registered(index: u8) -> Self {
        Self { index, own: None }
    }

    fn definition(self) -> &'static Definition {
        DEFINITIONS.get(self.index()).unwrap_or(&own::ANY)
    }
}

impl fmt::Debug for Measure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl Serialize for Measure {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl<'de> Deserialize<'de> for Measure {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        let unknown = || serde::de::Error::custom(format!("this version has no measure `{name}`"));
        Self::from_name(&name).ok_or_else(unknown)
    }
}
