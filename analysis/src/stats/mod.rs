//! Estimates and tests on plain slices of finite numbers. Every test is two-sided.

mod kendall;
mod ranks;
mod student;

#[cfg(test)]
mod scipy;

pub(crate) use bakeoff_shared::learn::mean;
pub(crate) use kendall::{Ordinal, kendall_tau_b};
pub(crate) use ranks::{Friedman, friedman, mean_ranks, wilcoxon};
pub(crate) use student::{
    Correction, Estimate, critical_value, margin, paired_t_test, slope, t_test,
};

/// The significance level of every test; intervals cover the rest.
pub(crate) const LEVEL: f64 = 0.05;

/// With fewer pairs, even a clean sweep is no evidence: five wins out of five have p = 1/16.
pub(crate) const MIN_PAIRS: usize = 6;

/// One round of five-fold cross-validation is the least that the corrected test is run on.
pub(crate) const MIN_RESAMPLES: usize = 5;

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
    fn new(statistic: f64, p: f64) -> Self {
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
    let holm_of = |p: fn(&Test) -> f64| holm(&tests.iter().map(p).collect::<Vec<_>>());
    let both = holm_of(|test| test.p).into_iter().zip(holm_of(|test| test.cautious_p));
    let p_values = tests.iter().zip(both).map(|(test, (plain, cautious))| {
        if plain < LEVEL && cautious >= LEVEL { test.cautious_p } else { test.p }
    });
    let p_values: Vec<f64> = p_values.collect();
    p_values.iter().zip(holm(&p_values)).map(|(&p, p_holm)| Adjusted { p, p_holm }).collect()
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
    (value * 1e12).round() / 1e12 + 0.0 // Adding zero turns −0 into 0.
}

pub(crate) fn differences(a: &[f64], b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| snap(a - b)).collect()
}

/// Holm's step-down adjustment of a family of p-values, in their given order.
fn holm(p_values: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..p_values.len()).collect();
    order.sort_by(|&a, &b| p_values[a].total_cmp(&p_values[b]));
    let mut adjusted = vec![0.0; order.len()];
    let mut floor = 0.0f64;
    for (step, &index) in order.iter().enumerate() {
        floor = floor.max(p_values[index] * (order.len() - step) as f64).min(1.0);
        adjusted[index] = floor;
    }
    adjusted
}
