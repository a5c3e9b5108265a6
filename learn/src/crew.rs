//! Borrowed threads that stay for many rounds of short jobs.
//!
//! [`Context::map`] starts a thread for each call, which takes longer than a node of a tree. A
//! crew's helpers wait for the next round instead. As they outlive a round, its jobs own whatever
//! is younger than the crew.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, Scope, ScopedJoinHandle, Thread};
use std::time::{Duration, Instant};

use cpu_time::ThreadTime;

use crate::Context;

/// A thread that waits stays awake this long, which is a few times what it costs to wake it.
const WAKEFUL_PERIOD: Duration = Duration::from_micros(100);

pub(crate) struct Crew<'scope, 'env> {
    context: &'env Context,
    scope: &'scope Scope<'scope, 'env>,
    board: Arc<Board<'env>>,
    helpers: Vec<ScopedJoinHandle<'scope, ()>>,
}

/// Where helpers look for work.
#[derive(Default)]
struct Board<'env> {
    round: Mutex<Option<Arc<dyn Jobs + 'env>>>,
    rounds_posted: AtomicUsize,
    is_closed: AtomicBool,
}

impl<'env> Crew<'_, 'env> {
    /// Runs `work` with a crew that at first is this thread alone.
    pub(crate) fn with<T>(
        context: &'env Context,
        work: impl FnOnce(&mut Crew<'_, 'env>) -> T,
    ) -> T {
        thread::scope(|scope| {
            work(&mut Crew { context, scope, board: Arc::default(), helpers: Vec::new() })
        })
    }

    /// How many threads it has, with its owner's.
    pub(crate) fn size(&self) -> usize {
        self.helpers.len() + 1
    }

    /// Borrows idle threads until it has `size`. A helper leaves when its loan is recalled.
    pub(crate) fn recruit(&mut self, size: usize) {
        self.helpers.retain(|helper| !helper.is_finished());
        while self.size() < size
            && let Some(loan) = self.context.borrow_thread()
        {
            let (context, board) = (self.context, self.board.clone());
            self.helpers.push(self.scope.spawn(move || {
                let start = ThreadTime::now();
                board.serve(|| !loan.is_recalled());
                context.charge(start.elapsed());
            }));
        }
    }

    /// The result of `job` for each item. Threads take the items in order.
    pub(crate) fn map<T: Send + 'env, R: Send + 'env>(
        &self,
        items: Vec<T>,
        job: impl Fn(T) -> R + Send + Sync + 'env,
    ) -> Vec<R> {
        let count = items.len();
        if self.helpers.is_empty() || count < 2 {
            return items.into_iter().map(job).collect();
        }
        let round = Arc::new(Round {
            items: Mutex::new(items.into_iter().enumerate()),
            job,
            results: Mutex::new(Vec::with_capacity(count)),
            unfinished: AtomicUsize::new(count),
            owner: thread::current(),
        });
        *lock(&self.board.round) = Some(round.clone());
        self.board.rounds_posted.fetch_add(1, Release);
        for helper in self.helpers.iter().take(count - 1) {
            helper.thread().unpark();
        }
        while round.do_next() {}
        wait_until(|| round.unfinished.load(Acquire) == 0);
        *lock(&self.board.round) = None;

        let mut results = std::mem::take(&mut *lock(&round.results));
        results.sort_unstable_by_key(|&(index, _)| index);
        let unwind = |(_, result): (_, thread::Result<R>)| {
            result.unwrap_or_else(|panic| resume_unwind(panic))
        };
        results.into_iter().map(unwind).collect()
    }
}

impl Drop for Crew<'_, '_> {
    fn drop(&mut self) {
        self.board.is_closed.store(true, Release);
        for helper in &self.helpers {
            helper.thread().unpark();
        }
    }
}

impl Board<'_> {
    fn serve(&self, may_stay: impl Fn() -> bool) {
        while may_stay() && !self.is_closed.load(Acquire) {
            let seen = self.rounds_posted.load(Acquire);
            let round = lock(&self.round).clone();
            if let Some(round) = round {
                while may_stay() && round.do_next() {}
            }
            wait_until(|| {
                self.rounds_posted.load(Acquire) != seen
                    || self.is_closed.load(Acquire)
                    || !may_stay()
            });
        }
    }
}

trait Jobs: Send + Sync {
    /// False if every job has been taken.
    fn do_next(&self) -> bool;
}

/// One call of [`Crew::map`].
struct Round<T, R, F> {
    items: Mutex<std::iter::Enumerate<std::vec::IntoIter<T>>>,
    job: F,
    results: Mutex<Vec<(usize, thread::Result<R>)>>,
    unfinished: AtomicUsize,
    owner: Thread,
}

impl<T: Send, R: Send, F: Fn(T) -> R + Send + Sync> Jobs for Round<T, R, F> {
    fn do_next(&self) -> bool {
        let Some((index, item)) = lock(&self.items).next() else { return false };
        let result = catch_unwind(AssertUnwindSafe(|| (self.job)(item)));
        lock(&self.results).push((index, result));
        if self.unfinished.fetch_sub(1, Release) == 1 {
            self.owner.unpark();
        }
        true
    }
}

/// Even while awake it offers its core to any other thread, so it takes no time that one could use.
fn wait_until(is_over: impl Fn() -> bool) {
    let start = Instant::now();
    while !is_over() {
        if start.elapsed() < WAKEFUL_PERIOD { thread::yield_now() } else { thread::park() }
    }
}

/// A panic reaches the task's own thread anyway, so poison says nothing new.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;
    use std::sync::Barrier;

    use super::*;

    #[test]
    fn the_same_helpers_serve_every_round_and_are_then_given_back() {
        let (context, all_three) = (Context::with_idle_threads(2), Barrier::new(3));
        for _ in 0..2 {
            let threads = Crew::with(&context, |crew| {
                crew.recruit(8);
                assert_eq!(crew.size(), 3);
                let mut threads = HashSet::new();
                for _ in 0..5 {
                    let done = crew.map(vec![0, 1, 2], |item| {
                        all_three.wait();
                        (item, thread::current().id())
                    });
                    assert!(done.iter().map(|&(item, _)| item).eq(0..3));
                    threads.extend(done.into_iter().map(|(_, thread)| thread));
                }
                threads
            });
            assert_eq!(threads.len(), 3);
        }
        assert!(context.borrowed_cpu() > Duration::ZERO);
    }

    #[test]
    #[should_panic(expected = "in a helper")]
    fn a_helpers_panic_reaches_the_owner() {
        let (context, both) = (Context::with_idle_threads(1), Barrier::new(2));
        let owner = thread::current().id();
        Crew::with(&context, |crew| {
            crew.recruit(2);
            crew.map(vec![(); 2], |()| {
                both.wait();
                assert_eq!(thread::current().id(), owner, "in a helper");
            });
        });
    }
}
