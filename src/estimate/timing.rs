//! Runs the sample as a worker would, one task of each model at a time, until the time is up.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, mpsc};
use std::time::{Duration, Instant};

use bakeoff_execute::{DataCache, NoOutcome, TaskRunner, lock};
use bakeoff_shared::learn::{Cancel, Context, IdleThreads};
use bakeoff_shared::{Origin, Phase, TaskOutcome};
use cpu_time::ThreadTime;

use super::sample::{Draw, Stratum};
use crate::control::{POLL, deep_thread};
use crate::recompute::LastFiles;
use crate::{Control, Error, Event, Result, Run};

/// However many models there are, the first task of each may take this share of the time.
const MIN_FIRST_SHARE: f64 = 0.1;

/// The CPU time of one task.
#[derive(Clone)]
pub(super) struct Timing {
    pub(super) seconds: f64,
    pub(super) size: f64,
    /// If not, the task was cut off, and would have taken longer.
    pub(super) is_whole: bool,
}

struct Job<'a> {
    stratum: usize,
    draw: &'a Draw,
    /// Keeps a slow model from taking the turns of the others.
    limit: Option<Duration>,
}

/// What the threads share.
struct Bench<'a> {
    run: &'a Run,
    jobs: Vec<Job<'a>>,
    next: AtomicUsize,
    cache: Arc<DataCache>,
    cancel: Cancel,
    files: Mutex<LastFiles>,
}

/// The timings of each stratum.
pub(super) fn time(
    run: &Run,
    strata: &[Stratum],
    time: Duration,
    control: &mut Control,
) -> Result<Vec<Vec<Timing>>> {
    let (start, threads) = (Instant::now(), control.threads.get());
    let share = (threads as f64 / strata.len().max(1) as f64).clamp(MIN_FIRST_SHARE, 1.0);
    let jobs = jobs(strata, time.mul_f64(share));
    let (next, cache, cancel, files) = Default::default();
    let bench = &Bench { run, jobs, next, cache, cancel, files };

    let (mut timings, mut obstacles) = (vec![Vec::new(); strata.len()], HashMap::new());
    std::thread::scope(|scope| {
        let (sender, answers) = mpsc::channel();
        for sender in vec![sender; threads] {
            let started = deep_thread().spawn_scoped(scope, move || bench.serve(&sender));
            started.inspect_err(|_| bench.stop()).map_err(Error::System)?;
        }
        loop {
            match answers.recv_timeout(POLL) {
                Ok((stratum, Ok(timing))) => timings[stratum].push(timing),
                Ok((stratum, Err(cause))) => _ = obstacles.insert(stratum, cause),
                Err(mpsc::RecvTimeoutError::Timeout) => {}
                Err(mpsc::RecvTimeoutError::Disconnected) => return Ok::<_, Error>(()),
            }
            if start.elapsed() >= time || control.cancel.is_cancelled() {
                bench.stop();
            }
        }
    })?;
    if control.cancel.is_cancelled() {
        let total = run.loaded.campaign.plan().tasks();
        return Err(Error::Cancelled { pending: total, total });
    }
    for (place, Stratum { model, .. }) in strata.iter().enumerate() {
        if let Some(cause) = obstacles.get(&place) {
            control.tell(Event::Warning(&format!("cannot time `{model}` here: {cause}")));
            timings[place].push(Timing { seconds: 0.0, size: 1.0, is_whole: false });
        }
    }
    Ok(timings)
}

fn jobs(strata: &[Stratum], first_limit: Duration) -> Vec<Job<'_>> {
    let mut jobs = Vec::new();
    for turn in 0..strata.iter().map(|stratum| stratum.draws.len()).max().unwrap_or(0) {
        for (stratum, Stratum { draws, .. }) in strata.iter().enumerate() {
            let limit = (turn == 0).then_some(first_limit);
            jobs.extend(draws.get(turn).map(|draw| Job { stratum, draw, limit }));
        }
    }
    jobs
}

impl Bench<'_> {
    fn stop(&self) {
        self.next.store(self.jobs.len(), Ordering::Relaxed);
        self.cancel.cancel();
    }

    fn serve(&self, answers: &mpsc::Sender<(usize, Result<Timing, String>)>) {
        let mut runner = TaskRunner::new(Some(self.run.python.clone()), self.cache.clone());
        while let Some(job) = self.jobs.get(self.next.fetch_add(1, Ordering::Relaxed)) {
            // Nobody is listening if a thread could not be started.
            let _ = answers.send((job.stratum, self.time(job, &mut runner)));
        }
    }

    /// Fails, with the cause, if this machine cannot run the model.
    fn time(&self, job: &Job, runner: &mut TaskRunner) -> Result<Timing, String> {
        let (campaign, Draw { task, size }) = (&self.run.loaded.campaign, job.draw);
        let (dataset, supplement) = (|it| self.run.dataset(it), |it| self.run.supplement(it));
        let files = lock(&self.files).of(task, dataset, supplement).map_err(|it| it.to_string())?;
        let limit = job.limit.into_iter().chain(campaign.task_timeout()).min();
        let context = Context::new(self.cancel.clone(), limit, IdleThreads::default());
        // A Python model works in another process, which this thread's clock does not see.
        let start = Instant::now();
        let is_python = task.model.pipeline.python().is_some();
        let now = || {
            if is_python { start.elapsed() } else { ThreadTime::now().as_duration() }.as_secs_f64()
        };
        let progress = Mutex::new(Progress::default());
        let on_phase = |phase| {
            if let Phase::Folds { done, total } = phase {
                lock(&progress).note(done, total, now());
            }
        };
        let outcome = runner.run(task, files, &context, &on_phase);
        let Progress { began, projected } = progress.into_inner().unwrap_or_default();
        let used = began.map_or(0.0, |began| now() - began);
        let (seconds, is_whole) = match outcome {
            Ok(TaskOutcome::Ok(result)) => {
                // A generated data set is made once for all the models; a file once in all.
                let facts = [result.fact_times.overlap, result.fact_times.bayes];
                let is_generated = matches!(task.origin, Origin::Generated(_));
                let shared: f64 = facts.into_iter().flatten().filter(|_| is_generated).sum();
                let own = if is_python { result.times.cpu } else { used.max(result.times.cpu) };
                (own + shared / campaign.named_models().len() as f64, true)
            }
            Ok(TaskOutcome::Failed(_)) => (used, true),
            Ok(TaskOutcome::Timeout(_)) if limit == campaign.task_timeout() => (used, true),
            Ok(TaskOutcome::Timeout(_)) | Err(NoOutcome::Cancelled) => {
                projected.map_or((used, false), |projected| (projected.max(used), true))
            }
            Err(NoOutcome::Unable(cause)) => return Err(cause),
        };
        Ok(Timing { seconds, size: *size, is_whole })
    }
}

/// How far a task has come, in seconds.
#[derive(Default)]
struct Progress {
    /// When its data was ready.
    began: Option<f64>,
    /// What all its folds will take, by those that are done.
    projected: Option<f64>,
}

impl Progress {
    fn note(&mut self, done: u32, total: u32, now: f64) {
        let began = *self.began.get_or_insert(now);
        if done > 0 {
            self.projected = Some((now - began) * f64::from(total) / f64::from(done));
        }
    }
}
