//! Classifiers, preprocessing, splits, tuning and metrics. Arrays in, numbers out.

mod context;
mod error;
mod examples;
mod importance;
mod learner;
mod linear;
mod metrics;
mod models;
mod moments;
mod named;
mod params;
mod pipeline;
mod preprocess;
mod prequential;
mod seed;
mod simd;
mod spec;
mod split;
mod svm;
#[cfg(test)]
mod tests;
mod trees;
mod tuning;

pub use context::{Cancel, Context, IdleThreads};
pub use error::{Error, Result};
pub use examples::{Examples, select_rows};
pub use importance::permutation_importance;
pub use learner::{Family, Learner, Model, Online, Prediction, Scores, Training};
pub use metrics::{MeanCurves, Metric, confusion};
pub use models::families;
pub use named::Named;
pub use params::{Param, ParamError, Params, Value};
pub use pipeline::{Build, Fitted, Pipeline};
pub use preprocess::Preprocessing;
pub use prequential::Streamed;
pub use seed::Seed;
pub use spec::{CutPoint, Method, ModelSpec, Search, Setting};
pub use split::{Order, Split, Splitter};
