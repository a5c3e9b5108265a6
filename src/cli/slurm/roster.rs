//! Which jobs are ours, and which of those that end deserve a successor. No I/O.

use std::collections::{BTreeSet, HashSet};
use std::fmt;

use super::client::{JobId, Queue};

/// Jobs may end without connecting this many times over, per place, before no more are submitted.
const TRIES: u32 = 3;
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

#[derive(Debug)]
pub(super) struct Ending {
    /// `None` once Slurm has forgotten the job.
    state: Option<String>,
    had_connected: bool,
}

impl Ending {
    fn is_cancellation(&self) -> bool {
        self.state.as_deref() == Some("CANCELLED")
    }

    fn is_false_start(&self) -> bool {
        !self.had_connected && !self.is_cancellation()
    }

    pub(super) fn is_fault(&self) -> bool {
        self.is_false_start() || matches!(self.state.as_deref(), Some("FAILED" | "OUT_OF_MEMORY"))
    }
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.state {
            Some(state) => write!(f, "ended as {state}")?,
            None => f.write_str("left the queue")?,
        }
        f.write_str(if self.is_false_start() { " before it connected" } else { "" })
    }
}

pub(super) struct Roster {
    /// How many jobs to keep. A job that someone cancels takes its place with it.
    places: u32,
    live: BTreeSet<JobId>,
    /// Since a job last ended that had worked.
    false_starts: u32,
}

impl Roster {
    pub(super) fn new(places: u32) -> Self {
        Self { places, live: BTreeSet::new(), false_starts: 0 }
    }

    pub(super) fn enrol(&mut self, array: u32, count: u32) {
        self.live.extend((0..count).map(|index| JobId { array, index }));
    }

    /// Strikes off the jobs that have ended, and returns them.
    pub(super) fn update(
        &mut self,
        queue: &Queue,
        joined: &HashSet<JobId>,
    ) -> Vec<(JobId, Ending)> {
        let mut ended = Vec::new();
        self.live.retain(|job| {
            let state = queue.get(job).map(|listing| listing.state.clone());
            let is_live = state.as_deref().is_some_and(|state| !FINAL_STATES.contains(&state));
            if !is_live {
                ended.push((*job, Ending { state, had_connected: joined.contains(job) }));
            }
            is_live
        });
        for (_, ending) in &ended {
            if ending.is_cancellation() {
                self.places -= 1;
            } else if ending.is_false_start() {
                self.false_starts += 1;
            } else {
                self.false_starts = 0;
            }
        }
        ended
    }

    /// How many jobs to submit now.
    pub(super) fn vacancies(&self) -> u32 {
        let tries_left = (self.places * TRIES).saturating_sub(self.false_starts);
        self.places.min(tries_left).saturating_sub(self.live.len() as u32)
    }

    pub(super) fn is_spent(&self) -> bool {
        self.live.is_empty() && self.vacancies() == 0
    }

    /// How many jobs wait, and why the first of them does.
    pub(super) fn pending(&self, queue: &Queue) -> Option<String> {
        let listings = self.live.iter().filter_map(|job| queue.get(job));
        let mut pending = listings.filter(|listing| listing.state == "PENDING");
        let reason = &pending.next()?.reason;
        let jobs = match 1 + pending.count() {
            1 => "1 Slurm job".to_owned(),
            count => format!("{count} Slurm jobs"),
        };
        let reason = if reason == "None" { String::new() } else { format!(" ({reason})") };
        Some(format!("{jobs} pending{reason}"))
    }

    pub(super) fn arrays(&self) -> Vec<String> {
        let arrays: BTreeSet<_> = self.live.iter().map(|job| job.array).collect();
        arrays.iter().map(u32::to_string).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::super::client::parse_queue;
    use super::*;

    #[test]
    fn jobs_that_end_are_replaced_unless_someone_cancelled_them() {
        let queue = parse_queue(
            "7_0|TIMEOUT|TimeLimit\n7_1|CANCELLED|None\n7_2|COMPLETING|None\n\
             7_3|PENDING|Resources\n8_0|PENDING|Priority\n9_N/A|RUNNING|None\n",
        );
        let mut roster = Roster::new(5);
        roster.enrol(7, 5);
        let ended = roster.update(&queue, &roster.live.iter().copied().collect());
        let ended: Vec<_> = ended.iter().map(|(job, ending)| format!("{job} {ending}")).collect();
        assert_eq!(ended, ["7_0 ended as TIMEOUT", "7_1 ended as CANCELLED", "7_4 left the queue"]);
        assert_eq!(roster.vacancies(), 2);
        assert_eq!(roster.pending(&queue).as_deref(), Some("1 Slurm job pending (Resources)"));
    }

    #[test]
    fn only_jobs_that_connect_are_replaced_without_end() {
        let submitted = |do_connect: bool| {
            let (mut roster, mut total) = (Roster::new(2), 0);
            for array in 0..50 {
                total += roster.vacancies();
                roster.enrol(array, roster.vacancies());
                let joined = roster.live.iter().copied().filter(|_| do_connect).collect();
                roster.update(&Queue::new(), &joined);
            }
            (total, roster.is_spent())
        };
        assert_eq!(submitted(false), (2 * TRIES, true));
        assert_eq!(submitted(true), (100, false));
    }
}
