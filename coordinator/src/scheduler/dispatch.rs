//! How much work each worker gets, and which.

use std::time::Duration;

use super::leases::Mode;
use super::{Command, Position, Scheduler, WorkerId};

/// Each thread is kept this far ahead, which hides a round trip. A task counts for at most half
/// of it, so a thread holds two long tasks or thousands of short ones.
const HORIZON: Duration = Duration::from_millis(400);
/// Bounds on the coordinator's memory, whatever the number of workers or the speed of the disk.
const MAX_LEASES: usize = 50_000;
const MAX_UNCOMMITTED: usize = 20_000;
/// No lease younger than this is duplicated.
const PATIENCE: Duration = Duration::from_secs(1);

impl Scheduler {
    pub(super) fn lease(&mut self, now: Duration, worker: WorkerId, task: Position) {
        let weight = self.costs.estimate(task).unwrap_or(Duration::MAX).min(HORIZON / 2);
        self.leases.grant(worker, task, weight, now);
    }

    /// Tops a worker up from the queue. Once that is empty, the worker drains and then takes
    /// suspects, one at a time.
    pub(super) fn supply<R>(
        &mut self,
        now: Duration,
        id: WorkerId,
        commands: &mut Vec<Command<R>>,
    ) {
        let Some(worker) = self.leases.worker(id).filter(|worker| worker.mode == Mode::Open) else {
            return;
        };
        if self.uncommitted > MAX_UNCOMMITTED {
            return;
        }
        let (threads, allows_python) = (worker.threads, worker.allows_python);
        // Near the end, no worker hoards what others could run.
        let to_share = MAX_LEASES.min(self.queue.len() + self.leases.len());
        let fair_share = (to_share * threads).div_ceil(self.leases.threads()).max(threads);
        let mut tasks = Vec::new();
        while let Some(worker) = self.leases.worker(id)
            && worker.tasks.len() < fair_share
            && worker.load < HORIZON * threads as u32
            && let Some(task) = self.queue.pop(allows_python)
        {
            self.lease(now, id, task);
            tasks.push(task);
        }
        if self.leases.worker(id).is_some_and(|worker| worker.tasks.is_empty())
            && let Some(suspect) = self.suspects.pop(allows_python)
        {
            self.lease(now, id, suspect);
            self.leases.isolate(id);
            tasks.push(suspect);
        }
        if !tasks.is_empty() {
            commands.push(Command::Assign { worker: id, tasks });
        }
    }

    /// Gives idle threads a second copy of tasks that are overdue, or stuck behind others.
    pub(super) fn duplicate_stragglers<R>(
        &mut self,
        now: Duration,
        commands: &mut Vec<Command<R>>,
    ) {
        let idle: Vec<_> = (self.leases.workers())
            .filter(|(_, worker)| worker.mode == Mode::Open && worker.tasks.len() < worker.threads)
            .filter(|(_, worker)| {
                ![&self.queue, &self.suspects]
                    .iter()
                    .any(|queue| queue.offers(worker.allows_python))
            })
            .map(|(id, worker)| (id, worker.threads - worker.tasks.len(), worker.allows_python))
            .collect();
        if idle.is_empty() {
            return;
        }
        let mut stragglers = self.stragglers(now);
        for (worker, idle_threads, allows_python) in idle {
            let suits = |&mut (holder, task): &mut (WorkerId, Position)| {
                holder != worker && (allows_python || !self.needs_python.contains(task))
            };
            let tasks: Vec<_> =
                stragglers.extract_if(.., suits).take(idle_threads).map(|(_, task)| task).collect();
            for &task in &tasks {
                self.lease(now, worker, task);
            }
            if !tasks.is_empty() {
                commands.push(Command::Assign { worker, tasks });
            }
        }
    }

    /// Each worker's last tasks come first, since it is least likely to have begun them.
    fn stragglers(&self, now: Duration) -> Vec<(WorkerId, Position)> {
        let mut stragglers = Vec::new();
        for (id, worker) in self.leases.workers() {
            for (rank, (&task, lease)) in worker.tasks.iter().enumerate().rev() {
                let expected =
                    self.costs.estimate(task).filter(|_| rank < worker.threads).unwrap_or_default();
                let is_overdue = now - lease.since >= PATIENCE.max(expected.saturating_mul(2));
                if is_overdue && !self.leases.is_duplicated(task) && !self.blame.is_suspect(task) {
                    stragglers.push((id, task));
                }
            }
        }
        stragglers
    }
}
