//! The threads that run tasks. They work on whether or not a coordinator is connected.

use std::collections::{BTreeMap, HashSet, VecDeque};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use bakeoff_execute::{DataCache, NoOutcome, STACK_BYTES, TaskFiles, TaskRunner, lock};
use bakeoff_learn::{Cancel, Context, IdleThreads};
use bakeoff_proto::{Activity, AssignedTask, EncodedResults, FinishedTask, Ticket, wire};
use bakeoff_shared::{Origin, Phase, TaskId, TaskOutcome};
use tokio::sync::Notify;

use crate::files::Files;

/// No task begins while more bytes than this await the coordinator's acknowledgement.
const MAX_HELD_BYTES: usize = 64 << 20;

/// Dropping it cancels every task.
pub(crate) struct Pool(Arc<Shared>);

struct Shared {
    state: Mutex<State>,
    may_begin: Condvar,
    task_ended: Notify,
    idle: IdleThreads,
    files: Files,
}

#[derive(Default)]
struct State {
    queue: VecDeque<AssignedTask>,
    /// By thread.
    running: BTreeMap<usize, Occupant>,
    ended: Ended,
    /// The size of `ended`, and of what was taken from it and is not yet acknowledged.
    ended_bytes: usize,
    unacknowledged_bytes: usize,
    /// Whether the coordinator takes a model back. The first release's does not.
    may_decline: bool,
    is_closed: bool,
}

struct Occupant {
    ticket: Ticket,
    cancel: Cancel,
    since: Instant,
    phase: Arc<Mutex<Phase>>,
}

/// What the coordinator has yet to be told.
#[derive(Default)]
pub(crate) struct Ended {
    pub(crate) finished: Vec<EncodedResults>,
    pub(crate) declined: Vec<wire::Declined>,
}

impl Pool {
    pub(crate) fn start(
        threads: NonZeroUsize,
        python: Option<PathBuf>,
        files: Files,
    ) -> std::io::Result<Self> {
        let (state, may_begin, task_ended, idle) = Default::default();
        let pool = Self(Arc::new(Shared { state, may_begin, task_ended, idle, files }));
        let cache = Arc::new(DataCache::default());
        for thread in 0..threads.get() {
            let (shared, runner) = (pool.0.clone(), TaskRunner::new(python.clone(), cache.clone()));
            let builder =
                std::thread::Builder::new().name(format!("task-{thread}")).stack_size(STACK_BYTES);
            builder.spawn(move || shared.serve(thread, runner))?;
        }
        Ok(pool)
    }

    pub(crate) fn push(&self, tasks: Vec<AssignedTask>) {
        let mut state = self.0.lock();
        if !state.is_closed {
            state.queue.extend(tasks);
            self.0.may_begin.notify_all();
        }
    }

    pub(crate) fn cancel(&self, tasks: HashSet<TaskId>) {
        let mut state = self.0.lock();
        state.queue.retain(|assigned| !tasks.contains(&assigned.ticket.id));
        for running in state.running.values().filter(|running| tasks.contains(&running.ticket.id)) {
            running.cancel.cancel();
        }
    }

    pub(crate) fn allow_declining(&self, may_decline: bool) {
        self.0.lock().may_decline = may_decline;
    }

    pub(crate) fn set_unacknowledged(&self, bytes: usize) {
        let mut state = self.0.lock();
        let was_full = state.is_full();
        state.unacknowledged_bytes = bytes;
        if was_full {
            self.0.may_begin.notify_all();
        }
    }

    pub(crate) fn running(&self) -> wire::Tickets {
        self.0.lock().running()
    }

    /// Drops what has not begun. Returns, as of one moment, what has ended and what is running.
    pub(crate) fn hand_back(&self) -> (Ended, wire::Tickets) {
        let mut state = self.0.lock();
        state.queue.clear();
        (state.take_ended(), state.running())
    }

    /// Begins no more tasks.
    pub(crate) fn close(&self) {
        self.0.lock().is_closed = true;
        self.0.may_begin.notify_all();
    }

    pub(crate) fn take_ended(&self) -> Ended {
        self.0.lock().take_ended()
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
        state.queue.is_empty() && state.running.is_empty() && state.ended.finished.is_empty()
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.close();
        for running in self.0.lock().running.values() {
            running.cancel.cancel();
        }
    }
}

impl State {
    fn running(&self) -> wire::Tickets {
        let describe = |running: &Occupant| {
            let activity =
                Activity { elapsed: running.since.elapsed(), phase: *lock(&running.phase) };
            (running.ticket.clone(), activity)
        };
        self.running.values().map(describe).collect()
    }

    fn take_ended(&mut self) -> Ended {
        self.unacknowledged_bytes += std::mem::take(&mut self.ended_bytes);
        std::mem::take(&mut self.ended)
    }

    fn is_full(&self) -> bool {
        self.ended_bytes + self.unacknowledged_bytes > MAX_HELD_BYTES
    }

    /// Hands back every task of the model. Where the coordinator takes none back, it gives the
    /// failure to report in place of that.
    fn decline(&mut self, model: &str, cause: String) -> Option<TaskOutcome> {
        if !self.may_decline {
            return Some(TaskOutcome::Failed(cause));
        }
        self.queue.retain(|assigned| assigned.ticket.address.model != model);
        self.ended.declined.push(wire::Declined::new(model, cause));
        None
    }
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    fn serve(&self, thread: usize, mut runner: TaskRunner) {
        let phase = Arc::new(Mutex::new(Phase::Preparing));
        let mut state = self.lock();
        while let Some((assigned, cancel, since)) = self.next(state, thread, &phase) {
            let on_phase = |now| *lock(&phase) = now;
            let outcome = match self.run(&mut runner, &assigned, cancel, &on_phase) {
                Ok(outcome) => Some(outcome),
                Err(NoOutcome::Cancelled) => None,
                Err(NoOutcome::Unable(cause)) => {
                    self.lock().decline(&assigned.task.model.name, cause)
                }
            };
            let (ticket, busy) = (assigned.ticket, since.elapsed());
            let finished =
                outcome.map(|outcome| EncodedResults::from(FinishedTask { ticket, busy, outcome }));

            state = self.lock();
            state.running.remove(&thread);
            let is_first = state.ended.finished.is_empty();
            if let Some(finished) = finished {
                state.ended_bytes += finished.byte_count();
                finished.gather(&mut state.ended.finished);
            }
            if is_first || state.queue.is_empty() {
                self.task_ended.notify_one();
            }
        }
    }

    fn next(
        &self,
        mut state: MutexGuard<State>,
        thread: usize,
        phase: &Arc<Mutex<Phase>>,
    ) -> Option<(AssignedTask, Cancel, Instant)> {
        while !state.is_closed {
            if !state.is_full()
                && let Some(assigned) = state.queue.pop_front()
            {
                let (ticket, cancel) = (assigned.ticket.clone(), Cancel::default());
                *lock(phase) = Phase::Preparing;
                let (since, phase) = (Instant::now(), phase.clone());
                state
                    .running
                    .insert(thread, Occupant { ticket, cancel: cancel.clone(), since, phase });
                return Some((assigned, cancel, since));
            }
            let woken = self.idle.lend_while(|| self.may_begin.wait(state));
            state = woken.unwrap_or_else(PoisonError::into_inner);
        }
        None
    }

    fn run(
        &self,
        runner: &mut TaskRunner,
        AssignedTask { task, timeout, .. }: &AssignedTask,
        cancel: Cancel,
        on_phase: &(dyn Fn(Phase) + Sync),
    ) -> Result<TaskOutcome, NoOutcome> {
        let context = |timeout| Context::new(cancel.clone(), timeout, self.idle.clone());
        let files = match task.origin {
            Origin::Generated(_) => Some(Ok(TaskFiles::default())),
            Origin::File { content, .. } => {
                self.files.get((content, task.supplement), &context(None))
            }
        };
        match files {
            Some(Ok(files)) => runner.run(task, files, &context(*timeout), on_phase),
            Some(Err(cause)) => Ok(TaskOutcome::Failed(cause)),
            None => Err(NoOutcome::Cancelled),
        }
    }
}
