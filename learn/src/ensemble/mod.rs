//! Ensemble selection (Caruana, Niculescu-Mizil, Crew and Ksikes, 2004) over out-of-fold scores.
//!
//! Each model's scores become probabilities by a [`Scaling`]. Members are then picked greedily, with
//! replacement, to lower the log-loss of their mean, and that mean is scaled once more. The log-loss
//! is the guide whatever the [`Goal`]: it is the least noisy measure, and good probabilities serve
//! every other.
//!
//! Scoring a blend on one fold and selecting it on the others is not enough to keep luck out. The
//! models behind the other folds trained on that one, so a model's luck in all folds is shared: on
//! noise, fifty candidates then score about a point above chance. So a selection stands only if it
//! beats guessing by more than luck could. Otherwise all the candidates are averaged, which no luck
//! can steer.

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
    pub basis: Basis,
}

/// Why an ensemble has the members that it has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Basis {
    /// They did best together.
    Selection,
    /// The signal is too weak to tell the candidates apart, so all count alike.
    Average,
    /// Likewise, and their mean does no better than the classes' shares.
    NothingLearnt,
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
        self.best_blend(&sample).unwrap_or_else(|| self.even_blend(&sample))
    }

    /// `None` if its lead over guessing could be luck.
    fn best_blend(&self, sample: &Sample) -> Option<Blend> {
        let scale = |scores: &Scores| {
            let own = select_rows(scores.values().view(), &sample.rows);
            let scaling = Scaling::fit(own.view(), are_probabilities(scores), MEMBER_RIDGE, sample);
            (scaling, scaling.apply(own.view(), &sample.priors))
        };
        let (scalings, scaled): (Vec<_>, Vec<_>) = self.scores.iter().map(scale).unzip();
        let members = greedy::select(&scaled, |at| self.price(at), sample);
        let mixed = weighted_mean(members.iter().map(|&(at, weight)| (weight, scaled[at].view())));
        let mean = Scaling::fit(mixed.view(), true, MEAN_RIDGE, sample);
        let probabilities = mean.apply(mixed.view(), &sample.priors);
        // Luck grows with the number of tries. `benches/noise.py` measures what is left of it.
        let luck = 1.0 + libm::log(self.affordable().count() as f64) / 4.0;
        let scalings = members.iter().map(|&(at, _)| scalings[at]).collect();
        sample.beats_guessing(&probabilities, luck).then(|| Blend {
            members,
            calibration: BlendCalibration {
                priors: sample.priors.clone(),
                members: scalings,
                mean,
            },
            rule: self.goal.rule(probabilities, sample),
            basis: Basis::Selection,
        })
    }

    /// As many candidates as can be afforded, in their order and as they are.
    fn even_blend(&self, sample: &Sample) -> Blend {
        let (mut chosen, mut left) = (Vec::new(), 1.0);
        for at in 0..self.scores.len() {
            if self.price(at) <= left {
                left -= self.price(at);
                chosen.push(at);
            }
        }
        let weight = 1.0 / chosen.len() as f64;
        let neutral = |&at: &usize| Scaling::neutral(are_probabilities(&self.scores[at]));
        let (priors, members) = (sample.priors.clone(), chosen.iter().map(neutral).collect());
        let mut calibration = BlendCalibration { priors, members, mean: Scaling::neutral(true) };

        let of_sample = |&at: &usize| select_rows(self.scores[at].values().view(), &sample.rows);
        let scores: Vec<_> = chosen.iter().map(of_sample).collect();
        let mixed = calibration.mix(scores.iter().map(|own| (weight, own.view())));
        if !sample.rows.is_empty() {
            calibration.mean = Scaling::fit(mixed.view(), true, MEMBER_RIDGE, sample);
        }
        let probabilities = calibration.mean.apply(mixed.view(), &sample.priors);
        let has_learnt = sample.beats_guessing(&probabilities, 1.0);
        Blend {
            members: chosen.into_iter().map(|at| (at, weight)).collect(),
            calibration,
            rule: self.goal.rule(probabilities, sample),
            basis: if has_learnt { Basis::Average } else { Basis::NothingLearnt },
        }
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

    fn price(&self, at: usize) -> f64 {
        self.prices.get(at).copied().unwrap_or(0.0)
    }

    fn affordable(&self) -> impl Iterator<Item = usize> {
        (0..self.scores.len()).filter(|&at| self.price(at) <= 1.0)
    }
}

impl BlendCalibration {
    /// `members` has each one's share of the weight, and its scores.
    pub fn predict<'a>(
        &self,
        members: impl Iterator<Item = (f64, ArrayView2<'a, f64>)>,
        rule: Option<&DecisionRule>,
    ) -> Prediction {
        let mixed = self.mix(members);
        let prediction = Prediction::most_probable(self.mean.apply(mixed.view(), &self.priors));
        match rule {
            Some(rule) => rule.apply(prediction),
            None => prediction,
        }
    }

    fn mix<'a>(&self, members: impl Iterator<Item = (f64, ArrayView2<'a, f64>)>) -> Array2<f64> {
        let scale = |(scaling, (weight, scores)): (&Scaling, _)| {
            (weight, scaling.apply(scores, &self.priors))
        };
        let scaled: Vec<_> = self.members.iter().zip(members).map(scale).collect();
        weighted_mean(scaled.iter().map(|(weight, own)| (*weight, own.view())))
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
