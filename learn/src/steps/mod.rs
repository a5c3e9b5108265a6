//! The registry of steps, which turn a table's columns into features. Each is fitted on training
//! rows only.

mod columns;
mod encoder;
pub(crate) mod impute;
pub(crate) mod native;
pub(crate) mod one_hot;
mod running;
pub(crate) mod scale;

use crate::{Input, Named, ParamError, Value};
use columns::{CategoryCounts, NumericColumn};
pub(crate) use encoder::Encoder;
pub use encoder::Preprocessing;
use encoder::{CategoryEncoding, Scaling};
pub(crate) use running::RunningEncoder;

/// Every step that a model can name.
pub fn steps() -> &'static [&'static Step] {
    STEPS
}

#[rustfmt::skip]
const STEPS: &[&Step] = &[
    &impute::MEAN,
    &impute::MEDIAN,
    &native::MISSING_VALUES,
    &one_hot::STEP,
    &native::CATEGORIES,
    &scale::NONE,
    &scale::STANDARD,
    &scale::ROBUST,
];

crate::named! {
    /// A job that a pipeline gives to one step.
    #[non_exhaustive]
    pub enum StepKind {
        /// Fills the gaps of a numeric column.
        Impute = "impute",
        /// Turns a categorical column into numbers.
        Encode = "encode",
        /// Shifts and stretches a numeric column.
        Scale = "scale",
    }
}

impl StepKind {
    /// Its name among a result's parameters.
    pub fn key(self) -> &'static str {
        match self {
            Self::Impute => "steps.impute",
            Self::Encode => "steps.encode",
            Self::Scale => "steps.scale",
        }
    }

    /// The defaults are frozen: a task's identity leaves them out.
    pub(crate) fn default_step(self, is_scaled: bool) -> &'static Step {
        match self {
            Self::Impute => &impute::MEAN,
            Self::Encode => &one_hot::STEP,
            Self::Scale if is_scaled => &scale::STANDARD,
            Self::Scale => &scale::NONE,
        }
    }
}

/// One way to do a [`StepKind`]'s job, as the registry lists it.
pub struct Step {
    pub name: &'static str,
    pub summary: &'static str,
    /// Whether running counts and moments are all that it reads, so that it suits a stream.
    pub(crate) is_online: bool,
    /// What the learner must accept.
    pub(crate) needs: Option<Input>,
    fit: Fit,
}

#[derive(Clone, Copy)]
enum Fit {
    Impute(FitImputation),
    Encode(FitEncoding),
    Scale(FitScaling),
}

/// Gives the value for a gap; NaN leaves it one.
type FitImputation = fn(&NumericColumn) -> f64;
type FitEncoding = fn(&CategoryCounts) -> Box<dyn CategoryEncoding>;
/// Also takes the value that fills the gaps.
type FitScaling = fn(&NumericColumn, f64) -> Scaling;

impl Step {
    const fn new(name: &'static str, summary: &'static str, fit: Fit) -> Self {
        Self { name, summary, is_online: false, needs: None, fit }
    }

    const fn online(self) -> Self {
        Self { is_online: true, ..self }
    }

    pub fn kind(&self) -> StepKind {
        match self.fit {
            Fit::Impute(_) => StepKind::Impute,
            Fit::Encode(_) => StepKind::Encode,
            Fit::Scale(_) => StepKind::Scale,
        }
    }

    pub(crate) fn find(kind: StepKind, name: &Value) -> Result<&'static Self, ParamError> {
        let of_kind = || STEPS.iter().copied().filter(|step| step.kind() == kind);
        let is_named = |step: &&Self| [Value::text(step.name), step.name.into()].contains(name);
        of_kind().find(is_named).ok_or_else(|| {
            let names: Vec<_> = of_kind().map(|step| format!("{:?}", step.name)).collect();
            let message = format!("`{}` must be {}, not {name}", kind.name(), names.join(" or "));
            ParamError { param: kind.key().to_owned(), message }
        })
    }
}

/// One step of each kind.
#[derive(Clone, Copy)]
pub(crate) struct Steps {
    impute: FitImputation,
    encode: FitEncoding,
    scale: FitScaling,
}

impl Steps {
    pub(crate) fn defaults(is_scaled: bool) -> Self {
        let mut steps = Self { impute: impute::mean, encode: one_hot::fit, scale: scale::none };
        steps.set(StepKind::Scale.default_step(is_scaled));
        steps
    }

    pub(crate) fn set(&mut self, step: &Step) {
        match step.fit {
            Fit::Impute(fit) => self.impute = fit,
            Fit::Encode(fit) => self.encode = fit,
            Fit::Scale(fit) => self.scale = fit,
        }
    }
}
