//! The connected workers and the tasks that each holds.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::time::Duration;

use super::{Barred, ModelId, Obstacle, Turn, WorkerId};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Mode {
    Open,
    /// Runs one suspect, and gets nothing else meanwhile.
    Isolating,
    Leaving,
}

pub(super) struct Worker {
    pub(super) threads: usize,
    pub(super) barred: Barred,
    pub(super) mode: Mode,
    pub(super) last_heard: Duration,
    /// Each leased task, with its weight.
    pub(super) tasks: BTreeMap<Turn, Duration>,
    /// The sum of the leases' weights.
    pub(super) load: Duration,
}

/// The workers that hold one task.
#[derive(Clone, Copy, Default)]
pub(super) struct Holders {
    pub(super) count: usize,
    /// When the latest of them got it.
    pub(super) since: Duration,
}

#[derive(Default)]
pub(super) struct Leases {
    workers: BTreeMap<WorkerId, Worker>,
    holders: BTreeMap<Turn, Holders>,
    threads: usize,
}

impl Leases {
    /// Returns the tasks of this worker's previous connection, if that was still thought alive.
    pub(super) fn join(&mut self, id: WorkerId, threads: usize, now: Duration) -> Vec<Turn> {
        let previous = self.remove(id);
        let (barred, tasks, load) = Default::default();
        self.workers
            .insert(id, Worker { threads, barred, mode: Mode::Open, last_heard: now, tasks, load });
        self.threads += threads;
        previous.map(|worker| worker.tasks.into_keys().collect()).unwrap_or_default()
    }

    pub(super) fn remove(&mut self, id: WorkerId) -> Option<Worker> {
        let worker = self.workers.remove(&id)?;
        self.threads -= worker.threads;
        for &task in worker.tasks.keys() {
            self.drop_holder(task);
        }
        Some(worker)
    }

    pub(super) fn heard(&mut self, id: WorkerId, now: Duration) {
        self.workers.entry(id).and_modify(|worker| worker.last_heard = now);
    }

    pub(super) fn isolate(&mut self, id: WorkerId) {
        self.workers.entry(id).and_modify(|worker| worker.mode = Mode::Isolating);
    }

    /// Releases and returns all but the `running` tasks of a worker that is about to exit.
    pub(super) fn wind_down(&mut self, id: WorkerId, running: &[Turn]) -> Vec<Turn> {
        self.workers.entry(id).and_modify(|worker| worker.mode = Mode::Leaving);
        self.release_where(id, |task| !running.contains(&task))
    }

    /// Releases and returns the worker's tasks of a model that it must no longer be given.
    pub(super) fn bar(
        &mut self,
        id: WorkerId,
        model: ModelId,
        obstacle: Obstacle,
        is_of_model: impl Fn(Turn) -> bool,
    ) -> Vec<Turn> {
        let Some(worker) = self.workers.get_mut(&id) else { return Vec::new() };
        worker.barred.insert(model, obstacle);
        self.release_where(id, is_of_model)
    }

    fn release_where(&mut self, id: WorkerId, is_taken: impl Fn(Turn) -> bool) -> Vec<Turn> {
        let held = self.workers.get(&id).into_iter().flat_map(|worker| worker.tasks.keys());
        let taken: Vec<_> = held.copied().filter(|&task| is_taken(task)).collect();
        for &task in &taken {
            self.release(id, task);
        }
        taken
    }

    pub(super) fn grant(&mut self, id: WorkerId, task: Turn, weight: Duration, now: Duration) {
        if let Some(worker) = self.workers.get_mut(&id)
            && let Entry::Vacant(lease) = worker.tasks.entry(task)
        {
            lease.insert(weight);
            worker.load += weight;
            let holders = self.holders.entry(task).or_default();
            *holders = Holders { count: holders.count + 1, since: now };
        }
    }

    pub(super) fn release(&mut self, id: WorkerId, task: Turn) {
        let Some(worker) = self.workers.get_mut(&id) else { return };
        let Some(weight) = worker.tasks.remove(&task) else { return };
        worker.load -= weight;
        if worker.mode == Mode::Isolating {
            worker.mode = Mode::Open;
        }
        self.drop_holder(task);
    }

    /// Returns the workers that held the task.
    pub(super) fn release_everywhere(&mut self, task: Turn) -> Vec<WorkerId> {
        let count = self.holders(task).map_or(0, |holders| holders.count);
        let holding = self.workers().filter(|(_, worker)| worker.tasks.contains_key(&task));
        let holders: Vec<_> = holding.take(count).map(|(id, _)| id).collect();
        for &id in &holders {
            self.release(id, task);
        }
        holders
    }

    fn drop_holder(&mut self, task: Turn) {
        if let Some(holders) = self.holders.remove(&task).filter(|holders| holders.count > 1) {
            self.holders.insert(task, Holders { count: holders.count - 1, ..holders });
        }
    }

    pub(super) fn worker(&self, id: WorkerId) -> Option<&Worker> {
        self.workers.get(&id)
    }

    pub(super) fn workers(&self) -> impl Iterator<Item = (WorkerId, &Worker)> {
        self.workers.iter().map(|(&id, worker)| (id, worker))
    }

    pub(super) fn is_leased(&self, task: Turn) -> bool {
        self.holders.contains_key(&task)
    }

    pub(super) fn holders(&self, task: Turn) -> Option<Holders> {
        self.holders.get(&task).copied()
    }

    pub(super) fn threads(&self) -> usize {
        self.threads
    }

    /// The leased tasks. Panics if the counts kept here have drifted from the leases.
    #[cfg(test)]
    pub(super) fn checked(&self) -> roaring::RoaringBitmap {
        let mut holders = BTreeMap::new();
        for worker in self.workers.values() {
            assert_eq!(worker.load, worker.tasks.values().sum());
            assert!(
                worker.mode != Mode::Isolating || worker.tasks.len() == 1,
                "a suspect has company"
            );
            for &task in worker.tasks.keys() {
                *holders.entry(task).or_default() += 1;
            }
        }
        assert_eq!(holders, self.holders.iter().map(|(&task, it)| (task, it.count)).collect());
        assert_eq!(self.threads, self.workers.values().map(|worker| worker.threads).sum::<usize>());
        holders.into_keys().collect()
    }
}
