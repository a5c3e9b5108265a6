//! The threads that run tasks. They work on whether or not a coordinator is connected.

use std::collections::{BTreeMap, VecDeque};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use bakeoff_learn::{Cancel, Context, IdleThreads};
use bakeoff_proto::{Assignment, Finished, Ticket};
use bakeoff_shared::{Origin, Outcome, TaskId};
use tokio::sync::Notify;

use crate::Executor;
use crate::files::Files;

/// Dropping it cancels every task.
pub(crate) struct Pool(Arc<Shared>);

struct Shared {
    state: Mutex<State>,
    work_arrived: Condvar,
    task_ended: Notify,
    idle: IdleThreads,
    files: Files,
}

#[derive(Default)]
struct State {
    queue: VecDeque<Assignment>,
    /// By thread.
    running: BTreeMap<usize, (Ticket, Cancel)>,
    finished: Vec<Finished>,
    is_closed: bool,
}

impl Pool {
    pub(crate) fn start(
        threads: NonZeroUsize,
        python: Option<PathBuf>,
        files: Files,
    ) -> std::io::Result<Self> {
        let (state, work_arrived, task_ended, idle) = Default::default();
        let pool = Self(Arc::new(Shared { state, work_arrived, task_ended, idle, files }));
        for thread in 0..threads.get() {
            let (shared, python) = (pool.0.clone(), python.clone());
            let builder =
                std::thread::Builder::new().name(format!("task-{thread}")).stack_size(16 << 20);
            builder.spawn(move || shared.serve(thread, Executor::new(python)))?;
        }
        Ok(pool)
    }

    pub(crate) fn push(&self, assignments: Vec<Assignment>) {
        let mut state = self.0.lock();
        if !state.is_closed {
            state.queue.extend(assignments);
            self.0.work_arrived.notify_all();
        }
    }

    pub(crate) fn cancel(&self, tasks: &[TaskId]) {
        let mut state = self.0.lock();
        state.queue.retain(|assignment| !tasks.contains(&assignment.ticket.id));
        state
            .running
            .values()
            .filter(|(ticket, _)| tasks.contains(&ticket.id))
            .for_each(|(_, cancel)| cancel.cancel());
    }

    pub(crate) fn running(&self) -> Vec<Ticket> {
        self.0.lock().running()
    }

    /// Drops what has not begun. Returns, as of one moment, what has finished and what is running.
    pub(crate) fn hand_back(&self) -> (Vec<Finished>, Vec<Ticket>) {
        let mut state = self.0.lock();
        state.queue.clear();
        (std::mem::take(&mut state.finished), state.running())
    }

    /// Begins no more tasks.
    pub(crate) fn close(&self) {
        self.0.lock().is_closed = true;
        self.0.work_arrived.notify_all();
    }

    pub(crate) fn take_finished(&self) -> Vec<Finished> {
        std::mem::take(&mut self.0.lock().finished)
    }

    /// Waits until a task ends that is the first to await sending, or leaves the queue empty.
    pub(crate) async fn task_ended(&self) {
        self.0.task_ended.notified().await;
    }

    pub(crate) fn has_queued_work(&self) -> bool {
        !self.0.lock().queue.is_empty()
    }

    pub(crate) fn is_empty(&self) -> bool {
        let state = self.0.lock();
        state.queue.is_empty() && state.running.is_empty() && state.finished.is_empty()
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.close();
        self.0.lock().running.values().for_each(|(_, cancel)| cancel.cancel());
    }
}

impl State {
    fn running(&self) -> Vec<Ticket> {
        self.running.values().map(|(ticket, _)| ticket.clone()).collect()
    }
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn serve(&self, thread: usize, mut executor: Executor) {
        while let Some((assignment, cancel)) = self.next(thread) {
            let started = Instant::now();
            let outcome = self.run(&mut executor, &assignment, cancel);
            let mut state = self.lock();
            state.running.remove(&thread);
            state.finished.extend(outcome.map(|outcome| Finished {
                ticket: assignment.ticket,
                busy: started.elapsed(),
                outcome,
            }));
            if state.finished.len() <= 1 || state.queue.is_empty() {
                self.task_ended.notify_one();
            }
        }
    }

    fn next(&self, thread: usize) -> Option<(Assignment, Cancel)> {
        let mut state = self.lock();
        while !state.is_closed {
            if let Some(assignment) = state.queue.pop_front() {
                let cancel = Cancel::default();
                state.running.insert(thread, (assignment.ticket.clone(), cancel.clone()));
                return Some((assignment, cancel));
            }
            state = self
                .idle
                .lend_while(|| self.work_arrived.wait(state))
                .unwrap_or_else(PoisonError::into_inner);
        }
        None
    }

    fn run(
        &self,
        executor: &mut Executor,
        assignment: &Assignment,
        cancel: Cancel,
    ) -> Option<Outcome> {
        let context = |timeout| Context::new(cancel.clone(), timeout, self.idle.clone());
        let file = match assignment.task.origin {
            Origin::Generated(_) => None,
            Origin::File { content, .. } => match self.files.get(content, &context(None))? {
                Ok(file) => Some(file),
                Err(cause) => return Some(Outcome::Failed(cause)),
            },
        };
        executor.run(&assignment.task, file, &context(assignment.timeout))
    }
}
