//! A grid of the generator's parameters.

use std::collections::BTreeMap;

use bakeoff_data::Recipe;
use bakeoff_learn::Named;
use serde::{Deserialize, Serialize};

use super::SpecError;
use crate::plan::Grid;
use crate::{Axis, Evaluation};

pub(crate) const MAX_STEPS: u64 = 100_000;

/// Generated data sets: one for each combination of the axes' values, in each repetition.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SweepSpec {
    pub name: String,
    /// The bounds of a uniform draw.
    pub covariance_mean: [f64; 2],
    /// The bounds of a uniform draw.
    pub covariance_variance: [f64; 2],
    /// An axis that is absent keeps the generator's default.
    pub axes: BTreeMap<Axis, AxisValues>,
}

/// The values that a sweep gives to one [`Axis`]. Their order, and any repeats, make no difference.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum AxisValues {
    List(Vec<f64>),
    /// Evenly spaced, on a log scale if `log`, with both ends included.
    Range {
        from: f64,
        to: f64,
        steps: u64,
        log: bool,
    },
}

impl<T: IntoIterator<Item = f64>> From<T> for AxisValues {
    fn from(values: T) -> Self {
        Self::List(values.into_iter().collect())
    }
}

impl SweepSpec {
    /// One cell, at the generator's defaults.
    pub fn new(name: impl Into<String>) -> Self {
        let Recipe { covariance_mean, covariance_variance, .. } = Recipe::default();
        Self { name: name.into(), covariance_mean, covariance_variance, axes: BTreeMap::new() }
    }

    #[must_use]
    pub fn axis(mut self, axis: Axis, values: impl Into<AxisValues>) -> Self {
        self.axes.insert(axis, values.into());
        self
    }

    /// With the values of both on each axis. `None` unless they set the same axes and covariances.
    pub(crate) fn joined(&self, other: &Self) -> Option<Self> {
        let mut joined = self.clone();
        for (axis, own) in &mut joined.axes {
            let others = other.axes.get(axis)?;
            if own != others {
                let mut values = [own.list(), others.list()].concat();
                values.sort_by(f64::total_cmp);
                values.dedup();
                *own = if axis.is_count() {
                    values.into_iter().map(f64::round).into()
                } else {
                    values.into()
                };
            }
        }
        let is_alike = Self { axes: other.axes.clone(), ..self.clone() } == *other;
        (is_alike && self.axes.len() == other.axes.len()).then_some(joined)
    }

    /// How many values each axis has at most, found without listing them.
    pub(super) fn sizes(&self) -> impl Iterator<Item = u64> {
        self.axes.iter().map(|(axis, values)| match *values {
            AxisValues::List(ref values) => values.len() as u64,
            AxisValues::Range { from, to, steps, .. } if axis.is_count() || from == to => {
                steps.min(((to - from).abs() as u64).saturating_add(1))
            }
            AxisValues::Range { steps, .. } => steps,
        })
    }

    /// How many values it takes to list every axis.
    pub(super) fn listed_values(&self) -> u64 {
        let listed = |values: &AxisValues| match *values {
            AxisValues::List(ref values) => values.len() as u64,
            AxisValues::Range { steps, .. } => steps,
        };
        self.axes.values().map(listed).sum()
    }

    /// Refuses values that cannot be listed.
    pub(super) fn check_axes(&self) -> Result<(), SpecError> {
        for (axis, values) in &self.axes {
            let (sweep, key) = (self.name.clone(), axis.name());
            let cause = match *values {
                AxisValues::List(ref values) if values.is_empty() => format!("`{key}` is empty"),
                AxisValues::Range { steps, from, to, .. }
                    if !(1 + u64::from(from != to)..=MAX_STEPS).contains(&steps) =>
                {
                    format!("`{key}` must have from 2 to {MAX_STEPS} steps, not {steps}")
                }
                AxisValues::Range { from, to, log: true, .. } if from.min(to) <= 0.0 => {
                    format!(
                        "a log scale cannot reach 0 or below; make the ends of `{key}` positive"
                    )
                }
                AxisValues::List(_) | AxisValues::Range { .. } => continue,
            };
            return Err(SpecError::Generator { sweep, key, cause });
        }
        Ok(())
    }

    pub(crate) fn grid(&self) -> Grid {
        let base = Recipe {
            covariance_mean: self.covariance_mean.map(rounded),
            covariance_variance: self.covariance_variance.map(rounded),
            ..Recipe::default()
        };
        let expand = |(&axis, values): (&Axis, &AxisValues)| {
            let round = if axis.is_count() { f64::round } else { rounded };
            (axis, values.list().into_iter().map(round).collect())
        };
        Grid::new(base, self.axes.iter().map(expand).collect())
    }

    /// Each of the generator's limits is monotone in each axis, so the corners speak for the grid.
    pub(super) fn check_cells(&self, evaluation: &Evaluation) -> Result<(), SpecError> {
        let refuse = |key, cause| SpecError::Generator { sweep: self.name.clone(), key, cause };
        for corner in self.grid().corners() {
            corner.check().map_err(|error| refuse(error.key, error.message))?;
            if let Some(points) = evaluation.test_points.filter(|&points| points > corner.points) {
                Recipe { points, ..corner }.check().map_err(|error| {
                    let cause = format!("with `test_points = {points}`: {}", error.message);
                    refuse("dimensions", cause + "; lower `test_points`")
                })?;
            }
        }
        Ok(())
    }
}

impl AxisValues {
    fn list(&self) -> Vec<f64> {
        let (from, to, steps, log) = match *self {
            Self::List(ref values) => return values.clone(),
            Self::Range { from, to, steps, log } => (from, to, steps, log),
        };
        let between = |step: u64| {
            let share = step as f64 / (steps - 1) as f64;
            let blend = |from: f64, to: f64| from * (1.0 - share) + to * share;
            if log { libm::exp(blend(libm::log(from), libm::log(to))) } else { blend(from, to) }
        };
        [from, to].into_iter().chain((1..steps.saturating_sub(1)).map(between)).collect()
    }
}

/// To 12 significant digits, so that a value is the same whether typed or computed. Adding zero
/// turns -0 into 0.
fn rounded(value: f64) -> f64 {
    format!("{value:.11e}").parse().unwrap_or(value) + 0.0
}
