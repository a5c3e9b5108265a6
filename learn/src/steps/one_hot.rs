//! One feature for each of a column's most frequent categories. Any other is all zeros, and a
//! missing one counts as the most frequent.

use super::columns::CategoricalColumn;
use super::encoding::{Category, Encoding, FittedEncoding};
use super::{Fit, Preprocessing, Step};
use crate::{Result, stored};

pub(crate) const STEP: Step = Step::new(
    "one_hot",
    "A feature of 0 or 1 for each of a column's 32 most frequent categories",
    Fit::Encode(fit),
)
.online();

pub(super) fn fit(column: &CategoricalColumn) -> Result<FittedEncoding<Category>> {
    let mut kept = column.counts.by_frequency();
    kept.truncate(Preprocessing::MAX_CATEGORIES);
    Ok(FittedEncoding::new(OneHot { kept }))
}

struct OneHot {
    /// The most frequent first.
    kept: Vec<usize>,
}

impl Encoding<Category> for OneHot {
    fn width(&self) -> usize {
        self.kept.len().max(1)
    }

    fn encode(&self, category: &Category, features: &mut Vec<f64>) {
        indicate(&self.kept, self.width(), category.or(self.kept.first().copied()), features);
    }

    fn stored(&self) -> stored::Encoding {
        stored::Encoding::OneHot(self.kept.clone())
    }
}

pub(super) fn load(kept: Vec<usize>) -> Box<dyn Encoding<Category>> {
    Box::new(OneHot { kept })
}

/// Appends `width` features, of which the one at `category`'s place in `order` is 1.
pub(super) fn indicate(order: &[usize], width: usize, category: Category, features: &mut Vec<f64>) {
    let is_at = |place| category.is_some() && order.get(place) == category.as_ref();
    features.extend((0..width).map(|place| f64::from(is_at(place))));
}
