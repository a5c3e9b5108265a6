//! The one thread that writes. Whatever queues up during a commit shares the next one.

use tokio::sync::mpsc;
use tokio::task::JoinHandle;

use crate::store::{Store, StoreError, Tally, Write};

const QUEUE: usize = 1024;

/// `T` is what to do once a write is durable.
pub(crate) struct Writer<T> {
    writes: mpsc::Sender<(Write, T)>,
    commits: mpsc::UnboundedReceiver<(Tally, Vec<T>)>,
    thread: JoinHandle<Result<(), StoreError>>,
}

impl<T: Send + 'static> Writer<T> {
    pub(crate) fn spawn(mut store: Store) -> Self {
        let (writes, mut queue) = mpsc::channel(QUEUE);
        let (announce, commits) = mpsc::unbounded_channel();
        let thread = tokio::task::spawn_blocking(move || {
            let mut queued = Vec::new();
            while queue.blocking_recv_many(&mut queued, QUEUE) > 0 {
                let (writes, sequels): (Vec<_>, Vec<_>) = queued.drain(..).unzip();
                if announce.send((store.commit(&writes)?, sequels)).is_err() {
                    break;
                }
            }
            Ok(())
        });
        Self { writes, commits, thread }
    }

    /// Waits while the queue is full. After a failed commit it does nothing, and `finish` says why.
    pub(crate) async fn write(&self, write: Write, sequel: T) {
        let _ = self.writes.send((write, sequel)).await;
    }

    /// The next commit, or `None` once one has failed.
    pub(crate) async fn committed(&mut self) -> Option<(Tally, Vec<T>)> {
        self.commits.recv().await
    }

    /// Commits what is queued, closes the store, and returns the commits not yet seen.
    pub(crate) async fn finish(self) -> Result<Vec<Tally>, StoreError> {
        let Self { writes, mut commits, thread } = self;
        drop(writes);
        thread.await.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()))?;
        Ok(std::iter::from_fn(|| commits.try_recv().ok()).map(|(tally, _)| tally).collect())
    }
}
