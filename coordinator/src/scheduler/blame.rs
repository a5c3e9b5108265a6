//! Which tasks may have killed a worker.
//!
//! Most losses are no task's fault, so tasks that are lost once just run again, side by side. Those
//! that are lost again become suspects, and run alone. A task that is lost alone gets a strike. A
//! worker that comes back takes back the suspicion that it caused.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use roaring::RoaringBitmap;
use serde::{Deserialize, Serialize};

use super::{Turn, WorkerId};

/// A task fails once it has been lost alone this many times.
pub(crate) const STRIKES: usize = 3;
/// A worker can hold thousands of tiny tasks, and one at a time they would take minutes. Past this
/// many (or two per thread), the rest of a lost batch become suspects only if they are lost a third time.
const FRONT: usize = 64;

/// This is stored as JSON, so a new field needs a default.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Blame {
    suspects: BTreeMap<Turn, Suspect>,
    lost_once: BTreeSet<Turn>,
    #[serde(default)]
    lost_twice: BTreeSet<Turn>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Suspect {
    lost_with: Vec<WorkerId>,
    strikes: Vec<WorkerId>,
    #[serde(skip)]
    last_strike: Duration,
}

impl Blame {
    pub(crate) fn from_json(json: &[u8]) -> serde_json::Result<Self> {
        serde_json::from_slice(json)
    }

    pub(crate) fn to_json(&self) -> Vec<u8> {
        serde_json::to_vec(self).expect("its keys are numbers")
    }

    /// Records the loss of a worker that held `tasks`, in the order in which it would run them.
    pub(crate) fn lose(&mut self, worker: WorkerId, threads: usize, tasks: &[Turn], now: Duration) {
        for (rank, &task) in tasks.iter().enumerate() {
            let was_lost_before = !self.lost_once.insert(task);
            let is_in_front = rank < FRONT.max(2 * threads);
            if tasks.len() == 1
                || (was_lost_before && (is_in_front || !self.lost_twice.insert(task)))
            {
                let suspect = self.suspects.entry(task).or_default();
                suspect.lost_with.push(worker);
                if tasks.len() == 1 {
                    suspect.strikes.push(worker);
                    suspect.last_strike = now;
                }
            }
        }
    }

    /// Takes back what this worker's loss caused, and returns the tasks concerned.
    pub(super) fn pardon(&mut self, worker: WorkerId) -> Vec<Turn> {
        let mut pardoned = Vec::new();
        self.suspects.retain(|&task, suspect| {
            if suspect.lost_with.contains(&worker) {
                suspect.lost_with.retain(|&other| other != worker);
                suspect.strikes.retain(|&other| other != worker);
                pardoned.push(task);
            }
            !suspect.lost_with.is_empty()
        });
        pardoned
    }

    pub(super) fn forget(&mut self, task: Turn) {
        self.suspects.remove(&task);
        self.lost_once.remove(&task);
        self.lost_twice.remove(&task);
    }

    pub(crate) fn retain(&mut self, unfinished: &RoaringBitmap) {
        self.suspects.retain(|&task, _| unfinished.contains(task));
        self.lost_once.retain(|&task| unfinished.contains(task));
        self.lost_twice.retain(|&task| unfinished.contains(task));
    }

    pub(super) fn suspects(&self) -> impl Iterator<Item = Turn> {
        self.suspects.keys().copied()
    }

    pub(super) fn is_suspect(&self, task: Turn) -> bool {
        self.suspects.contains_key(&task)
    }

    pub(super) fn strikes(&self, task: Turn) -> usize {
        self.suspects.get(&task).map_or(0, |suspect| suspect.strikes.len())
    }

    /// The tasks whose last allowed strike is at least `age` old.
    pub(super) fn struck_out(&self, now: Duration, age: Duration) -> Vec<Turn> {
        let is_out = |suspect: &Suspect| {
            suspect.strikes.len() >= STRIKES && now >= suspect.last_strike + age
        };
        self.suspects.iter().filter(|(_, suspect)| is_out(suspect)).map(|(&task, _)| task).collect()
    }
}
