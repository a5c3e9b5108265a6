//! After how many repetitions a cell is looked at.

use std::ops::Range;

pub(crate) const FIRST_ROUND: u32 = 10;
const SHORTEST: u32 = 5;

/// Each round adds a quarter, so a model runs little longer than it must, and the number of times
/// that a cell waits for its slowest task grows only with the logarithm of the ceiling. The ceiling
/// cuts the last round short and moves no other, so raising it repeats the earlier decisions.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Rounds {
    pub(crate) ceiling: u32,
}

impl Rounds {
    /// The repetitions of each round.
    pub(crate) fn iter(self) -> impl Iterator<Item = Range<u32>> {
        let after = move |&Range { end, .. }: &Range<u32>| {
            let next = end.saturating_add(SHORTEST.max(end / 4));
            (end < self.ceiling).then(|| end..next.min(self.ceiling))
        };
        std::iter::successors(Some(0..FIRST_ROUND.min(self.ceiling)), after)
    }
}
