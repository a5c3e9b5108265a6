//! Slurm's commands: `sbatch`, `squeue` and `scancel`.

use std::ffi::OsString;
use std::time::SystemTime;

use anyhow::Context;
use tokio::process::Command;

use super::command::{Deadline, call};
use super::queue::{self, JobId, Queue};

const LOGS: &str = "slurm-logs";
/// Slurm's default `MaxArraySize` allows this many elements.
const DEFAULT_ARRAY_LIMIT: u32 = 1001;
/// What `sbatch` says of an array beyond `MaxArraySize` or `max_array_tasks`.
const ARRAY_REFUSED: &str = "Invalid job array specification";

/// A job array that Slurm has accepted, with elements from 0 to `size` - 1.
pub(super) struct Array {
    pub(super) id: u32,
    pub(super) size: u32,
}

pub(super) struct Client {
    script: Vec<u8>,
    arguments: Vec<OsString>,
    deadline: Deadline,
    /// Marks this run's jobs, so that they can be found when `sbatch`'s answer is lost.
    comment: String,
    array_limit: u32,
}

impl Client {
    pub(super) fn new(script: Vec<u8>, arguments: Vec<OsString>, deadline: Deadline) -> Self {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        let comment = format!("bakeoff-{}-{}", std::process::id(), now.as_micros());
        Self { script, arguments, deadline, comment, array_limit: DEFAULT_ARRAY_LIMIT }
    }

    pub(super) fn comment(&self) -> &str {
        &self.comment
    }

    /// Submits one array of `wanted` jobs, or of fewer if the site allows none so large.
    pub(super) async fn submit(&mut self, wanted: u32) -> anyhow::Result<Array> {
        std::fs::create_dir_all(LOGS)
            .with_context(|| format!("cannot create the folder {LOGS}"))?;
        loop {
            let size = wanted.min(self.array_limit);
            match self.sbatch(size).await {
                Err(error) if size > 1 && error.to_string().contains(ARRAY_REFUSED) => {
                    self.array_limit = size / 2;
                }
                answer => return answer.map(|id| Array { id, size }),
            }
        }
    }

    /// The user's arguments override the name, the comment and the log, but not the size.
    async fn sbatch(&self, size: u32) -> anyhow::Result<u32> {
        let mut sbatch = Command::new("sbatch");
        sbatch.args(["--job-name=bakeoff", &format!("--comment={}", self.comment)]);
        sbatch.arg(format!("--output={LOGS}/%A_%a.log")).args(&self.arguments);
        sbatch.args(["--parsable", &format!("--array=0-{}", size - 1)]);
        let answer = call(sbatch, &self.script, &self.deadline).await?;
        // A site's wrapper may print a banner first, and a federation adds `;cluster`.
        let id = answer.lines().rev().find_map(|line| line.split(';').next()?.trim().parse().ok());
        id.with_context(|| format!("sbatch printed no job id, but {:?}", answer.trim()))
    }

    /// This user's array jobs, with those that ended in the last few minutes.
    pub(super) async fn queue(&self) -> anyhow::Result<Queue> {
        let mut squeue = unfiltered("squeue", "SQUEUE_");
        squeue.arg(format!("--user={}", rustix::process::getuid().as_raw()));
        squeue.args(["--all", "--array", "--states=all", "--noheader", "--format", queue::FORMAT]);
        Ok(queue::parse(&call(squeue, b"", &self.deadline).await?))
    }

    pub(super) async fn cancel(&self, arrays: &[String]) -> anyhow::Result<()> {
        let mut scancel = unfiltered("scancel", "SCANCEL_");
        scancel.arg("--quiet").args(arrays);
        call(scancel, b"", &self.deadline).await.map(drop)
    }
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
