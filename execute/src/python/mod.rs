//! Users' own models: estimators with scikit-learn's interface, in a child interpreter.
//!
//! The child only fits and predicts. Splits, preprocessing, tuning and metrics are those of every
//! other model, as the estimator stands behind the same [`Learner`] and [`Model`].

mod frame;
mod host;
mod measure;
mod process;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use bakeoff_data::Column;
use bakeoff_learn::{Context, Error, Input, Learner, Metadata, Model, Params, Prediction};
use bakeoff_learn::{PythonClass, Result, Seed, StoredModel, Training};
use ndarray::ArrayView2;

pub(crate) use frame::Frames;
use host::{Handle, Host, Rows};
pub use measure::{MeasureFunction, ScoredFold};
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
    pub(crate) fn load(
        &mut self,
        python: &PythonClass,
        frames: Frames,
        context: &Context,
    ) -> Result<Class> {
        let host = match self.host.take().filter(|host| host.lock().process.is_alive()) {
            Some(host) => host,
            None => SharedHost(Arc::new(Mutex::new(start(&self.program)?))),
        };
        self.host = Some(host.clone());
        let start = Instant::now();
        let patience = || match context.check() {
            Err(Error::TimedOut) if start.elapsed() < START_UP_GRACE => Ok(()),
            verdict => verdict,
        };
        let libraries = host.lock().load(python, frames, &patience)?;
        Ok(Class { host, frames, libraries })
    }
}

fn start(program: &Path) -> Result<Host> {
    Process::spawn(program).map(Host::new).map_err(|error| {
        let program = program.display();
        Error::Failed(format!("cannot start {program}: {error}; name a Python with --python"))
    })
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
    frames: Frames,
    /// The version of each library that it comes from.
    pub(crate) libraries: BTreeMap<String, String>,
}

impl Class {
    /// Makes its learners, for a table with these columns.
    pub(crate) fn builder(
        &self,
        columns: &[&Column],
    ) -> impl Fn(&Params) -> Result<Box<dyn Learner>> + Sync + use<> {
        let table: Arc<[_]> = columns.iter().copied().cloned().collect();
        let (host, frames) = (self.host.clone(), self.frames);
        move |params| {
            let (host, params, table) = (host.clone(), params.clone(), table.clone());
            Ok(Box::new(PythonLearner { host, params, frames, table }))
        }
    }

    /// Runs whatever code the pickle names.
    pub(crate) fn unpickle(&self, pickle: &[u8], classes: usize) -> Result<Box<dyn Model>> {
        let (host, handle) = (self.host.clone(), self.host.lock().unpickle(pickle)?);
        Ok(Box::new(FittedEstimator { host, handle, classes, converged: true }))
    }

    /// The error, if an import that the class put off until it was used has failed.
    pub(crate) fn failed_import(&self) -> Option<String> {
        self.host.lock().failed_import.clone()
    }
}

struct PythonLearner {
    host: SharedHost,
    params: Params,
    frames: Frames,
    table: Arc<[Column]>,
}

impl Learner for PythonLearner {
    fn fit_with(
        &self,
        training: Training,
        metadata: Metadata,
        seed: Seed,
        context: &Context,
    ) -> Result<Box<dyn Model>> {
        let columns = self.frames.columns(&self.table, training.x.ncols(), metadata);
        let rows = Rows {
            x: training.x.view(),
            y: training.y,
            weights: metadata.weights,
            columns: columns.as_deref(),
        };
        let (handle, converged) = self.host.lock().fit(&self.params, rows, seed, context)?;
        let host = self.host.clone();
        Ok(Box::new(FittedEstimator { host, handle, classes: training.classes, converged }))
    }

    /// Only the estimator knows, once it is made. The fit fails with the reason if it does not.
    fn accepts(&self, input: Input) -> bool {
        matches!(input, Input::MissingValues | Input::Categories | Input::Weights)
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

    fn stored(&self) -> Result<StoredModel> {
        self.host.lock().pickle(self.handle).map(StoredModel::foreign)
    }
}

impl Drop for FittedEstimator {
    fn drop(&mut self) {
        self.host.lock().forget(self.handle);
    }
}
