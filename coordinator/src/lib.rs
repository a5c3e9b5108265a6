//! The coordinator: it hands a campaign's tasks to workers, and stores what they send back.
//!
//! ```text
//! connection ──Input──▶ driver ──Event──▶ scheduler
//!      ▲                 │  ▲ ◀─Command──
//!      └────messages─────┘  └──▶ writer ──▶ store
//! ```

mod compat;
mod connection;
mod driver;
mod gate;
mod listener;
mod page;
mod peers;
mod run;
mod scheduler;
mod service;
mod status;
mod tasks;
mod tracker;
mod writer;

pub use compat::*;
pub use listener::{ListenError, Listener};
pub use page::{ShownRun, StatusPage};
pub use run::{Coordinator, Options};
pub use status::{Failure, RunStatus, RunningTask, Snapshot, WaitReason, WaitingModel, WorkerView};
