//! The registry of steps, which stand between a table's columns and a learner, and between its
//! scores and a prediction. Each is fitted on training rows only.

pub(crate) mod calendar;
pub(crate) mod calibrate;
mod columns;
mod cross_fit;
mod encoder;
mod encoding;
pub(crate) mod evidence;
pub(crate) mod hash;
pub(crate) mod impute;
mod loading;
pub(crate) mod native;
mod numbers;
pub(crate) mod one_hot;
mod preprocessing;
pub(crate) mod resample;
mod running;
pub(crate) mod scale;
mod source;
pub(crate) mod target;
mod words;

use crate::stored::DatePart;
use crate::{Input, Named, ParamError, Result, Value};
use calibrate::FitCurve;
pub(crate) use columns::FittingRows;
use columns::{CategoricalColumn, NumericColumn, TextColumn};
pub(crate) use encoder::{Encoder, encode};
use encoding::{Category, FittedEncoding, Scaling};
pub use preprocessing::Preprocessing;
use resample::Resample;
pub(crate) use running::RunningEncoder;

/// Every step that a model can name.
pub fn steps() -> &'static [&'static Step] {
    STEPS
}

#[rustfmt::skip]
const STEPS: &[&Step] = &[
    &impute::MEAN,
    &impute::MEDIAN,
    &impute::INDICATOR,
    &native::MISSING_VALUES,
    &one_hot::STEP,
    &target::STEP,
    &native::CATEGORIES,
    &scale::NONE,
    &scale::STANDARD,
    &scale::ROBUST,
    &calendar::DROP,
    &calendar::STEP,
    &hash::DROP,
    &hash::STEP,
    &evidence::STEP,
    &resample::NONE,
    &resample::random::OVER,
    &resample::random::UNDER,
    &resample::smote::STEP,
    &calibrate::NONE,
    &calibrate::sigmoid::STEP,
    &calibrate::isotonic::STEP,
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
        /// Turns a column of dates into numeric and categorical ones.
        Dates = "dates",
        /// Turns a column of free text into numbers.
        Text = "text",
        /// Adds or drops training rows, to even out the classes.
        Resample = "resample",
        /// Turns the learner's scores into probabilities.
        Calibrate = "calibrate",
    }
}

impl StepKind {
    /// Its name among a result's parameters.
    pub fn key(self) -> &'static str {
        match self {
            Self::Impute => "steps.impute",
            Self::Encode => "steps.encode",
            Self::Scale => "steps.scale",
            Self::Dates => "steps.dates",
            Self::Text => "steps.text",
            Self::Resample => "steps.resample",
            Self::Calibrate => "steps.calibrate",
        }
    }

    fn makes_features(self) -> bool {
        !matches!(self, Self::Resample | Self::Calibrate)
    }

    /// The defaults are frozen: a task's identity leaves them out.
    pub(crate) fn default_step(self, is_scaled: bool) -> &'static Step {
        match self {
            Self::Impute => &impute::MEAN,
            Self::Encode => &one_hot::STEP,
            Self::Scale if is_scaled => &scale::STANDARD,
            Self::Scale => &scale::NONE,
            Self::Dates => &calendar::DROP,
            Self::Text => &hash::DROP,
            Self::Resample => &resample::NONE,
            Self::Calibrate => &calibrate::NONE,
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
    /// Also adds a feature that says where the gaps were.
    ImputeAndMark(FitImputation),
    Encode(FitEncoding),
    Scale(FitScaling),
    Dates(&'static [DatePart]),
    Text(FitText),
    Resample(Option<Resample>),
    Calibrate(Option<FitCurve>),
}

/// Gives the value for a gap, or `None` to leave it one.
type FitImputation = fn(&NumericColumn) -> Option<f64>;
type FitEncoding = fn(&CategoricalColumn) -> Result<FittedEncoding<Category>>;
/// Also takes the value that fills the gaps.
type FitScaling = fn(&NumericColumn, Option<f64>) -> Scaling;
type FitText = fn(&TextColumn) -> Result<Vec<FittedEncoding<str>>>;

impl Step {
    const fn new(name: &'static str, summary: &'static str, fit: Fit) -> Self {
        Self { name, summary, is_online: false, needs: None, fit }
    }

    const fn online(self) -> Self {
        Self { is_online: true, ..self }
    }

    pub fn kind(&self) -> StepKind {
        match self.fit {
            Fit::Impute(_) | Fit::ImputeAndMark(_) => StepKind::Impute,
            Fit::Encode(_) => StepKind::Encode,
            Fit::Scale(_) => StepKind::Scale,
            Fit::Dates(_) => StepKind::Dates,
            Fit::Text(_) => StepKind::Text,
            Fit::Resample(_) => StepKind::Resample,
            Fit::Calibrate(_) => StepKind::Calibrate,
        }
    }

    /// Whether it is the `none` or the `drop` of its kind.
    pub(crate) fn is_idle(&self) -> bool {
        ["none", "drop"].contains(&self.name)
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
    /// False while the columns are the features as they stand.
    pub(crate) encodes: bool,
    impute: FitImputation,
    marks_gaps: bool,
    encode: FitEncoding,
    scale: FitScaling,
    date_parts: &'static [DatePart],
    text: FitText,
    pub(crate) resample: Option<Resample>,
    pub(crate) calibrate: Option<FitCurve>,
}

impl Steps {
    /// Those of [`StepKind::default_step`].
    pub(crate) fn defaults(is_scaled: bool) -> Self {
        Self {
            encodes: false,
            impute: impute::mean,
            marks_gaps: false,
            encode: one_hot::fit,
            scale: if is_scaled { scale::standard } else { scale::none },
            date_parts: &[],
            text: hash::drop,
            resample: None,
            calibrate: None,
        }
    }

    pub(crate) fn set(&mut self, step: &Step) {
        self.encodes |= step.kind().makes_features();
        match step.fit {
            Fit::Impute(fit) => (self.impute, self.marks_gaps) = (fit, false),
            Fit::ImputeAndMark(fit) => (self.impute, self.marks_gaps) = (fit, true),
            Fit::Encode(fit) => self.encode = fit,
            Fit::Scale(fit) => self.scale = fit,
            Fit::Dates(parts) => self.date_parts = parts,
            Fit::Text(fit) => self.text = fit,
            Fit::Resample(resample) => self.resample = resample,
            Fit::Calibrate(fit) => self.calibrate = fit,
        }
    }
}
