//! What the scheduler is told, and what it asks for. `R` is a result.

use std::time::Duration;

use super::{Barred, Blame, ModelId, Turn, WorkerId};

#[derive(Debug)]
pub(crate) enum Event<R> {
    Joined {
        worker: WorkerId,
        threads: usize,
        barred: Barred,
        running: Vec<Turn>,
    },
    Heard {
        worker: WorkerId,
    },
    Reported {
        worker: WorkerId,
        sequence: u64,
        results: Vec<Report<R>>,
    },
    /// The worker cannot run this model, and has dropped its tasks.
    Declined {
        worker: WorkerId,
        model: ModelId,
        cause: String,
    },
    /// The worker announced its exit, and keeps only what it is running.
    Leaving {
        worker: WorkerId,
        running: Vec<Turn>,
    },
    Disconnected {
        worker: WorkerId,
    },
    /// The store has made a `Commit` or a `Condemn` durable.
    Committed(Receipt),
    /// The answer to a `Judge`.
    Judged {
        released: Vec<Turn>,
    },
    Tick,
}

#[derive(Clone, Debug)]
pub(crate) struct Report<R> {
    pub(crate) task: Turn,
    pub(crate) busy: Duration,
    /// Timeouts included.
    pub(crate) is_failure: bool,
    pub(crate) result: R,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Receipt {
    /// The worker to acknowledge, and its sequence number.
    pub(super) sender: Option<(WorkerId, u64)>,
    pub(super) tasks: usize,
}

#[derive(Debug, PartialEq)]
pub(crate) enum Command<R> {
    Assign {
        worker: WorkerId,
        tasks: Vec<Turn>,
    },
    Cancel {
        worker: WorkerId,
        tasks: Vec<Turn>,
    },
    /// Store the `fresh` results, and compare the `repeats` with those that came first.
    Commit {
        receipt: Receipt,
        fresh: Vec<R>,
        repeats: Vec<R>,
    },
    /// Store a failure for a task that has used up its strikes.
    Condemn {
        receipt: Receipt,
        task: Turn,
    },
    /// Once the commits before this are made, decide what follows the round that `task` completed.
    Judge {
        task: Turn,
    },
    Acknowledge {
        worker: WorkerId,
        sequence: u64,
    },
    /// Hang up on a silent worker.
    Expel {
        worker: WorkerId,
    },
    /// Tell the user that this worker gets no more of this model.
    SetAside {
        worker: WorkerId,
        model: ModelId,
    },
    /// Store this, so that strikes outlive the coordinator.
    Remember(Blame),
}
