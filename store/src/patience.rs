//! Waiting for another program to let go of the database: aloud, and not for ever.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::Result;

/// How long SQLite waits before it hands the decision back to us.
pub(crate) const ATTEMPT: Duration = Duration::from_millis(500);
/// With a rollback journal, a commit waits for a whole report or export to finish reading.
pub(crate) const DURING_A_RUN: Duration = Duration::from_secs(600);
pub(crate) const AT_THE_START: Duration = Duration::from_secs(30);

/// Says whether the user has asked to stop.
pub(crate) type ShouldStop = Arc<dyn Fn() -> bool + Send + Sync>;

#[derive(Clone)]
pub(crate) struct Patience {
    path: PathBuf,
    should_stop: ShouldStop,
}

impl Patience {
    pub(crate) fn new(path: &Path, should_stop: ShouldStop) -> Self {
        Self { path: path.to_owned(), should_stop }
    }

    /// Repeats `attempt`, which changes nothing if it fails, while the database is busy.
    pub(crate) fn retry<T>(
        &self,
        limit: Duration,
        mut attempt: impl FnMut() -> Result<T>,
    ) -> Result<T> {
        let (started, mut has_spoken) = (Instant::now(), false);
        loop {
            match attempt() {
                Err(error)
                    if error.is_busy() && started.elapsed() < limit && !(self.should_stop)() => {}
                ended => return ended,
            }
            if !std::mem::replace(&mut has_spoken, true) {
                tracing::warn!(
                    "waiting up to {} s for {}, which another program is using; close any open \
                     cursor or transaction on it",
                    limit.as_secs(),
                    self.path.display(),
                );
            }
            // SQLite does not wait at all where that could deadlock.
            std::thread::sleep(ATTEMPT / 10);
        }
    }
}

#[cfg(test)]
mod tests {
    use rusqlite::Connection;

    use super::*;

    #[test]
    fn a_wait_ends_at_its_limit_and_names_the_remedy() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("held.db");
        let [holder, waiter] = [(); 2].map(|()| Connection::open(&path).unwrap());
        holder.execute_batch("BEGIN EXCLUSIVE").unwrap();
        waiter.busy_timeout(Duration::ZERO).unwrap();
        let attempt = || Ok(waiter.execute_batch("BEGIN EXCLUSIVE")?);
        let error =
            Patience::new(&path, Arc::new(|| false)).retry(ATTEMPT / 5, attempt).unwrap_err();
        let message = error.in_file(&path).to_string();
        assert!(
            message.contains("held.db") && message.contains("close any open cursor"),
            "{message}"
        );
    }
}
