//! Gives the scheduler its events, and carries out its commands.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use bakeoff_proto::Hello;
use bakeoff_proto::wire::{self, coordinator_message::Kind};
use bakeoff_shared::{Campaign, Outcome};
use tokio::sync::{mpsc, watch};
use tokio::time::MissedTickBehavior;
use tokio_util::sync::CancellationToken;

use crate::scheduler::{Command, Event, Position, Receipt, STRIKES, Scheduler, Start, WorkerId};
use crate::service::{Input, News, Outbox};
use crate::snapshot::{Board, Snapshot, WorkerView, describe};
use crate::store::{Entry, Store, StoreError, Write};
use crate::writer::Writer;

const TICK: Duration = Duration::from_millis(200);
const HEARTBEATS_PER_LEASE: u32 = 5;
const TASKS_PER_MESSAGE: usize = 512;
/// Stands for the worker inside a coordinator that was killed. It never comes back.
const DEAD_LOCAL_WORKER: WorkerId = 0;

struct Peer {
    connection: u64,
    hello: Hello,
    is_local: bool,
    outbox: Outbox,
    view: WorkerView,
}

/// What follows once a write is durable.
enum Sequel {
    Nothing,
    Confirm(Receipt),
    Assign(WorkerId, Vec<Position>),
}

pub(crate) struct Driver {
    campaign: Arc<Campaign>,
    scheduler: Scheduler,
    writer: Writer<Sequel>,
    peers: BTreeMap<WorkerId, Peer>,
    board: Board,
    started: Instant,
    heartbeat: Duration,
    has_had_remote_workers: bool,
}

impl Driver {
    pub(crate) fn resume(
        mut store: Store,
        campaign: Arc<Campaign>,
        lease_timeout: Duration,
    ) -> Result<Self, StoreError> {
        let mut backlog = store.backlog(&campaign)?;
        let died_with: Vec<_> = (backlog.in_flight & &backlog.unfinished).into_iter().collect();
        if !died_with.is_empty() {
            backlog.blame.lose(DEAD_LOCAL_WORKER, 1, &died_with, Duration::ZERO);
            store.commit(&[
                Write::InFlight(Default::default()),
                Write::Blame(backlog.blame.clone()),
            ])?;
        }
        let board = Board::new(campaign.plan().tasks(), backlog.unfinished.len(), backlog.failed);
        let planned = campaign.clone();
        let scheduler = Scheduler::new(Start {
            unfinished: backlog.unfinished,
            needs_python: campaign.plan().python_positions(),
            kind_of: Box::new(move |position| planned.plan().kind(position)),
            blame: backlog.blame,
            lease_timeout,
        });
        Ok(Self {
            campaign,
            scheduler,
            writer: Writer::spawn(store),
            peers: BTreeMap::new(),
            board,
            started: Instant::now(),
            heartbeat: lease_timeout / HEARTBEATS_PER_LEASE,
            has_had_remote_workers: backlog.had_remote_workers,
        })
    }

    pub(crate) fn snapshots(&self) -> watch::Receiver<Snapshot> {
        self.board.subscribe()
    }

    pub(crate) fn has_had_remote_workers(&self) -> bool {
        self.has_had_remote_workers
    }

    /// Returns when the campaign is done, a write has failed, or `stop` is cancelled.
    pub(crate) async fn drive(
        &mut self,
        inputs: &mut mpsc::Receiver<Input>,
        stop: &CancellationToken,
    ) {
        let mut ticks = tokio::time::interval(TICK);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        while !self.scheduler.is_done() {
            tokio::select! {
                () = stop.cancelled() => break,
                Some(input) = inputs.recv() => self.receive(input).await,
                commit = self.writer.committed() => {
                    let Some((tally, sequels)) = commit else { break };
                    self.board.count(tally);
                    for sequel in sequels {
                        self.follow(sequel).await;
                    }
                }
                _ = ticks.tick() => {
                    self.handle(Event::Tick).await;
                    let workers = self.peers.values().map(|peer| peer.view.clone()).collect();
                    self.board.publish(self.started.elapsed(), workers, self.scheduler.waiting_for_python());
                }
            }
        }
    }

    /// Commits what has been received, and returns the last counts and the open connections.
    pub(crate) async fn finish(mut self) -> Result<(Snapshot, Vec<Outbox>), StoreError> {
        self.writer.write(Write::InFlight(Default::default()), Sequel::Nothing).await;
        for tally in self.writer.finish().await? {
            self.board.count(tally);
        }
        self.board.publish(self.started.elapsed(), Vec::new(), 0);
        Ok((self.board.latest(), self.peers.into_values().map(|peer| peer.outbox).collect()))
    }

    async fn receive(&mut self, Input { worker, connection, news }: Input) {
        let peer = self.peers.get_mut(&worker).filter(|peer| peer.connection == connection);
        let event = match (news, peer) {
            (News::Connected { hello, is_local, outbox }, _) => {
                return self.admit(connection, hello, is_local, outbox).await;
            }
            // Results count even from a connection that has been replaced or expelled.
            (News::Results { sequence, results }, peer) => {
                peer.into_iter().for_each(|peer| peer.view.finished += results.len() as u64);
                Event::Reported { worker, sequence, results }
            }
            (_, None) => return,
            (News::Ready(running), Some(Peer { hello, .. })) => Event::Joined {
                worker,
                threads: hello.machine.threads as usize,
                allows_python: hello.allows_python,
                running,
            },
            (News::Heartbeat(running), Some(peer)) => {
                let tasks =
                    running.into_iter().filter_map(|position| self.campaign.plan().task(position));
                peer.view.running = tasks
                    .map(|(_, address)| describe(&address))
                    .take(peer.view.threads as usize)
                    .collect();
                Event::Heard { worker }
            }
            (News::Leaving(running), Some(_)) => Event::Leaving { worker, running },
            (News::Closed, Some(_)) => {
                self.hang_up(worker, "disconnected");
                Event::Disconnected { worker }
            }
        };
        self.handle(event).await;
    }

    async fn admit(&mut self, connection: u64, hello: Hello, is_local: bool, outbox: Outbox) {
        let machine = hello.machine.clone();
        if !is_local {
            tracing::info!("worker {:?} joined with {} threads", machine.name, machine.threads);
            self.has_had_remote_workers = true;
        }
        outbox.send(Kind::Welcome(self.heartbeat.as_secs_f64()));
        let view = WorkerView::new(&machine);
        self.peers.insert(hello.instance, Peer { connection, hello, is_local, outbox, view });
        self.writer.write(Write::Worker { machine, remote: !is_local }, Sequel::Nothing).await;
    }

    fn hang_up(&mut self, worker: WorkerId, why: &str) {
        if let Some(peer) = self.peers.remove(&worker).filter(|peer| !peer.is_local) {
            tracing::info!("worker {:?} {why}", peer.view.name);
        }
    }

    async fn follow(&mut self, sequel: Sequel) {
        match sequel {
            Sequel::Nothing => {}
            Sequel::Confirm(receipt) => self.handle(Event::Committed(receipt)).await,
            Sequel::Assign(worker, tasks) => self.assign(worker, &tasks),
        }
    }

    async fn handle(&mut self, event: Event<Entry>) {
        for command in self.scheduler.handle(self.started.elapsed(), event) {
            self.carry_out(command).await;
        }
    }

    async fn carry_out(&mut self, command: Command<Entry>) {
        match command {
            // A task on our own worker can kill this process, so it is written down first.
            Command::Assign { worker, tasks }
                if self.peers.get(&worker).is_some_and(|peer| peer.is_local) =>
            {
                let in_flight = Write::InFlight(self.scheduler.leases_of(worker));
                self.writer.write(in_flight, Sequel::Assign(worker, tasks)).await;
            }
            Command::Assign { worker, tasks } => self.assign(worker, &tasks),
            Command::Cancel { worker, tasks } => {
                let tasks =
                    tasks.into_iter().filter_map(|position| self.campaign.plan().task(position));
                self.send(
                    worker,
                    Kind::Cancel(wire::TaskIds {
                        ids: tasks.map(|(task, _)| task.id.0.to_vec()).collect(),
                    }),
                );
            }
            Command::Commit { receipt, fresh, repeats } => {
                self.commit(receipt, fresh, repeats).await
            }
            Command::Condemn { receipt, task: position } => {
                let verdict = self.campaign.plan().task(position).map(|(task, address)| {
                    let cause = format!("lost {STRIKES} workers while it ran alone; it may need more memory than they have");
                    tracing::warn!("{} {cause}", describe(&address));
                    Entry { position, task, address, outcome: Outcome::Failed(cause), worker: None }
                });
                self.commit(receipt, verdict.into_iter().collect(), Vec::new()).await;
            }
            Command::Acknowledge { worker, sequence } => {
                self.send(worker, Kind::Committed(sequence))
            }
            Command::Expel { worker } => self.hang_up(worker, "went silent, and lost its tasks"),
            Command::Remember(blame) => {
                self.writer.write(Write::Blame(blame), Sequel::Nothing).await
            }
        }
    }

    async fn commit(&mut self, receipt: Receipt, fresh: Vec<Entry>, repeats: Vec<Entry>) {
        fresh.iter().for_each(|entry| self.board.note(entry));
        self.writer.write(Write::Results { fresh, repeats }, Sequel::Confirm(receipt)).await;
    }

    fn assign(&self, worker: WorkerId, tasks: &[Position]) {
        for tasks in tasks.chunks(TASKS_PER_MESSAGE) {
            self.send(worker, Kind::Batch(wire::Batch::new(&self.campaign, tasks)));
        }
    }

    fn send(&self, worker: WorkerId, message: Kind) {
        if let Some(peer) = self.peers.get(&worker) {
            peer.outbox.send(message);
        }
    }
}
