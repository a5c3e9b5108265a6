//! Costs as a user states them: by the names of classes.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Costs;

/// What it costs to get a row wrong. Unless it says otherwise, a mistake costs 1 and a hit nothing.
///
/// ```
/// use bakeoff_learn::CostTable;
///
/// let missed_subscriber = CostTable::new().wrong("yes", 10.0);
/// let triage = CostTable::new().mistaken("severe", "healthy", 20.0).mistaken("severe", "mild", 5.0);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct CostTable(BTreeMap<String, OfClass>);

/// The costs of the rows of one true class.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
enum OfClass {
    AnyMistake(f64),
    ByPrediction(BTreeMap<String, f64>),
}

impl CostTable {
    /// Beyond this, sums of costs and their squares could overflow.
    #[doc(hidden)]
    pub const LIMIT: f64 = 1e30;

    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the cost of every mistake on a row of `class`, in place of any that it had.
    #[must_use]
    pub fn wrong(mut self, class: impl Into<String>, cost: f64) -> Self {
        self.0.insert(class.into(), OfClass::AnyMistake(cost));
        self
    }

    /// Sets the cost of taking a row of `class` for `predicted`, in place of [`Self::wrong`].
    #[must_use]
    pub fn mistaken(
        mut self,
        class: impl Into<String>,
        predicted: impl Into<String>,
        cost: f64,
    ) -> Self {
        let class = class.into();
        let mut costs = match self.0.remove(&class) {
            Some(OfClass::ByPrediction(costs)) => costs,
            Some(OfClass::AnyMistake(_)) | None => BTreeMap::new(),
        };
        costs.insert(predicted.into(), cost);
        self.0.insert(class, OfClass::ByPrediction(costs));
        self
    }

    /// Each cost that it states: the true class, the predicted one unless it is any other, and the cost.
    pub fn entries(&self) -> impl Iterator<Item = (&str, Option<&str>, f64)> {
        self.0.iter().flat_map(|(class, costs)| match costs {
            OfClass::AnyMistake(cost) => vec![(class.as_str(), None, *cost)],
            OfClass::ByPrediction(costs) => {
                costs.iter().map(|(other, &cost)| (&**class, Some(&**other), cost)).collect()
            }
        })
    }

    /// The most that a row can cost.
    #[doc(hidden)]
    pub fn largest(&self) -> f64 {
        self.entries().map(|(.., cost)| cost).fold(1.0, f64::max)
    }

    /// For a data set with these classes. Names are matched exactly.
    #[doc(hidden)]
    pub fn for_classes(&self, classes: &[String]) -> Costs {
        Costs::from_fn(classes.len(), |truth, predicted| {
            let stated = match self.0.get(&classes[truth]) {
                Some(OfClass::AnyMistake(cost)) if truth != predicted => Some(cost),
                Some(OfClass::ByPrediction(costs)) => costs.get(&classes[predicted]),
                Some(OfClass::AnyMistake(_)) | None => None,
            };
            stated.copied().unwrap_or(f64::from(truth != predicted))
        })
    }
}
