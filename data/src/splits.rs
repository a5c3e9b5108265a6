//! Splits that come with a data set, as those of an OpenML task do.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// What a row does in one fold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    Neither = 0,
    Train = 1,
    Test = 2,
}

/// How many splits a data set comes with. A hold-out has one fold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[doc(hidden)]
pub struct SplitCount {
    pub repeats: u32,
    /// In each repeat.
    pub folds: u32,
}

/// The side of each row in each fold of each repeat. No fold has an empty side.
#[derive(Clone, Debug, PartialEq, Eq)]
#[doc(hidden)]
pub struct GivenSplits {
    count: SplitCount,
    /// By repeat, fold and row, the last varying fastest.
    sides: Arc<[Side]>,
}

impl GivenSplits {
    /// `None` unless `sides` has equally many rows for each fold, and some on both of its sides.
    pub(crate) fn new(count: SplitCount, sides: Vec<Side>) -> Option<Self> {
        let folds = (count.repeats as usize).checked_mul(count.folds as usize)?;
        let rows = sides.len().checked_div(folds).filter(|&rows| rows > 0)?;
        let has_both = |fold: &[Side]| fold.contains(&Side::Train) && fold.contains(&Side::Test);
        (rows * folds == sides.len() && sides.chunks(rows).all(has_both))
            .then(|| Self { count, sides: sides.into() })
    }

    pub fn count(&self) -> SplitCount {
        self.count
    }

    /// The training rows and the test rows of each fold of a repeat, ascending.
    pub fn folds(&self, repeat: u32) -> impl Iterator<Item = [Vec<usize>; 2]> {
        let folds = self.count.folds as usize;
        let of_repeat = self.sides.chunks(self.rows()).skip(repeat as usize * folds).take(folds);
        of_repeat.map(|sides| {
            [Side::Train, Side::Test]
                .map(|side| (0..sides.len()).filter(|&row| sides[row] == side).collect())
        })
    }

    pub(crate) fn rows(&self) -> usize {
        self.sides.len() / (self.count.repeats as usize * self.count.folds as usize)
    }

    pub(crate) fn sides(&self) -> &[Side] {
        &self.sides
    }

    /// The same splits of these rows alone, in this order. `None` if that empties a side.
    pub(crate) fn of_rows(&self, rows: &[usize]) -> Option<Self> {
        let picked = self.sides.chunks(self.rows()).flat_map(|sides| {
            rows.iter().map(|&row| sides.get(row).copied().unwrap_or(Side::Neither))
        });
        Self::new(self.count, picked.collect())
    }
}

impl std::fmt::Display for SplitCount {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match (self.repeats, self.folds) {
            (1, 1) => write!(f, "1 hold-out"),
            (repeats, 1) => write!(f, "{repeats} hold-outs"),
            (1, folds) => write!(f, "{folds} folds"),
            (repeats, folds) => write!(f, "{repeats} × {folds} folds"),
        }
    }
}
