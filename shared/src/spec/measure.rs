//! A user's own measure: a Python function of a fold's predictions.

use bakeoff_learn::{Direction, Measure};
use serde::{Deserialize, Serialize};

use super::SpecError;
use crate::identity::Encoder;

const MAX_NAME_BYTES: usize = 60;

/// `[measure.NAME]` in a campaign file. It is computed from stored predictions, so it is no part of
/// any task's identity.
///
/// ```
/// use bakeoff_shared::OwnMeasure;
/// use bakeoff_shared::learn::Direction;
///
/// let jaccard = OwnMeasure::new("jaccard", "sklearn.metrics.jaccard_score", Direction::Higher);
/// let misses = OwnMeasure::new("misses", "mine.py:misses", Direction::Lower)
///     .source("def misses(y_true, y_pred): return (y_true > y_pred).mean()");
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct OwnMeasure {
    pub name: String,
    /// `package.function`, or `file.py:function`.
    pub python: String,
    /// Which of its values are the better ones.
    pub better: Direction,
    /// The text of that file.
    pub source: Option<String>,
}

/// An [`OwnMeasure`] that has its place among a campaign's measures.
#[derive(Clone, Debug)]
#[doc(hidden)]
pub struct DeclaredMeasure {
    pub measure: Measure,
    /// What its values are stored under. It changes with the code, so no stale value is ever read.
    pub key: String,
    pub definition: OwnMeasure,
}

impl OwnMeasure {
    pub fn new(name: impl Into<String>, python: impl Into<String>, better: Direction) -> Self {
        Self { name: name.into(), python: python.into(), better, source: None }
    }

    #[must_use]
    pub fn source(self, source: impl Into<String>) -> Self {
        Self { source: Some(source.into()), ..self }
    }

    /// The file, if it names one, and the function.
    #[doc(hidden)]
    pub fn file_and_function(&self) -> (Option<&str>, &str) {
        self.python.rsplit_once(':').map_or((None, &self.python), |(file, name)| (Some(file), name))
    }

    /// As the `number`th of its campaign, from 0.
    pub(crate) fn declare(&self, number: usize) -> Result<DeclaredMeasure, SpecError> {
        let refuse =
            |cause: &str| SpecError::OwnMeasure { name: self.name.clone(), cause: cause.into() };
        // The name heads a column in SQL, and stands in a page's attributes.
        let is_plain = self.name.starts_with(|c: char| c.is_ascii_alphabetic())
            && self.name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        if !is_plain || self.name.len() > MAX_NAME_BYTES {
            let rule = format!(
                "needs another name, of up to {MAX_NAME_BYTES} ASCII letters, digits and `_`"
            );
            return Err(refuse(&format!("{rule}, that starts with a letter")));
        }
        let (file, function) = self.file_and_function();
        if file.is_some() != self.source.is_some() {
            return Err(refuse(
                "must be `file.py:function` with a source, or `package.function` with none",
            ));
        }
        let measure = Measure::own(number, &self.name, self.better).ok_or_else(|| {
            refuse(&format!("is past the limit of {}; remove one", Measure::MOST_OWN))
        })?;
        let mut encoder = Encoder::new("measure");
        encoder.bytes("function", function.as_bytes());
        encoder.bytes("source", self.source.as_deref().unwrap_or_default().as_bytes());
        let key = format!("{}@{:016x}", self.name, u64::from_be_bytes(encoder.finish()));
        Ok(DeclaredMeasure { measure, key, definition: self.clone() })
    }
}

/// An error comes with the place of the measure that is at fault.
pub(crate) fn declare_all(
    measures: &[OwnMeasure],
) -> Result<Vec<DeclaredMeasure>, (usize, SpecError)> {
    let declare = |(at, own): (usize, &OwnMeasure)| {
        if measures[..at].iter().any(|earlier| earlier.name.eq_ignore_ascii_case(&own.name)) {
            let (name, cause) = (own.name.clone(), "is defined twice; rename one".to_owned());
            return Err((at, SpecError::OwnMeasure { name, cause }));
        }
        own.declare(at).map_err(|error| (at, error))
    };
    measures.iter().enumerate().map(declare).collect()
}
