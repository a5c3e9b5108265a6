//! The weighted moments of each class.

use std::sync::OnceLock;

use ndarray::{ArrayView1, ArrayView2};

use super::{Block, Triangle};
use crate::examples::check_finite;
use crate::simd::add_scaled;
use crate::{Context, Metadata, Result, Training};

/// A search keeps the classes' covariances up to this many entries: 128 MiB.
const MOST_KEPT_ENTRIES: usize = 1 << 24;

pub(crate) struct Classes<'a> {
    pub(crate) classes: Vec<Class<'a>>,
    /// The mean of each feature over all classes.
    pub(crate) centre: Vec<f64>,
    /// The variance of each feature over all classes.
    pub(crate) variances: Vec<f64>,
}

pub(crate) struct Class<'a> {
    x: ArrayView2<'a, f64>,
    /// Its rows of `x`, each with its weight.
    members: Vec<(usize, f64)>,
    /// The sum of those weights.
    pub(crate) weight: f64,
    pub(crate) prior: f64,
    pub(crate) mean: Vec<f64>,
    pub(super) variances: Vec<f64>,
    /// Kept where many models will need it.
    covariance: Option<Triangle>,
    pub(super) ledoit_wolf_share: OnceLock<f64>,
}

impl<'a> Classes<'a> {
    /// If `balanced`, every class has the same prior.
    pub(crate) fn new(training: Training<'a>, metadata: Metadata, balanced: bool) -> Result<Self> {
        let mut members = vec![Vec::new(); training.classes];
        for (row, &label) in training.y.iter().enumerate() {
            members[label as usize].push((row, metadata.weight(row)));
        }
        let weights = metadata.class_totals(training);
        let total: f64 = weights.iter().sum();
        let x = training.x;
        let class = |(members, weight): (Vec<(usize, f64)>, f64)| {
            let rows = members.iter().map(|&(row, own)| (x.row(row), own / weight));
            let (mean, variances) = moments(rows);
            let prior = if balanced { 1.0 / training.classes as f64 } else { weight / total };
            let (covariance, ledoit_wolf_share) = (None, OnceLock::new());
            Class { x, members, weight, prior, mean, variances, covariance, ledoit_wolf_share }
        };
        let classes: Vec<_> = members.into_iter().zip(weights).map(class).collect();
        let means = classes.iter().map(|class| (ArrayView1::from(&class.mean), class.prior));
        let (centre, mut variances) = moments(means);
        for class in &classes {
            add_scaled(&mut variances, class.prior, &class.variances);
        }
        check_finite(&variances)?;
        Ok(Self { classes, centre, variances })
    }

    /// Computes each class's covariance once and for all, if there is room.
    pub(super) fn with_covariances(mut self, context: &Context) -> Result<Self> {
        let (count, features) = (self.classes.len(), self.centre.len());
        if count.saturating_mul(features * features / 2) <= MOST_KEPT_ENTRIES {
            let all = context.map_indices(count, |at| self.classes[at].covariance(context))?;
            for (class, covariance) in self.classes.iter_mut().zip(all) {
                class.covariance = Some(covariance);
            }
        }
        Ok(self)
    }
}

impl Class<'_> {
    /// Each row, with its share of the class's weight.
    pub(super) fn rows(&self) -> impl ExactSizeIterator<Item = (ArrayView1<'_, f64>, f64)> + Clone {
        self.members.iter().map(|&(row, weight)| (self.x.row(row), weight / self.weight))
    }

    /// The maximum-likelihood estimate.
    pub(super) fn covariance(&self, context: &Context) -> Result<Triangle> {
        if let Some(kept) = &self.covariance {
            return Ok(kept.clone());
        }
        let mut covariance = Triangle::zeros(self.mean.len());
        let mut rows = self.rows().map(|(row, share)| (row, share.sqrt()));
        while rows.len() > 0 {
            let block = Block::new(rows.by_ref().take(Block::ROWS), &self.mean);
            covariance.add_products(&block, context)?;
        }
        Ok(covariance)
    }
}

/// The mean and variance of each feature, over at least one row. Shares add up to 1.
///
/// Sums are taken about the first row, so that a constant feature has exactly no variance.
fn moments<'a>(
    rows: impl Iterator<Item = (ArrayView1<'a, f64>, f64)> + Clone,
) -> (Vec<f64>, Vec<f64>) {
    let origin = rows.clone().next().map(|(row, _)| row.to_vec()).unwrap_or_default();
    let mut mean = vec![0.0; origin.len()];
    for (row, share) in rows.clone() {
        for ((sum, value), origin) in mean.iter_mut().zip(row).zip(&origin) {
            *sum += share * (value - origin);
        }
    }
    for (mean, origin) in mean.iter_mut().zip(origin) {
        *mean += origin;
    }
    let mut variances = vec![0.0; mean.len()];
    for (row, share) in rows {
        for ((sum, value), mean) in variances.iter_mut().zip(row).zip(&mean) {
            *sum += share * (value - mean) * (value - mean);
        }
    }
    (mean, variances)
}
