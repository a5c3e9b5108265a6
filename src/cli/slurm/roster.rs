//! Which jobs are ours, and which of those that end deserve a successor. No I/O.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use super::client::Array;
use super::queue::{JobId, Queue};

/// Jobs may end without connecting this many times over, per place, before no more are submitted.
const TRIES: u32 = 3;

/// The furthest that a job has been seen to get.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Stage {
    Pending,
    Started,
    Connected,
}

#[derive(Debug)]
pub(super) struct Ending {
    /// `None` if Slurm no longer lists the job.
    state: Option<String>,
    stage: Stage,
}

impl Ending {
    fn is_cancellation(&self) -> bool {
        match &self.state {
            Some(state) => state == "CANCELLED",
            // An element has no record of its own until it starts, so `scancel` leaves no trace.
            None => self.stage == Stage::Pending,
        }
    }

    fn is_false_start(&self) -> bool {
        self.stage != Stage::Connected && !self.is_cancellation()
    }

    pub(super) fn is_fault(&self) -> bool {
        self.is_false_start() || matches!(self.state.as_deref(), Some("FAILED" | "OUT_OF_MEMORY"))
    }

    pub(super) fn is_time_limit(&self) -> bool {
        self.state.as_deref() == Some("TIMEOUT")
    }
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.state {
            Some(state) => write!(f, "ended as {state}")?,
            None if self.is_cancellation() => f.write_str("was cancelled while pending")?,
            None => f.write_str("left the queue")?,
        }
        f.write_str(if self.is_false_start() { " before it connected" } else { "" })
    }
}

pub(super) struct Roster {
    /// How many jobs to keep. A job that someone cancels takes its place with it.
    places: u32,
    live: BTreeMap<JobId, Stage>,
    /// Every array of this run, ended or not.
    enrolled: BTreeSet<u32>,
    /// Since a job last ended that had worked.
    false_starts: u32,
}

impl Roster {
    pub(super) fn new(places: u32) -> Self {
        Self { places, live: BTreeMap::new(), enrolled: BTreeSet::new(), false_starts: 0 }
    }

    pub(super) fn enrol(&mut self, &Array { id, size }: &Array) {
        self.enrolled.insert(id);
        self.live.extend((0..size).map(|index| (JobId { array: id, index }, Stage::Pending)));
    }

    /// Enrols the jobs that bear `comment` in arrays that are new to us, and returns those arrays.
    pub(super) fn adopt(&mut self, queue: &Queue, comment: &str) -> BTreeSet<u32> {
        let mut arrays = BTreeSet::new();
        for (job, listing) in queue {
            if listing.comment == comment && !self.enrolled.contains(&job.array) {
                self.live.insert(*job, Stage::Pending);
                arrays.insert(job.array);
            }
        }
        self.enrolled.extend(&arrays);
        arrays
    }

    pub(super) fn mark_connected(&mut self, job: JobId) {
        if let Some(stage) = self.live.get_mut(&job) {
            *stage = Stage::Connected;
        }
    }

    /// Strikes off the jobs that have ended, and returns them.
    pub(super) fn update(&mut self, queue: &Queue) -> Vec<(JobId, Ending)> {
        let mut ended = Vec::new();
        self.live.retain(|job, stage| match queue.get(job) {
            Some(listing) if !listing.has_ended() => {
                if *stage == Stage::Pending && !listing.is_pending() {
                    *stage = Stage::Started;
                }
                true
            }
            listing => {
                let state = listing.map(|listing| listing.state.clone());
                ended.push((*job, Ending { state, stage: *stage }));
                false
            }
        });
        for (_, ending) in &ended {
            if ending.is_cancellation() {
                self.places = self.places.saturating_sub(1);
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

    pub(super) fn is_empty(&self) -> bool {
        self.live.is_empty()
    }

    pub(super) fn is_spent(&self) -> bool {
        self.is_empty() && self.vacancies() == 0
    }

    /// How many jobs wait, and why the first of them does.
    pub(super) fn pending(&self, queue: &Queue) -> Option<String> {
        let listings = self.live.keys().filter_map(|job| queue.get(job));
        let mut pending = listings.filter(|listing| listing.is_pending());
        let reason = &pending.next()?.reason;
        let jobs = match 1 + pending.count() {
            1 => "1 Slurm job".to_owned(),
            count => format!("{count} Slurm jobs"),
        };
        let reason = if reason == "None" { String::new() } else { format!(" ({reason})") };
        Some(format!("{jobs} pending{reason}"))
    }

    /// The arrays that still have a job.
    pub(super) fn arrays(&self) -> Vec<String> {
        let arrays: BTreeSet<_> = self.live.keys().map(|job| job.array).collect();
        arrays.iter().map(u32::to_string).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::super::queue::parse;
    use super::*;

    fn roster(size: u32) -> Roster {
        let mut roster = Roster::new(size);
        roster.enrol(&Array { id: 7, size });
        roster
    }

    fn endings(roster: &mut Roster, queue: &Queue) -> Vec<String> {
        roster.update(queue).iter().map(|(job, ending)| format!("{job} {ending}")).collect()
    }

    #[test]
    fn jobs_that_end_are_replaced_unless_someone_cancelled_them() {
        let queue = parse(
            "7_0|TIMEOUT|TimeLimit|\n7_1|CANCELLED|None|\n7_2|COMPLETING|None|\n\
             7_3|PENDING|Resources|a|b\n8_0|PENDING|Priority|\n9_N/A|RUNNING|None|\n",
        );
        let mut roster = roster(5);
        for index in 0..5 {
            roster.mark_connected(JobId { array: 7, index });
        }
        assert_eq!(
            endings(&mut roster, &queue),
            ["7_0 ended as TIMEOUT", "7_1 ended as CANCELLED", "7_4 left the queue"]
        );
        assert_eq!(roster.vacancies(), 2);
        assert_eq!(roster.pending(&queue).as_deref(), Some("1 Slurm job pending (Resources)"));
    }

    #[test]
    fn a_job_that_vanishes_was_cancelled_only_if_it_never_started() {
        let mut roster = roster(2);
        roster.update(&parse("7_0|RUNNING|None|\n7_1|PENDING|Resources|\n"));
        assert_eq!(
            endings(&mut roster, &Queue::new()),
            ["7_0 left the queue before it connected", "7_1 was cancelled while pending"]
        );
        assert_eq!(roster.vacancies(), 1);
    }

    #[test]
    fn an_array_with_our_comment_is_adopted_once() {
        let queue = parse("3_0|PENDING|None|ours\n3_1|FAILED|None|ours\n4_0|PENDING|None|theirs\n");
        let mut roster = Roster::new(2);
        assert_eq!(roster.adopt(&queue, "ours"), BTreeSet::from([3]));
        assert_eq!(endings(&mut roster, &queue), ["3_1 ended as FAILED before it connected"]);
        assert_eq!(roster.adopt(&queue, "ours"), BTreeSet::new());
        assert_eq!(roster.vacancies(), 1);
    }

    #[test]
    fn only_jobs_that_connect_are_replaced_without_end() {
        let submitted = |stage: Stage| {
            let (mut roster, mut total) = (Roster::new(2), 0);
            for id in 0..50 {
                total += roster.vacancies();
                roster.enrol(&Array { id, size: roster.vacancies() });
                for reached in roster.live.values_mut() {
                    *reached = stage;
                }
                roster.update(&Queue::new());
            }
            (total, roster.is_spent())
        };
        assert_eq!(submitted(Stage::Started), (2 * TRIES, true));
        assert_eq!(submitted(Stage::Connected), (100, false));
    }
}
