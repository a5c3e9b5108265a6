//! Runs a program for a bounded time. Slurm's commands hang for as long as its controller is busy.

use std::process::{Output, Stdio};
use std::time::Duration;

use anyhow::{Context, bail};
use humantime::format_duration;
use rustix::process::{Pid, Signal, kill_process_group};
use tokio::io::AsyncWriteExt;
use tokio::process::{Child, Command};
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

/// A wait that is longer than this is logged.
const QUIET_WAIT: Duration = Duration::from_secs(2);
/// After a signal there are still jobs to cancel, so each command has this long.
const GRACE: Duration = Duration::from_secs(3);

/// How long a command may take.
pub(super) struct Deadline {
    pub(super) timeout: Duration,
    /// Cancelled by the user's first signal.
    pub(super) interrupt: CancellationToken,
}

impl Deadline {
    /// Resolves when `program` has had its time, with the reason.
    async fn passed(&self, program: &str) -> String {
        let limit = format_duration(self.timeout);
        let announce = async {
            sleep(QUIET_WAIT).await;
            tracing::info!("waiting for {program} to answer, for up to {limit}");
            std::future::pending().await
        };
        let interrupted = async {
            self.interrupt.cancelled().await;
            sleep(GRACE).await;
        };
        tokio::select! {
            never = announce => never,
            () = interrupted => format!("{program} had not answered when the run was interrupted"),
            () = sleep(self.timeout) => {
                format!("{program} did not answer within {limit} (--slurm-timeout)")
            }
        }
    }
}

/// Returns what `command` prints, given `input`. Its error holds what it said on failing.
pub(super) async fn call(
    mut command: Command,
    input: &[u8],
    deadline: &Deadline,
) -> anyhow::Result<String> {
    let program = command.as_std().get_program().display().to_string();
    // In a group of its own, the terminal's Ctrl-C cannot cut a submission in half.
    command.process_group(0).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let child =
        command.spawn().with_context(|| format!("cannot run {program}; is Slurm on the PATH?"))?;
    let mut group = KillOnDrop(child.id().and_then(|id| Pid::from_raw(id.cast_signed())));
    let output = tokio::select! {
        output = converse(child, input) => output?,
        reason = deadline.passed(&program) => bail!(reason),
    };
    group.0 = None;
    if !output.status.success() {
        let message = String::from_utf8_lossy(&output.stderr);
        bail!("{program} failed ({}): {}", output.status, message.trim());
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

async fn converse(mut child: Child, input: &[u8]) -> std::io::Result<Output> {
    if let Some(mut stdin) = child.stdin.take() {
        // A command that exits without reading says why on its standard error.
        let _ = stdin.write_all(input).await;
    }
    child.wait_with_output().await
}

/// Kills a whole process group, since at many sites the command is a script around the real one.
struct KillOnDrop(Option<Pid>);

impl Drop for KillOnDrop {
    fn drop(&mut self) {
        if let Some(group) = self.0 {
            // It may have just ended by itself.
            let _ = kill_process_group(group, Signal::KILL);
        }
    }
}
