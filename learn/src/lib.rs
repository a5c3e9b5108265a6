//! Classifiers, preprocessing, splits, tuning and metrics. Arrays in, numbers out.

mod context;
mod error;
mod learner;
mod metrics;
mod models;
mod named;
mod params;
mod seed;
mod simd;
mod spec;
mod split;

pub use context::{Cancel, Context, IdleThreads};
pub use error::{Error, Result};
pub use learner::{Family, Learner, Model, Online, Prediction, Scores, Training};
pub use metrics::{Metric, confusion};
pub use models::families;
pub use named::Named;
pub use params::{Param, ParamError, Params, Value};
pub use seed::Seed;
pub use spec::{CutPoint, Method, ModelSpec, Search, Setting};
pub use split::Split;
