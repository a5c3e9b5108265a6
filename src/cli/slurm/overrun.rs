//! Notices tasks that are longer than a job's time limit, which would otherwise start again for
//! ever. No I/O.
//!
//! A job is *wasted* if it worked until its time limit while no task finished anywhere. One wasted
//! job proves little, as it may have been given its task late. Nor do many that ran side by side,
//! so each one that counts must have connected after the previous one ended.

use std::collections::{HashMap, HashSet};

use super::queue::JobId;

/// How many wasted jobs in succession show that the limit is too short.
const WASTED_JOBS: u32 = 2;

#[derive(Default)]
pub(super) struct Overrun {
    pending: u64,
    /// Every job whose worker has connected.
    connected: HashSet<JobId>,
    /// Those that connected since a task last finished and since the last wasted job, each with
    /// the last task that it was seen running.
    candidates: HashMap<JobId, Option<String>>,
    wasted: u32,
    task: String,
}

impl Overrun {
    /// Takes the number of tasks left, and each connected job with one task that it is running.
    pub(super) fn observe<'a>(
        &mut self,
        pending: u64,
        jobs: impl IntoIterator<Item = (JobId, Option<&'a String>)>,
    ) {
        if pending != self.pending {
            (self.pending, self.wasted) = (pending, 0);
            self.candidates.clear();
        }
        for (job, running) in jobs {
            if self.connected.insert(job) {
                self.candidates.insert(job, None);
            }
            if let Some((last, task)) = self.candidates.get_mut(&job).zip(running) {
                *last = Some(task.clone());
            }
        }
    }

    pub(super) fn reach_time_limit(&mut self, job: JobId) {
        if let Some(Some(task)) = self.candidates.remove(&job) {
            (self.wasted, self.task) = (self.wasted + 1, task);
            self.candidates.clear();
        }
    }

    /// A task that does not fit in a job, once that is clear.
    pub(super) fn task(&self) -> Option<&str> {
        (self.wasted >= WASTED_JOBS).then_some(&self.task)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The jobs of one array connect together, and run `task` until their limit. Meanwhile the
    /// number of tasks left takes each value of `pending`.
    fn live(overrun: &mut Overrun, array: u32, task: Option<&str>, pending: &[u64]) {
        let jobs = [0, 1, 2].map(|index| JobId { array, index });
        let task = task.map(str::to_owned);
        for &pending in pending {
            overrun.observe(pending, jobs.map(|job| (job, task.as_ref())));
        }
        for job in jobs {
            overrun.reach_time_limit(job);
        }
    }

    #[test]
    fn it_takes_two_wasted_jobs_in_succession_however_many_run_side_by_side() {
        let mut overrun = Overrun::default();
        live(&mut overrun, 1, Some("long"), &[5, 5]);
        assert_eq!(overrun.task(), None);
        live(&mut overrun, 2, Some("long"), &[5, 5]);
        assert_eq!(overrun.task(), Some("long"));
    }

    #[test]
    fn a_finished_task_starts_the_count_again() {
        let mut overrun = Overrun::default();
        live(&mut overrun, 1, Some("long"), &[5, 5]);
        live(&mut overrun, 2, Some("long"), &[5, 4]);
        live(&mut overrun, 3, Some("long"), &[4, 4]);
        assert_eq!(overrun.task(), None);
    }

    #[test]
    fn idle_jobs_prove_nothing() {
        let mut overrun = Overrun::default();
        for array in 0..5 {
            live(&mut overrun, array, None, &[5, 5]);
        }
        assert_eq!(overrun.task(), None);
    }
}
