//! A run from its first task to its last.

use std::path::PathBuf;
use std::time::Duration;

use bakeoff_coordinator::{Coordinator, Snapshot};
use bakeoff_store::{Journal, StoreError};
use bakeoff_worker::WorkerError;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use super::{Deadline, GRACE, failure, off_thread};
use crate::{Control, Error, Event, Result, ensemble};

/// A run that has opened its database and its ports.
#[doc(hidden)]
pub struct Running {
    pub(super) coordinator: Coordinator,
    pub(super) database: PathBuf,
    /// The interpreter of the worker in this process, if there is such a worker.
    pub(super) python: Option<PathBuf>,
    pub(super) deadline: Option<Deadline>,
    /// If the campaign has ensembles to blend after the workers, how to open its database again.
    pub(super) ensemble_journal: Option<Journal>,
}

impl Running {
    pub fn snapshots(&self) -> watch::Receiver<Snapshot> {
        self.coordinator.snapshots()
    }

    /// Gives the last counts, once every task has a row or is spared, or the budget is spent.
    pub async fn finish(self, control: &mut Control<'_>) -> Result<Snapshot> {
        let Self { coordinator, database, python, deadline, ensemble_journal } = self;
        let (mut statuses, threads) = (coordinator.statuses(), control.threads);
        let own_worker = python.map(|python| bakeoff_worker::Options {
            threads,
            name: None,
            token: None,
            python: Some(python),
            give_up_after: Duration::MAX,
            grace: GRACE,
        });
        let stop = control.cancel.child_token();
        let alarm = deadline.map(|deadline| {
            let (stop, database) = (stop.clone(), database.clone());
            tokio::spawn(async move {
                deadline.reached(database, threads).await;
                stop.cancel();
            })
        });
        let observing = async {
            while statuses.changed().await.is_ok() {
                let status = statuses.borrow_and_update().clone();
                control.tell(Event::Progress(&status));
            }
        };
        let ((ended, worker_failure), ()) =
            tokio::join!(coordinate(coordinator, own_worker, &stop), observing);
        let is_out_of_time = stop.is_cancelled() && !control.cancel.is_cancelled();
        if let Some(alarm) = alarm {
            alarm.abort();
        }

        let mut last = statuses.borrow().clone();
        if let Some(journal) = ensemble_journal.filter(|_| ended.is_ok()) {
            let (path, cancel) = (database.clone(), control.cancel.clone());
            let blend = move || {
                let mut quiet = Control::new().threads(threads).cancel_on(cancel);
                ensemble::complete(&path, journal, &mut quiet)
            };
            let (done, failed) = off_thread(blend).await?;
            last.counts.done += done;
            last.counts.failed += failed;
        }
        let (pending, total) = (last.counts.pending(), last.counts.total);
        match (ended, worker_failure) {
            (Err(cause), _) => Err(failure(&database, cause, control, (pending, total))),
            (Ok(_), _) if pending == 0 || is_out_of_time => Ok(last.counts),
            _ if !last.waiting.is_empty() => Err(Error::NoWorkerCanRun(last.waiting)),
            (_, Some(cause)) => Err(cause.into()),
            (_, None) => Err(Error::Cancelled { pending, total }),
        }
    }
}

/// Runs the coordinator, and beside it the worker in this process if there is one, until the
/// campaign ends or `stop` is cancelled. Gives how each of them ended.
async fn coordinate(
    mut coordinator: Coordinator,
    own_worker: Option<bakeoff_worker::Options>,
    stop: &CancellationToken,
) -> (Result<Snapshot, StoreError>, Option<WorkerError>) {
    let own_worker = own_worker.map(|options| (coordinator.local_channel(), options));
    let stop_coordinator = CancellationToken::new();
    let working = async {
        match own_worker {
            Some((channel, options)) => {
                bakeoff_worker::work(channel, options, stop.clone()).await.err()
            }
            None => {
                stop.cancelled().await;
                None
            }
        }
    };
    let mut coordinating = std::pin::pin!(coordinator.run(stop_coordinator.clone()));
    // When stopped, our worker leaves first, so that what it has finished is committed.
    let worker_failure = tokio::select! {
        ended = &mut coordinating => return (ended, None),
        failure = working => failure,
    };
    if !matches!(worker_failure, Some(WorkerError::Start(_))) {
        // Other workers may still bring the campaign to its end.
        tokio::select! {
            ended = &mut coordinating => return (ended, worker_failure),
            () = stop.cancelled() => {}
        }
    }
    stop_coordinator.cancel();
    (coordinating.await, worker_failure)
}
