//! The rule for balanced accuracy, where a class is too small to be learnt.

use bakeoff_shared::learn::Costs;

use crate::model::ClassSize;

/// With fewer, no fold can both train on two rows of the class and test on another.
const FEWEST_ROWS: usize = 3;

/// Balanced accuracy makes a mistake cost the inverse of its class's share. A stray class, such as a
/// typo, would then be named wherever noise lifts its probability, so it costs what the largest does.
/// `None` if there is no such class, or if fewer than two others are left to balance.
pub(super) fn despite_stray_classes(classes: &[ClassSize]) -> Option<Costs> {
    let is_learnable = |class: &ClassSize| class.rows >= FEWEST_ROWS;
    let learnable = classes.iter().filter(|class| is_learnable(class)).count();
    let largest = classes.iter().map(|class| class.weight).fold(0.0, f64::max);
    let cost = |truth: usize, predicted: usize| {
        let class = &classes[truth];
        f64::from(truth != predicted)
            * if is_learnable(class) { largest / class.weight } else { 1.0 }
    };
    (2..classes.len()).contains(&learnable).then(|| Costs::from_fn(classes.len(), cost))
}
