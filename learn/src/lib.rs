//! Classifiers, preprocessing, splits, tuning and measures. Arrays in, numbers out.

mod class_weights;
mod compat;
mod context;
mod costs;
mod crew;
mod decision;
mod discriminant;
mod ensemble;
mod error;
mod estimator;
mod examples;
mod extras;
mod hgb;
mod importance;
mod learner;
mod linear;
mod measures;
mod metadata;
mod mlp;
mod models;
mod moments;
mod named;
mod params;
mod prepared;
mod prequential;
mod seed;
mod simd;
mod spec;
mod split;
mod steps;
mod stored;
mod svm;
#[cfg(test)]
mod tests;
mod trees;
mod tuning;

#[doc(hidden)]
pub use serde;

pub use class_weights::ClassWeights;
pub use compat::*;
pub use context::{Cancel, Context, IdleThreads};
pub use costs::{CostTable, Costs, DecisionRule};
pub use ensemble::{Basis, Blend, BlendCalibration, Candidates, Goal, weighted_mean};
pub use error::{Error, Result};
pub use estimator::{Build, Estimator, FittedPipeline};
pub use examples::{Examples, select_rows};
pub use extras::Extras;
pub use importance::permutation_importance;
pub use learner::{Family, Learner, Model, Online, Prediction, Scores, Training};
pub use measures::{
    Direction, MeanCurves, Measure, MeasureValues, Needs, confusion, weighted_confusion,
};
pub use metadata::{Input, Metadata};
pub use models::families;
pub use moments::mean;
pub use named::Named;
pub use params::{Param, ParamError, Params, Value};
pub use prequential::Streamed;
pub use seed::Seed;
pub use spec::{LearnerSpec, Method, PipelineSpec, PythonClass, SearchSpec, Setting, Threshold};
pub use split::{Order, Split, Splitter};
pub use steps::{Preprocessing, Step, StepKind, steps};
#[doc(hidden)]
pub use stored::{LoadForeign, StoredModel, TableShape};
