//! The stored forms of the steps before a model and after it.

use serde::{Deserialize, Serialize};

/// Its features are those of the columns, then those of the texts, then the marks of gaps.
#[derive(Serialize, Deserialize)]
pub(crate) struct Encoder {
    /// Every column of the table in its order, and then parts of dates.
    pub(crate) columns: Vec<(Source, Encoding)>,
    /// Each with the number of its text column.
    pub(crate) texts: Vec<(usize, Encoding)>,
    pub(crate) marked: Vec<Source>,
}

impl Encoder {
    /// Whether a feature may be NaN.
    pub(super) fn leaves_gaps(&self) -> bool {
        self.columns.iter().any(|(_, encoding)| {
            matches!(encoding, Encoding::Number { fill: None, .. } | Encoding::Codes(_))
        })
    }
}

/// A column of numbers or categories: one of the table's, or a part of one of the dates.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum Source {
    Table(usize),
    Date(usize, DatePart),
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum DatePart {
    /// Since 1970.
    Days,
    DayOfMonth,
    Month,
    Weekday,
    Hour,
}

/// From a value to its features. A category is known by the table's number for it, and a word by its
/// hash.
#[derive(Serialize, Deserialize)]
pub(crate) enum Encoding {
    Number {
        fill: Option<f64>,
        scaling: Scaling,
        was_empty: bool,
    },
    /// The categories that have a feature. A gap counts as the first.
    OneHot(Vec<usize>),
    /// The category of each code.
    Codes(Vec<usize>),
    /// A row of features for a gap, one for each category, and one for any other.
    Shares {
        shares: Vec<f64>,
        scalings: Vec<Scaling>,
    },
    /// The word that each feature counts.
    WordCounts(Vec<u64>),
    /// For each word, a row that it adds to the features.
    WordSums {
        words: Vec<u64>,
        terms: Vec<f64>,
        scalings: Vec<Scaling>,
    },
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Scaling {
    pub(crate) centre: f64,
    pub(crate) spread: f64,
}

/// What becomes of a model's scores.
#[derive(Serialize, Deserialize)]
pub(crate) enum Adjustment {
    /// A curve for each class of the training rows; of two, for the second alone.
    Calibration(Vec<Curve>),
    /// The rows whose second score is above this are of the second class.
    CutPoint(f64),
    /// A row is of the class of the least expected cost.
    Cheapest {
        /// A row for each true class, and a column for each predicted one.
        costs: Vec<f64>,
        tempering: Option<Tempering>,
    },
}

/// From any scores to probabilities.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Tempering {
    /// Of decision scores. `None` for probabilities.
    pub(crate) spread: Option<f64>,
    pub(crate) slope: f64,
    pub(crate) biases: Vec<f64>,
}

/// From a score to a probability.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Curve {
    Constant(f64),
    Sigmoid(Sigmoid),
    /// The lowest score, the highest score and the probability of each pool, rising.
    Isotonic(Vec<[f64; 3]>),
}

/// The logistic function of a line in the standardised score.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Sigmoid {
    pub(crate) takes_log_odds: bool,
    pub(crate) centre: f64,
    pub(crate) spread: f64,
    pub(crate) slope: f64,
    pub(crate) intercept: f64,
}
