//! Rules that spare tasks: a sweep runs until it is decided, and a file's models climb a [`Ladder`].
//!
//! Each cell of a sweep is a [`Race`] of its models. Its repetitions go out in [`Rounds`], and after each
//! complete round the [`Interval`] of every pair says who is beaten. A race knows no tasks: it gives
//! each model a [`Quota`](crate::Quota), which the plan's [`Contest`](crate::Contest) turns into
//! tasks.

mod interval;
mod ladder;
mod race;
mod rounds;
mod rule;
#[cfg(test)]
mod simulation;
#[cfg(test)]
mod tests;

use bakeoff_learn::Measure;
use serde::{Deserialize, Serialize};

pub use interval::{Interval, Unseen, sequential_p};
pub use ladder::{Ladder, Rung};
pub use race::{CellState, Fate, Race, Standing};
pub(crate) use rounds::{FIRST_ROUND, Rounds};
pub use rule::Rule;

/// When a cell of a sweep has had enough repetitions: `[stop]` in a campaign file. It is no part of
/// a task's identity.
///
/// ```
/// use bakeoff_shared::learn::Measure;
/// use bakeoff_shared::{CampaignSpec, Stop, SweepSpec};
///
/// let spec = CampaignSpec::new("demo")
///     .sweep(SweepSpec::new("plain"))
///     .models(["nb", "logistic"])
///     .repetitions(600)
///     .stop(Stop::when_decided().metric(Measure::ROC_AUC).margin(0.02));
/// assert!(spec.to_toml()?.contains("until = \"decided\""));
/// # Ok::<(), bakeoff_shared::SpecError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Stop {
    /// What the models are compared by.
    pub metric: Measure,
    /// Models whose mean scores differ by less are practically the same.
    pub margin: f64,
}

impl Stop {
    /// A model stops once it is beaten, and a cell once one model is left or those left are within
    /// the margin. By default that is 0.01 of balanced accuracy.
    pub fn when_decided() -> Self {
        Self { metric: Measure::BALANCED_ACCURACY, margin: 0.01 }
    }

    #[must_use]
    pub fn metric(self, metric: Measure) -> Self {
        Self { metric, ..self }
    }

    #[must_use]
    pub fn margin(self, margin: f64) -> Self {
        Self { margin, ..self }
    }
}
