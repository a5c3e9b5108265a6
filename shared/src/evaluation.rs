//! How models are tested: the campaign's `[evaluation]` table.

use bakeoff_learn::named;
use serde::{Deserialize, Serialize};

named! {
    /// How rows are divided between training and testing.
    pub enum Protocol {
        Holdout = "holdout",
        Kfold = "kfold",
        TimeOrdered = "time_ordered",
        Prequential = "prequential",
    }
}

impl Protocol {
    /// Whether rows are taken in their order, never shuffled.
    pub fn is_ordered(self) -> bool {
        matches!(self, Self::TimeOrdered | Self::Prequential)
    }
}

/// How every model is tested. The defaults are frozen: a task's identity leaves them out.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Evaluation {
    pub protocol: Protocol,
    pub test_fraction: f64,
    pub folds: usize,
    pub stratify: bool,
    pub overlap: bool,
    /// Trains on all the generated rows, and tests on a fresh sample of this size.
    pub test_points: Option<usize>,
    pub importance: bool,
}

impl Default for Evaluation {
    fn default() -> Self {
        Self {
            protocol: Protocol::Holdout,
            test_fraction: 0.25,
            folds: 5,
            stratify: false,
            overlap: true,
            test_points: None,
            importance: false,
        }
    }
}

impl Evaluation {
    /// The keys of the settings that were changed, though the protocol does not read them.
    #[doc(hidden)]
    pub fn unused_settings(self) -> impl Iterator<Item = &'static str> {
        let used = self.without_unused_settings();
        let changed = [
            ("test_fraction", used.test_fraction != self.test_fraction),
            ("folds", used.folds != self.folds),
            ("stratify", used.stratify != self.stratify),
        ];
        changed.into_iter().filter(|&(_, is_unused)| is_unused).map(|(key, _)| key)
    }

    /// For a file that comes with this many folds in each repeat, if it does. The campaign's way to
    /// split is then left out, so that it cannot tell two tasks apart.
    #[doc(hidden)]
    #[must_use]
    pub fn with_given_folds(self, folds: Option<u32>) -> Self {
        let Self { overlap, importance, .. } = self;
        let hold_out = Self { overlap, importance, ..Self::default() };
        match folds {
            None => self,
            Some(1) => hold_out,
            Some(folds) => Self { protocol: Protocol::Kfold, folds: folds as usize, ..hold_out },
        }
    }

    /// With the settings that the protocol does not read put back to their defaults, so that they
    /// cannot tell two tasks apart.
    pub(crate) fn without_unused_settings(self) -> Self {
        let default = Self::default();
        let splits = self.test_points.is_none();
        let holds_out =
            splits && matches!(self.protocol, Protocol::Holdout | Protocol::TimeOrdered);
        Self {
            test_fraction: if holds_out { self.test_fraction } else { default.test_fraction },
            folds: if self.protocol == Protocol::Kfold { self.folds } else { default.folds },
            stratify: self.stratify && splits && !self.protocol.is_ordered(),
            ..self
        }
    }
}
