//! The mean cost of a test row, by the campaign's [`CostTable`](crate::CostTable).

use super::{Definition, Direction, Formula};

pub(super) const MEASURE: Definition = Definition {
    name: "cost",
    label: "cost per row",
    direction: Direction::Lower,
    range: [0.0, f64::INFINITY],
    formula: Formula::Costs,
};
