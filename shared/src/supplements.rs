//! Which part of a file's [`Supplement`] each model gets.

use bakeoff_data::{SplitCount, Supplement};
use bakeoff_learn::PipelineSpec;
use serde::{Deserialize, Serialize};

use crate::ContentHash;

/// What a campaign remembers of a file's supplement. That is stored whole, and again without its
/// columns, so that dates and text change the id of no task that ignores them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[doc(hidden)]
pub struct SupplementInfo {
    /// Of the weights, the test rows and the given splits, if there are any.
    pub common: Option<ContentHash>,
    pub is_weighted: bool,
    pub test_rows: Option<usize>,
    pub splits: Option<SplitCount>,
    /// Of the whole, if it has columns.
    whole: Option<ContentHash>,
    has_dates: bool,
    has_text: bool,
}

impl SupplementInfo {
    pub fn of(supplement: &Supplement) -> Self {
        let [common, whole] = stored_forms(supplement).map(|bytes| Some(ContentHash::of(&bytes?)));
        Self {
            common,
            is_weighted: supplement.weights.is_some(),
            test_rows: supplement.test_rows,
            splits: supplement.splits.as_ref().map(|splits| splits.count()),
            whole,
            has_dates: !supplement.dates.is_empty(),
            has_text: !supplement.texts.is_empty(),
        }
    }

    /// Of all that is stored of it, if anything is.
    pub fn hash(&self) -> Option<ContentHash> {
        self.whole.or(self.common)
    }

    pub fn given_folds(&self) -> Option<u32> {
        self.splits.map(|count| count.folds)
    }

    pub(crate) fn used_by(&self, pipeline: &PipelineSpec) -> Option<ContentHash> {
        let uses_columns =
            self.has_dates && pipeline.uses_dates() || self.has_text && pipeline.uses_text();
        if uses_columns { self.whole } else { self.common }
    }

    /// A database of the first release has no dates or text, which is no sign of another file.
    pub(crate) fn contradicts(&self, other: &Self) -> bool {
        self.common != other.common || self.whole.zip(other.whole).is_some_and(|(a, b)| a != b)
    }
}

/// The bytes of the common part and of the whole, where each is needed.
pub(crate) fn stored_forms(supplement: &Supplement) -> [Option<Vec<u8>>; 2] {
    let common = supplement.without_columns();
    [
        (!common.is_empty()).then(|| common.to_bytes()),
        supplement.has_columns().then(|| supplement.to_bytes()),
    ]
}
