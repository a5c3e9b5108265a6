//! The one thread that writes. Whatever queues up during a commit shares the next one.

use bakeoff_store::{Store, StoreError, Tally, Write};
use tokio::sync::mpsc;
use tokio::task::JoinHandle;

const QUEUE: usize = 1024;

/// `T` is what to do once a write, and all before it, are durable.
pub(crate) struct Writer<T> {
    writes: mpsc::Sender<(Option<Write>, T)>,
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
                let (writes, steps): (Vec<Option<_>>, Vec<_>) = queued.drain(..).unzip();
                let writes: Vec<_> = writes.into_iter().flatten().collect();
                if announce.send((store.commit(&writes)?, steps)).is_err() {
                    break;
                }
            }
            Ok(())
        });
        Self { writes, commits, thread }
    }

    /// Waits while the queue is full. After a failed commit it does nothing, and `finish` says why.
    pub(crate) async fn write(&self, write: Option<Write>, step: T) {
        let _ = self.writes.send((write, step)).await;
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
