//! The share of the negative rows that are predicted negative, as imbalanced-learn's
//! `specificity_score`.

use super::confusion::Class;
use super::{Definition, Direction, Formula};

pub(super) const MEASURE: Definition = Definition {
    name: "specificity",
    label: "specificity",
    direction: Direction::Higher,
    range: [0.0, 1.0],
    formula: Formula::Labels(|confusion| confusion.of_positive(Class::specificity)),
};
