//! Users' own models: estimators with scikit-learn's interface, in a child interpreter.
//!
//! The child only fits and predicts. Splits, preprocessing, tuning and metrics are those of every
//! other model, as the estimator stands behind the same [`Learner`] and [`Model`].

mod process;
mod session;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use bakeoff_learn::{Context, Error, Learner, Model, Params, Prediction, Result, Seed, Training};
use bakeoff_shared::Python;
use ndarray::ArrayView2;

use process::Process;
use session::{Handle, Session};

/// Imports may take this long even where `task_timeout` is shorter.
const START_UP_GRACE: Duration = Duration::from_secs(60);

/// One worker thread's interpreter. It starts when first needed, and again after it has died.
pub(crate) struct Interpreter {
    program: PathBuf,
    session: Option<Shared>,
}

impl Interpreter {
    pub(crate) fn new(program: PathBuf) -> Self {
        Self { program, session: None }
    }

    /// Does all the start-up, so that a task's clock need not run until this returns.
    pub(crate) fn load(&mut self, python: &Python, context: &Context) -> Result<Class> {
        let session = match self.session.take().filter(|session| session.lock().process.is_alive())
        {
            Some(session) => session,
            None => self.start()?,
        };
        self.session = Some(session.clone());
        let start = Instant::now();
        let patience = || match context.check() {
            Err(Error::TimedOut) if start.elapsed() < START_UP_GRACE => Ok(()),
            verdict => verdict,
        };
        let libraries = session.lock().load(python, &patience)?;
        Ok(Class { session, libraries })
    }

    fn start(&self) -> Result<Shared> {
        let process = Process::spawn(&self.program).map_err(|error| {
            let program = self.program.display();
            Error::Failed(format!("cannot start {program}: {error}; name a Python with --python"))
        })?;
        Ok(Shared(Arc::new(Mutex::new(Session::new(process)))))
    }
}

/// Threads that help with a search take turns at the one child.
#[derive(Clone)]
struct Shared(Arc<Mutex<Session>>);

impl Shared {
    fn lock(&self) -> MutexGuard<'_, Session> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// An estimator's class, imported and ready.
pub(crate) struct Class {
    session: Shared,
    /// The version of each library that it comes from.
    pub(crate) libraries: BTreeMap<String, String>,
}

impl Class {
    pub(crate) fn learner(&self, params: &Params) -> Box<dyn Learner> {
        Box::new(Estimator { session: self.session.clone(), params: params.clone() })
    }
}

struct Estimator {
    session: Shared,
    params: Params,
}

impl Learner for Estimator {
    fn fit(&self, training: Training, seed: Seed, context: &Context) -> Result<Box<dyn Model>> {
        let (handle, converged) = self.session.lock().fit(&self.params, training, seed, context)?;
        let session = self.session.clone();
        Ok(Box::new(Fitted { session, handle, classes: training.classes, converged }))
    }

    fn is_reproducible(&self) -> bool {
        false
    }
}

struct Fitted {
    session: Shared,
    handle: Handle,
    classes: usize,
    converged: bool,
}

impl Model for Fitted {
    fn predict(&self, x: ArrayView2<f64>, context: &Context) -> Result<Prediction> {
        self.session.lock().predict(self.handle, x, self.classes, context)
    }

    fn converged(&self) -> bool {
        self.converged
    }
}

impl Drop for Fitted {
    fn drop(&mut self) {
        self.session.lock().forget(self.handle);
    }
}
