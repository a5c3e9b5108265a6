//! The bakeoff worker: connects, runs tasks and streams outcomes.

mod execute;

pub use execute::partition;
