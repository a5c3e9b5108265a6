//! Users' own measures. Their values are computed elsewhere; here they get a name and a place.

use std::collections::BTreeSet;
use std::sync::Mutex;

use super::{Definition, Direction, Formula, Measure};
use crate::crew::lock;

/// What they have in common.
pub(super) const ANY: Definition = Definition {
    name: "",
    label: "",
    direction: Direction::Higher,
    range: [f64::NEG_INFINITY, f64::INFINITY],
    formula: Formula::Python,
};

#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Own {
    pub(super) name: String,
    pub(super) direction: Direction,
}

#[doc(hidden)]
impl Measure {
    /// The most that a campaign can have of its own.
    pub const MOST_OWN: usize = 8;
    /// Above every [`Self::index`].
    pub const PLACES: usize = Self::COUNT + Self::MOST_OWN;

    /// The `number`th of a campaign's own measures, from 0. `None` past [`Self::MOST_OWN`].
    pub fn own(number: usize, name: &str, direction: Direction) -> Option<Self> {
        // Each is kept once and for good, so that a measure stays `Copy`.
        static KNOWN: Mutex<BTreeSet<&'static Own>> = Mutex::new(BTreeSet::new());
        let index = (number < Self::MOST_OWN).then_some((Self::COUNT + number) as u8)?;
        let mut known = lock(&KNOWN);
        let own = Own { name: name.to_owned(), direction };
        let own = known.get(&own).copied().unwrap_or_else(|| Box::leak(Box::new(own)));
        known.insert(own);
        Some(Self { index, own: Some(own) })
    }
}
