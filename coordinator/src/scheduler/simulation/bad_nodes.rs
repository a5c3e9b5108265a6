//! Nodes that are alive but wrong: slow, failing, or unable. Tasks take time here, so each history
//! is held to the time that the healthy nodes would take alone, as well as to its results.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::time::Duration;

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};

use super::{InTurn, for_each_seed};
use crate::scheduler::{Blame, Command, Event, ModelId, Report, Scheduler, Turn, WorkerId};

/// Also the delay of a message, each way.
const STEP: Duration = Duration::from_millis(2);
const STEPS_PER_TICK: u32 = 100;
const LEASE_TIMEOUT: Duration = Duration::from_secs(3);
const MODELS: u32 = 3;
/// The model that the bad nodes have trouble with.
const DELICATE: ModelId = 1;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Fault {
    None,
    /// It takes this many times as long.
    Slow(u32),
    /// It fails every task of the delicate model at once.
    Fails,
    /// It hands the delicate model back.
    Unable,
    /// It is killed at this time, and another takes its place.
    Killed(Duration),
}

#[derive(Clone, Copy)]
struct Campaign {
    tasks: u32,
    cost: Duration,
    threads: usize,
    /// Every task at a multiple of this fails wherever it runs.
    fails_every: u32,
}

struct Node {
    id: WorkerId,
    fault: Fault,
    joins_at: Duration,
    queue: VecDeque<Turn>,
    /// Each with the time at which it began.
    running: Vec<(Turn, Duration)>,
}

#[derive(Default)]
struct Ending {
    time: Duration,
    /// Whether each task failed.
    rows: BTreeMap<Turn, bool>,
    set_aside: BTreeSet<WorkerId>,
}

struct Cluster {
    campaign: Campaign,
    scheduler: Scheduler<(Turn, bool)>,
    nodes: Vec<Node>,
    in_the_post: Vec<Event<(Turn, bool)>>,
    ending: Ending,
}

impl Campaign {
    /// From half a second to two, on one node.
    fn random(rng: &mut ChaCha8Rng) -> Self {
        let (threads, cost) = (1 + rng.next_u32() as usize % 4, STEP * (1 + rng.next_u32() % 10));
        let millis = 500 + rng.next_u32() % 1500;
        let tasks = millis * threads as u32 / cost.as_millis() as u32;
        Self { tasks, cost, threads, fails_every: u32::MAX }
    }

    fn fails(self, task: Turn) -> bool {
        (task + 1).is_multiple_of(self.fails_every)
    }

    /// Each node joins at its time.
    fn run(self, nodes: &[(Fault, Duration)]) -> Ending {
        let tasks = InTurn { tasks: self.tasks, models: MODELS };
        let scheduler = tasks.start((0..self.tasks).collect(), Blame::default(), LEASE_TIMEOUT);
        let node = |(id, &(fault, joins_at))| Node {
            id,
            fault,
            joins_at,
            queue: VecDeque::new(),
            running: Vec::new(),
        };
        let nodes = (1..).zip(nodes).map(node).collect();
        Cluster {
            campaign: self,
            scheduler,
            nodes,
            in_the_post: Vec::new(),
            ending: Ending::default(),
        }
        .run()
    }

    fn time_alone(self) -> Duration {
        Self { fails_every: u32::MAX, ..self }.run(&[(Fault::None, Duration::ZERO)]).time
    }

    #[track_caller]
    fn assert_true_results(self, ending: &Ending) {
        assert_eq!(ending.rows, (0..self.tasks).map(|task| (task, self.fails(task))).collect());
    }
}

impl Cluster {
    fn run(mut self) -> Ending {
        for step in 0_u32.. {
            let now = STEP * step;
            self.ending.time = now;
            if self.scheduler.is_done() || self.scheduler.is_stuck(now) {
                break;
            }
            assert!(now < Duration::from_secs(600), "the campaign never ended");
            let mut events = std::mem::take(&mut self.in_the_post);
            for node in self.nodes.iter_mut().filter(|node| node.joins_at <= now) {
                self.in_the_post.extend(node.step(now, self.campaign));
            }
            if step.is_multiple_of(STEPS_PER_TICK) {
                events.extend(self.nodes.iter().map(|node| Event::Heard { worker: node.id }));
                events.push(Event::Tick);
                self.scheduler.check();
            }
            for command in events
                .into_iter()
                .flat_map(|event| self.scheduler.handle(now, event))
                .collect::<Vec<_>>()
            {
                self.carry_out(command);
            }
        }
        self.ending
    }

    fn carry_out(&mut self, command: Command<(Turn, bool)>) {
        match command {
            Command::Assign { worker, tasks } => {
                for node in self.nodes.iter_mut().filter(|node| node.id == worker) {
                    node.queue.extend(&tasks);
                }
            }
            Command::Cancel { worker, tasks } => {
                for node in self.nodes.iter_mut().filter(|node| node.id == worker) {
                    node.queue.retain(|task| !tasks.contains(task));
                    node.running.retain(|(task, _)| !tasks.contains(task));
                }
            }
            Command::Commit { receipt, fresh, .. } => {
                for (task, has_failed) in fresh {
                    assert_eq!(self.ending.rows.insert(task, has_failed), None);
                }
                self.in_the_post.push(Event::Committed(receipt));
            }
            Command::SetAside { worker, .. } => _ = self.ending.set_aside.insert(worker),
            Command::Condemn { .. } | Command::Expel { .. } | Command::Judge { .. } => {
                panic!("{command:?}")
            }
            Command::Acknowledge { .. } | Command::Remember(_) => {}
        }
    }
}

impl Node {
    fn step(&mut self, now: Duration, campaign: Campaign) -> Vec<Event<(Turn, bool)>> {
        let (worker, fault) = (self.id, self.fault);
        if matches!(fault, Fault::Killed(at) if now >= at) {
            (self.id, self.fault, self.joins_at) = (worker + 100, Fault::None, now + STEP);
            (self.queue, self.running) = Default::default();
            return vec![Event::Disconnected { worker }];
        } else if now < self.joins_at + STEP {
            let (threads, (barred, running)) = (campaign.threads, Default::default());
            return vec![Event::Joined { worker, threads, barred, running }];
        }
        let is_delicate = |task: Turn| task % MODELS == DELICATE;
        let report = |&(task, since): &(Turn, Duration)| {
            let is_broken = fault == Fault::Fails && is_delicate(task);
            let cost = match fault {
                Fault::Slow(times) => campaign.cost * times,
                _ if is_broken => Duration::ZERO,
                _ => campaign.cost,
            };
            let is_failure = is_broken || campaign.fails(task);
            (now >= since + cost).then_some(Report {
                task,
                busy: cost,
                is_failure,
                result: (task, is_failure),
            })
        };
        let results: Vec<_> = self.running.iter().filter_map(report).collect();
        self.running.retain(|running| report(running).is_none());

        let mut events = Vec::new();
        while self.running.len() < campaign.threads
            && let Some(task) = self.queue.pop_front()
        {
            if fault == Fault::Unable && is_delicate(task) {
                self.queue.retain(|&task| !is_delicate(task));
                events.push(Event::Declined { worker, model: DELICATE, cause: "no NumPy".into() });
            } else {
                self.running.push((task, now));
            }
        }
        if !results.is_empty() {
            events.push(Event::Reported { worker, sequence: 0, results });
        }
        events
    }
}

fn for_each_campaign(history: fn(Campaign, &mut ChaCha8Rng)) {
    for_each_seed(30, |seed| {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        history(Campaign::random(&mut rng), &mut rng);
    });
}

/// The bad nodes come first, and the healthy one up to a fifth of a second later.
fn after(bad: &[Fault], rng: &mut ChaCha8Rng) -> Vec<(Fault, Duration)> {
    let healthy = (Fault::None, STEP * (rng.next_u32() % 100));
    bad.iter().map(|&fault| (fault, Duration::ZERO)).chain([healthy]).collect()
}

#[test]
fn slow_nodes_cost_less_than_three_times_the_healthy_one_alone() {
    for_each_campaign(|campaign, rng| {
        let slow = [(); 2].map(|()| Fault::Slow(10_u32.pow(1 + rng.next_u32() % 4)));
        let ending = campaign.run(&after(&slow[..=rng.next_u32() as usize % 2], rng));
        campaign.assert_true_results(&ending);
        assert!(ending.time <= 3 * campaign.time_alone(), "{:?} with {slow:?}", ending.time);
    });
}

#[test]
fn nodes_that_fail_what_another_finishes_are_set_aside_and_leave_no_trace() {
    for_each_campaign(|campaign, rng| {
        let bad = 1 + rng.next_u32() as usize % 3;
        let ending = campaign.run(&after(&vec![Fault::Fails; bad], rng));
        campaign.assert_true_results(&ending);
        assert!(
            !ending.set_aside.is_empty() && ending.set_aside.iter().all(|&id| id <= bad as u64)
        );
        assert!(ending.time <= 2 * campaign.time_alone(), "{:?}", ending.time);
    });
}

#[test]
fn tasks_that_fail_everywhere_are_failures_and_nobodys_fault() {
    for_each_campaign(|campaign, rng| {
        // At 3, one model always fails.
        let campaign =
            Campaign { fails_every: [3, 7, 50][rng.next_u32() as usize % 3], ..campaign };
        let ending = campaign.run(&after(&vec![Fault::None; rng.next_u32() as usize % 3], rng));
        campaign.assert_true_results(&ending);
        assert_eq!(ending.set_aside, BTreeSet::new());
        assert!(ending.time <= 2 * campaign.time_alone() + LEASE_TIMEOUT, "{:?}", ending.time);
    });
}

#[test]
fn a_model_that_is_handed_back_goes_to_another_node_or_ends_the_run_with_no_row() {
    for_each_campaign(|campaign, rng| {
        let (helped, limit) =
            (campaign.run(&after(&[Fault::Unable], rng)), 2 * campaign.time_alone());
        campaign.assert_true_results(&helped);
        assert!(helped.time <= limit, "{:?}", helped.time);

        let alone = campaign.run(&[(Fault::Unable, Duration::ZERO)]);
        let others = (0..campaign.tasks).filter(|task| task % MODELS != DELICATE);
        assert_eq!(alone.rows, others.map(|task| (task, false)).collect());
        assert!(alone.time <= limit + LEASE_TIMEOUT, "{:?}", alone.time);
    });
}

#[test]
fn the_tasks_of_a_killed_node_run_again_side_by_side() {
    let cost = Duration::from_secs(1);
    let campaign = Campaign { tasks: 192, cost, threads: 64, fails_every: u32::MAX };
    let ending = campaign.run(&[(Fault::Killed(cost / 2), Duration::ZERO)]);
    campaign.assert_true_results(&ending);
    assert!(ending.time <= campaign.time_alone() + cost, "{:?}", ending.time);
}
