//! What to fit, and on what.
//!
//! A model file holds this as JSON. A new field needs a default at which it is not written, so that
//! an earlier release refuses just the models that it would misapply.

use bakeoff_shared::data::FileOptions;
use bakeoff_shared::learn::{BlendCalibration, DecisionRule};
use bakeoff_shared::{ContentHash, NamedModel};
use serde::{Deserialize, Serialize};

/// All that a fitted model depends on: the same recipe and rows give the same bits.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ModelRecipe {
    /// The name of the file as a source of its campaign.
    pub source: String,
    pub seed: u64,
    /// The model gives the weighted mean of their probabilities. A lone member's answer stays as it
    /// is.
    pub members: Vec<Member>,
    /// With one, each member's scores and then their mean are calibrated.
    #[doc(hidden)]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub calibration: Option<BlendCalibration>,
    /// Names the class from the calibrated probabilities, in place of the most probable one.
    #[doc(hidden)]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rule: Option<DecisionRule>,
    /// Fitting fills this in.
    pub training: Option<TrainingRecord>,
}

/// A model, and how much its answer counts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Member {
    pub model: NamedModel,
    /// Above 0. Only the ratios matter.
    pub weight: f64,
}

/// The rows that a model was fitted on, and how they were read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct TrainingRecord {
    /// The hash of the data set as it was parsed.
    pub content: ContentHash,
    /// The hash of its weights, dates and text, if it has any.
    pub supplement: Option<ContentHash>,
    pub rows: usize,
    pub options: FileOptions,
    /// Whether numbers are standardised for a member that names no `scale` step.
    pub scale: bool,
    /// Whether the rows are in time order, which searches and early stopping then respect.
    pub ordered: bool,
    /// The version of each member's arithmetic.
    pub numerics: Vec<u32>,
}

impl ModelRecipe {
    pub fn new(source: impl Into<String>, seed: u64, members: Vec<Member>) -> Self {
        Self { source: source.into(), seed, members, calibration: None, rule: None, training: None }
    }

    pub(super) fn numerics(&self) -> Vec<u32> {
        self.members.iter().map(|member| member.model.numerics()).collect()
    }

    pub(super) fn total_weight(&self) -> f64 {
        self.members.iter().map(|member| member.weight).sum()
    }

    pub(super) fn check_classes(&self, classes: usize) -> Result<(), String> {
        let suits = match (&self.calibration, &self.rule) {
            (Some(calibration), rule) => {
                calibration.suits(self.members.len(), classes)
                    && rule.as_ref().is_none_or(|rule| rule.suits(classes))
            }
            (None, rule) => rule.is_none(),
        };
        let unsuited = || format!("the recipe's calibration is not one for {classes} classes");
        suits.then_some(()).ok_or_else(unsuited)
    }

    pub(super) fn check_weights(&self) -> Result<(), String> {
        let are_positive = self.members.iter().all(|member| member.weight > 0.0);
        if are_positive && self.total_weight().is_normal() {
            return Ok(());
        }
        Err("a recipe needs at least one member, and each a finite weight above 0".to_owned())
    }
}

impl Member {
    pub fn new(model: NamedModel, weight: f64) -> Self {
        Self { model, weight }
    }
}
