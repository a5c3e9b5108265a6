//! Runs one task: make or take the data, split it, train, predict and score.
//!
//! This crate is for bakeoff's own use. The `bakeoff` crate is the interface for programs.
#![doc(hidden)]

mod bayes;
mod cache;
mod ensemble;
mod evaluate;
mod facts;
mod fitted;
mod inputs;
mod prepared;
mod python;
mod resampling;
mod runner;
mod running_measures;
mod stopwatch;
#[cfg(test)]
mod tests;

pub use cache::{DataCache, lock};
pub use ensemble::{MemberPredictions, Pooled};
pub use fitted::{FittedMember, MemberFacts, WholeFile};
pub use inputs::TaskFiles;
pub use prepared::partition;
pub use python::{MeasureFunction, ScoredFold};
pub use resampling::Resampling;
pub use runner::{NoOutcome, TaskRunner};
pub use running_measures::RunningMeasures;

/// The stack of a thread that runs tasks. Deep trees recurse.
pub const STACK_BYTES: usize = 16 << 20;
