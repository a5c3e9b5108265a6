//! Models that some workers cannot run.

use std::time::Duration;

use bakeoff_proto::Lack;

use super::{ModelId, Scheduler, Turn, WorkerId};

/// Why a worker gets no tasks of a model.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Obstacle {
    /// By what it declared when it joined.
    Lacks(Lack),
    /// It tried, and handed the model back with this cause.
    Declined(String),
    /// It failed what others finished.
    SetAside,
}

/// Tasks that none of the workers present can run.
#[derive(Debug, PartialEq)]
pub(crate) struct Blocked<'a> {
    pub(crate) model: ModelId,
    pub(crate) tasks: u64,
    /// One of the workers, and its obstacle. One that tried is preferred to one that never could.
    pub(crate) worker: WorkerId,
    pub(crate) obstacle: &'a Obstacle,
}

impl Obstacle {
    fn is_fault(&self) -> bool {
        !matches!(self, Self::Lacks(_))
    }
}

impl<R> Scheduler<R> {
    /// Empty while there are no workers at all.
    pub(crate) fn blocked(&self) -> Vec<Blocked<'_>> {
        let blocked = |model| {
            let mut found: Option<(WorkerId, &Obstacle)> = None;
            for (id, worker) in self.leases.workers() {
                let obstacle = worker.barred.get(&model)?;
                if found.is_none_or(|(_, other)| obstacle.is_fault() && !other.is_fault()) {
                    found = Some((id, obstacle));
                }
            }
            let (worker, obstacle) = found?;
            let tasks = self.queue.len_of(model) + self.suspects.len_of(model);
            (tasks > 0).then_some(Blocked { model, tasks, worker, obstacle })
        };
        self.queue.models_apart().filter_map(blocked).collect()
    }

    /// Whether all that is left has been handed back by every worker, and no other is likely to come.
    /// Tasks that only lack a worker of the right kind wait for one without limit.
    pub(crate) fn is_stuck(&self, now: Duration) -> bool {
        let patience = if self.is_open { self.lease_timeout } else { Duration::ZERO };
        self.stuck_since.is_some_and(|since| now >= since + patience) && self.has_only_faults_left()
    }

    pub(super) fn note_if_stuck(&mut self, now: Duration) {
        self.stuck_since = self.has_only_faults_left().then(|| self.stuck_since.unwrap_or(now));
    }

    fn has_only_faults_left(&self) -> bool {
        let hopeless =
            self.blocked().into_iter().filter(|it| it.obstacle.is_fault() || !self.is_open);
        let tasks: u64 = hopeless.map(|blocked| blocked.tasks).sum();
        tasks > 0 && tasks == self.unfinished.len() && !self.awaits_the_store()
    }

    /// Takes back the worker's tasks of the model, and returns them.
    pub(super) fn bar(
        &mut self,
        worker: WorkerId,
        model: ModelId,
        obstacle: Obstacle,
    ) -> Vec<Turn> {
        if !self.queue.is_apart(model) {
            let tasks = self.tasks.of_model(model);
            self.queue.set_apart(model, &tasks);
            self.suspects.set_apart(model, &tasks);
        }
        let taken =
            self.leases.bar(worker, model, obstacle, |task| self.tasks.model(task) == model);
        self.requeue(taken.iter().copied());
        taken
    }
}
