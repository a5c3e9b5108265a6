//! From a model's scores to the class that it names.

use serde::{Deserialize, Serialize};

use super::Costs;
use super::tempering::Tempering;
use crate::measures::{Ranking, Truth};
use crate::stored::{Adjustment, require};
use crate::{Measure, Prediction, Result, Scores};

/// Gives each row a class by its scores, which it leaves as they are. It is plain data.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[doc(hidden)]
pub struct DecisionRule(Rule);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Rule {
    /// The second of two classes, where its score is above this.
    Above(f64),
    /// The class of the least expected cost (Elkan, 2001). With no tempering, the scores are taken
    /// for probabilities.
    Cheapest { costs: Costs, tempering: Option<Tempering> },
}

impl DecisionRule {
    pub fn above(threshold: f64) -> Self {
        Self(Rule::Above(threshold))
    }

    /// The best rule for probabilities that are right.
    pub fn by_expected_cost(costs: &Costs) -> Self {
        Self(Rule::Cheapest { costs: costs.clone(), tempering: None })
    }

    /// Learns from a model's scores for rows that it was not trained on. Of two classes, it takes the
    /// threshold that costs least on those rows. Of more, it learns to turn the scores into
    /// probabilities, and then goes by expected cost. `None` if the rows are all of one class.
    pub fn fit(
        costs: &Costs,
        scores: &Scores,
        truth: &[u32],
        weights: Option<&[f64]>,
    ) -> Option<Self> {
        let truth = Truth { labels: truth, weights };
        if scores.values().ncols() == 2 {
            return Some(Self::above(Ranking::of_positives(scores, truth)?.cheapest_cut(costs)));
        }
        let tempering = Some(Tempering::fit(scores, truth)?);
        Some(Self(Rule::Cheapest { costs: costs.clone(), tempering }))
    }

    /// As [`Self::fit`], for a measure of labels. `None` unless the rows are of two classes.
    pub fn fit_to_measure(
        measure: Measure,
        scores: &Scores,
        truth: &[u32],
        weights: Option<&[f64]>,
    ) -> Option<Self> {
        let ranking = Ranking::of_positives(scores, Truth { labels: truth, weights })?;
        Some(Self::above(ranking.best_cut(measure)))
    }

    /// The score of the second class above which it names that class, if it is such a rule.
    pub fn threshold(&self) -> Option<f64> {
        if let Rule::Above(threshold) = self.0 { Some(threshold) } else { None }
    }

    /// As [`Self::threshold`], also for a rule that takes two classes' scores for probabilities.
    pub fn probability_threshold(&self) -> Option<f64> {
        let Rule::Cheapest { costs, tempering: None } = &self.0 else { return self.threshold() };
        let (alarm, miss) = (costs.of(0, 1) - costs.of(0, 0), costs.of(1, 0) - costs.of(1, 1));
        (costs.classes() == 2 && alarm > 0.0 && miss > 0.0).then(|| alarm / (alarm + miss))
    }

    pub(crate) fn needs_probabilities(&self) -> bool {
        matches!(self.0, Rule::Cheapest { tempering: None, .. })
    }

    /// Whether it can decide among so many classes, as a rule from a damaged file may not.
    pub fn suits(&self, classes: usize) -> bool {
        match &self.0 {
            Rule::Above(_) => classes == 2,
            Rule::Cheapest { costs, tempering } => {
                costs.classes() == classes
                    && tempering.as_ref().is_none_or(|tempering| tempering.classes() == classes)
            }
        }
    }

    #[must_use]
    pub fn apply(&self, mut prediction: Prediction) -> Prediction {
        let rows = prediction.scores.values().rows().into_iter();
        let mut shares = Vec::new();
        prediction.labels = match &self.0 {
            Rule::Above(threshold) => {
                rows.map(|scores| u32::from(scores.get(1) > Some(threshold))).collect()
            }
            Rule::Cheapest { costs, tempering } => rows
                .map(|scores| {
                    shares.clear();
                    shares.extend(scores);
                    if let Some(tempering) = tempering {
                        tempering.apply(&mut shares);
                    }
                    costs.cheapest(&shares) as u32
                })
                .collect(),
        };
        prediction
    }

    pub(crate) fn stored(&self) -> Adjustment {
        match &self.0 {
            Rule::Above(threshold) => Adjustment::CutPoint(*threshold),
            Rule::Cheapest { costs, tempering } => {
                Adjustment::Cheapest { costs: costs.rows.concat(), tempering: tempering.clone() }
            }
        }
    }

    pub(crate) fn load_cheapest(
        costs: &[f64],
        tempering: Option<Tempering>,
        classes: usize,
    ) -> Result<Self> {
        require(costs.len() == classes * classes, "the costs")?;
        let costs = Costs::from_fn(classes, |truth, predicted| costs[truth * classes + predicted]);
        Ok(Self(Rule::Cheapest { costs, tempering }))
    }
}
