//! What the page takes from the database: the ranking so far, and the causes of failure.
//!
//! This reads every row, so no request waits for it, and however many people watch, it takes a
//! fixed share of one thread. While nobody watches, it takes nothing.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use bakeoff_store::Reader;
use serde::Serialize;

use super::ShownRun;

/// A reading is followed by a rest this many times as long.
const REST: u32 = 50;
const CAUSES_SHOWN: u32 = 20;

#[derive(Serialize)]
pub(super) struct Findings {
    ranking: String,
    /// With their counts, earlier runs included.
    causes: Vec<(String, u32)>,
    /// How many tasks had finished when the reading began.
    finished: u64,
}

#[derive(Default)]
pub(super) struct Cache(Mutex<State>);

#[derive(Default)]
struct State {
    latest: Option<Arc<Findings>>,
    is_reading: bool,
    rests_until: Option<Instant>,
}

impl State {
    fn should_read(&self, now: Instant, finished: u64) -> bool {
        !self.is_reading
            && self.rests_until.is_none_or(|end| end <= now)
            && self.latest.as_ref().is_none_or(|latest| latest.finished != finished)
    }
}

impl Cache {
    /// Returns at once, and starts a new reading if one is due.
    pub(super) fn latest(self: &Arc<Self>, run: &Arc<ShownRun>) -> Option<Arc<Findings>> {
        let finished = {
            let counts = &run.statuses.borrow().counts;
            counts.done + counts.failed
        };
        let (mut state, started) = (self.lock(), Instant::now());
        if state.should_read(started, finished) {
            state.is_reading = true;
            let (cache, run) = (self.clone(), run.clone());
            tokio::task::spawn_blocking(move || {
                let (ranking, causes) = read(&run)
                    .unwrap_or_else(|error| (format!("Cannot read results: {error}"), Vec::new()));
                *cache.lock() = State {
                    latest: Some(Arc::new(Findings { ranking, causes, finished })),
                    is_reading: false,
                    rests_until: Some(Instant::now() + started.elapsed() * REST),
                };
            });
        }
        state.latest.clone()
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn read(run: &ShownRun) -> Result<(String, Vec<(String, u32)>), String> {
    let reader = Reader::open(&run.database).map_err(|error| error.to_string())?;
    let causes = reader.failures(CAUSES_SHOWN).map_err(|error| error.to_string())?;
    Ok(((run.rank)(reader)?, causes))
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn rows_are_read_again_only_after_the_rest_and_when_there_are_more() {
        let (now, second) = (Instant::now(), Duration::from_secs(1));
        assert!(State::default().should_read(now, 0));

        let findings = Findings { ranking: String::new(), causes: Vec::new(), finished: 7 };
        let latest = Some(Arc::new(findings));
        let state = State { latest, is_reading: false, rests_until: Some(now + second) };
        assert!(state.should_read(now + second, 8));
        assert!(!state.should_read(now, 8));
        assert!(!state.should_read(now + second, 7));
        assert!(!State { is_reading: true, ..state }.should_read(now + second, 8));
    }
}
