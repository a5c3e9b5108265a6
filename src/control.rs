//! A caller's hold on long work.

use std::num::NonZeroUsize;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use bakeoff_coordinator::RunStatus;
use bakeoff_shared::data::Summary;
use bakeoff_shared::learn::{Cancel, Context, IdleThreads};
use tokio_util::sync::CancellationToken;

use crate::{Error, Result};

/// How long a wait lasts before it asks whether to go on.
pub(crate) const POLL: Duration = Duration::from_millis(50);

/// How many threads long work may use, who hears of its progress, and how to stop it.
///
/// ```
/// use bakeoff::{CancellationToken, Control, Event};
///
/// let cancel = CancellationToken::new();
/// let control = Control::new().cancel_on(cancel.clone()).observe(|event| {
///     if let Event::Progress(status) = event
///         && status.counts.failed > 10
///     {
///         cancel.cancel();
///     }
/// });
/// ```
pub struct Control<'a> {
    pub(crate) threads: NonZeroUsize,
    pub(crate) cancel: CancellationToken,
    pub(crate) observer: Box<dyn FnMut(Event) + 'a>,
}

/// What an observer hears. It is called on the thread that is waiting, and should return quickly.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// Bytes of public data sets have arrived. The total grows as further downloads begin.
    Downloading { done: u64, total: u64 },
    /// One of a campaign's `files` has been read.
    Read { name: &'a str, summary: &'a Summary, files: usize },
    /// A run has opened its database.
    Started(Resumption),
    /// About five times a second during a run.
    Progress(&'a RunStatus),
    /// Tasks are being run again, for predictions that were not stored or to verify them. The first
    /// such event has `done` at 0, and the last at `total`.
    Recomputing { done: u64, total: u64 },
    /// Something that could make the results mislead, in a sentence or two.
    Warning(&'a str),
}

/// What a run found in its database, in tasks.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Resumption {
    pub total: u64,
    /// Finished before, and not to be run again.
    pub kept: u64,
    /// Failed before, and to be run again.
    pub retried: u64,
    /// Made needless by `[stop]`, so far.
    pub spared: u64,
    /// Where the database held another campaign: how many of its rows this one does not name, or
    /// spares.
    pub set_aside: Option<u64>,
}

impl<'a> Control<'a> {
    /// Every CPU that the process may use, no observer, and no way to cancel.
    pub fn new() -> Self {
        let threads = bakeoff_worker::allowed_threads();
        Self { threads, cancel: CancellationToken::new(), observer: Box::new(|_| {}) }
    }

    #[must_use]
    pub fn threads(self, threads: NonZeroUsize) -> Self {
        Self { threads, ..self }
    }

    /// The work ends with [`Error::Cancelled`](crate::Error::Cancelled) soon after `cancel` is
    /// cancelled, from any thread.
    #[must_use]
    pub fn cancel_on(self, cancel: CancellationToken) -> Self {
        Self { cancel, ..self }
    }

    #[must_use]
    pub fn observe(self, observer: impl FnMut(Event) + 'a) -> Self {
        Self { observer: Box::new(observer), ..self }
    }

    pub(crate) fn tell(&mut self, event: Event) {
        (self.observer)(event);
    }

    /// Runs `job` as a worker would run a task: on a deep stack, with our other threads to borrow,
    /// and hearing of a cancellation.
    pub(crate) fn work<T: Send>(&self, job: impl FnOnce(&Context) -> T + Send) -> Result<T> {
        let (cancel, idle) = (Cancel::default(), IdleThreads::new(self.threads.get() - 1));
        let context = &Context::new(cancel.clone(), None, idle).eager();
        let pass_on_cancellation = || {
            if self.cancel.is_cancelled() {
                cancel.cancel();
            }
        };
        pass_on_cancellation();
        std::thread::scope(|scope| {
            let (alive, ended) = mpsc::channel::<()>();
            let thread = deep_thread().spawn_scoped(scope, move || {
                let _alive = alive;
                job(context)
            });
            let thread = thread.map_err(Error::System)?;
            while ended.recv_timeout(POLL) == Err(RecvTimeoutError::Timeout) {
                pass_on_cancellation();
            }
            Ok(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        })
    }
}

impl Default for Control<'_> {
    fn default() -> Self {
        Self::new()
    }
}

/// A thread with the stack that a worker gives a task.
pub(crate) fn deep_thread() -> std::thread::Builder {
    std::thread::Builder::new().stack_size(bakeoff_execute::STACK_BYTES)
}
