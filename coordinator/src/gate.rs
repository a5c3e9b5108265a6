//! Bounds the connections to a port, so that peers who never say who they are can neither keep
//! others out nor use up the process's file descriptors.

use std::collections::VecDeque;
use std::io;
use std::net::SocketAddr;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll};
use std::time::Duration;

use rustix::process::{Resource, getrlimit};
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::{Instant, sleep, sleep_until};
use tokio_util::sync::{CancellationToken, WaitForCancellationFutureOwned};
use tonic::transport::server::Connected;

/// How long a connection may stay without being admitted.
const TIME_TO_AUTHENTICATE: Duration = Duration::from_secs(10);
const TIME_BETWEEN_WARNINGS: Duration = Duration::from_secs(10);
/// The pause after the system has refused a connection, as it does for want of descriptors.
const ACCEPT_BACKOFF: Duration = Duration::from_millis(50);

/// A port's share of the descriptors.
pub(crate) struct Limits {
    /// Further connections wait in the system's backlog.
    pub(crate) connections: usize,
    /// Of those, how many may be unadmitted. A newcomer then displaces the oldest.
    pub(crate) strangers: usize,
}

impl Limits {
    /// Scaled down, if need be, to take at most `share` of the descriptors that the process may have.
    pub(crate) fn within(self, share: f64) -> Self {
        let descriptors = getrlimit(Resource::Nofile).current.unwrap_or(u64::MAX);
        let factor = (descriptors as f64 * share / self.connections as f64).min(1.0);
        let scaled = |count: usize| ((count as f64 * factor) as usize).max(1);
        Self { connections: scaled(self.connections), strangers: scaled(self.strangers) }
    }
}

pub(crate) struct Gate {
    socket: TcpListener,
    places: Arc<Semaphore>,
    max_strangers: usize,
    /// Oldest first, each with its deadline.
    strangers: VecDeque<(Instant, Pass)>,
    /// What the port is for, and how many connections have been closed since the last warning.
    purpose: &'static str,
    unreported: u64,
    next_warning: Instant,
}

/// One connection's standing, which the server that reads it can change.
#[derive(Clone)]
pub(crate) struct Pass {
    pub(crate) peer: SocketAddr,
    is_admitted: Arc<AtomicBool>,
    closed: CancellationToken,
}

impl Pass {
    /// The connection may now stay for as long as it likes.
    pub(crate) fn admit(&self) {
        self.is_admitted.store(true, Ordering::Relaxed);
    }

    fn is_stranger(&self) -> bool {
        !self.is_admitted.load(Ordering::Relaxed) && !self.closed.is_cancelled()
    }
}

impl Gate {
    pub(crate) fn new(socket: TcpListener, limits: Limits, purpose: &'static str) -> Self {
        Self {
            socket,
            places: Arc::new(Semaphore::new(limits.connections)),
            max_strangers: limits.strangers,
            strangers: VecDeque::new(),
            purpose,
            unreported: 0,
            next_warning: Instant::now(),
        }
    }

    pub(crate) fn local_addr(&self) -> io::Result<SocketAddr> {
        self.socket.local_addr()
    }

    /// The next connection. Strangers are closed only while this is awaited.
    pub(crate) async fn accept(&mut self) -> GatedStream {
        loop {
            self.close_strangers();
            let deadline = self.strangers.front().map(|&(deadline, _)| deadline);
            let wake = deadline
                .into_iter()
                .chain((self.unreported > 0).then_some(self.next_warning))
                .min();
            let arrival = async {
                let place = self.places.clone().acquire_owned().await.map_err(io::Error::other)?;
                io::Result::Ok((place, self.socket.accept().await?))
            };
            tokio::select! {
                arrival = arrival => match arrival {
                    Ok((place, (stream, peer))) => return self.let_in(stream, peer, place),
                    Err(_) => sleep(ACCEPT_BACKOFF).await,
                },
                () = sleep_until(wake.unwrap_or_else(Instant::now)), if wake.is_some() => {}
            }
        }
    }

    fn let_in(
        &mut self,
        stream: TcpStream,
        peer: SocketAddr,
        place: OwnedSemaphorePermit,
    ) -> GatedStream {
        // Without it, messages are only slower.
        let _ = stream.set_nodelay(true);
        let pass = Pass { peer, is_admitted: Arc::default(), closed: CancellationToken::new() };
        self.strangers.push_back((Instant::now() + TIME_TO_AUTHENTICATE, pass.clone()));
        let closing = Box::pin(pass.closed.clone().cancelled_owned());
        GatedStream { stream, pass, closing, _place: place }
    }

    fn close_strangers(&mut self) {
        let now = Instant::now();
        self.strangers.retain(|(_, pass)| pass.is_stranger());
        while let Some((deadline, pass)) = self.strangers.front()
            && (*deadline <= now || self.strangers.len() > self.max_strangers)
        {
            pass.closed.cancel();
            self.strangers.pop_front();
            self.unreported += 1;
        }
        if self.unreported > 0 && now >= self.next_warning {
            let count = std::mem::take(&mut self.unreported);
            tracing::warn!(
                "closed {count} silent or unauthenticated connections to {}",
                self.purpose
            );
            self.next_warning = now + TIME_BETWEEN_WARNINGS;
        }
    }
}

/// A connection that fails once its gate closes it, and gives its place back when it ends.
pub(crate) struct GatedStream {
    stream: TcpStream,
    pass: Pass,
    closing: Pin<Box<WaitForCancellationFutureOwned>>,
    _place: OwnedSemaphorePermit,
}

impl GatedStream {
    pub(crate) fn peer(&self) -> SocketAddr {
        self.pass.peer
    }

    fn open(&mut self, context: &mut Context) -> io::Result<Pin<&mut TcpStream>> {
        if !self.pass.is_admitted.load(Ordering::Relaxed)
            && self.closing.as_mut().poll(context).is_ready()
        {
            return Err(io::ErrorKind::TimedOut.into());
        }
        Ok(Pin::new(&mut self.stream))
    }
}

impl Drop for GatedStream {
    fn drop(&mut self) {
        self.pass.closed.cancel();
    }
}

impl Connected for GatedStream {
    type ConnectInfo = Pass;

    fn connect_info(&self) -> Pass {
        self.pass.clone()
    }
}

impl AsyncRead for GatedStream {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        buffer: &mut ReadBuf,
    ) -> Poll<io::Result<()>> {
        self.open(context)?.poll_read(context, buffer)
    }
}

impl AsyncWrite for GatedStream {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.open(context)?.poll_write(context, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        self.open(context)?.poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}
