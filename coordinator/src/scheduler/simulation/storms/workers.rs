//! The workers' side of a storm, and the wires to and from each.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use bakeoff_proto::Lack;
use rand_chacha::rand_core::RngCore;

use super::{Bug, MODELS, World};
use crate::scheduler::{Barred, Event, ModelId, Obstacle, Report, Turn, WorkerId};

/// The model that only some workers may run, and the one that some hand back.
const PYTHON: ModelId = 0;
const DECLINED: ModelId = 1;

pub(super) enum Reply {
    Assign(Vec<Turn>),
    Cancel(Vec<Turn>),
    Acknowledge(u64),
}

#[derive(Default)]
pub(super) struct Worker {
    pub(super) id: WorkerId,
    threads: usize,
    allows_python: bool,
    declines: bool,
    /// It fails every task.
    is_faulty: bool,
    queue: VecDeque<Turn>,
    unacknowledged: BTreeMap<u64, (Turn, bool)>,
    next_sequence: u64,
    pub(super) is_connected: bool,
    pub(super) is_frozen: bool,
    to_coordinator: VecDeque<Event<Turn>>,
    from_coordinator: VecDeque<Reply>,
}

impl World {
    pub(super) fn replace(&mut self, slot: usize) {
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

    pub(super) fn kill(&mut self, slot: usize) {
        self.cut(slot);
        self.replace(slot);
    }

    /// Whatever is on the wire is lost. The coordinator may notice only by the silence.
    pub(super) fn cut(&mut self, slot: usize) {
        let worker = self.workers[slot].disconnect();
        if self.one_in(2) && self.peers.remove(&worker) {
            if self.bug == Some(Bug::DropsALostWorkersTasks) {
                self.scheduler.leases.remove(worker);
            }
            self.handle(Event::Disconnected { worker });
        }
    }

    pub(super) fn work(&mut self, slot: usize) {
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
    pub(super) fn deliver(&mut self, slot: usize) {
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

    pub(super) fn reply(&mut self, id: WorkerId, reply: Reply) {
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

    pub(super) fn disconnect(&mut self) -> WorkerId {
        self.is_connected = false;
        self.to_coordinator.clear();
        self.from_coordinator.clear();
        self.id
    }

    pub(super) fn resend(&mut self) {
        for (sequence, task) in self.unacknowledged.clone() {
            self.report(sequence, task);
        }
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
