//! What becomes of the results that workers report.

use std::collections::BTreeMap;
use std::time::Duration;

use super::{Command, ModelId, Obstacle, Receipt, Report, Scheduler, Turn, WorkerId};

impl<R> Scheduler<R> {
    pub(super) fn accept(
        &mut self,
        now: Duration,
        sender: WorkerId,
        sequence: u64,
        results: Vec<Report<R>>,
        commands: &mut Vec<Command<R>>,
    ) {
        let (mut fresh, mut repeats) = (Vec::with_capacity(results.len()), Vec::new());
        let mut needless: BTreeMap<WorkerId, Vec<Turn>> = BTreeMap::new();
        for Report { task, busy, is_failure, result } in results {
            let model = self.tasks.model(task);
            if !self.unfinished.contains(task) {
                // A worker that fails what another has finished is at fault, and no second result.
                if !(is_failure && self.is_open) {
                    repeats.push(result);
                }
                continue;
            }
            self.leases.release(sender, task);
            if is_failure && self.is_open && !self.doubts.is_final(task, model, sender) {
                self.doubts.hold(task, model, sender, result, now);
                self.requeue([task]);
                continue;
            }
            self.costs.observe(self.tasks.kind(task), busy);
            for worker in self.leases.release_everywhere(task) {
                needless.entry(worker).or_default().push(task);
            }
            let faulty = if is_failure { None } else { self.doubts.succeed(task, model, sender) };
            self.finish(task);
            fresh.push(result);
            if let Some(worker) = faulty {
                needless.entry(worker).or_default().extend(self.set_aside(worker, model));
                commands.push(Command::SetAside { worker, model });
            }
        }
        let needless = needless.into_iter().filter(|(_, tasks)| !tasks.is_empty());
        commands.extend(needless.map(|(worker, tasks)| Command::Cancel { worker, tasks }));
        let receipt = Receipt { sender: Some((sender, sequence)), tasks: fresh.len() };
        commands.push(Command::Commit { receipt, fresh, repeats });
    }

    /// Forgets the worker's failures with this model, and returns the tasks that it must give up.
    fn set_aside(&mut self, worker: WorkerId, model: ModelId) -> Vec<Turn> {
        let forgotten = self.doubts.forget_failures(worker, model);
        self.requeue(forgotten);
        self.bar(worker, model, Obstacle::SetAside)
    }

    /// Commits the failures that no other worker can be asked about.
    pub(super) fn uphold_failures(&mut self, now: Duration, commands: &mut Vec<Command<R>>) {
        let mut upheld = self.doubts.without_witness(&self.leases, now, self.lease_timeout);
        let is_deadly = |&task: &Turn| self.doubts.is_held(task) && !self.leases.is_leased(task);
        upheld.extend(self.blame.suspects().filter(is_deadly));
        let fresh: Vec<_> = upheld.into_iter().filter_map(|task| self.finish(task)).collect();
        if !fresh.is_empty() {
            let receipt = Receipt { sender: None, tasks: fresh.len() };
            commands.push(Command::Commit { receipt, fresh, repeats: Vec::new() });
        }
    }
}
