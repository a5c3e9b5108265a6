//! What makes a cut good: the squared error that it removes.
//!
//! Cut a node of weight `W` and mean `m` so that the left side has weight `L` and weighted sum `S`.
//! The squared error falls by `W (S - L m)² / (L (W - L))`, and Friedman's improvement ranks cuts
//! alike.

use std::ops::{Add, Sub};

use super::kernels::{Kernels, Reciprocals, Run, SLACK};

/// Rounds numbers to a multiple of one power of two, so that every sum of them is exact: the same
/// in any order, and undone by subtraction. The step is two bits above the rounding error that a
/// single addition at the size of `bound` has anyway.
#[derive(Clone, Copy)]
pub(super) struct Grid(f64);

impl Grid {
    /// For numbers whose magnitudes add up to at most `bound`.
    pub(super) fn new(bound: f64) -> Self {
        Self(3.0 * (bound.ceil() as u64).next_power_of_two() as f64)
    }

    #[inline(always)]
    pub(super) fn round(self, value: f64) -> f64 {
        (value + self.0) - self.0
    }

    /// Never 0, since a cut divides by the weight on each side.
    #[inline(always)]
    pub(super) fn round_weight(self, weight: f64) -> f64 {
        self.round(weight).max(self.0.next_up() - self.0)
    }
}

/// Packs a gain and the number of rows left of its cut into one key, so that a single maximum
/// finds the first of the best cuts. The count takes the gain's last bits, which hold only noise.
#[derive(Clone, Copy)]
pub(super) struct Keys {
    pub(super) mask: u64,
}

impl Keys {
    pub(super) fn new(rows: usize) -> Self {
        Self { mask: (rows as u64 + 1).next_power_of_two() - 1 }
    }

    #[inline(always)]
    pub(super) fn pack(self, gain: f64, left: usize) -> u64 {
        (gain.to_bits() | self.mask) ^ left as u64
    }

    /// The cut that `key` stands for; for key 0, none.
    #[inline(always)]
    pub(super) fn unpack<S: Default>(self, key: u64, sum: impl FnOnce(usize) -> S) -> Cut<S> {
        if key == 0 {
            return Cut::default();
        }
        let left = (!key & self.mask) as usize;
        Cut { gain: key | self.mask, left, sum: sum(left) }
    }
}

/// A place to cut a sorted run of rows. The default stands for none, and loses to any other.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Cut<S> {
    /// Comparable within a node.
    pub(super) gain: u64,
    /// How many rows go left.
    pub(super) left: usize,
    /// Their sum.
    pub(super) sum: S,
}

pub(super) trait Criterion {
    /// What a node inherits about its rows.
    type Sum: Copy + Default + Sub<Output = Self::Sum>;

    fn sum(&self, rows: &[u32]) -> Self::Sum;

    /// Whether impurity is at most machine epsilon. It is asked of each node before its cuts.
    fn is_pure(&mut self, rows: &[u32], sum: Self::Sum) -> bool;

    /// The first best of the cuts whose number of left rows is `allowed`.
    fn best_allowed_cut(
        &mut self,
        rows: &[u32],
        sum: Self::Sum,
        allowed: impl Fn(usize) -> bool,
    ) -> Cut<Self::Sum>;

    /// The first best of all cuts.
    #[inline(always)]
    fn best_cut(&mut self, _: impl Kernels, run: Run, sum: Self::Sum) -> Cut<Self::Sum> {
        self.best_allowed_cut(run.rows(), sum, |_| true)
    }
}

/// Squared error where every row weighs 1.
pub(super) struct Variance {
    /// On a [`Grid`]. As long as a [`Lookup`](super::kernels::Lookup).
    pub(super) targets: Vec<f64>,
    pub(super) keys: Keys,
    pub(super) reciprocals: Reciprocals,
    /// The running sums of the last scan.
    pub(super) sums: Vec<f64>,
}

impl Variance {
    pub(super) fn new(rows: usize) -> Self {
        Self {
            targets: vec![0.0; rows.next_power_of_two()],
            keys: Keys::new(rows),
            reciprocals: Reciprocals::new(rows),
            sums: vec![0.0; rows + SLACK],
        }
    }
}

impl Criterion for Variance {
    type Sum = f64;

    #[inline(always)]
    fn sum(&self, rows: &[u32]) -> f64 {
        let target = |&row: &u32| self.targets[row as usize];
        let (fours, rest) = rows.as_chunks();
        let four = |[a, b, c, d]: &[u32; 4]| (target(a) + target(b)) + (target(c) + target(d));
        fours.iter().map(four).sum::<f64>() + rest.iter().map(target).sum::<f64>()
    }

    #[inline(always)]
    fn is_pure(&mut self, rows: &[u32], sum: f64) -> bool {
        let count = rows.len() as f64;
        is_constant(count, sum, rows.iter().map(|&row| (1.0, self.targets[row as usize])))
    }

    #[inline(always)]
    fn best_allowed_cut(
        &mut self,
        rows: &[u32],
        sum: f64,
        allowed: impl Fn(usize) -> bool,
    ) -> Cut<f64> {
        let mean = sum / rows.len() as f64;
        let (mut best, mut left_sum) = (0, 0.0);
        let steps = rows.iter().zip(&mut self.sums).zip(self.reciprocals.of_sides(rows.len()));
        for (((&row, kept), scale), left) in steps.zip(1..rows.len()) {
            left_sum += self.targets[row as usize];
            *kept = left_sum;
            let excess = left_sum - f64::from(left as u32) * mean;
            let key = self.keys.pack(excess * excess * scale, left);
            best = best.max(key * u64::from(allowed(left)));
        }
        self.keys.unpack(best, |left| self.sums[left - 1])
    }

    #[inline(always)]
    fn best_cut(&mut self, kernels: impl Kernels, run: Run, sum: f64) -> Cut<f64> {
        kernels.scan(self, run, sum)
    }
}

/// Whether the variance of `(weight, value)` pairs is at most machine epsilon. The first pair
/// mostly settles it.
#[inline(always)]
pub(super) fn is_constant(
    weight: f64,
    sum: f64,
    mut pairs: impl Iterator<Item = (f64, f64)>,
) -> bool {
    // Both sides are times `weight²`, to spare the division that the mean takes.
    let limit = f64::EPSILON * weight * weight * weight;
    let mut error = 0.0;
    pairs.all(|(own_weight, value)| {
        let deviation = value * weight - sum;
        error += own_weight * deviation * deviation;
        error <= limit
    })
}

/// A weight and a weighted target, or their sums, on a [`Grid`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Weighted {
    pub(super) weight: f64,
    pub(super) target: f64,
}

impl Weighted {
    /// The gain of cutting these rows from a node, up to a factor that all its cuts share.
    #[inline(always)]
    pub(super) fn gain(self, node_weight: f64, node_mean: f64) -> f64 {
        let excess = self.target - self.weight * node_mean;
        excess * excess / (self.weight * (node_weight - self.weight))
    }
}

impl Add for Weighted {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { weight: self.weight + other.weight, target: self.target + other.target }
    }
}

impl Sub for Weighted {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { weight: self.weight - other.weight, target: self.target - other.target }
    }
}

/// Squared error where each row has a weight above 0.
pub(super) struct WeightedVariance {
    pub(super) rows: Vec<Weighted>,
    pub(super) keys: Keys,
    pub(super) sums: Vec<Weighted>,
}

impl WeightedVariance {
    pub(super) fn new(rows: usize) -> Self {
        let zeros = |len| vec![Weighted::default(); len];
        Self {
            rows: zeros(rows.next_power_of_two()),
            keys: Keys::new(rows),
            sums: zeros(rows + SLACK),
        }
    }
}

impl Criterion for WeightedVariance {
    type Sum = Weighted;

    #[inline(always)]
    fn sum(&self, rows: &[u32]) -> Weighted {
        rows.iter().fold(Weighted::default(), |sum, &row| sum + self.rows[row as usize])
    }

    #[inline(always)]
    fn is_pure(&mut self, rows: &[u32], sum: Weighted) -> bool {
        let pair = |&row: &u32| {
            let Weighted { weight, target } = self.rows[row as usize];
            (weight, target / weight)
        };
        is_constant(sum.weight, sum.target, rows.iter().map(pair))
    }

    #[inline(always)]
    fn best_allowed_cut(
        &mut self,
        rows: &[u32],
        sum: Weighted,
        allowed: impl Fn(usize) -> bool,
    ) -> Cut<Weighted> {
        let mean = sum.target / sum.weight;
        let (mut best, mut left_sum) = (0, Weighted::default());
        for ((&row, kept), left) in rows.iter().zip(&mut self.sums).zip(1..rows.len()) {
            left_sum = left_sum + self.rows[row as usize];
            *kept = left_sum;
            let gain = left_sum.gain(sum.weight, mean);
            best = best.max(self.keys.pack(gain, left) * u64::from(allowed(left)));
        }
        self.keys.unpack(best, |left| self.sums[left - 1])
    }

    #[inline(always)]
    fn best_cut(&mut self, kernels: impl Kernels, run: Run, sum: Weighted) -> Cut<Weighted> {
        kernels.scan_weighted(self, run, sum)
    }
}
