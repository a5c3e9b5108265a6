//! Who runs what, as a pure state machine: `handle(now, event) -> commands`.
//!
//! A task is a position in the plan. Until a result for it arrives it is in exactly one place:
//! queued, leased to one or more workers, or awaiting its verdict after a third strike.

mod blame;
mod costs;
mod dispatch;
mod leases;
mod queue;
#[cfg(test)]
mod simulation;
#[cfg(test)]
mod tests;

use std::time::Duration;

use roaring::RoaringBitmap;

pub(crate) use blame::{Blame, STRIKES};
use costs::Costs;
use leases::{Leases, Mode};
use queue::Queue;

pub(crate) type Position = u32;
/// One worker process, across all its connections.
pub(crate) type WorkerId = u64;

/// `R` is a result, which the scheduler routes but never reads.
#[derive(Debug)]
pub(crate) enum Event<R> {
    Joined {
        worker: WorkerId,
        threads: usize,
        allows_python: bool,
        running: Vec<Position>,
    },
    Heard {
        worker: WorkerId,
    },
    Reported {
        worker: WorkerId,
        sequence: u64,
        results: Vec<Report<R>>,
    },
    /// The worker announced its exit, and keeps only what it is running.
    Leaving {
        worker: WorkerId,
        running: Vec<Position>,
    },
    Disconnected {
        worker: WorkerId,
    },
    /// The store has made a `Commit` or a `Condemn` durable.
    Committed(Receipt),
    Tick,
}

#[derive(Clone, Debug)]
pub(crate) struct Report<R> {
    pub(crate) task: Position,
    pub(crate) busy: Duration,
    pub(crate) result: R,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Receipt {
    /// The worker to acknowledge, and its sequence number.
    sender: Option<(WorkerId, u64)>,
    tasks: usize,
}

#[derive(Debug, PartialEq)]
pub(crate) enum Command<R> {
    Assign {
        worker: WorkerId,
        tasks: Vec<Position>,
    },
    Cancel {
        worker: WorkerId,
        tasks: Vec<Position>,
    },
    /// Store the `fresh` results, and compare the `repeats` with those that came first.
    Commit {
        receipt: Receipt,
        fresh: Vec<R>,
        repeats: Vec<R>,
    },
    /// Store a failure for a task that has used up its strikes.
    Condemn {
        receipt: Receipt,
        task: Position,
    },
    Acknowledge {
        worker: WorkerId,
        sequence: u64,
    },
    /// Hang up on a silent worker.
    Expel {
        worker: WorkerId,
    },
    /// Store this, so that strikes outlive the coordinator.
    Remember(Blame),
}

/// What a coordinator starts from.
pub(crate) struct Start {
    pub(crate) unfinished: RoaringBitmap,
    pub(crate) needs_python: RoaringBitmap,
    /// Tasks of one kind take about as long as each other.
    pub(crate) kind_of: Box<dyn Fn(Position) -> u32 + Send + Sync>,
    pub(crate) blame: Blame,
    pub(crate) lease_timeout: Duration,
}

pub(crate) struct Scheduler {
    lease_timeout: Duration,
    unfinished: RoaringBitmap,
    needs_python: RoaringBitmap,
    queue: Queue,
    /// Tasks that were lost with a worker, and must now run alone.
    suspects: Queue,
    leases: Leases,
    blame: Blame,
    costs: Costs,
    uncommitted: usize,
}

impl Scheduler {
    pub(crate) fn new(start: Start) -> Self {
        let Start { unfinished, needs_python, kind_of, mut blame, lease_timeout } = start;
        blame.retain(&unfinished);
        let mut scheduler = Self {
            lease_timeout,
            queue: Queue::new(&unfinished, &needs_python),
            suspects: Queue::default(),
            unfinished,
            needs_python,
            leases: Leases::default(),
            blame,
            costs: Costs::new(kind_of),
            uncommitted: 0,
        };
        scheduler.requeue(scheduler.blame.suspects().collect::<Vec<_>>());
        scheduler
    }

    pub(crate) fn handle<R>(&mut self, now: Duration, event: Event<R>) -> Vec<Command<R>> {
        let mut commands = Vec::new();
        match event {
            Event::Joined { worker, threads, allows_python, running } => {
                let forgotten = self.leases.join(worker, threads, allows_python, now);
                self.welcome_back(now, worker, running, &mut commands);
                self.requeue(forgotten);
                self.supply(now, worker, &mut commands);
            }
            Event::Heard { worker } => self.leases.heard(worker, now),
            Event::Reported { worker, sequence, results } => {
                self.leases.heard(worker, now);
                self.accept(worker, sequence, results, &mut commands);
                self.supply(now, worker, &mut commands);
            }
            Event::Leaving { worker, running } => {
                let handed_back = self.leases.wind_down(worker, &running);
                self.requeue(handed_back);
            }
            Event::Disconnected { worker } => self.lose(now, worker, &mut commands),
            Event::Committed(Receipt { sender, tasks }) => {
                self.uncommitted -= tasks;
                if let Some((worker, sequence)) = sender {
                    commands.push(Command::Acknowledge { worker, sequence });
                    self.supply(now, worker, &mut commands);
                }
            }
            Event::Tick => self.tick(now, &mut commands),
        }
        commands
    }

    /// Every task's result is on disk.
    pub(crate) fn is_done(&self) -> bool {
        self.unfinished.is_empty() && self.uncommitted == 0
    }

    pub(crate) fn leases_of(&self, worker: WorkerId) -> RoaringBitmap {
        self.leases.worker(worker).map(|worker| worker.tasks.keys().collect()).unwrap_or_default()
    }

    /// The number of tasks that the workers present are not allowed to run.
    pub(crate) fn waiting_for_python(&self) -> u64 {
        let has_taker = self.leases.workers().any(|(_, worker)| worker.allows_python);
        if has_taker || self.leases.threads() == 0 {
            return 0;
        }
        self.queue.python_len() + self.suspects.python_len()
    }

    fn accept<R>(
        &mut self,
        sender: WorkerId,
        sequence: u64,
        results: Vec<Report<R>>,
        commands: &mut Vec<Command<R>>,
    ) {
        let (mut fresh, mut repeats) = (Vec::new(), Vec::new());
        for Report { task, busy, result } in results {
            if !self.unfinished.contains(task) {
                repeats.push(result);
                continue;
            }
            self.costs.observe(task, busy);
            self.leases.release(sender, task);
            for worker in self.leases.release_everywhere(task) {
                commands.push(Command::Cancel { worker, tasks: vec![task] });
            }
            self.finish(task);
            fresh.push(result);
        }
        let receipt = Receipt { sender: Some((sender, sequence)), tasks: fresh.len() };
        commands.push(Command::Commit { receipt, fresh, repeats });
    }

    fn finish(&mut self, task: Position) {
        self.unfinished.remove(task);
        self.dequeue(task);
        self.blame.forget(task);
        self.uncommitted += 1;
    }

    /// A worker that comes back was not killed by its tasks, and keeps those that it is running.
    fn welcome_back<R>(
        &mut self,
        now: Duration,
        worker: WorkerId,
        running: Vec<Position>,
        commands: &mut Vec<Command<R>>,
    ) {
        let pardoned = self.blame.pardon(worker);
        if !pardoned.is_empty() {
            commands.push(Command::Remember(self.blame.clone()));
        }
        self.requeue(pardoned);
        let (wanted, finished): (Vec<_>, _) =
            running.into_iter().partition(|&task| self.unfinished.contains(task));
        for task in wanted {
            self.dequeue(task);
            self.lease(now, worker, task);
        }
        if !finished.is_empty() {
            commands.push(Command::Cancel { worker, tasks: finished });
        }
    }

    fn lose<R>(&mut self, now: Duration, worker: WorkerId, commands: &mut Vec<Command<R>>) {
        let Some(lost) = self.leases.remove(worker) else { return };
        let tasks: Vec<_> = lost.tasks.into_keys().collect();
        if lost.mode != Mode::Leaving && !tasks.is_empty() {
            self.blame.lose(worker, lost.threads, &tasks, now);
            commands.push(Command::Remember(self.blame.clone()));
        }
        self.requeue(tasks);
    }

    fn tick<R>(&mut self, now: Duration, commands: &mut Vec<Command<R>>) {
        let workers: Vec<_> =
            self.leases.workers().map(|(id, worker)| (id, worker.last_heard)).collect();
        for &(worker, last_heard) in &workers {
            if now >= last_heard + self.lease_timeout {
                commands.push(Command::Expel { worker });
                self.lose(now, worker, commands);
            }
        }
        // The verdict waits, in case the last worker was only cut off and comes back.
        for task in self.blame.struck_out(now, self.lease_timeout) {
            if !self.leases.is_leased(task) {
                self.finish(task);
                commands
                    .push(Command::Condemn { receipt: Receipt { sender: None, tasks: 1 }, task });
                // A retry starts with a clean record.
                commands.push(Command::Remember(self.blame.clone()));
            }
        }
        for (worker, _) in workers {
            self.supply(now, worker, commands);
        }
        self.duplicate_stragglers(now, commands);
    }

    /// Puts each unfinished task that no worker holds where its record says it belongs.
    fn requeue(&mut self, tasks: impl IntoIterator<Item = Position>) {
        for task in tasks {
            self.dequeue(task);
            if !self.leases.is_leased(task) && self.blame.strikes(task) < STRIKES {
                let queue =
                    if self.blame.is_suspect(task) { &mut self.suspects } else { &mut self.queue };
                queue.insert(task, self.needs_python.contains(task));
            }
        }
    }

    fn dequeue(&mut self, task: Position) {
        self.queue.remove(task);
        self.suspects.remove(task);
    }

    /// Panics unless every unfinished task is in exactly one place, and no other task is anywhere.
    #[cfg(test)]
    fn check(&self) {
        let leased = self.leases.checked();
        let struck_out = self.blame.suspects().filter(|&task| self.blame.strikes(task) >= STRIKES);
        let places = [
            self.queue.all(),
            self.suspects.all(),
            struck_out.collect::<RoaringBitmap>() - &leased,
            leased,
        ];
        let anywhere = places.iter().fold(RoaringBitmap::new(), |all, place| all | place);
        assert_eq!(anywhere, self.unfinished, "a task is lost, or finished and still scheduled");
        assert_eq!(
            places.iter().map(RoaringBitmap::len).sum::<u64>(),
            anywhere.len(),
            "a task is in two places"
        );
    }
}
