//! What the executable does for the Python package, which starts it with `--log-format package`.
//!
//! Both come in one wheel, so none of this is a promise to anyone else. `_command.py` is the other side.

use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use rustix::process::{Signal, getpid, kill_process};

/// The target of logs that suggest a next command, which the package leaves out.
pub(crate) const SHELL_HINT: &str = "bakeoff::shell_hint";

static IS_CALLING: AtomicBool = AtomicBool::new(false);

/// Standard input becomes a lifeline. It closes however the caller ends, and that stops the run.
pub(crate) fn serve() {
    IS_CALLING.store(true, Ordering::Relaxed);
    std::thread::spawn(|| {
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        kill_process(getpid(), Signal::TERM)
    });
}

pub(crate) fn is_calling() -> bool {
    IS_CALLING.load(Ordering::Relaxed)
}

/// Adds a line to the package's logs, and to nobody else's.
pub(crate) fn tell(event: &serde_json::Value) {
    if is_calling() {
        // A caller that has gone is the lifeline's to notice.
        let _ = io::stderr().write_all(format!("{event}\n").as_bytes());
    }
}
