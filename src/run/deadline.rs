//! When a run that has a budget must end.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::{GRACE, off_thread};
use crate::fit;

const SHORTEST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);

pub(super) struct Deadline {
    pub(super) at: Instant,
    /// Whether the run ends once what is left is only enough to choose and refit.
    pub(super) leaves_time_to_fit: bool,
}

impl Deadline {
    /// Returns when the run into `database` is to end. A refit would have so many `threads`.
    pub(super) async fn reached(self, database: PathBuf, threads: NonZeroUsize) {
        if !self.leaves_time_to_fit {
            return tokio::time::sleep_until(self.at.into()).await;
        }
        let left = || self.at.saturating_duration_since(Instant::now());
        let whole = left();
        loop {
            let database = database.clone();
            let needed = off_thread(move || fit::time_to_fit(&database, whole, threads)).await;
            let spare = left().saturating_sub(needed.unwrap_or_default() + GRACE / 2);
            if needed.is_some() && spare.is_zero() {
                return;
            }
            // What is needed grows as dearer models finish, so it is asked for again well in time.
            tokio::time::sleep((spare / 10).clamp(SHORTEST_PAUSE, LONGEST_PAUSE)).await;
        }
    }
}
