//! One child interpreter: its start, its messages and its end. `host.py` is the other side.

use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, ChildStderr, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use bakeoff_learn::{Error, Result};

/// Keeps the working folder off the import path, and the scripts out of `ps`. Any Python can parse
/// it, so one that is too old says so.
const BOOTSTRAP: &str = "import os, sys; \
    sys.version_info < (3, 9) and sys.exit(\
        'it is Python %d.%d, and bakeoff needs 3.9 or later; pass --python' % sys.version_info[:2]); \
    sys.path = list(filter(None, sys.path)); \
    module = sys.modules['bakeoff_estimator'] = type(sys)('bakeoff_estimator'); \
    exec(os.environ.pop('BAKEOFF_ESTIMATOR'), vars(module)); \
    module = sys.modules['bakeoff_measure'] = type(sys)('bakeoff_measure'); \
    exec(os.environ.pop('BAKEOFF_MEASURE'), vars(module)); \
    exec(os.environ.pop('BAKEOFF_HOST'))";

const THREAD_LIMITS: &[&str] = &[
    "OMP_NUM_THREADS",
    "OMP_THREAD_LIMIT",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "BLIS_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "NUMEXPR_NUM_THREADS",
    "NUMBA_NUM_THREADS",
    "RAYON_NUM_THREADS",
    "LOKY_MAX_CPU_COUNT",
];

/// How long a wait lasts before it asks whether to go on.
const POLL: Duration = Duration::from_millis(50);

/// How much of a child's output is kept to explain its death.
const LAST_WORDS_BYTES: usize = 2000;

/// Fails when a wait should be given up.
pub(super) type Patience<'a> = &'a dyn Fn() -> Result<()>;

pub(super) struct Process {
    child: Child,
    channel: UnixStream,
    /// When this closes, as it does however the worker ends, the child's guard kills its group.
    lifeline: UnixStream,
    last_words: Receiver<String>,
    /// Why the child is gone. Every later exchange gives the same answer.
    end: Option<Error>,
}

impl Process {
    pub(super) fn spawn(program: &Path) -> io::Result<Self> {
        let (channel, their_channel) = UnixStream::pair()?;
        let (lifeline, their_lifeline) = UnixStream::pair()?;
        channel.set_read_timeout(Some(POLL))?;
        channel.set_write_timeout(Some(POLL))?;
        let mut child = Command::new(program)
            .args(["-u", "-c", BOOTSTRAP])
            .env("BAKEOFF_HOST", include_str!("host.py"))
            .env("BAKEOFF_ESTIMATOR", include_str!("bakeoff_estimator.py"))
            .env("BAKEOFF_MEASURE", include_str!("bakeoff_measure.py"))
            .env("PYTHONHASHSEED", "0")
            .env("PYTHONIOENCODING", "utf-8:replace")
            .envs(THREAD_LIMITS.iter().map(|name| (name, "1")))
            .env_remove("BAKEOFF_TOKEN")
            .stdin(OwnedFd::from(their_channel))
            .stdout(OwnedFd::from(their_lifeline))
            .stderr(Stdio::piped())
            // Its own group, so that Ctrl-C interrupts the run and does not fail a task.
            .process_group(0)
            .spawn()?;
        let (sender, last_words) = mpsc::channel();
        if let Some(output) = child.stderr.take() {
            std::thread::spawn(move || sender.send(drain(output)));
        }
        Ok(Self { child, channel, lifeline, last_words, end: None })
    }

    pub(super) fn is_alive(&mut self) -> bool {
        self.end.is_none() && matches!(self.child.try_wait(), Ok(None))
    }

    /// Sends a header and data, and gives those of the reply. Any failure ends the child.
    pub(super) fn exchange(
        &mut self,
        message: [&[u8]; 2],
        patience: Patience,
    ) -> Result<[Vec<u8>; 2]> {
        if let Some(end) = &self.end {
            return Err(end.clone());
        }
        let mut channel = Watched { channel: &self.channel, child: &mut self.child, patience };
        exchange(&mut channel, message).map_err(|error| {
            self.kill();
            let end = error.downcast::<Error>().unwrap_or_else(|_| self.post_mortem());
            self.end.insert(end).clone()
        })
    }

    fn kill(&mut self) {
        // Errors here mean that it has gone already.
        let _ = self.lifeline.shutdown(std::net::Shutdown::Both);
        let _ = self.child.kill();
        let _ = self.child.wait();
    }

    fn post_mortem(&mut self) -> Error {
        let status = self.child.wait().map_or_else(|error| error.to_string(), |s| s.to_string());
        let output = self.last_words.recv_timeout(Duration::from_secs(1)).unwrap_or_default();
        Error::failed(format!("the Python interpreter died ({status})\n{output}").trim_end())
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}

fn exchange(channel: &mut Watched, message: [&[u8]; 2]) -> io::Result<[Vec<u8>; 2]> {
    let lengths = message.map(|part| (part.len() as u64).to_ne_bytes());
    for part in [lengths.as_flattened(), message[0], message[1]] {
        channel.write_all(part)?;
    }
    let mut lengths = [[0; 8]; 2];
    channel.read_exact(lengths.as_flattened_mut())?;
    let mut reply = [Vec::new(), Vec::new()];
    for (part, length) in reply.iter_mut().zip(lengths.map(u64::from_ne_bytes)) {
        if channel.take(length).read_to_end(part)? as u64 != length {
            return Err(ErrorKind::UnexpectedEof.into());
        }
    }
    Ok(reply)
}

/// The channel, with waits that end when patience runs out or the child dies.
struct Watched<'a> {
    channel: &'a UnixStream,
    child: &'a mut Child,
    patience: Patience<'a>,
}

impl Watched<'_> {
    fn retry(&mut self, mut io: impl FnMut(&UnixStream) -> io::Result<usize>) -> io::Result<usize> {
        loop {
            let moved = io(self.channel);
            if matches!(moved, Ok(1..)) {
                return moved;
            }
            (self.patience)().map_err(io::Error::other)?;
            // A closed channel is not yet a death, whose status we want; and a dead child's own
            // children may hold the channel open.
            if self.child.try_wait()?.is_some() {
                return Err(ErrorKind::BrokenPipe.into());
            }
            if !moved.is_err_and(|error| error.kind() == ErrorKind::WouldBlock) {
                std::thread::sleep(POLL);
            }
        }
    }
}

impl Read for Watched<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.retry(|mut channel| channel.read(buffer))
    }
}

impl Write for Watched<'_> {
    fn write(&mut self, buffer: &[u8]) -> io::Result<usize> {
        self.retry(|mut channel| channel.write(buffer))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Reads all that the child prints, so that it never blocks, and gives the end of it.
fn drain(mut output: ChildStderr) -> String {
    let mut tail = Vec::new();
    let mut buffer = [0; 8192];
    while let Ok(length @ 1..) = output.read(&mut buffer) {
        tail.extend_from_slice(&buffer[..length]);
        tail.drain(..tail.len().saturating_sub(LAST_WORDS_BYTES));
    }
    String::from_utf8_lossy(&tail).into_owned()
}
