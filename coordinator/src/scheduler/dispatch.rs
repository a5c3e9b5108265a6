//! How much work each worker gets, and which.

use std::time::Duration;

use super::leases::{Mode, Worker};
use super::{Command, Scheduler, Turn, WorkerId};

/// Each thread is kept this far ahead, which hides a round trip. A task counts for at most half
/// of it, so a thread holds two long tasks or thousands of short ones.
const HORIZON: Duration = Duration::from_millis(400);
/// Bounds on the coordinator's memory, whatever the number of workers or the speed of the disk.
const MAX_LEASES: usize = 50_000;
const MAX_UNCOMMITTED: usize = 20_000;
/// With no network to hide, a longer queue of tiny tasks only falls out of the processor's cache.
pub(super) const MAX_LOCAL_LEASES_PER_THREAD: usize = 4096;
/// No lease younger than this is copied.
const PATIENCE: Duration = Duration::from_millis(100);
/// How long a task of a kind that has never finished may run before it is copied.
const PATIENCE_WITH_THE_UNKNOWN: Duration = Duration::from_secs(1);
/// A second copy may itself land on a slow worker.
const MAX_HOLDERS: usize = 3;

impl<R> Scheduler<R> {
    pub(super) fn lease(&mut self, now: Duration, worker: WorkerId, task: Turn) {
        self.leases.grant(worker, task, self.weight(task), now);
    }

    /// Tops a worker up: with other workers' failures, and then from the queue. Once those are
    /// empty, it drains and takes suspects, one at a time. Last come copies of stragglers.
    pub(super) fn supply(&mut self, now: Duration, id: WorkerId, commands: &mut Vec<Command<R>>) {
        let Some(worker) = self.leases.worker(id).filter(|worker| worker.mode == Mode::Open) else {
            return;
        };
        if self.uncommitted > MAX_UNCOMMITTED {
            return;
        }
        let (threads, is_held_back) = (worker.threads, self.doubts.holds_back(id));
        // Near the end, no worker hoards what others could run.
        let to_share = MAX_LEASES.min(self.unfinished.len() as usize);
        let mut fair_share = (to_share * threads).div_ceil(self.leases.threads()).max(threads);
        if !self.is_open {
            fair_share = fair_share.min(MAX_LOCAL_LEASES_PER_THREAD * threads);
        }
        let mut tasks = Vec::new();
        while let Some(worker) = self.leases.worker(id)
            && worker.tasks.len() < fair_share
            && worker.load < HORIZON * threads as u32
            && let Some(task) = (self.doubts.pop(id, &worker.barred))
                .or_else(|| if is_held_back { None } else { self.queue.pop(&worker.barred) })
        {
            self.lease(now, id, task);
            tasks.push(task);
        }

        let Some(worker) = self.leases.worker(id) else { return };
        match self.suspects.first(&worker.barred) {
            Some(suspect) if worker.tasks.is_empty() => {
                self.suspects.remove(suspect);
                self.lease(now, id, suspect);
                self.leases.isolate(id);
                tasks.push(suspect);
            }
            None if worker.tasks.len() < threads && !is_held_back => {
                tasks.extend(self.copy_stragglers(now, id));
            }
            _ => {}
        }
        if !tasks.is_empty() {
            commands.push(Command::Assign { worker: id, tasks });
        }
    }

    /// Gives a worker's idle threads copies of tasks that are overdue, or stuck behind others: one
    /// long task each, or many short ones.
    fn copy_stragglers(&mut self, now: Duration, id: WorkerId) -> Vec<Turn> {
        let Some(taker) = self.leases.worker(id).filter(|_| now >= self.no_stragglers_until) else {
            return Vec::new();
        };
        let mut room = HORIZON / 2 * (taker.threads - taker.tasks.len()) as u32;
        let (mut copies, mut has_found_any) = (Vec::new(), false);
        for task in self.leases.workers().flat_map(|(_, holder)| self.stragglers(now, holder)) {
            has_found_any = true;
            if !taker.tasks.contains_key(&task)
                && !taker.barred.contains_key(&self.tasks.model(task))
                && self.doubts.would_hear(id, task)
            {
                copies.push(task);
                room = room.saturating_sub(self.weight(task));
                if room.is_zero() {
                    break;
                }
            }
        }
        if !has_found_any {
            self.no_stragglers_until = now + PATIENCE / 2;
        }
        // A task with two holders is found twice.
        copies.sort_unstable();
        copies.dedup();
        for &task in &copies {
            self.lease(now, id, task);
        }
        copies
    }

    /// The holder's last tasks come first, since it is least likely to have begun them.
    fn stragglers(&self, now: Duration, holder: &Worker) -> impl Iterator<Item = Turn> {
        let is_overdue = move |&(rank, &task): &(usize, &Turn)| {
            let Some(holders) = self.leases.holders(task) else { return false };
            let patience = match (holders.count, self.costs.estimate(self.tasks.kind(task))) {
                (1, _) if rank >= holder.threads => PATIENCE,
                (1, None) => PATIENCE_WITH_THE_UNKNOWN,
                (MAX_HOLDERS.., _) | (_, None) => return false,
                (count, Some(expected)) => {
                    PATIENCE.max(expected.saturating_mul(2)).saturating_mul(count as u32)
                }
            };
            now - holders.since >= patience && !self.blame.is_suspect(task)
        };
        holder.tasks.keys().enumerate().rev().filter(is_overdue).map(|(_, &task)| task)
    }

    fn weight(&self, task: Turn) -> Duration {
        self.costs.estimate(self.tasks.kind(task)).unwrap_or(Duration::MAX).min(HORIZON / 2)
    }
}
