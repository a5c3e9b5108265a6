//! The bakeoff worker: connects, runs tasks and streams outcomes.
