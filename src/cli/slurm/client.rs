//! Slurm's commands: `sbatch`, `squeue` and `scancel`.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fmt;
use std::process::Stdio;

use anyhow::{Context, bail};
use tokio::io::AsyncWriteExt;
use tokio::process::Command;

const LOGS: &str = "slurm-logs";

/// One element of a job array.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct JobId {
    pub(super) array: u32,
    pub(super) index: u32,
}

impl JobId {
    pub(super) fn parse(text: &str) -> Option<Self> {
        let (array, index) = text.split_once('_')?;
        Some(Self { array: array.parse().ok()?, index: index.parse().ok()? })
    }
}

impl fmt::Display for JobId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}_{}", self.array, self.index)
    }
}

/// A job's state and the reason for it, in Slurm's words.
pub(super) struct Listing {
    pub(super) state: String,
    pub(super) reason: String,
}

pub(super) type Queue = HashMap<JobId, Listing>;

/// Returns the array's id. The user's `arguments` override the name and the log, but not the size.
pub(super) async fn submit(
    script: &[u8],
    arguments: &[OsString],
    count: u32,
) -> anyhow::Result<u32> {
    std::fs::create_dir_all(LOGS).with_context(|| format!("cannot create the folder {LOGS}"))?;
    let mut sbatch = Command::new("sbatch");
    sbatch.args(["--job-name=bakeoff", &format!("--output={LOGS}/%A_%a.log")]).args(arguments);
    sbatch.args(["--parsable", &format!("--array=0-{}", count - 1)]);
    let answer = call(sbatch, script).await?;
    // A site's wrapper may print a banner first, and a federation adds `;cluster`.
    let id = answer.lines().rev().find_map(|line| line.split(';').next()?.trim().parse().ok());
    id.with_context(|| format!("sbatch printed no job id, but {:?}", answer.trim()))
}

/// This user's array jobs, with those that ended in the last few minutes.
pub(super) async fn queue() -> anyhow::Result<Queue> {
    let mut squeue = unfiltered("squeue", "SQUEUE_");
    squeue.arg(format!("--user={}", rustix::process::getuid().as_raw()));
    squeue.args(["--all", "--array", "--states=all", "--noheader", "--format=%F_%K|%T|%r"]);
    Ok(parse_queue(&call(squeue, b"").await?))
}

pub(super) fn parse_queue(text: &str) -> Queue {
    let entry = |line: &str| {
        let (job, rest) = line.split_once('|')?;
        let (state, reason) = rest.split_once('|')?;
        Some((JobId::parse(job)?, Listing { state: state.to_owned(), reason: reason.to_owned() }))
    };
    text.lines().filter_map(entry).collect()
}

pub(super) async fn cancel(arrays: &[String]) -> anyhow::Result<()> {
    let mut scancel = unfiltered("scancel", "SCANCEL_");
    scancel.arg("--quiet").args(arrays);
    call(scancel, b"").await.map(drop)
}

/// The error in a job's log, or else its end, if that is where it is by default.
pub(super) fn last_words(job: JobId) -> Option<String> {
    let path = format!("{LOGS}/{job}.log");
    let log = std::fs::read(&path).ok()?;
    let log = String::from_utf8_lossy(&log);
    let line = log.lines().rfind(|line| line.starts_with("error")).or(log.lines().next_back())?;
    Some(format!("{path} says: {line}"))
}

/// Users keep filters in variables such as `SQUEUE_PARTITION`, which would hide our jobs.
fn unfiltered(program: &str, prefix: &str) -> Command {
    let mut command = Command::new(program);
    for (name, _) in std::env::vars_os() {
        if name.as_encoded_bytes().starts_with(prefix.as_bytes()) {
            command.env_remove(name);
        }
    }
    command
}

async fn call(mut command: Command, input: &[u8]) -> anyhow::Result<String> {
    let program = command.as_std().get_program().display().to_string();
    // In a group of its own, the terminal's Ctrl-C cannot cut a submission in half.
    command.process_group(0).kill_on_drop(true);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child =
        command.spawn().with_context(|| format!("cannot run {program}; is Slurm on the PATH?"))?;
    if let Some(mut stdin) = child.stdin.take() {
        // A command that exits without reading says why on its standard error.
        let _ = stdin.write_all(input).await;
    }
    let output = child.wait_with_output().await?;
    if !output.status.success() {
        let message = String::from_utf8_lossy(&output.stderr);
        bail!("{program} failed ({}): {}", output.status, message.trim());
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
