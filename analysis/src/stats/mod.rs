//! Estimates and tests on plain slices of numbers, which only ranks allow to be infinite. Every test
//! is two-sided.

mod bradley_terry;
mod kendall;
mod ranks;
mod student;

#[cfg(test)]
mod scipy;

pub(crate) use bakeoff_shared::learn::mean;
pub(crate) use bradley_terry::{elo, strengths};
pub(crate) use kendall::{Ordinal, kendall_tau_b};
pub(crate) use ranks::{Friedman, SignedRanks, friedman, mean_ranks, wilcoxon};
pub use student::fold_interval_radius;
pub(crate) use student::{
    Correction, Estimate, critical_value, margin, paired_t_test, slope, t_test,
};

/// The significance level of every test; intervals cover the rest.
pub(crate) const LEVEL: f64 = 0.05;

/// With fewer pairs, even a clean sweep is no evidence: five wins out of five have p = 1/16.
pub(crate) const MIN_PAIRS: usize = 6;

/// One round of five-fold cross-validation is the least that the corrected test is run on.
pub(crate) const MIN_RESAMPLES: usize = 5;

/// Values that differ by less than half of one part in this many are tied.
const PRECISION: f64 = 1e12;

/// What a test says of paired differences.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Test {
    /// Positive when the differences lean above zero.
    pub(crate) statistic: f64,
    pub(crate) p: f64,
    /// What a significant result must also survive. It is never below `p`.
    pub(crate) cautious_p: f64,
}

/// A test's p-value, before and after Holm's correction over its family.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Adjusted {
    pub(crate) p: f64,
    pub(crate) p_holm: f64,
}

impl Test {
    pub(crate) fn new(statistic: f64, p: f64) -> Self {
        Self { statistic, p, cautious_p: p }
    }

    /// For a result that rests on only this many cases: even if all of them fall on one side, no
    /// exact test gives a p below 2/2ⁿ.
    pub(crate) fn resting_on(self, cases: Option<u64>) -> Self {
        let least = cases.map_or(0.0, |cases| (1.0 - cases as f64).exp2().min(1.0));
        Self { cautious_p: self.cautious_p.max(least), ..self }
    }
}

/// Corrects a family of tests. One that is significant, but not by its cautious p-value, is given
/// that p-value; so exactly those are significant that are so by their cautious ones.
pub(crate) fn adjust(tests: &[Test]) -> Vec<Adjusted> {
    let mut p_values: Vec<f64> = tests.iter().map(|test| test.p).collect();
    let mut corrected = holm(&p_values);
    if tests.iter().any(|test| test.cautious_p != test.p) {
        let cautious = holm(&tests.iter().map(|test| test.cautious_p).collect::<Vec<_>>());
        for (index, test) in tests.iter().enumerate() {
            if corrected[index] < LEVEL && cautious[index] >= LEVEL {
                p_values[index] = test.cautious_p;
            }
        }
        corrected = holm(&p_values);
    }
    p_values.into_iter().zip(corrected).map(|(p, p_holm)| Adjusted { p, p_holm }).collect()
}

/// The sample variance, of at least two values.
pub(crate) fn variance(values: &[f64]) -> Option<f64> {
    let centre = mean(values.iter().copied()).filter(|_| values.len() > 1)?;
    Some(values.iter().map(|x| (x - centre).powi(2)).sum::<f64>() / (values.len() - 1) as f64)
}

/// Interpolates linearly in a sorted slice, which must not be empty.
pub(crate) fn quantile(sorted: &[f64], share: f64) -> f64 {
    let position = share * (sorted.len() - 1) as f64;
    let (below, above) = (sorted[position.floor() as usize], sorted[position.ceil() as usize]);
    below + (above - below) * position.fract()
}

/// Rounds to 12 decimals, so that 0.8 − 0.792 and 0.6 − 0.592 are the tie that they should be.
pub(crate) fn snap(value: f64) -> f64 {
    (value * PRECISION).round() / PRECISION + 0.0 // Adding zero turns −0 into 0.
}

pub(crate) fn differences(a: &[f64], b: &[f64]) -> Vec<f64> {
    each_difference(a, b).collect()
}

/// Two equal infinities, as of two models that failed, are a tie.
pub(crate) fn each_difference(a: &[f64], b: &[f64]) -> impl Iterator<Item = f64> {
    a.iter().zip(b).map(|(a, b)| if a == b { 0.0 } else { snap(a - b) })
}

/// How many of the [`differences`] are above zero, and how many below.
pub(crate) fn count_signs(a: &[f64], b: &[f64]) -> [u32; 2] {
    a.iter().zip(b).map(|(a, b)| (a - b) * PRECISION).fold([0, 0], |[above, below], scaled| {
        [above + u32::from(scaled >= 0.5), below + u32::from(scaled <= -0.5)]
    })
}

/// Holm's step-down adjustment of a family of p-values, in their given order.
fn holm(p_values: &[f64]) -> Vec<f64> {
    holm_among(p_values, p_values.len())
}

/// The same for some of a family of `family` tests, as if the others had found nothing.
pub(crate) fn holm_among(p_values: &[f64], family: usize) -> Vec<f64> {
    let mut order: Vec<(f64, usize)> = p_values.iter().copied().zip(0..).collect();
    // Numbers that are not negative are in the order of their bits.
    order.sort_unstable_by_key(|(p, _)| p.to_bits());
    let (mut adjusted, mut floor) = (vec![1.0; p_values.len()], 0.0f64);
    for (step, (p, index)) in order.into_iter().enumerate() {
        floor = floor.max(p * (family - step) as f64).min(1.0);
        adjusted[index] = floor;
    }
    adjusted
}
