//! What a running task may ask of its surroundings: whether to stop, and for idle threads.

use std::ops::ControlFlow;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicIsize, AtomicU64, AtomicUsize};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use cpu_time::ThreadTime;

use crate::crew::lock;
use crate::{Error, Result};

/// A task younger than this works alone, so that the times of small tasks compare.
const SOLO_PERIOD: Duration = Duration::from_millis(500);

/// Does jobs for as long as its argument gives their indices.
type Work<'a> = dyn Fn(&mut dyn FnMut() -> Option<usize>) -> ControlFlow<()> + Sync + 'a;

/// Stops a task from another thread.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    pub fn cancel(&self) {
        self.0.store(true, Relaxed);
    }
}

/// The number of a worker's threads that have nothing to do. It is negative while a thread has
/// gone back to work and the task that borrowed its place has not yet noticed.
#[derive(Clone, Debug, Default)]
pub struct IdleThreads(Arc<AtomicIsize>);

impl IdleThreads {
    /// For work outside a worker, which has `count` threads to spare.
    #[doc(hidden)]
    pub fn new(count: usize) -> Self {
        Self(Arc::new(AtomicIsize::new(count as isize)))
    }

    /// Counts one more thread as idle while `wait` runs.
    pub fn lend_while<T>(&self, wait: impl FnOnce() -> T) -> T {
        self.0.fetch_add(1, Relaxed);
        let woken = wait();
        self.0.fetch_sub(1, Relaxed);
        woken
    }

    fn borrow(&self) -> Option<Loan<'_>> {
        let taken = self.0.fetch_update(Relaxed, Relaxed, |idle| (idle > 0).then(|| idle - 1));
        taken.ok().map(|_| Loan(&self.0))
    }
}

pub(crate) struct Loan<'a>(&'a AtomicIsize);

impl Loan<'_> {
    pub(crate) fn is_recalled(&self) -> bool {
        self.0.load(Relaxed) < 0
    }
}

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        self.0.fetch_add(1, Relaxed);
    }
}

/// One task's surroundings. The default never stops and has no threads to lend.
#[derive(Debug)]
pub struct Context {
    cancel: Cancel,
    timeout: Option<Duration>,
    deadline: Option<Instant>,
    idle: IdleThreads,
    borrow_from: Instant,
    borrowed_cpu_nanos: AtomicU64,
}

impl Default for Context {
    fn default() -> Self {
        Self::new(Cancel::default(), None, IdleThreads::default())
    }
}

impl Context {
    pub fn new(cancel: Cancel, timeout: Option<Duration>, idle: IdleThreads) -> Self {
        let now = Instant::now();
        Self {
            cancel,
            timeout,
            deadline: timeout.and_then(|timeout| now.checked_add(timeout)),
            idle,
            borrow_from: now + SOLO_PERIOD,
            borrowed_cpu_nanos: AtomicU64::new(0),
        }
    }

    /// The same surroundings with the clock set back, for a task whose data took time to make.
    #[must_use]
    pub fn restarted(&self) -> Self {
        Self::new(self.cancel.clone(), self.timeout, self.idle.clone())
    }

    /// The same surroundings and deadline for one part of the task, whose CPU time is counted apart.
    #[doc(hidden)]
    #[must_use]
    pub fn part(&self) -> Self {
        let (cancel, idle) = (self.cancel.clone(), self.idle.clone());
        Self { cancel, idle, borrowed_cpu_nanos: AtomicU64::new(0), ..*self }
    }

    /// As [`Self::part`], but it borrows threads from the start. That suits jobs that are each timed
    /// on their own thread.
    #[doc(hidden)]
    #[must_use]
    pub fn eager(&self) -> Self {
        Self { borrow_from: Instant::now(), ..self.part() }
    }

    /// As [`Self::part`], with this deadline in place of its own.
    #[doc(hidden)]
    #[must_use]
    pub fn until(&self, deadline: Option<Instant>) -> Self {
        Self { deadline, ..self.part() }
    }

    /// A context that lends `threads` more threads from the start.
    #[cfg(test)]
    pub(crate) fn with_idle_threads(threads: isize) -> Self {
        let idle = IdleThreads(Arc::new(AtomicIsize::new(threads)));
        Self { idle, borrow_from: Instant::now(), ..Self::default() }
    }

    /// Fails if the task should stop. Learners call it between steps.
    pub fn check(&self) -> Result<()> {
        if self.cancel.0.load(Relaxed) {
            Err(Error::Cancelled)
        } else if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            Err(Error::TimedOut)
        } else {
            Ok(())
        }
    }

    /// CPU time spent for this task outside its own thread.
    pub fn borrowed_cpu(&self) -> Duration {
        Duration::from_nanos(self.borrowed_cpu_nanos.load(Relaxed))
    }

    /// Records CPU time that another thread or process spent for this task.
    pub fn charge(&self, cpu: Duration) {
        self.borrowed_cpu_nanos.fetch_add(cpu.as_nanos() as u64, Relaxed);
    }

    /// Runs `job` on `0..count`, with the help of any threads that fall idle meanwhile. Results,
    /// and the choice among errors, are in index order. Each thread makes its own `scratch`.
    pub fn map<S, T: Send>(
        &self,
        count: usize,
        scratch: impl Fn() -> S + Sync,
        job: impl Fn(&mut S, usize) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let results = Mutex::new(Vec::new());
        self.share(count, &|next| {
            let mut scratch = scratch();
            while let Some(index) = next() {
                let result = self.check().and_then(|()| job(&mut scratch, index));
                let has_failed = result.is_err();
                let mut results = lock(&results);
                if results.len() <= index {
                    results.resize_with(index + 1, || None);
                }
                results[index] = Some(result);
                if has_failed {
                    return ControlFlow::Break(());
                }
            }
            ControlFlow::Continue(())
        });
        results.into_inner().unwrap_or_else(PoisonError::into_inner).into_iter().flatten().collect()
    }

    /// Deals `0..count` out to `work`, here and on idle threads, until one of them breaks off. It
    /// is not generic, because a copy for each kind of job is slow to compile.
    fn share(&self, count: usize, work: &Work) {
        let next = AtomicUsize::new(0);
        let take_turns = |go_on: &mut dyn FnMut() -> bool| {
            let mut take = || go_on().then(|| next.fetch_add(1, Relaxed)).filter(|&it| it < count);
            if work(&mut take).is_break() {
                next.store(count, Relaxed);
            }
        };
        std::thread::scope(|scope| {
            let mut helpers = Vec::new();
            take_turns(&mut || {
                let jobs_to_share = count.saturating_sub(next.load(Relaxed) + 1);
                for loan in std::iter::from_fn(|| self.borrow_thread()).take(jobs_to_share) {
                    helpers.push(scope.spawn(move || {
                        let start = ThreadTime::now();
                        take_turns(&mut || !loan.is_recalled());
                        self.charge(start.elapsed());
                    }));
                }
                true
            });
            for helper in helpers {
                // A long last job may have a use for this thread's core.
                let joined = self.idle.lend_while(|| helper.join());
                joined.unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            }
        });
    }

    /// As [`Self::map`], for a job that needs no scratch.
    pub(crate) fn map_indices<T: Send>(
        &self,
        count: usize,
        job: impl Fn(usize) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        self.map(count, || (), |(), index| job(index))
    }

    pub(crate) fn borrow_thread(&self) -> Option<Loan<'_>> {
        self.idle.borrow().filter(|_| Instant::now() >= self.borrow_from)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;

    use super::*;

    #[test]
    fn a_thread_that_waits_for_the_last_job_lends_it_its_core() {
        let (context, both) = (Context::with_idle_threads(1), Barrier::new(2));
        let owner = std::thread::current().id();
        let give_up = Instant::now() + Duration::from_secs(60);
        let job = |(): &mut (), _| {
            both.wait();
            while std::thread::current().id() != owner && context.borrow_thread().is_none() {
                assert!(Instant::now() < give_up);
                std::thread::yield_now();
            }
            Ok(())
        };
        context.map(2, || (), job).unwrap();
        assert_eq!(context.idle.0.load(Relaxed), 1);
    }
}
