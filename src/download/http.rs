//! One download, tried again for as long as that may help.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use tokio_util::sync::CancellationToken;
use ureq::http::Response;
use ureq::tls::{Certificate, RootCerts, TlsConfig};
use ureq::{Agent, Body};

use super::cache::Check;
use super::xml;
use crate::control::POLL;

/// The readers take no larger file.
pub(super) const MAX_BYTES: u64 = 1 << 30;
const MAX_ERROR_BYTES: u64 = 64 << 10;
/// Before each further attempt, in seconds. Only a server that says it is busy gets the long ones.
const PAUSES: [f64; 4] = [0.2, 1.0, 5.0, 25.0];
const SHORT_PAUSES: usize = 2;
/// For a connection, for the next bytes, and the most that a server may ask us to pause.
const PATIENCE: Duration = Duration::from_secs(60);

pub(super) struct Failure {
    pub(super) kind: FailureKind,
    pub(super) cause: String,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum FailureKind {
    /// The server answered, with this status, that it will not give the file.
    Refused(u16),
    /// With the pause that the server asked for.
    Busy(Option<Duration>),
    Unreachable,
    Damaged,
    /// No server could mend it.
    Local,
}

pub(super) struct Client {
    /// Made on first use, as that reads the system's certificates.
    agent: OnceLock<Agent>,
    cancel: CancellationToken,
    /// Whether the last download found no server able to answer. The next is then tried only once,
    /// so that a suite does not wait out every pause for every file.
    is_down: AtomicBool,
    received: AtomicU64,
    awaited: AtomicU64,
}

impl Client {
    pub(super) fn new(cancel: CancellationToken) -> Self {
        let (agent, is_down, received, awaited) = Default::default();
        Self { agent, cancel, is_down, received, awaited }
    }

    pub(super) fn progress(&self) -> (u64, u64) {
        let received = self.received.load(Relaxed);
        (received, received + self.awaited.load(Relaxed))
    }

    pub(super) fn download<T>(&self, url: &str, to: &Path, check: Check<T>) -> Result<T, Failure> {
        let (was_down, mut attempts) = (self.is_down.load(Relaxed), 0);
        loop {
            let checked = |()| check(to).map_err(|cause| Failure::new(FailureKind::Damaged, cause));
            let Failure { kind, cause } = match self.attempt(url, to).and_then(checked) {
                Ok(value) => {
                    self.is_down.store(false, Relaxed);
                    return Ok(value);
                }
                Err(failure) => failure,
            };
            let (is_down, pauses, asked) = match kind {
                FailureKind::Busy(asked) => (true, &PAUSES[..], asked),
                FailureKind::Unreachable => (true, &PAUSES[..SHORT_PAUSES], None),
                FailureKind::Damaged => (false, &PAUSES[..SHORT_PAUSES], None),
                FailureKind::Refused(_) | FailureKind::Local => (false, &[][..], None),
            };
            let pause = pauses.get(attempts).filter(|_| !(is_down && was_down));
            attempts += 1;
            let Some(&pause) = pause else {
                self.is_down.store(is_down, Relaxed);
                let tried =
                    if attempts > 1 { format!(" ({attempts} attempts)") } else { String::new() };
                return Err(Failure::new(kind, format!("{url}: {cause}{tried}")));
            };
            tracing::info!("{url}: {cause}; trying again");
            self.sleep(asked.unwrap_or(Duration::from_secs_f64(pause)))?;
        }
    }

    /// Fails as soon as the work is cancelled.
    pub(super) fn sleep(&self, time: Duration) -> Result<(), Failure> {
        let end = Instant::now() + time;
        while Instant::now() < end {
            self.go_on()?;
            std::thread::sleep(POLL.min(time));
        }
        Ok(())
    }

    fn go_on(&self) -> Result<(), Failure> {
        if self.cancel.is_cancelled() {
            return Err(Failure::new(FailureKind::Local, "cancelled"));
        }
        Ok(())
    }

    fn attempt(&self, url: &str, to: &Path) -> Result<(), Failure> {
        self.go_on()?;
        let response = self.agent.get_or_init(agent).get(url).call();
        let response = response.map_err(|error| Failure::new(FailureKind::Unreachable, error))?;
        if response.status() != 200 {
            return Err(Failure::of_answer(response));
        }
        let body = response.into_body();
        let mut awaited = body.content_length().unwrap_or(0);
        if awaited > MAX_BYTES {
            return Err(Failure::too_large());
        }
        self.awaited.fetch_add(awaited, Relaxed);
        let saved = self.save(body.into_reader(), to, &mut awaited);
        self.awaited.fetch_sub(awaited, Relaxed);
        saved
    }

    /// Counts `awaited` down as the bytes arrive.
    fn save(&self, mut body: impl Read, to: &Path, awaited: &mut u64) -> Result<(), Failure> {
        let unwritable = |error| Failure::unwritable(to, &error);
        let broken = |error| Failure::new(FailureKind::Damaged, format!("it broke off: {error}"));
        let mut file = File::create(to).map_err(unwritable)?;
        let (mut buffer, mut saved) = (vec![0; 64 << 10], 0);
        while let length @ 1.. = body.read(&mut buffer).map_err(broken)? {
            self.go_on()?;
            saved += length as u64;
            if saved > MAX_BYTES {
                return Err(Failure::too_large());
            }
            file.write_all(&buffer[..length]).map_err(unwritable)?;
            let announced = (length as u64).min(*awaited);
            *awaited -= announced;
            self.awaited.fetch_sub(announced, Relaxed);
            self.received.fetch_add(length as u64, Relaxed);
        }
        file.sync_data().map_err(unwritable)
    }
}

/// It takes its proxy from the environment, and follows redirects.
fn agent() -> Agent {
    let roots = rustls_native_certs::load_native_certs().certs;
    let roots = roots.iter().map(|root| Certificate::from_der(root).to_owned());
    #[allow(
        deprecated,
        reason = "workers' TLS uses ring too, and a second provider is a long build"
    )]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::from(roots))
        .unversioned_rustls_crypto_provider(provider);
    Agent::config_builder()
        .tls_config(tls.build())
        .http_status_as_error(false)
        .user_agent(concat!("bakeoff/", env!("CARGO_PKG_VERSION")))
        .timeout_connect(Some(PATIENCE))
        .timeout_per_read(Some(PATIENCE))
        .build()
        .new_agent()
}

impl Failure {
    fn new(kind: FailureKind, cause: impl ToString) -> Self {
        Self { kind, cause: cause.to_string() }
    }

    pub(super) fn unwritable(path: &Path, error: &io::Error) -> Self {
        let advice = "BAKEOFF_CACHE_DIR chooses another folder for downloads";
        Self::new(FailureKind::Local, format!("cannot write {}: {error}; {advice}", path.display()))
    }

    fn too_large() -> Self {
        Self::new(FailureKind::Local, "it is larger than the limit of 1 GiB")
    }

    fn of_answer(response: Response<Body>) -> Self {
        let status = response.status();
        let seconds = response.headers().get("retry-after").and_then(|it| it.to_str().ok());
        let pause = seconds.and_then(|it| it.parse().ok()).map(Duration::from_secs);
        let body = io::BufReader::new(response.into_body().into_reader().take(MAX_ERROR_BYTES));
        let error = quick_xml::de::from_reader::<_, xml::Error>(body).ok();
        let is_busy = status.is_server_error()
            || matches!(status.as_u16(), 408 | 429)
            || error.as_ref().is_some_and(xml::Error::is_overload);
        let kind = if is_busy {
            FailureKind::Busy(pause.map(|pause| pause.min(PATIENCE)))
        } else {
            FailureKind::Refused(status.as_u16())
        };
        match error {
            Some(error) => Self::new(kind, error),
            None => Self::new(kind, format!("the server answered {status}")),
        }
    }
}

impl From<Failure> for String {
    fn from(failure: Failure) -> Self {
        failure.cause
    }
}
