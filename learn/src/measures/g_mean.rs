//! The geometric mean of the classes' recalls, as imbalanced-learn's `geometric_mean_score`. It is 0
//! if any class is never found.

use super::{Definition, Direction, Formula};

pub(super) const MEASURE: Definition = Definition {
    name: "g_mean",
    label: "G-mean",
    direction: Direction::Higher,
    range: [0.0, 1.0],
    formula: Formula::Labels(|confusion| {
        confusion.macro_mean(|class| libm::log(class.recall())).map(libm::exp)
    }),
};
