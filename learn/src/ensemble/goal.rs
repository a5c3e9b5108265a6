//! Which class a blend names, given its probabilities.

use ndarray::Array2;

use super::Sample;
use crate::{Costs, DecisionRule, Direction, Measure, Needs, Prediction};

/// How many powers between 0 and 1 are tried, beside 0.
const POWERS: u32 = 10;

/// What a blend's classes should be best by.
#[derive(Clone, Copy)]
#[doc(hidden)]
pub enum Goal<'a> {
    Measure(Measure),
    Costs(&'a Costs),
}

impl Goal<'_> {
    fn rule_for_costs(self) -> Option<DecisionRule> {
        if let Self::Costs(costs) = self {
            Some(DecisionRule::by_expected_cost(costs))
        } else {
            None
        }
    }

    /// A measure of labels is served by letting a mistake cost (1 / the true class's share) to some
    /// power. That is 0 for accuracy and 1 for balanced accuracy, and for the others lies between.
    /// One such number overfits far less than a threshold for each class would.
    pub(super) fn rule(self, probabilities: Array2<f64>, sample: &Sample) -> Option<DecisionRule> {
        let rule = |power: f64| {
            let cost = |truth: usize, predicted: usize| {
                f64::from(truth != predicted) * libm::pow(sample.priors[truth], -power)
            };
            DecisionRule::by_expected_cost(&Costs::from_fn(sample.priors.len(), cost))
        };
        let measure = match self {
            Self::Measure(Measure::BALANCED_ACCURACY | Measure::G_MEAN) => return Some(rule(1.0)),
            Self::Measure(it) if it != Measure::ACCURACY && it.needs() == Needs::Labels => it,
            Self::Measure(_) | Self::Costs(_) => return self.rule_for_costs(),
        };
        let sign = if measure.direction() == Direction::Higher { -1.0 } else { 1.0 };
        let prediction = Prediction::most_probable(probabilities);
        let attempt = |step: u32| {
            let rule = rule(f64::from(step) / f64::from(POWERS));
            let said = rule.apply(prediction.clone());
            Some((sign * measure.of_weighted(&said, &sample.labels, Some(&sample.weights))?, rule))
        };
        (0..=POWERS).filter_map(attempt).min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, rule)| rule)
    }
}
