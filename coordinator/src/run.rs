//! A coordinator's life: resume, serve, and say goodbye.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use bakeoff_proto::wire::{self, coordinator_message::Kind};
use bakeoff_shared::Campaign;
use bakeoff_store::{Store, StoreError};
use hyper_util::rt::TokioIo;
use tokio::sync::{Semaphore, mpsc, watch};
use tokio::task::JoinSet;
use tokio_stream::StreamExt;
use tokio_stream::wrappers::UnboundedReceiverStream;
use tokio_util::sync::CancellationToken;
use tonic::transport::{Channel, Endpoint, Server};

use crate::connection::{BUDGET_BYTES, Input, WorkerMessage};
use crate::driver::Driver;
use crate::service::Service;
use crate::{Listener, RunStatus, Snapshot};

const INPUT_QUEUE: usize = 64;
/// Even with no linger, the last message needs a moment to leave.
const TIME_TO_SEND: Duration = Duration::from_millis(200);
const PIPE_BYTES: usize = 1 << 20;

#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// How long a worker may stay silent.
    pub lease_timeout: Duration,
    /// How long to keep telling remote workers that the campaign is done.
    pub linger: Duration,
}

/// Hands one campaign's tasks to workers, and stores their results.
pub struct Coordinator {
    driver: Driver,
    service: Service,
    inputs: mpsc::Receiver<Input>,
    servers: JoinSet<Result<(), tonic::transport::Error>>,
    is_listening: bool,
    linger: Duration,
}

impl Coordinator {
    /// `store` has adopted `campaign`.
    pub fn new(
        store: Store,
        campaign: Arc<Campaign>,
        options: Options,
    ) -> Result<Self, StoreError> {
        let (sender, inputs) = mpsc::channel(INPUT_QUEUE);
        let database = store.path().to_owned();
        let service = Service {
            campaign: campaign.clone(),
            database,
            inputs: sender,
            budget: Arc::new(Semaphore::new(BUDGET_BYTES)),
            token: None,
            is_local: false,
        };
        let driver = Driver::resume(store, campaign, options.lease_timeout)?;
        Ok(Self {
            driver,
            service,
            inputs,
            servers: JoinSet::new(),
            is_listening: false,
            linger: options.linger,
        })
    }

    pub fn listen(&mut self, listener: Listener) {
        self.is_listening = true;
        self.driver.expect_remote_workers();
        self.servers.spawn(listener.serve(self.service.clone()));
    }

    /// A channel for a worker in this process: the same gRPC, over memory and not a port.
    pub fn local_channel(&mut self) -> Channel {
        let (dial, pipes) = mpsc::unbounded_channel();
        let routes = Service { is_local: true, ..self.service.clone() }.into_routes();
        let pipes = UnboundedReceiverStream::new(pipes).map(Ok::<_, Infallible>);
        self.servers.spawn(Server::builder().add_routes(routes).serve_with_incoming(pipes));
        Endpoint::from_static("http://in-memory").connect_with_connector_lazy(tower::service_fn(
            move |_| {
                let (near, far) = tokio::io::duplex(PIPE_BYTES);
                std::future::ready(dial.send(far).map(|()| TokioIo::new(near)))
            },
        ))
    }

    /// The run's status, about five times a second. If the run ends because no worker can run some
    /// models, the last one has those waiting.
    pub fn statuses(&self) -> watch::Receiver<RunStatus> {
        self.driver.tracker.statuses()
    }

    /// Only the counts of [`Self::statuses`].
    pub fn snapshots(&self) -> watch::Receiver<Snapshot> {
        self.driver.tracker.snapshots()
    }

    /// Works until every task is committed, or no worker can run what is left, or until `stop`. In
    /// each case, every result that was accepted is on disk when this returns.
    pub async fn run(mut self, stop: CancellationToken) -> Result<Snapshot, StoreError> {
        self.driver.drive(&mut self.inputs, &stop).await;
        let should_linger = self.is_listening && self.driver.has_had_remote_workers();
        let is_over = self.driver.is_over();
        let (last, outboxes) = self.driver.finish().await?;
        if is_over || last.pending() == 0 {
            let done = || Kind::Done(wire::Done {});
            for outbox in outboxes {
                outbox.send(done());
            }
            let tell_latecomers = async {
                while let Some(input) = self.inputs.recv().await {
                    if let WorkerMessage::Connected { outbox, .. } = input.message {
                        outbox.send(done());
                    }
                }
            };
            if should_linger {
                let linger = self.linger.max(TIME_TO_SEND);
                stop.run_until_cancelled(tokio::time::timeout(linger, tell_latecomers)).await;
            }
        }
        Ok(last)
    }
}
