//! What a split is worth, and what a leaf steps by.

use super::HistogramBoosting;
use super::sums::Sums;

/// The least hessian of a leaf, as in LightGBM and scikit-learn.
const LEAST_HESSIAN: f64 = 1e-3;
/// Without L2, the Newton step for a rare class can overshoot so far that boosting never recovers.
const LONGEST_STEP: f64 = 2.0;
/// What is added to a category's hessian when they are sorted, to keep small ones from the ends.
const CATEGORY_SMOOTHING: f64 = 10.0;

/// The parameters of a split, in the unit of one tree.
#[derive(Clone, Copy)]
pub(super) struct Criterion {
    pub(super) l2: f32,
    smoothing: f32,
    pub(super) least_hessian: i32,
    pub(super) least_rows: i32,
    /// The same as `l2`, but exact.
    step_l2: f64,
    learning_rate: f64,
}

impl Criterion {
    /// The sums are in units of `unit` times the weight of the `heaviest` row.
    pub(super) fn new(settings: &HistogramBoosting, heaviest: f64, unit: f64) -> Self {
        let in_units = |hessian: f64| hessian / heaviest / unit;
        // Beyond this a penalty dwarfs every hessian, and would only make gains overflow.
        let capped = |penalty: f64| in_units(penalty).min(1e12) as f32;
        Self {
            l2: capped(settings.l2),
            smoothing: capped(CATEGORY_SMOOTHING),
            least_hessian: (in_units(LEAST_HESSIAN).ceil() as i32).max(1),
            least_rows: settings.limits.min_samples_leaf.try_into().unwrap_or(i32::MAX),
            step_l2: in_units(settings.l2),
            learning_rate: settings.learning_rate,
        }
    }

    #[cfg(test)]
    pub(super) fn with_minimums(least_rows: i32, least_hessian: i32) -> Self {
        Self {
            l2: 7.0,
            smoothing: 0.0,
            least_hessian,
            least_rows,
            step_l2: 7.0,
            learning_rate: 1.0,
        }
    }

    /// What a leaf adds to the scores of its rows.
    pub(super) fn step(&self, leaf: Sums) -> f32 {
        if leaf.hessian < self.least_hessian {
            return 0.0;
        }
        let newton = f64::from(leaf.gradient) / (f64::from(leaf.hessian) + self.step_l2);
        (-self.learning_rate * newton).clamp(-LONGEST_STEP, LONGEST_STEP) as f32
    }

    #[inline(always)]
    pub(super) fn allows(&self, side: Sums) -> bool {
        (side.rows >= self.least_rows) & (side.hessian >= self.least_hessian)
    }

    /// Whether a node has enough for two sides.
    pub(super) fn allows_halves(&self, node: Sums) -> bool {
        self.allows(Sums { hessian: node.hessian / 2, rows: node.rows / 2, ..node })
    }

    /// G² / (H + λ).
    pub(super) fn score_unsplit(&self, node: Sums) -> f32 {
        let gradient = node.gradient as f32;
        gradient * gradient / (node.hessian as f32 + self.l2)
    }

    /// Σ G² / (H + λ) over both sides, with one division.
    #[inline(always)]
    pub(super) fn score(&self, left: Sums, right: Sums) -> f32 {
        let (g_left, h_left) = (left.gradient as f32, left.hessian as f32 + self.l2);
        let (g_right, h_right) = (right.gradient as f32, right.hessian as f32 + self.l2);
        (g_left * g_left * h_right + g_right * g_right * h_left) / (h_left * h_right)
    }

    /// What categories are sorted by.
    pub(super) fn smoothed_ratio(&self, category: Sums) -> f32 {
        category.gradient as f32 / (category.hessian as f32 + self.smoothing).max(1.0)
    }
}
