//! A worker's life: connect, work, and connect again.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use bakeoff_proto::{Capabilities, Handshake, Token, wire};
use tokio_util::sync::CancellationToken;
use tonic::Status;
use tonic::transport::Channel;

use crate::client::{PATIENCE, client, is_final, root_cause};
use crate::files::Files;
use crate::machine;
use crate::pool::Pool;
use crate::session::{Ending, Session, Unacknowledged};

const FIRST_BACKOFF: Duration = Duration::from_millis(100);
/// Well under the coordinator's default linger, so that a worker in backoff hears of the end.
const MAX_BACKOFF: Duration = Duration::from_secs(2);

/// How a worker runs.
#[derive(Clone, Debug)]
pub struct Options {
    pub threads: NonZeroUsize,
    /// By default, the host's name and a random suffix.
    pub name: Option<String>,
    pub token: Option<Token>,
    /// The interpreter for Python models. Without one, this worker takes none.
    pub python: Option<PathBuf>,
    pub give_up_after: Duration,
    /// How long running tasks have to finish once the worker is told to stop.
    pub grace: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Exit {
    Done,
    Stopped,
}

#[derive(Debug, thiserror::Error)]
pub enum WorkerError {
    #[error("cannot work for this coordinator: {0}")]
    Refused(String),
    #[error("gave up after {:.0?} without a coordinator: {cause}", waited)]
    GaveUp { waited: Duration, cause: String },
    #[error("cannot start the worker: {0}")]
    Start(#[from] std::io::Error),
}

/// Works for the coordinator at the other end of `channel` until its campaign is over, or `stop`.
/// It is an error to have handed back a model, since then something is wrong with this machine.
pub async fn work(
    channel: Channel,
    options: Options,
    stop: CancellationToken,
) -> Result<Exit, WorkerError> {
    let Options { threads, name, token, python, give_up_after, grace } = options;
    let client = client(channel, token);
    let instance = random()?;
    let handshake = Handshake {
        instance,
        machine: machine::describe(name, instance, threads),
        capabilities: Capabilities::of_this_build(python.is_some()),
    };
    let pool = Pool::start(threads, python, Files::new(client.clone()))?;
    let mut unacknowledged = Unacknowledged::default();
    let (mut alone_since, mut backoff) = (Instant::now(), FIRST_BACKOFF);
    loop {
        let opening = Session::open(client.clone(), handshake.clone(), &pool, &mut unacknowledged);
        let failure = match stop.run_until_cancelled(tokio::time::timeout(PATIENCE, opening)).await
        {
            None => return Ok(Exit::Stopped),
            Some(Err(_)) => Status::unavailable("no answer"),
            Some(Ok(Err(status))) => status,
            Some(Ok(Ok(session))) => match session.run(&stop, grace).await {
                Ok(Ending::Stopped) => return Ok(Exit::Stopped),
                Ok(Ending::Done { declined: None }) => return Ok(Exit::Done),
                Ok(Ending::Done { declined: Some(wire::Declined { model, cause }) }) => {
                    return Err(WorkerError::Refused(format!("cannot run `{model}`: {cause}")));
                }
                Err(status) => {
                    (alone_since, backoff) = (Instant::now(), FIRST_BACKOFF);
                    status
                }
            },
        };
        let cause = root_cause(&failure);
        if is_final(&failure) {
            return Err(WorkerError::Refused(cause));
        } else if alone_since.elapsed() >= give_up_after {
            return Err(WorkerError::GaveUp { waited: give_up_after, cause });
        } else if backoff == FIRST_BACKOFF && !stop.is_cancelled() {
            tracing::warn!("no coordinator ({cause}); trying again");
        }
        // Jitter keeps hundreds of workers from returning at the same instant.
        let delay = backoff.mul_f64(0.5 + random()? as f64 / u64::MAX as f64 / 2.0);
        stop.run_until_cancelled(tokio::time::sleep(delay)).await;
        backoff = MAX_BACKOFF.min(backoff * 2);
    }
}

fn random() -> std::io::Result<u64> {
    getrandom::u64().map_err(|error| std::io::Error::other(error.to_string()))
}
