//! One feature for each of a column's most frequent categories. Any other is all zeros, and a
//! missing one counts as the most frequent.

use super::{CategoryCounts, CategoryEncoding, Fit, Preprocessing, Step};

pub(crate) const STEP: Step = Step::new(
    "one_hot",
    "A feature of 0 or 1 for each of a column's 32 most frequent categories",
    Fit::Encode(fit),
)
.online();

pub(super) fn fit(column: &CategoryCounts) -> Box<dyn CategoryEncoding> {
    let mut kept = column.by_frequency();
    kept.truncate(Preprocessing::MAX_CATEGORIES);
    Box::new(OneHot { kept })
}

struct OneHot {
    /// The most frequent first.
    kept: Vec<usize>,
}

impl CategoryEncoding for OneHot {
    fn width(&self) -> usize {
        self.kept.len().max(1)
    }

    fn encode(&self, category: Option<usize>, features: &mut Vec<f64>) {
        indicate(&self.kept, self.width(), category.or(self.kept.first().copied()), features);
    }
}

/// Appends `width` features, of which the one at `category`'s place in `order` is 1.
pub(super) fn indicate(
    order: &[usize],
    width: usize,
    category: Option<usize>,
    features: &mut Vec<f64>,
) {
    let is_at = |place| category.is_some() && order.get(place) == category.as_ref();
    features.extend((0..width).map(|place| f64::from(is_at(place))));
}
