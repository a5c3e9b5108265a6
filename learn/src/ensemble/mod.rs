//! Ensemble selection (Caruana, Niculescu-Mizil, Crew and Ksikes, 2004) over out-of-fold scores.
//!
//! Each model's scores become probabilities by a [`Scaling`]. Members are then picked greedily, with
//! replacement, to lower the log-loss of their mean, and that mean is scaled once more. The log-loss
//! is the guide whatever the [`Goal`]: it is the least noisy measure, and good probabilities serve
//! every other.

mod goal;
mod greedy;
mod sample;
mod scaling;
#[cfg(test)]
mod tests;

use ndarray::{Array2, ArrayView2};
use serde::{Deserialize, Serialize};

use crate::{DecisionRule, Prediction, Scores, Split, select_rows};
pub use goal::Goal;
use sample::Sample;
use scaling::Scaling;

/// How firmly a scaling is held to changing nothing, in units of one row's log-loss. A mean of
/// scaled members is nearly right already.
const MEMBER_RIDGE: f64 = 2.0;
const MEAN_RIDGE: f64 = 20.0;

/// What several models said of the same rows, none of which they had learnt from.
#[doc(hidden)]
pub struct Candidates<'a> {
    /// One for each model, and at least one.
    pub scores: &'a [Scores],
    pub labels: &'a [u32],
    pub weights: Option<&'a [f64]>,
    /// What each model would cost to have, as a share of what may be spent. At least one is at most
    /// 1. Empty if all are free.
    pub prices: &'a [f64],
    pub goal: Goal<'a>,
}

/// Some of the candidates, and how to make one answer of theirs.
#[derive(Clone, Debug, PartialEq)]
#[doc(hidden)]
pub struct Blend {
    /// Each member's place among the candidates, and its weight. The heaviest comes first.
    pub members: Vec<(usize, f64)>,
    pub calibration: BlendCalibration,
    /// Without one, a row gets its most probable class.
    pub rule: Option<DecisionRule>,
}

/// From the members' scores to a blend's probabilities. A model file holds it as JSON.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[doc(hidden)]
pub struct BlendCalibration {
    /// Each class's share of the rows.
    priors: Vec<f64>,
    members: Vec<Scaling>,
    mean: Scaling,
}

impl Candidates<'_> {
    /// The blend that does best on `rows`. No other row is read.
    pub fn select(&self, rows: &[usize]) -> Blend {
        let sample = Sample::new(self, rows);
        if sample.rows.is_empty() {
            return self.even_blend(sample.priors);
        }
        let scale = |scores: &Scores| {
            let own = select_rows(scores.values().view(), &sample.rows);
            let scaling =
                Scaling::fit(own.view(), are_probabilities(scores), MEMBER_RIDGE, &sample);
            (scaling, scaling.apply(own.view(), &sample.priors))
        };
        let (scalings, scaled): (Vec<_>, Vec<_>) = self.scores.iter().map(scale).unzip();
        let members = greedy::select(&scaled, self.prices, &sample);
        let mixed = weighted_mean(members.iter().map(|&(at, weight)| (weight, scaled[at].view())));
        let mean = Scaling::fit(mixed.view(), true, MEAN_RIDGE, &sample);
        let probabilities = mean.apply(mixed.view(), &sample.priors);
        if !sample.is_better_than_guessing(&probabilities) {
            return self.guess(sample.priors);
        }
        let rule = self.goal.rule(probabilities, &sample);
        let scalings = members.iter().map(|&(at, _)| scalings[at]).collect();
        let calibration = BlendCalibration { priors: sample.priors, members: scalings, mean };
        Blend { members, calibration, rule }
    }

    /// Each part's blend, selected on its training rows, and what those say of the parts' test rows.
    /// So no row is scored by a blend that it helped to choose.
    pub fn cross_fit(&self, parts: &[Split]) -> (Vec<Blend>, Prediction) {
        let mut labels = vec![0; self.labels.len()];
        let mut probabilities = Array2::zeros(self.scores[0].values().dim());
        let fit = |Split { train, test }: &Split| {
            let blend = self.select(train);
            let of_member =
                |&(at, _): &_| select_rows(Scores::values(&self.scores[at]).view(), test);
            let scores: Vec<_> = blend.members.iter().map(of_member).collect();
            let weighted = blend.members.iter().zip(&scores).map(|(it, own)| (it.1, own.view()));
            let said = blend.calibration.predict(weighted, blend.rule.as_ref());
            for (place, &row) in test.iter().enumerate() {
                labels[row] = said.labels[place];
                probabilities.row_mut(row).assign(&said.scores.values().row(place));
            }
            blend
        };
        let blends = parts.iter().map(fit).collect();
        (blends, Prediction { labels, scores: Scores::Probabilities(probabilities) })
    }

    fn affordable(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.scores.len()).filter(|&at| self.prices.get(at).is_none_or(|&price| price <= 1.0))
    }

    /// With no rows to go by, every model counts alike.
    fn even_blend(&self, priors: Vec<f64>) -> Blend {
        let weight = 1.0 / self.affordable().count() as f64;
        let neutral = |at: usize| Scaling::neutral(are_probabilities(&self.scores[at]));
        let (members, mean) = (self.affordable().map(neutral).collect(), Scaling::neutral(true));
        Blend {
            members: self.affordable().map(|at| (at, weight)).collect(),
            calibration: BlendCalibration { priors, members, mean },
            rule: self.goal.rule_for_costs(),
        }
    }

    /// Answers with the classes' shares, whatever its one member says.
    fn guess(&self, priors: Vec<f64>) -> Blend {
        let members = vec![Scaling::neutral(true)];
        Blend {
            members: vec![(self.affordable().next().unwrap_or(0), 1.0)],
            calibration: BlendCalibration { priors, members, mean: Scaling::PRIOR },
            rule: self.goal.rule_for_costs(),
        }
    }
}

impl BlendCalibration {
    /// Whether no candidate had learnt anything, so that every row gets the classes' shares.
    pub fn is_guessing(&self) -> bool {
        self.mean == Scaling::PRIOR
    }

    /// `members` has each one's share of the weight, and its scores.
    pub fn predict<'a>(
        &self,
        members: impl Iterator<Item = (f64, ArrayView2<'a, f64>)>,
        rule: Option<&DecisionRule>,
    ) -> Prediction {
        let scale = |(scaling, (weight, scores)): (&Scaling, _)| {
            (weight, scaling.apply(scores, &self.priors))
        };
        let scaled: Vec<_> = self.members.iter().zip(members).map(scale).collect();
        let mixed = weighted_mean(scaled.iter().map(|(weight, own)| (*weight, own.view())));
        let prediction = Prediction::most_probable(self.mean.apply(mixed.view(), &self.priors));
        match rule {
            Some(rule) => rule.apply(prediction),
            None => prediction,
        }
    }

    /// Whether one that was read from a file gives probabilities for so many members and classes.
    pub fn suits(&self, members: usize, classes: usize) -> bool {
        (self.members.len(), self.priors.len()) == (members, classes)
            && self.members.iter().chain([&self.mean]).all(|scaling| scaling.is_sound())
            && self.priors.iter().all(|&share| share > 0.0 && share <= 1.0)
    }
}

fn are_probabilities(scores: &Scores) -> bool {
    matches!(scores, Scores::Probabilities(_))
}

/// The weights add up to 1, and the terms are summed in their order.
#[doc(hidden)]
pub fn weighted_mean<'a>(terms: impl Iterator<Item = (f64, ArrayView2<'a, f64>)>) -> Array2<f64> {
    terms.map(|(weight, term)| &term * weight).reduce(|sum, term| sum + term).unwrap_or_default()
}
