//! The worker: connects to a coordinator, runs its tasks, and streams the outcomes back. It keeps
//! nothing on disk.

mod client;
mod compat;
mod files;
mod machine;
mod pool;
mod reconnect;
mod session;

pub use client::{ConnectError, channel};
pub use compat::*;
pub use machine::allowed_threads;
pub use reconnect::{Exit, Options, WorkerError, work};
