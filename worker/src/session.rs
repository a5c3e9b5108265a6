//! One connection to the coordinator, from hello to its end.

use std::collections::BTreeMap;
use std::time::Duration;

use bakeoff_proto::wire::{self, coordinator_message, worker_message};
use bakeoff_proto::{EncodedResults, Handshake, Malformed, REVISION_HEADER};
use tokio::sync::mpsc;
use tokio::time::{Instant, MissedTickBehavior};
use tokio_stream::wrappers::UnboundedReceiverStream;
use tokio_util::sync::CancellationToken;
use tonic::{Status, Streaming};

use crate::client::Client;
use crate::pool::{Ended, Pool};

/// While threads have work queued, results gather for this long and travel together.
const GATHER: Duration = Duration::from_millis(20);

/// Results that were sent and not yet acknowledged. They outlive a connection.
#[derive(Default)]
pub(crate) struct Unacknowledged {
    /// By sequence number.
    messages: BTreeMap<u64, EncodedResults>,
    next_sequence: u64,
}

impl Unacknowledged {
    fn bytes(&self) -> usize {
        self.messages.values().map(EncodedResults::byte_count).sum()
    }
}

pub(crate) enum Ending {
    /// The campaign is over. `declined` is the first model that this worker handed back.
    Done {
        declined: Option<wire::Declined>,
    },
    Stopped,
}

pub(crate) struct Session<'a> {
    pool: &'a Pool,
    unacknowledged: &'a mut Unacknowledged,
    outgoing: mpsc::UnboundedSender<wire::WorkerMessage>,
    incoming: Streaming<wire::CoordinatorMessage>,
    /// Whether the coordinator takes parts, and takes models back.
    is_revised: bool,
    declined: Option<wire::Declined>,
}

impl<'a> Session<'a> {
    pub(crate) async fn open(
        mut client: Client,
        handshake: Handshake,
        pool: &'a Pool,
        unacknowledged: &'a mut Unacknowledged,
    ) -> Result<Self, Status> {
        let (outgoing, messages) = mpsc::unbounded_channel();
        send(&outgoing, worker_message::Kind::Hello(handshake.into()));
        let response = client.work(UnboundedReceiverStream::new(messages)).await?;
        let is_revised = response.metadata().contains_key(REVISION_HEADER);
        pool.allow_declining(is_revised);
        let incoming = response.into_inner();
        Ok(Self { pool, unacknowledged, outgoing, incoming, is_revised, declined: None })
    }

    /// Works until the campaign is done or the connection breaks. After `stop`, running tasks have
    /// `grace` to finish.
    pub(crate) async fn run(
        mut self,
        stop: &CancellationToken,
        grace: Duration,
    ) -> Result<Ending, Status> {
        let heartbeat = match self.receive().await? {
            coordinator_message::Kind::Welcome(seconds) => {
                Duration::try_from_secs_f64(seconds).ok()
            }
            coordinator_message::Kind::Done(_) => {
                return Ok(Ending::Done { declined: self.declined });
            }
            _ => None,
        };
        let heartbeat =
            heartbeat.filter(|period| !period.is_zero()).ok_or(Malformed("no welcome"))?;
        let mut heartbeats = tokio::time::interval(heartbeat);
        heartbeats.set_missed_tick_behavior(MissedTickBehavior::Delay);

        for results in self.unacknowledged.messages.values() {
            self.send_results(results);
        }
        self.announce(worker_message::Kind::Ready);

        let (mut send_at, mut leave_at) = (None, None);
        while leave_at.is_none()
            || !self.pool.is_empty()
            || !self.unacknowledged.messages.is_empty()
        {
            let pool = self.pool;
            tokio::select! {
                message = self.receive() => match message? {
                    coordinator_message::Kind::Batch(batch) => {
                        let (tasks, declined) = batch.unpack()?;
                        pool.push(tasks);
                        self.decline(declined);
                    }
                    coordinator_message::Kind::Cancel(tasks) => pool.cancel(tasks.parse()?.into_iter().collect()),
                    coordinator_message::Kind::Committed(sequence) => {
                        self.unacknowledged.messages.remove(&sequence);
                        pool.set_unacknowledged(self.unacknowledged.bytes());
                    }
                    coordinator_message::Kind::Done(_) => return Ok(Ending::Done { declined: self.declined }),
                    coordinator_message::Kind::Welcome(_) => return Err(Malformed("a second welcome").into()),
                },
                () = pool.task_ended() => {
                    if pool.has_queued_work() {
                        send_at.get_or_insert_with(|| Instant::now() + GATHER);
                    } else {
                        self.report(pool.take_ended());
                    }
                }
                () = until(send_at) => {
                    send_at = None;
                    self.report(pool.take_ended());
                }
                _ = heartbeats.tick() => send(&self.outgoing, worker_message::Kind::Heartbeat(pool.running())),
                () = stop.cancelled(), if leave_at.is_none() => {
                    leave_at = Some(Instant::now() + grace);
                    pool.close();
                    self.announce(worker_message::Kind::Leaving);
                }
                () = until(leave_at) => break,
            }
        }
        self.hang_up().await;
        Ok(Ending::Stopped)
    }

    /// Waits briefly for the coordinator to hang up too, which shows that it has read everything.
    async fn hang_up(self) {
        let Self { outgoing, mut incoming, .. } = self;
        drop(outgoing);
        let closed = async { while let Ok(Some(_)) = incoming.message().await {} };
        let _ = tokio::time::timeout(Duration::from_secs(1), closed).await;
    }

    async fn receive(&mut self) -> Result<coordinator_message::Kind, Status> {
        loop {
            let message = self
                .incoming
                .message()
                .await?
                .ok_or(Status::unavailable("the coordinator hung up"))?;
            // A message with no kind is a later version's addition.
            if let Some(kind) = message.kind {
                return Ok(kind);
            }
        }
    }

    /// Gives up the queue, and tells the coordinator all that remains here.
    fn announce(&mut self, kind: fn(wire::Tickets) -> worker_message::Kind) {
        let (ended, running) = self.pool.hand_back();
        self.report(ended);
        send(&self.outgoing, kind(running));
    }

    fn report(&mut self, Ended { finished, declined }: Ended) {
        for mut results in finished {
            let sequence = self.unacknowledged.next_sequence;
            results.set_sequence(sequence);
            self.send_results(&results);
            self.unacknowledged.messages.insert(sequence, results);
            self.unacknowledged.next_sequence += 1;
        }
        self.pool.set_unacknowledged(self.unacknowledged.bytes());
        self.decline(declined);
    }

    fn send_results(&self, results: &EncodedResults) {
        if !self.is_revised {
            return send(&self.outgoing, results.to_single_message());
        }
        for message in results.parts() {
            send(&self.outgoing, message);
        }
    }

    fn decline(&mut self, models: Vec<wire::Declined>) {
        for declined in models {
            self.declined.get_or_insert_with(|| declined.clone());
            send(&self.outgoing, worker_message::Kind::Declined(declined));
        }
    }
}

/// A broken connection shows on the receiving side, so a failure here needs no handling.
fn send(outgoing: &mpsc::UnboundedSender<wire::WorkerMessage>, kind: worker_message::Kind) {
    let _ = outgoing.send(wire::WorkerMessage { kind: Some(kind) });
}

async fn until(deadline: Option<Instant>) {
    match deadline {
        Some(deadline) => tokio::time::sleep_until(deadline).await,
        None => std::future::pending().await,
    }
}
