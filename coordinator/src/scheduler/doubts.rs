//! Failures that may be the fault of a worker, and not of the task.
//!
//! A failure is held back while a *witness* runs the task again: another worker that has succeeded
//! with the model, or has never failed with it. It stands once a worker that has succeeded with the
//! model fails too, or when there has been no witness for a while. So two bad nodes cannot confirm
//! each other, and a model that fails everywhere costs each worker one more try.

use std::collections::BTreeMap;
use std::time::Duration;

use roaring::RoaringBitmap;

use super::leases::{Leases, Mode};
use super::{Barred, ModelId, Turn, WorkerId};

/// A worker is set aside from a model once others have finished this many of the tasks that it
/// failed, if that is more than it has finished itself.
const MAX_OVERTURNED: u64 = 3;
/// Past this many held failures, their workers get no new work.
const MAX_HELD: usize = 10_000;

pub(super) struct Doubts<R> {
    held: BTreeMap<Turn, Failure<R>>,
    records: BTreeMap<(WorkerId, ModelId), Record>,
    /// By the model, and the worker that failed first.
    cases: BTreeMap<(ModelId, WorkerId), Case>,
}

struct Failure<R> {
    model: ModelId,
    worker: WorkerId,
    result: R,
}

#[derive(Clone, Copy, Default)]
struct Record {
    successes: u64,
    has_failed: bool,
    overturned: u64,
    is_set_aside: bool,
}

/// One worker's failures with one model.
struct Case {
    /// Those that wait for a witness.
    queued: RoaringBitmap,
    last_witnessed: Duration,
    /// Whether the wait for a witness has run out, so that further failures stand at once.
    has_lapsed: bool,
}

impl<R> Default for Doubts<R> {
    fn default() -> Self {
        Self { held: BTreeMap::new(), records: BTreeMap::new(), cases: BTreeMap::new() }
    }
}

impl<R> Doubts<R> {
    /// Whether this worker's failure of the task is the task's result.
    pub(super) fn is_final(&self, task: Turn, model: ModelId, worker: WorkerId) -> bool {
        let record = self.record(worker, model);
        let confirms = |held: &Failure<R>| held.worker != worker && record.successes > 0;
        let has_lapsed = self.cases.get(&(model, worker)).is_some_and(|case| case.has_lapsed);
        !record.is_set_aside && (has_lapsed || self.held.get(&task).is_some_and(confirms))
    }

    /// Keeps the first failure of a task, unless it comes from a worker that is set aside.
    pub(super) fn hold(
        &mut self,
        task: Turn,
        model: ModelId,
        worker: WorkerId,
        result: R,
        now: Duration,
    ) {
        let record = self.records.entry((worker, model)).or_default();
        record.has_failed = true;
        if !record.is_set_aside && !self.held.contains_key(&task) {
            self.held.insert(task, Failure { model, worker, result });
            let case =
                || Case { queued: RoaringBitmap::new(), last_witnessed: now, has_lapsed: false };
            self.cases.entry((model, worker)).or_insert_with(case);
        }
    }

    /// Notes a success. Returns the worker that had failed the task, if it is now to be set aside.
    pub(super) fn succeed(&mut self, task: Turn, model: ModelId, by: WorkerId) -> Option<WorkerId> {
        self.records.entry((by, model)).or_default().successes += 1;
        let faulty = self.held.get(&task).map(|held| held.worker).filter(|&worker| worker != by)?;
        let record = self.records.entry((faulty, model)).or_default();
        record.overturned += 1;
        record.is_set_aside = record.overturned >= MAX_OVERTURNED.max(record.successes + 1);
        record.is_set_aside.then_some(faulty)
    }

    /// Returns the tasks concerned.
    pub(super) fn forget_failures(&mut self, worker: WorkerId, model: ModelId) -> Vec<Turn> {
        self.cases.remove(&(model, worker));
        let is_theirs = |(_, held): &(_, &Failure<R>)| (held.worker, held.model) == (worker, model);
        let tasks: Vec<_> = self.held.iter().filter(is_theirs).map(|(&task, _)| task).collect();
        for task in &tasks {
            self.held.remove(task);
        }
        tasks
    }

    /// A newcomer may be a witness. Returns the models that it was set aside from before.
    pub(super) fn welcome(&mut self, worker: WorkerId, now: Duration) -> Vec<ModelId> {
        for (&(model, first), case) in &mut self.cases {
            if first != worker && self.records.get(&(worker, model)).is_none_or(Record::is_credible)
            {
                (case.last_witnessed, case.has_lapsed) = (now, false);
            }
        }
        let records = self.records.range((worker, 0)..=(worker, ModelId::MAX));
        records.filter(|(_, record)| record.is_set_aside).map(|(&(_, model), _)| model).collect()
    }

    /// The queued failures that have had no witness for `patience`, or that there is no room for.
    pub(super) fn without_witness(
        &mut self,
        leases: &Leases,
        now: Duration,
        patience: Duration,
    ) -> Vec<Turn> {
        let (is_full, records) = (self.held.len() >= MAX_HELD, &self.records);
        let (mut witnesses, mut tasks) = (BTreeMap::new(), Vec::new());
        for (&(model, first), case) in &mut self.cases {
            // Of two, at least one is not the worker in question.
            let two: &Vec<_> = witnesses.entry(model).or_insert_with(|| {
                let able = leases.workers().filter(|&(id, worker)| {
                    worker.mode != Mode::Leaving
                        && !worker.barred.contains_key(&model)
                        && records.get(&(id, model)).is_none_or(Record::is_credible)
                });
                able.map(|(id, _)| id).take(2).collect()
            });
            let has_witness = two.iter().any(|&witness| witness != first);
            if has_witness {
                case.last_witnessed = now;
            }
            case.has_lapsed = !has_witness && (is_full || now >= case.last_witnessed + patience);
            if case.has_lapsed {
                tasks.extend(&case.queued);
            }
        }
        tasks
    }

    /// A queued task for which this worker is a witness.
    pub(super) fn pop(&mut self, worker: WorkerId, barred: &Barred) -> Option<Turn> {
        if self.held.is_empty() {
            return None;
        }
        let suits = |&(&(model, first), _): &(&(ModelId, WorkerId), &Case)| {
            first != worker
                && !barred.contains_key(&model)
                && self.record(worker, model).is_credible()
        };
        let waiting = self.cases.iter().filter(|(_, case)| !case.queued.is_empty());
        let task = waiting.filter(suits).find_map(|(_, case)| case.queued.min())?;
        self.dequeue(task);
        Some(task)
    }

    /// Whether the worker's result for the task would be of any use.
    pub(super) fn would_hear(&self, worker: WorkerId, task: Turn) -> bool {
        (self.held.get(&task)).is_none_or(|held| {
            held.worker != worker && self.record(worker, held.model).is_credible()
        })
    }

    /// Whether the worker must wait until some of its failures are settled.
    pub(super) fn holds_back(&self, worker: WorkerId) -> bool {
        self.held.len() >= MAX_HELD
            && self
                .cases
                .iter()
                .any(|(&(_, first), case)| first == worker && !case.queued.is_empty())
    }

    pub(super) fn is_held(&self, task: Turn) -> bool {
        self.held.contains_key(&task)
    }

    pub(super) fn enqueue(&mut self, task: Turn) {
        if let Some(case) = self.case_of(task) {
            case.queued.insert(task);
        }
    }

    pub(super) fn dequeue(&mut self, task: Turn) {
        if let Some(case) = self.case_of(task) {
            case.queued.remove(task);
        }
    }

    /// Takes out the failure that is held for a task that is no longer queued.
    pub(super) fn release(&mut self, task: Turn) -> Option<R> {
        self.held.remove(&task).map(|held| held.result)
    }

    fn case_of(&mut self, task: Turn) -> Option<&mut Case> {
        let held = self.held.get(&task)?;
        self.cases.get_mut(&(held.model, held.worker))
    }

    fn record(&self, worker: WorkerId, model: ModelId) -> Record {
        self.records.get(&(worker, model)).copied().unwrap_or_default()
    }

    #[cfg(test)]
    pub(super) fn queued(&self) -> RoaringBitmap {
        self.cases.values().flat_map(|case| &case.queued).collect()
    }
}

impl Record {
    fn is_credible(&self) -> bool {
        !self.is_set_aside && (self.successes > 0 || !self.has_failed)
    }
}
