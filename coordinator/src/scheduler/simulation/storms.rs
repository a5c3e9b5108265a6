//! Histories with messages delayed, lost and sent twice, both sides crashing, and nodes that fail or
//! hand back what they are given. Some of the campaigns go by rounds.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::panic::catch_unwind;
use std::time::Duration;

use bakeoff_proto::Lack;
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};
use roaring::RoaringBitmap;

use super::rounds::Adaptive;
use super::{InTurn, for_each_seed, open};
use crate::scheduler::{Barred, Blame, Command, Event, ModelId, Obstacle, Receipt, Turn};
use crate::scheduler::{Report, STRIKES, Scheduler, Start, WorkerId};

const STEP: Duration = Duration::from_millis(100);
const LEASE_TIMEOUT: Duration = Duration::from_secs(3);
const STORMY_STEPS: usize = 300;
const MAX_STEPS: usize = 50_000;
const MODELS: u32 = 4;
/// The model that only some workers may run, and the one that some hand back.
const PYTHON: ModelId = 0;
const DECLINED: ModelId = 1;

/// A fault planted between the scheduler and the world, to show that the checks can fail.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Bug {
    CommitsRepeats,
    AcknowledgesBeforeCommitting,
    DropsALostWorkersTasks,
    NeverExpels,
    NeverIsolates,
    JudgesBeforeCommitting,
}

enum Reply {
    Assign(Vec<Turn>),
    Cancel(Vec<Turn>),
    Acknowledge(u64),
}

enum Write {
    Rows(Receipt, Vec<Turn>),
    Blame(Blame),
    Judge(Turn),
}

#[derive(Default)]
struct Worker {
    id: WorkerId,
    threads: usize,
    allows_python: bool,
    declines: bool,
    /// It fails every task.
    is_faulty: bool,
    queue: VecDeque<Turn>,
    unacknowledged: BTreeMap<u64, (Turn, bool)>,
    next_sequence: u64,
    is_connected: bool,
    is_frozen: bool,
    to_coordinator: VecDeque<Event<Turn>>,
    from_coordinator: VecDeque<Reply>,
}

struct World {
    rng: ChaCha8Rng,
    bug: Option<Bug>,
    now: Duration,
    /// Those that an undisturbed run commits.
    tasks: RoaringBitmap,
    adaptive: Option<Adaptive>,
    /// Tasks that fail wherever they run.
    failing: RoaringBitmap,
    /// Tasks that kill whichever worker runs them.
    poison: RoaringBitmap,
    scheduler: Scheduler<Turn>,
    workers: Vec<Worker>,
    next_id: WorkerId,
    writes: VecDeque<Write>,
    committed: RoaringBitmap,
    stored_blame: Blame,
    condemned: RoaringBitmap,
    /// How often each task was the only lease of a worker that went away unannounced.
    lost_alone: BTreeMap<Turn, usize>,
    /// The workers that the coordinator's side holds a connection to.
    peers: BTreeSet<WorkerId>,
}

fn start(
    tasks: &RoaringBitmap,
    adaptive: Option<&Adaptive>,
    committed: &RoaringBitmap,
    blame: &Blame,
) -> Scheduler<Turn> {
    if let Some(adaptive) = adaptive {
        let (tasks, unfinished) = (adaptive.tasks(), adaptive.released(committed) - committed);
        return open(Start {
            tasks,
            unfinished,
            blame: blame.clone(),
            lease_timeout: LEASE_TIMEOUT,
        });
    }
    let in_turn = InTurn { tasks: tasks.len() as u32, models: MODELS };
    in_turn.start(tasks - committed, blame.clone(), LEASE_TIMEOUT)
}

impl World {
    fn new(seed: u64, bug: Option<Bug>) -> Self {
        Self::with(seed, bug, None)
    }

    fn in_rounds(seed: u64, bug: Option<Bug>) -> Self {
        Self::with(seed, bug, Some(Adaptive::new(seed)))
    }

    fn with(seed: u64, bug: Option<Bug>, adaptive: Option<Adaptive>) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let count = 1 + rng.next_u32() % if seed.is_multiple_of(20) { 250 } else { 30 };
        let tasks = adaptive.as_ref().map_or_else(|| (0..count).collect(), Adaptive::undisturbed);
        let mut one_in = |odds| {
            tasks.iter().filter(|_| rng.next_u32().is_multiple_of(odds)).collect::<RoaringBitmap>()
        };
        let (failing, poison) = match &adaptive {
            Some(adaptive) => (&adaptive.failing & &tasks, &adaptive.poison & &tasks),
            None => (one_in(8), one_in(40)),
        };
        let mut world = Self {
            scheduler: start(&tasks, adaptive.as_ref(), &RoaringBitmap::new(), &Blame::default()),
            workers: (0..=rng.next_u32() % 4).map(|_| Worker::default()).collect(),
            rng,
            bug,
            now: Duration::ZERO,
            tasks,
            adaptive,
            failing,
            poison,
            next_id: 0,
            writes: VecDeque::new(),
            committed: RoaringBitmap::new(),
            stored_blame: Blame::default(),
            condemned: RoaringBitmap::new(),
            lost_alone: BTreeMap::new(),
            peers: BTreeSet::new(),
        };
        (0..world.workers.len()).for_each(|slot| world.replace(slot));
        world
    }

    fn one_in(&mut self, odds: u32) -> bool {
        self.rng.next_u32().is_multiple_of(odds)
    }

    fn run(mut self) {
        for step in 0..MAX_STEPS {
            if self.scheduler.is_done() {
                assert_eq!(self.committed, self.tasks, "done, with tasks missing");
                assert!(self.poison.is_subset(&self.condemned), "a deadly task has a result");
                return;
            }
            self.now += STEP;
            for slot in 0..self.workers.len() {
                if step < STORMY_STEPS {
                    self.misfortune(slot);
                }
                self.work(slot);
                self.deliver(slot);
            }
            if step < STORMY_STEPS && self.one_in(60) {
                self.restart_coordinator();
            }
            while self.one_in(2) && self.write_to_disk() {}
            if self.one_in(2) {
                self.handle(Event::Tick);
            }
        }
        panic!("the campaign never ended");
    }

    fn misfortune(&mut self, slot: usize) {
        match self.rng.next_u32() % 150 {
            0 => self.kill(slot),
            1 | 2 => self.cut(slot),
            // The first worker is spared, so that someone is left to finish.
            3 | 4 if slot > 0 => self.workers[slot].is_frozen ^= true,
            5 if self.workers[slot].is_connected => {
                self.handle(Event::Leaving { worker: self.workers[slot].id, running: Vec::new() });
                self.kill(slot);
            }
            6..10 => self.workers[slot].resend(),
            _ => {}
        }
    }

    fn replace(&mut self, slot: usize) {
        self.next_id += 1;
        let (threads, allows_python) =
            (1 + self.rng.next_u32() as usize % 3, slot == 0 || self.one_in(2));
        let [declines, is_faulty] = [(); 2].map(|()| slot > 0 && self.one_in(6));
        self.workers[slot] = Worker {
            id: self.next_id,
            threads,
            allows_python,
            declines,
            is_faulty,
            ..Worker::default()
        };
    }

    fn kill(&mut self, slot: usize) {
        self.cut(slot);
        self.replace(slot);
    }

    /// Whatever is on the wire is lost. The coordinator may notice only by the silence.
    fn cut(&mut self, slot: usize) {
        let worker = self.workers[slot].disconnect();
        if self.one_in(2) && self.peers.remove(&worker) {
            if self.bug == Some(Bug::DropsALostWorkersTasks) {
                self.scheduler.leases.remove(worker);
            }
            self.handle(Event::Disconnected { worker });
        }
    }

    fn restart_coordinator(&mut self) {
        self.writes.clear();
        self.peers.clear();
        self.workers.iter_mut().for_each(|worker| _ = worker.disconnect());
        self.scheduler =
            start(&self.tasks, self.adaptive.as_ref(), &self.committed, &self.stored_blame);
    }

    fn work(&mut self, slot: usize) {
        let (may_connect, pace, pick) =
            (self.one_in(4), self.rng.next_u32() % 4, self.rng.next_u32() as usize);
        let worker = &mut self.workers[slot];
        if worker.is_frozen {
            return;
        }
        if !worker.is_connected && may_connect {
            worker.connect();
        }
        for _ in 0..pace.saturating_sub(1) {
            let Some(task) =
                worker.queue.remove(pick % worker.threads.min(worker.queue.len()).max(1))
            else {
                break;
            };
            assert!(worker.allows_python || task % MODELS != PYTHON, "Python without leave");
            if worker.declines && task % MODELS == DECLINED {
                worker.queue.retain(|task| task % MODELS != DECLINED);
                worker.send(Event::Declined {
                    worker: worker.id,
                    model: DECLINED,
                    cause: String::new(),
                });
                continue;
            } else if self.poison.contains(task) {
                return self.kill(slot);
            }
            worker.next_sequence += 1;
            let result = (task, worker.is_faulty || self.failing.contains(task));
            worker.unacknowledged.insert(worker.next_sequence, result);
            worker.report(worker.next_sequence, result);
        }
        if pace == 0 {
            worker.send(Event::Heard { worker: worker.id });
        }
    }

    /// Each direction stalls at random, and keeps its order.
    fn deliver(&mut self, slot: usize) {
        while !self.one_in(4)
            && let Some(event) = self.workers[slot].to_coordinator.pop_front()
        {
            if let Event::Joined { worker, .. } = event {
                self.peers.insert(worker);
            }
            self.handle(event);
        }
        while !self.one_in(4)
            && !self.workers[slot].is_frozen
            && let Some(reply) = self.workers[slot].from_coordinator.pop_front()
        {
            let worker = &mut self.workers[slot];
            match reply {
                Reply::Assign(tasks) => worker.queue.extend(tasks),
                Reply::Cancel(tasks) => worker.queue.retain(|task| !tasks.contains(task)),
                Reply::Acknowledge(sequence) => {
                    let task = worker.unacknowledged.remove(&sequence);
                    // A failure may be held back, and then its task is still scheduled.
                    assert!(
                        task.is_none_or(
                            |(task, is_failure)| is_failure || self.committed.contains(task)
                        ),
                        "acknowledged, but not on disk"
                    );
                }
            }
        }
    }

    fn write_to_disk(&mut self) -> bool {
        match self.writes.pop_front() {
            None => return false,
            Some(Write::Blame(blame)) => self.stored_blame = blame,
            Some(Write::Judge(task)) => {
                let released =
                    self.adaptive.as_ref().unwrap().released_beside(task, &self.committed);
                self.handle(Event::Judged {
                    released: (released - &self.committed).iter().collect(),
                });
            }
            Some(Write::Rows(receipt, tasks)) => {
                for task in tasks {
                    assert!(self.committed.insert(task), "task {task} was committed twice");
                }
                self.handle(Event::Committed(receipt));
            }
        }
        true
    }

    fn handle(&mut self, event: Event<Turn>) {
        if self.bug == Some(Bug::NeverExpels) {
            let workers: Vec<_> = self.scheduler.leases.workers().map(|(id, _)| id).collect();
            workers.into_iter().for_each(|worker| self.scheduler.leases.heard(worker, self.now));
        }
        let workers = self.scheduler.leases.workers().filter(|(_, worker)| worker.tasks.len() == 1);
        let alone: Vec<_> = workers
            .flat_map(|(id, worker)| worker.tasks.keys().map(move |&task| (id, task)))
            .collect();
        let commands = self.scheduler.handle(self.now, event);
        for (_, task) in
            alone.into_iter().filter(|&(id, _)| self.scheduler.leases.worker(id).is_none())
        {
            *self.lost_alone.entry(task).or_default() += 1;
        }
        commands.into_iter().for_each(|command| self.carry_out(command));
        if self.bug == Some(Bug::NeverIsolates) {
            self.scheduler.blame = Blame::default();
        }
        self.scheduler.check();
        let mut accounted_for = &self.committed | &self.scheduler.unfinished;
        for write in &self.writes {
            if let Write::Rows(_, tasks) = write {
                accounted_for.extend(tasks);
            }
        }
        if self.adaptive.is_some() {
            return assert!(accounted_for.is_subset(&self.tasks), "a spared task is scheduled");
        }
        assert_eq!(
            accounted_for, self.tasks,
            "a task is neither stored, being stored, nor scheduled"
        );
    }

    fn carry_out(&mut self, command: Command<Turn>) {
        match command {
            Command::Assign { worker, tasks } => self.reply(worker, Reply::Assign(tasks)),
            Command::Cancel { worker, tasks } => self.reply(worker, Reply::Cancel(tasks)),
            Command::Acknowledge { worker, sequence } => {
                self.reply(worker, Reply::Acknowledge(sequence))
            }
            Command::SetAside { .. } => {}
            Command::Remember(blame) => self.writes.push_back(Write::Blame(blame)),
            Command::Judge { task } if self.bug == Some(Bug::JudgesBeforeCommitting) => {
                self.writes.push_front(Write::Judge(task));
            }
            Command::Judge { task } => self.writes.push_back(Write::Judge(task)),
            Command::Expel { worker } => {
                self.peers.remove(&worker);
                self.workers
                    .iter_mut()
                    .filter(|other| other.id == worker)
                    .for_each(|worker| _ = worker.disconnect());
            }
            Command::Commit { receipt, mut fresh, repeats } => {
                match (self.bug, receipt.sender) {
                    (Some(Bug::CommitsRepeats), _) => fresh.extend(repeats),
                    (Some(Bug::AcknowledgesBeforeCommitting), Some((worker, sequence))) => {
                        self.reply(worker, Reply::Acknowledge(sequence));
                    }
                    _ => {}
                }
                self.writes.push_back(Write::Rows(receipt, fresh));
            }
            Command::Condemn { receipt, task } => {
                assert!(
                    self.lost_alone.get(&task) >= Some(&STRIKES),
                    "task {task} was condemned too soon"
                );
                self.condemned.insert(task);
                self.writes.push_back(Write::Rows(receipt, vec![task]));
            }
        }
    }

    fn reply(&mut self, id: WorkerId, reply: Reply) {
        if let Some(worker) =
            self.workers.iter_mut().find(|worker| worker.id == id && worker.is_connected)
        {
            worker.from_coordinator.push_back(reply);
        }
    }
}

impl Worker {
    fn connect(&mut self) {
        self.is_connected = true;
        self.queue.truncate(self.threads);
        self.resend();
        let running = self.queue.iter().copied().collect();
        self.send(Event::Joined {
            worker: self.id,
            threads: self.threads,
            barred: Barred::from_iter(
                (!self.allows_python).then_some((PYTHON, Obstacle::Lacks(Lack::Python))),
            ),
            running,
        });
    }

    fn disconnect(&mut self) -> WorkerId {
        self.is_connected = false;
        self.to_coordinator.clear();
        self.from_coordinator.clear();
        self.id
    }

    fn resend(&mut self) {
        self.unacknowledged
            .clone()
            .into_iter()
            .for_each(|(sequence, task)| self.report(sequence, task));
    }

    fn report(&mut self, sequence: u64, (task, is_failure): (Turn, bool)) {
        let busy = Duration::from_micros(50 * 100u64.pow(task % 3));
        self.send(Event::Reported {
            worker: self.id,
            sequence,
            results: vec![Report { task, busy, is_failure, result: task }],
        });
    }

    fn send(&mut self, event: Event<Turn>) {
        if self.is_connected {
            self.to_coordinator.push_back(event);
        }
    }
}

#[test]
fn no_history_loses_a_task_commits_one_twice_or_fails_to_end() {
    for_each_seed(1, |seed| World::new(seed, None).run());
}

#[test]
fn no_history_changes_which_tasks_a_campaign_in_rounds_runs() {
    for_each_seed(10, |seed| World::in_rounds(seed, None).run());
}

#[test]
fn planted_bugs_are_caught() {
    use Bug::*;
    for bug in [
        CommitsRepeats,
        AcknowledgesBeforeCommitting,
        DropsALostWorkersTasks,
        NeverExpels,
        NeverIsolates,
    ] {
        let is_caught = |seed| catch_unwind(|| World::new(seed, Some(bug)).run()).is_err();
        assert!((1..300).any(is_caught), "{bug:?} went unnoticed");
    }
    assert!(catch_unwind(|| World::in_rounds(0, Some(JudgesBeforeCommitting)).run()).is_err());
}
