//! The bakeoff worker: connects, runs tasks and streams outcomes.

mod execute;
mod python;

pub use execute::partition;
