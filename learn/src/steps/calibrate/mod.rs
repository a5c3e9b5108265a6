//! Ways to turn one class's scores into its probabilities.

pub(super) mod isotonic;
pub(super) mod sigmoid;

use super::{Fit, Step};
pub(crate) use crate::stored::Curve;

pub(super) const NONE: Step =
    Step::new("none", "Scores stay as the learner gives them", Fit::Calibrate(None)).online();

/// Takes at least one row.
pub(crate) type FitCurve = fn(Vec<ScoredRow>, ScoreKind) -> Curve;

impl Curve {
    pub(crate) fn at(&self, score: f64) -> f64 {
        match self {
            Self::Constant(probability) => *probability,
            Self::Sigmoid(sigmoid) => sigmoid.at(score),
            Self::Isotonic(pools) => isotonic::interpolate(pools, score),
        }
    }
}

/// A row's out-of-fold score for a class, and whether it is of that class.
#[derive(Clone, Copy)]
pub(crate) struct ScoredRow {
    pub(crate) score: f64,
    pub(crate) is_member: bool,
    pub(crate) weight: f64,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ScoreKind {
    Decision,
    Probability,
}
