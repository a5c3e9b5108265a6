//! Ordered target statistics (Prokhorenkova and others, 2018), for categories with many or rare
//! values.
//!
//! Among many small categories, some set always seems to part the classes. So such a column becomes
//! numbers: each class's share of the category, shrunk to its share of all rows. A training row
//! sees only the rows before it, so its own label cannot flatter its number.

use crate::{Metadata, Seed, Training};

/// How many rows of average weight the share among all rows counts as.
const PRIOR_ROWS: f64 = 5.0;

/// The training rows, in the order in which their labels become known.
pub(super) struct History<'a> {
    y: &'a [u32],
    /// The groups to keep together, whose rows do not see each other.
    groups: Option<&'a [u32]>,
    order: Vec<usize>,
    /// Their mean is 1.
    weights: Vec<f64>,
    class_shares: Vec<f64>,
}

/// One class's share of each category of a column.
pub(super) struct Shares {
    pub(super) of_category: Vec<f64>,
    /// A gap counts as a category.
    pub(super) of_missing: f64,
}

impl Shares {
    pub(super) fn of(&self, code: f64) -> f64 {
        let known = self.of_category.get(code as usize).filter(|_| !code.is_nan());
        known.copied().unwrap_or(self.of_missing)
    }
}

impl<'a> History<'a> {
    /// Rows in time order stay so. Otherwise rows, or whole groups, are shuffled.
    pub(super) fn new(training: &'a Training, metadata: Metadata<'a>, seed: Seed) -> Self {
        let rows = training.y.len();
        let mut order: Vec<_> = (0..rows).collect();
        if !metadata.ordered {
            let group = |row: usize| metadata.groups.map_or(row, |groups| groups[row] as usize);
            order.sort_by_cached_key(|&row| seed.nth(group(row)).0);
        }
        let totals = metadata.class_totals(*training);
        let total: f64 = totals.iter().sum();
        Self {
            y: training.y,
            groups: metadata.groups,
            order,
            weights: (0..rows).map(|row| metadata.weight(row) / total * rows as f64).collect(),
            class_shares: totals.iter().map(|class| class / total).collect(),
        }
    }

    /// The shares of `class` that new rows get, and the share that each training row saw.
    pub(super) fn shares(
        &self,
        codes: &[f64],
        categories: usize,
        class: u32,
    ) -> (Shares, Vec<f64>) {
        let category = |row: usize| {
            if codes[row].is_nan() { categories } else { (codes[row] as usize).min(categories) }
        };
        let mut hits = vec![PRIOR_ROWS * self.class_shares[class as usize]; categories + 1];
        let mut totals = vec![PRIOR_ROWS; categories + 1];
        let mut seen = vec![0.0; codes.len()];
        for group in self.order.chunk_by(|&a, &b| self.groups.is_some_and(|of| of[a] == of[b])) {
            for &row in group {
                seen[row] = hits[category(row)] / totals[category(row)];
            }
            for &row in group {
                hits[category(row)] += self.weights[row] * f64::from(self.y[row] == class);
                totals[category(row)] += self.weights[row];
            }
        }
        let share = |category: usize| hits[category] / totals[category];
        let of_category = (0..categories).map(share).collect();
        (Shares { of_category, of_missing: share(categories) }, seen)
    }
}
