//! Wall and CPU time of one stretch of a task.

use std::time::{Duration, Instant};

use bakeoff_learn::Context;
use cpu_time::ThreadTime;

pub(crate) struct Stopwatch<'a> {
    context: &'a Context,
    borrowed: Duration,
    own: ThreadTime,
    wall: Instant,
}

impl<'a> Stopwatch<'a> {
    pub(crate) fn start(context: &'a Context) -> Self {
        let borrowed = context.borrowed_cpu();
        Self { context, borrowed, own: ThreadTime::now(), wall: Instant::now() }
    }

    pub(crate) fn wall(&self) -> f64 {
        self.wall.elapsed().as_secs_f64()
    }

    /// This thread's, and that of any other that worked for the task.
    pub(crate) fn cpu(&self) -> f64 {
        (self.own.elapsed() + (self.context.borrowed_cpu() - self.borrowed)).as_secs_f64()
    }
}
