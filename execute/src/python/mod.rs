//! Users' own models: estimators with scikit-learn's interface, in a child interpreter.
//!
//! The child only fits and predicts. Splits, preprocessing, tuning and metrics are those of every
//! other model, as the estimator stands behind the same [`Learner`] and [`Model`].

mod host;
mod process;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use bakeoff_learn::PythonClass;
use bakeoff_learn::{Context, Error, Learner, Model, Params, Prediction, Result, Seed, Training};
use ndarray::ArrayView2;

use host::{Handle, Host};
use process::Process;

/// Imports may take this long even where `task_timeout` is shorter.
const START_UP_GRACE: Duration = Duration::from_secs(60);

/// One worker thread's interpreter. It starts when first needed, and again after it has died.
pub(crate) struct Interpreter {
    program: PathBuf,
    host: Option<SharedHost>,
}

impl Interpreter {
    pub(crate) fn new(program: PathBuf) -> Self {
        Self { program, host: None }
    }

    /// Does all the start-up, so that a task's clock need not run until this returns.
    pub(crate) fn load(&mut self, python: &PythonClass, context: &Context) -> Result<Class> {
        let host = match self.host.take().filter(|host| host.lock().process.is_alive()) {
            Some(host) => host,
            None => self.start()?,
        };
        self.host = Some(host.clone());
        let start = Instant::now();
        let patience = || match context.check() {
            Err(Error::TimedOut) if start.elapsed() < START_UP_GRACE => Ok(()),
            verdict => verdict,
        };
        let libraries = host.lock().load(python, &patience)?;
        Ok(Class { host, libraries })
    }

    fn start(&self) -> Result<SharedHost> {
        let process = Process::spawn(&self.program).map_err(|error| {
            let program = self.program.display();
            Error::Failed(format!("cannot start {program}: {error}; name a Python with --python"))
        })?;
        Ok(SharedHost(Arc::new(Mutex::new(Host::new(process)))))
    }
}

/// Threads that help with a search take turns at the one child.
#[derive(Clone)]
struct SharedHost(Arc<Mutex<Host>>);

impl SharedHost {
    fn lock(&self) -> MutexGuard<'_, Host> {
        crate::cache::lock(&self.0)
    }
}

/// An estimator's class, imported and ready.
pub(crate) struct Class {
    host: SharedHost,
    /// The version of each library that it comes from.
    pub(crate) libraries: BTreeMap<String, String>,
}

impl Class {
    pub(crate) fn learner(&self, params: &Params) -> Box<dyn Learner> {
        Box::new(PythonLearner { host: self.host.clone(), params: params.clone() })
    }
}

struct PythonLearner {
    host: SharedHost,
    params: Params,
}

impl Learner for PythonLearner {
    fn fit(&self, training: Training, seed: Seed, context: &Context) -> Result<Box<dyn Model>> {
        let (handle, converged) = self.host.lock().fit(&self.params, training, seed, context)?;
        let host = self.host.clone();
        Ok(Box::new(FittedEstimator { host, handle, classes: training.classes, converged }))
    }

    fn is_reproducible(&self) -> bool {
        false
    }
}

struct FittedEstimator {
    host: SharedHost,
    handle: Handle,
    classes: usize,
    converged: bool,
}

impl Model for FittedEstimator {
    fn predict(&self, x: ArrayView2<f64>, context: &Context) -> Result<Prediction> {
        self.host.lock().predict(self.handle, x, self.classes, context)
    }

    fn converged(&self) -> bool {
        self.converged
    }
}

impl Drop for FittedEstimator {
    fn drop(&mut self) {
        self.host.lock().forget(self.handle);
    }
}
