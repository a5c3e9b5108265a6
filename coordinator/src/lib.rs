//! The coordinator: it hands a campaign's tasks to workers, and stores what they send back.
//!
//! ```text
//! service ──Input──▶ driver ──Event──▶ scheduler
//!    ▲                │  ▲ ◀─Command──
//!    └────messages────┘  └──▶ writer ──▶ store
//! ```

mod driver;
mod listener;
mod page;
mod run;
mod scheduler;
mod service;
mod snapshot;
mod store;
mod writer;

pub use listener::{ListenError, Listener};
pub use page::{StatusPage, Watched};
pub use run::{Coordinator, Options};
pub use snapshot::{Failure, Snapshot, WorkerView};
pub use store::{
    Adopted, Cell, ColumnType, Journal, Progress, RESULT_COLUMNS, Reader, Sample, Store,
    StoreError, StoredTask, is_database, merge,
};
