//! Runs stored tasks again on this machine: several at a time, and giving them back in order.

use std::collections::VecDeque;
use std::path::Path;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};

use bakeoff_execute::{DataCache, NoOutcome, TaskFiles, TaskRunner};
use bakeoff_shared::data::{Dataset, Supplement};
use bakeoff_shared::learn::{Cancel, Context, IdleThreads};
use bakeoff_shared::{ContentHash, Origin, TaskOutcome, TaskSpec};
use bakeoff_store::StoredRow;

use crate::control::{POLL, deep_thread};
use crate::{Control, Error, Event, Result, Results};

/// What to recompute a task for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose<'a> {
    /// The facts about its data set are left out, as they may cost more than the task.
    Predictions,
    Whole,
    /// With this interpreter.
    PythonVerification(&'a Path),
}

struct Job {
    task: TaskSpec,
    files: TaskFiles,
    answer: Sender<TaskOutcome>,
}

/// Dropping it cancels what is under way.
pub(crate) struct Recomputation<'a> {
    results: &'a Results,
    purpose: Purpose<'a>,
    unsent: std::vec::IntoIter<u32>,
    under_way: VecDeque<(u32, Receiver<TaskOutcome>)>,
    total: u64,
    jobs: Sender<Job>,
    cancel: Cancel,
    files: LastFiles,
}

/// The files of the latest task, so that tasks that follow each other on one file read it once.
#[derive(Default)]
pub(crate) struct LastFiles {
    dataset: Last<Dataset>,
    supplement: Last<Supplement>,
}

type Last<T> = Option<(ContentHash, Arc<T>)>;

impl<'a> Recomputation<'a> {
    pub(crate) fn start(
        results: &'a Results,
        positions: Vec<u32>,
        purpose: Purpose<'a>,
        control: &mut Control,
    ) -> Result<Self> {
        let ((jobs, queue), cancel) = (mpsc::channel(), Cancel::default());
        let (queue, cache) = (Arc::new(Mutex::new(queue)), Arc::<DataCache>::default());
        let python =
            if let Purpose::PythonVerification(python) = purpose { Some(python) } else { None };
        for _ in 0..control.threads.get().min(positions.len()) {
            let (queue, cancel) = (queue.clone(), cancel.clone());
            let runner = TaskRunner::new(python.map(Path::to_owned), cache.clone());
            deep_thread().spawn(move || serve(&queue, runner, &cancel)).map_err(Error::System)?;
        }
        let total = positions.len() as u64;
        if total > 0 {
            control.tell(Event::Recomputing { done: 0, total });
        }
        let (unsent, under_way) = (positions.into_iter(), VecDeque::new());
        Ok(Self {
            results,
            purpose,
            unsent,
            under_way,
            total,
            jobs,
            cancel,
            files: LastFiles::default(),
        })
    }

    /// The next task's stored row and its new outcome.
    pub(crate) fn next(
        &mut self,
        control: &mut Control,
    ) -> Result<Option<(StoredRow, TaskOutcome)>> {
        let Some((position, outcome)) = self.next_outcome(control)? else { return Ok(None) };
        Ok(Some((self.results.read(|reader| reader.stored_row(position))?, outcome)))
    }

    /// The next task's position and its outcome, whether or not it has a row.
    pub(crate) fn next_outcome(
        &mut self,
        control: &mut Control,
    ) -> Result<Option<(u32, TaskOutcome)>> {
        while self.under_way.len() < 2 * control.threads.get()
            && let Some(position) = self.unsent.next()
        {
            self.send(position, control)?;
        }
        let (pending, total) = ((self.unsent.len() + self.under_way.len()) as u64, self.total);
        let Some((position, answer)) = self.under_way.pop_front() else { return Ok(None) };
        while !control.cancel.is_cancelled() {
            match answer.recv_timeout(POLL) {
                Ok(outcome) => {
                    control.tell(Event::Recomputing { done: total - pending + 1, total });
                    return Ok(Some((position, outcome)));
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break,
            }
        }
        Err(Error::Cancelled { pending, total })
    }

    fn send(&mut self, position: u32, control: &mut Control) -> Result<()> {
        let plan = self.results.campaign().plan();
        let mut task = self.results.read(|reader| reader.task(position))?.0;
        task.keep.predictions = true;
        if self.purpose == Purpose::Predictions {
            task.keep.bayes_error = false;
            (task.evaluation.overlap, task.evaluation.importance) = (false, false);
        }
        let mut files = self.results.read(|reader| {
            self.files.of(&task, |content| reader.file(content), |hash| reader.supplement(hash))
        })?;
        if task.model.pipeline.members().is_some() {
            files.members = self.results.members(&plan.members_of(position), control)?.into();
        }
        let (answer, answered) = mpsc::channel();
        // If the threads are gone, the answer's channel says so.
        let _ = self.jobs.send(Job { task, files, answer });
        self.under_way.push_back((position, answered));
        Ok(())
    }
}

impl LastFiles {
    pub(crate) fn of<E>(
        &mut self,
        task: &TaskSpec,
        dataset: impl FnOnce(ContentHash) -> Result<Dataset, E>,
        supplement: impl FnOnce(ContentHash) -> Result<Supplement, E>,
    ) -> Result<TaskFiles, E> {
        let mut files = TaskFiles::default();
        if let Origin::File { content, .. } = task.origin {
            files.dataset = Some(reuse(&mut self.dataset, content, || dataset(content))?);
        }
        if let Some(hash) = task.supplement {
            files.supplement = Some(reuse(&mut self.supplement, hash, || supplement(hash))?);
        }
        Ok(files)
    }
}

fn reuse<T, E>(
    last: &mut Last<T>,
    content: ContentHash,
    read: impl FnOnce() -> Result<T, E>,
) -> Result<Arc<T>, E> {
    let value = match last.take().filter(|&(last, _)| last == content) {
        Some((_, value)) => value,
        None => Arc::new(read()?),
    };
    Ok(last.insert((content, value)).1.clone())
}

impl Drop for Recomputation<'_> {
    fn drop(&mut self) {
        self.cancel.cancel();
    }
}

fn serve(queue: &Mutex<Receiver<Job>>, mut runner: TaskRunner, cancel: &Cancel) {
    let next = || queue.lock().ok()?.recv().ok();
    while let Some(Job { task, files, answer }) = next() {
        let context = Context::new(cancel.clone(), None, IdleThreads::default());
        let outcome = match runner.run(&task, files, &context, &drop) {
            Ok(outcome) => outcome,
            Err(NoOutcome::Unable(cause)) => TaskOutcome::Failed(cause),
            Err(NoOutcome::Cancelled) => continue,
        };
        // Nobody is waiting if the recomputation was given up.
        let _ = answer.send(outcome);
    }
}
