//! How a model's scores become its classes: `cut_point` in a campaign.

use serde::{Deserialize, Serialize};

use crate::{CostTable, LearnerSpec, Measure, ParamError, PipelineSpec, SearchSpec, Value};

/// Where a model draws the line between classes. What is chosen, is chosen on out-of-fold scores of
/// the training rows.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "Value", try_from = "Value")]
#[non_exhaustive]
pub enum Threshold {
    /// The model's own rule, even where there are costs.
    Own,
    /// Where recall + specificity is highest.
    Youden,
    /// Where F1 is highest.
    F1,
    /// Where the cost is least. It serves any number of classes.
    Cost,
    /// The class of the least expected cost, by the model's probabilities as they are.
    ExpectedCost,
    /// The second class is named where its score is above this.
    At(f64),
}

const NAMES: [(Threshold, &str); 5] = [
    (Threshold::Youden, "youden"),
    (Threshold::F1, "f1"),
    (Threshold::Cost, "cost"),
    (Threshold::ExpectedCost, "expected_cost"),
    (Threshold::Own, "none"),
];

#[doc(hidden)]
impl Threshold {
    pub const KEY: &str = "cut_point";

    pub fn names() -> [&'static str; NAMES.len()] {
        NAMES.map(|(_, name)| name)
    }

    /// `None` for a number.
    pub fn name(self) -> Option<&'static str> {
        NAMES.iter().find(|(threshold, _)| *threshold == self).map(|&(_, name)| name)
    }

    pub fn needs_two_classes(self) -> bool {
        matches!(self, Self::Youden | Self::F1 | Self::At(_))
    }

    pub(crate) fn needs_costs(self) -> bool {
        matches!(self, Self::Cost | Self::ExpectedCost)
    }

    /// Whether it takes a cross-validation within the training rows.
    pub(crate) fn is_learnt(self) -> bool {
        matches!(self, Self::Youden | Self::F1 | Self::Cost)
    }
}

impl From<Threshold> for Value {
    fn from(threshold: Threshold) -> Self {
        match threshold {
            Threshold::At(score) => Self::Float(score),
            named => Self::text(named.name().unwrap_or_default()),
        }
    }
}

impl TryFrom<Value> for Threshold {
    type Error = ParamError;

    fn try_from(value: Value) -> Result<Self, ParamError> {
        let named =
            NAMES.iter().find(|&&(_, name)| [Value::text(name), name.into()].contains(&value));
        // The sum turns −0 into 0.
        let number = value.as_f64().filter(|score| score.is_finite()).map(|score| score + 0.0);
        named.map(|&(threshold, _)| threshold).or(number.map(Self::At)).ok_or_else(|| {
            let names = Self::names().map(|name| format!("{name:?}")).join(", ");
            let message = format!("`cut_point` must be a number or one of {names}, not {value}");
            ParamError { param: Self::KEY.to_owned(), message }
        })
    }
}

impl PipelineSpec {
    /// The model as a campaign with these costs runs it. This is the one place where costs give a
    /// model a decision rule, and make cost the objective of its search in place of accuracy. A model
    /// that has a `cut_point` keeps it and its objective, so [`Threshold::Own`] exempts one.
    #[doc(hidden)]
    #[must_use]
    pub fn under_costs(mut self, costs: Option<&CostTable>) -> Self {
        self.costs = costs.cloned();
        if costs.is_some() && self.cut_point.is_none() {
            // These know the probabilities: the true ones, fitted ones, and the classes' shares.
            let is_calibrated =
                matches!(self.learner, LearnerSpec::Bayes | LearnerSpec::Ensemble(_))
                    || self.is_baseline();
            self.cut_point =
                Some(if is_calibrated { Threshold::ExpectedCost } else { Threshold::Cost });
            if self.is_tuned() && self.search.objectives == SearchSpec::default().objectives {
                self.search.objectives = vec![Measure::COST];
            }
        }
        self.cut_point.take_if(|threshold| *threshold == Threshold::Own && costs.is_none());
        self
    }

    /// The key that has no meaning without costs, if it sets one.
    #[doc(hidden)]
    pub fn wants_costs(&self) -> Option<&'static str> {
        if self.cut_point.is_some_and(Threshold::needs_costs) {
            return Some(Threshold::KEY);
        }
        self.search.objectives.contains(&Measure::COST).then_some("objective")
    }

    pub(super) fn check_threshold(&self) -> Result<(), ParamError> {
        let family = self.learner.family();
        let message = match self.cut_point {
            Some(Threshold::At(score)) if !score.is_finite() => "`cut_point` must be finite".into(),
            Some(Threshold::At(score))
                if !(0.0..=1.0).contains(&score) && self.gives_probabilities() == Some(true) =>
            {
                format!("the `cut_point` of `{family}` is a probability, from 0 to 1, not {score}")
            }
            Some(Threshold::ExpectedCost) if self.gives_probabilities() == Some(false) => format!(
                "cut_point = \"expected_cost\" needs probabilities, which `{family}` does not give \
                 without a `calibrate` step; use \"cost\""
            ),
            _ => return Ok(()),
        };
        Err(ParamError { param: Threshold::KEY.to_owned(), message })
    }
}
