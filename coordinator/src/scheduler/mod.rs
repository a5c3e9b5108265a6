//! Who runs what, as a pure state machine: `handle(now, event) -> commands`.
//!
//! A task is known by its turn in the order of dispatch. From its release until its result is
//! accepted, it is in exactly one place: queued, leased to one or more workers, or awaiting a
//! verdict. Most campaigns release every task at the start. One that goes by rounds releases more
//! whenever a round is judged, by a rule that the scheduler does not know.

mod blame;
mod costs;
mod dispatch;
mod doubts;
mod leases;
mod messages;
mod obstacles;
mod queue;
mod results;
#[cfg(test)]
mod simulation;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::time::Duration;

use roaring::RoaringBitmap;

pub(crate) use blame::{Blame, STRIKES};
use costs::Costs;
use doubts::Doubts;
use leases::{Leases, Mode};
pub(crate) use messages::{Command, Event, Receipt, Report};
pub(crate) use obstacles::{Blocked, Obstacle};
use queue::Queue;

/// A task's place in the order of dispatch, which the plan converts to and from its position.
pub(crate) type Turn = u32;
/// One worker process, across all its connections.
pub(crate) type WorkerId = u64;
/// A model's place in the campaign's list.
pub(crate) type ModelId = u32;
/// The models that a worker must not be given, and why.
pub(crate) type Barred = BTreeMap<ModelId, Obstacle>;

/// What the scheduler needs to know of the plan.
pub(crate) trait Tasks: Send + Sync {
    /// Tasks of one kind take about as long as each other.
    fn kind(&self, task: Turn) -> u32;
    fn model(&self, task: Turn) -> ModelId;
    fn of_model(&self, model: ModelId) -> RoaringBitmap;
    /// Whether the task, which has just finished, was the last of a round that is to be judged.
    fn completes_round(&self, task: Turn, unfinished: &RoaringBitmap) -> bool;
}

/// What a coordinator starts from.
pub(crate) struct Start {
    pub(crate) tasks: Box<dyn Tasks>,
    /// Of the tasks that have been released.
    pub(crate) unfinished: RoaringBitmap,
    pub(crate) blame: Blame,
    pub(crate) lease_timeout: Duration,
}

/// `R` is a result, which the scheduler routes but never reads.
pub(crate) struct Scheduler<R> {
    tasks: Box<dyn Tasks>,
    lease_timeout: Duration,
    /// Whether any worker but the coordinator's own can join.
    is_open: bool,
    unfinished: RoaringBitmap,
    queue: Queue,
    /// Tasks that were lost again and again, and must now run alone.
    suspects: Queue,
    leases: Leases,
    blame: Blame,
    doubts: Doubts<R>,
    costs: Costs,
    uncommitted: usize,
    /// The last task of each round that the present event has completed.
    complete_rounds: Vec<Turn>,
    /// Rounds whose decision has not come back.
    unjudged: usize,
    /// A search for stragglers found none, and is not repeated before this.
    no_stragglers_until: Duration,
    /// Since when nothing has been left but tasks that the workers present have handed back.
    stuck_since: Option<Duration>,
}

impl<R> Scheduler<R> {
    pub(crate) fn new(Start { tasks, unfinished, mut blame, lease_timeout }: Start) -> Self {
        blame.retain(&unfinished);
        let mut scheduler = Self {
            tasks,
            lease_timeout,
            is_open: false,
            queue: Queue::new(unfinished.clone()),
            suspects: Queue::default(),
            unfinished,
            leases: Leases::default(),
            blame,
            doubts: Doubts::default(),
            costs: Costs::default(),
            uncommitted: 0,
            complete_rounds: Vec::new(),
            unjudged: 0,
            no_stragglers_until: Duration::ZERO,
            stuck_since: None,
        };
        scheduler.requeue(scheduler.blame.suspects().collect::<Vec<_>>());
        scheduler
    }

    /// From now on, a verdict that another worker could change waits a while for one to join.
    pub(crate) fn expect_remote_workers(&mut self) {
        self.is_open = true;
    }

    pub(crate) fn handle(&mut self, now: Duration, event: Event<R>) -> Vec<Command<R>> {
        let mut commands = Vec::new();
        match event {
            Event::Joined { worker, threads, barred, running } => {
                let forgotten = self.leases.join(worker, threads, now);
                let set_aside = self.doubts.welcome(worker, now);
                let set_aside = set_aside.into_iter().map(|model| (model, Obstacle::SetAside));
                for (model, obstacle) in barred.into_iter().chain(set_aside) {
                    self.bar(worker, model, obstacle);
                }
                self.welcome_back(now, worker, running, &mut commands);
                self.requeue(forgotten);
                self.supply(now, worker, &mut commands);
            }
            Event::Heard { worker } => self.leases.heard(worker, now),
            Event::Reported { worker, sequence, results } => {
                self.leases.heard(worker, now);
                self.accept(now, worker, sequence, results, &mut commands);
                self.supply(now, worker, &mut commands);
            }
            Event::Declined { worker, model, cause } => {
                self.bar(worker, model, Obstacle::Declined(cause));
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
            Event::Judged { released } => self.release(now, released, &mut commands),
            Event::Tick => self.tick(now, &mut commands),
        }
        // Last, so that each follows the commit of its round.
        commands.extend(self.complete_rounds.drain(..).map(|task| Command::Judge { task }));
        commands
    }

    /// Every task's result is on disk, and no more will be released.
    pub(crate) fn is_done(&self) -> bool {
        self.unfinished.is_empty() && !self.awaits_the_store()
    }

    fn awaits_the_store(&self) -> bool {
        self.uncommitted > 0 || self.unjudged > 0
    }

    pub(crate) fn leases_of(&self, worker: WorkerId) -> RoaringBitmap {
        let tasks = self.leases.worker(worker).into_iter().flat_map(|it| it.tasks.keys().copied());
        RoaringBitmap::from_sorted_iter(tasks).expect("a map's keys ascend")
    }

    /// A worker that comes back was not killed by its tasks, and keeps those that it is running.
    fn welcome_back(
        &mut self,
        now: Duration,
        worker: WorkerId,
        running: Vec<Turn>,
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

    fn release(&mut self, now: Duration, tasks: Vec<Turn>, commands: &mut Vec<Command<R>>) {
        self.unjudged -= 1;
        self.unfinished.extend(&tasks);
        self.requeue(tasks);
        // The others are topped up when they next report.
        let idle = self.leases.workers().filter(|(_, worker)| worker.tasks.len() < worker.threads);
        for worker in idle.map(|(id, _)| id).collect::<Vec<_>>() {
            self.supply(now, worker, commands);
        }
    }

    fn lose(&mut self, now: Duration, worker: WorkerId, commands: &mut Vec<Command<R>>) {
        let Some(lost) = self.leases.remove(worker) else { return };
        let tasks: Vec<_> = lost.tasks.into_keys().collect();
        if lost.mode != Mode::Leaving && !tasks.is_empty() {
            self.blame.lose(worker, lost.threads, &tasks, now);
            commands.push(Command::Remember(self.blame.clone()));
        }
        self.requeue(tasks);
    }

    fn tick(&mut self, now: Duration, commands: &mut Vec<Command<R>>) {
        let workers: Vec<_> =
            self.leases.workers().map(|(id, worker)| (id, worker.last_heard)).collect();
        for &(worker, last_heard) in &workers {
            if now >= last_heard + self.lease_timeout {
                commands.push(Command::Expel { worker });
                self.lose(now, worker, commands);
            }
        }
        self.uphold_failures(now, commands);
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
        self.note_if_stuck(now);
    }

    /// Puts each unfinished task that no worker holds where its record says it belongs.
    fn requeue(&mut self, tasks: impl IntoIterator<Item = Turn>) {
        for task in tasks {
            self.dequeue(task);
            if self.leases.is_leased(task) || self.blame.strikes(task) >= STRIKES {
                continue;
            }
            match (self.doubts.is_held(task), self.blame.is_suspect(task)) {
                // It kills those who would confirm its failure, so that failure will stand.
                (true, true) => {}
                (true, false) => self.doubts.enqueue(task),
                (false, true) => self.suspects.insert(task, self.tasks.model(task)),
                (false, false) => self.queue.insert(task, self.tasks.model(task)),
            }
        }
    }

    fn dequeue(&mut self, task: Turn) {
        self.queue.remove(task);
        self.suspects.remove(task);
        self.doubts.dequeue(task);
    }

    /// Returns the failure that was held for it, if any.
    fn finish(&mut self, task: Turn) -> Option<R> {
        self.unfinished.remove(task);
        self.dequeue(task);
        self.blame.forget(task);
        self.uncommitted += 1;
        if self.tasks.completes_round(task, &self.unfinished) {
            self.complete_rounds.push(task);
            self.unjudged += 1;
        }
        self.doubts.release(task)
    }

    /// Panics unless every unfinished task is in exactly one place, and no other task is anywhere.
    #[cfg(test)]
    fn check(&self) {
        let leased = self.leases.checked();
        let awaits_verdict =
            |&task: &Turn| self.blame.strikes(task) >= STRIKES || self.doubts.is_held(task);
        let places = [
            self.queue.all(),
            self.suspects.all(),
            self.doubts.queued(),
            self.blame.suspects().filter(awaits_verdict).collect::<RoaringBitmap>() - &leased,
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
