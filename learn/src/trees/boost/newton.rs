//! The step of each leaf: the rate times one Newton step, `Σ (y - p) / Σ p (1 - p)`.

use super::bag::Bag;

/// A leaf whose curvature is below this takes no step, as in scikit-learn.
const LEAST_CURVATURE: f64 = 1e-150;

/// The step of a leaf, given the loss's downward slope and its curvature there.
#[inline(always)]
pub(super) fn step([slope, curvature]: [f64; 2], rate: f64) -> f64 {
    let step = rate * (slope / curvature);
    if curvature < LEAST_CURVATURE { 0.0 } else { step }
}

pub(super) struct Newton {
    rate: f64,
    sums: Vec<[f64; 2]>,
    steps: Vec<f64>,
}

impl Newton {
    pub(super) fn new(rate: f64) -> Self {
        Self { rate, sums: Vec::new(), steps: Vec::new() }
    }

    /// The steps of `count` leaves, given the bag's `residuals` for `class`, and the leaf of each
    /// row. Sums are in the bag's order.
    pub(super) fn steps(
        &mut self,
        bag: &Bag,
        (class, residuals): (u32, &[f64]),
        leaves: &[u32],
        count: usize,
    ) -> &[f64] {
        self.sums.clear();
        self.sums.resize(count, [0.0; 2]);
        let (sums, rate) = (&mut self.sums[..], self.rate);
        let rows = bag.rows().iter().zip(&bag.labels).zip(&bag.weights);
        for (((&row, &label), weight), residual) in rows.zip(residuals) {
            let p = f64::from(label == class) - residual;
            let sum = &mut sums[leaves[row as usize] as usize];
            *sum = [sum[0] + weight * residual, sum[1] + weight * (p * (1.0 - p))];
        }
        self.steps.clear();
        self.steps.extend(sums.iter().map(|&sum| step(sum, rate)));
        &self.steps
    }
}
