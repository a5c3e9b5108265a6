//! Regret: the accuracy of the optimal rule minus the model's, on the same test rows.

use super::{Definition, Direction, Formula};

pub(super) const MEASURE: Definition = Definition {
    name: "regret",
    label: "regret",
    direction: Direction::Lower,
    range: [-1.0, 1.0],
    formula: Formula::BayesRule(|confusion, optimal| Some(optimal - confusion.accuracy())),
};
