//! Histories with messages delayed, lost and sent twice, both sides crashing, and nodes that fail or
//! hand back what they are given. Some of the campaigns go by rounds.

mod coordinator;
mod workers;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::panic::catch_unwind;
use std::time::Duration;

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};
use roaring::RoaringBitmap;

use self::coordinator::{Write, start};
use self::workers::Worker;
use super::for_each_seed;
use super::rounds::Adaptive;
use crate::scheduler::{Blame, Event, Scheduler, Turn, WorkerId};

const STEP: Duration = Duration::from_millis(100);
const LEASE_TIMEOUT: Duration = Duration::from_secs(3);
const STORMY_STEPS: usize = 300;
const MAX_STEPS: usize = 50_000;
const MODELS: u32 = 4;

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
        for slot in 0..world.workers.len() {
            world.replace(slot);
        }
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
