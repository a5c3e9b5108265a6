//! Jobs as `squeue` lists them.

use std::collections::HashMap;
use std::fmt;

/// The columns that [`parse`] reads. The comment is free text, so it comes last.
pub(super) const FORMAT: &str = "%F_%K|%T|%r|%k";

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

/// A job's state and the reason for it, in Slurm's words, and the comment that it was given.
pub(super) struct Listing {
    pub(super) state: String,
    pub(super) reason: String,
    pub(super) comment: String,
}

impl Listing {
    pub(super) fn is_pending(&self) -> bool {
        self.state == "PENDING"
    }

    pub(super) fn has_ended(&self) -> bool {
        const FINAL_STATES: [&str; 9] = [
            "BOOT_FAIL",
            "CANCELLED",
            "COMPLETED",
            "DEADLINE",
            "FAILED",
            "NODE_FAIL",
            "OUT_OF_MEMORY",
            "PREEMPTED",
            "TIMEOUT",
        ];
        FINAL_STATES.contains(&self.state.as_str())
    }
}

pub(super) type Queue = HashMap<JobId, Listing>;

/// Skips the jobs that belong to no array.
pub(super) fn parse(text: &str) -> Queue {
    let entry = |line: &str| {
        let mut columns = line.splitn(4, '|');
        let job = JobId::parse(columns.next()?)?;
        let mut next = || columns.next().map(str::to_owned);
        Some((job, Listing { state: next()?, reason: next()?, comment: next()? }))
    };
    text.lines().filter_map(entry).collect()
}
