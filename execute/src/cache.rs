//! The data sets that a worker's threads are at, each prepared once.

use std::collections::HashMap;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Duration;

use bakeoff_learn::{Error, Result};
use bakeoff_shared::{ContentHash, DatasetId, Evaluation, Origin, Phase, TaskSpec};

use crate::Resampling;
use crate::facts::{self, Overlap};
use crate::inputs::TaskFiles;
use crate::prepared::PreparedData;
use crate::runner::Watch;

/// How long a thread waits for another's work before it asks whether to go on.
const POLL: Duration = Duration::from_millis(50);

/// Shared by the threads of one worker. It holds data and facts, and nothing that was fitted.
#[derive(Default)]
pub struct DataCache {
    /// A data set lives for as long as some thread's latest task was on it.
    datasets: Mutex<Vec<Weak<Slot>>>,
    /// A file's overlap is the same in every repetition.
    overlaps: Mutex<HashMap<ScaledFile, Arc<Once<Overlap>>>>,
}

/// A file, and whether it is standardised.
type ScaledFile = (ContentHash, bool);

pub(crate) struct Slot {
    key: Key,
    data: Once<Arc<PreparedData>>,
}

#[derive(PartialEq)]
struct Key {
    dataset: DatasetId,
    origin: Origin,
    evaluation: Evaluation,
    bayes_error: bool,
    resampling: Resampling,
}

impl DataCache {
    /// `latest` is the calling thread's hold on its data set.
    pub(crate) fn get(
        &self,
        latest: &mut Option<Arc<Slot>>,
        task: &TaskSpec,
        files: &TaskFiles,
        watch: Watch,
    ) -> Result<Arc<PreparedData>> {
        let &TaskSpec { dataset, origin, evaluation, keep, .. } = task;
        let key = Key {
            dataset,
            origin,
            evaluation,
            bayes_error: keep.bayes_error,
            resampling: files.resampling(task),
        };
        latest.take_if(|slot| slot.key != key);
        let slot = latest.get_or_insert_with(|| self.slot(key));
        slot.data.get_or_make(watch, || self.prepare(task, files, watch).map(Arc::new))
    }

    fn slot(&self, key: Key) -> Arc<Slot> {
        let mut slots = lock(&self.datasets);
        slots.retain(|slot| slot.strong_count() > 0);
        let known = slots.iter().filter_map(Weak::upgrade).find(|slot| slot.key == key);
        known.unwrap_or_else(|| {
            let slot = Arc::new(Slot { key, data: Once::default() });
            slots.push(Arc::downgrade(&slot));
            slot
        })
    }

    fn prepare(&self, task: &TaskSpec, files: &TaskFiles, watch: Watch) -> Result<PreparedData> {
        let mut data = PreparedData::new(
            task.dataset,
            &task.origin,
            &task.evaluation,
            &files.resampling(task),
            files.clone(),
        )?;
        if task.evaluation.overlap {
            watch.enter(Phase::Overlap);
            let measure = || facts::overlap(&data, &task.origin, watch);
            let overlap = match task.origin {
                Origin::Generated(_) => measure()?,
                Origin::File { content, scale } => {
                    let once = lock(&self.overlaps).entry((content, scale)).or_default().clone();
                    once.get_or_make(watch, measure)?
                }
            };
            (data.facts.r_value, data.fact_times.overlap) =
                (overlap.r_value, Some(overlap.seconds));
        }
        if task.keep.bayes_error {
            facts::add_bayes_rule(&mut data, watch)?;
        }
        Ok(data)
    }
}

/// A value that one thread makes while the others wait. If that thread fails or is cancelled, the
/// next one takes over.
struct Once<T> {
    state: Mutex<Making<T>>,
    changed: Condvar,
}

enum Making<T> {
    NotBegun,
    UnderWay { is_awaited: bool },
    Done(T),
}

impl<T> Default for Once<T> {
    fn default() -> Self {
        Self { state: Mutex::new(Making::NotBegun), changed: Condvar::new() }
    }
}

impl<T: Clone> Once<T> {
    fn get_or_make(&self, watch: Watch, make: impl FnOnce() -> Result<T>) -> Result<T> {
        let mut state = lock(&self.state);
        loop {
            match &mut *state {
                Making::Done(value) => return Ok(value.clone()),
                Making::NotBegun => break,
                Making::UnderWay { .. } if watch.is_cancelled() => return Err(Error::Cancelled),
                Making::UnderWay { is_awaited } => {
                    *is_awaited = true;
                    let woken = self.changed.wait_timeout(state, POLL);
                    state = woken.unwrap_or_else(PoisonError::into_inner).0;
                }
            }
        }
        *state = Making::UnderWay { is_awaited: false };
        drop(state);
        let mut attempt = Attempt { once: self, made: None };
        make().inspect(|value| attempt.made = Some(value.clone()))
    }
}

/// One thread's try at making the value. Dropping it ends the others' wait, even after a panic.
struct Attempt<'a, T> {
    once: &'a Once<T>,
    made: Option<T>,
}

impl<T> Drop for Attempt<'_, T> {
    fn drop(&mut self) {
        let after = self.made.take().map_or(Making::NotBegun, Making::Done);
        let before = std::mem::replace(&mut *lock(&self.once.state), after);
        // Waking nobody is still a system call, which shows on tiny tasks.
        if matches!(before, Making::UnderWay { is_awaited: true }) {
            self.once.changed.notify_all();
        }
    }
}

/// Ignores poisoning, since a panic in a task is an outcome and leaves nothing half made.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
