//! An interval for a mean difference that may be looked at after every repetition.
//!
//! It is Robbins's normal mixture in the self-normalised form of de la Peña, Klass and Lai. With
//! S = Σ(x − μ) and V = Σ(x − μ)², the evidence against a mean of μ is
//!
//! ```text
//! E = √(ρ / (V + ρ)) · exp(S² / (2 (V + ρ)))
//! ```
//!
//! If the differences are symmetric about μ, then E is a supermartingale, whatever their tails or
//! ties, and by Ville's inequality it ever reaches 1/α with a chance of at most α. Otherwise that
//! holds as the repetitions grow. What deceives it early is a rare large difference that has not
//! come up yet, so ρ is the square of one: every sample counts as if it had held such a difference.

use bakeoff_learn::{CostTable, Measure};

/// The search for a radius rises to its fixed point, and ends at a step smaller than this.
const TOLERANCE: f64 = 1e-9;

/// Where the mean of one model's scores less another's lies.
#[derive(Clone, Copy, Debug, PartialEq)]
#[doc(hidden)]
pub struct Interval {
    /// The repetitions in which both have a score.
    pub shared: u32,
    pub mean: f64,
    /// Infinite while the repetitions are too few.
    pub radius: f64,
}

impl Interval {
    /// The means around `mean` whose evidence is below `1 / alpha`. `squares` is the sum of the
    /// squared deviations from `mean`.
    pub fn sequential(shared: u32, mean: f64, squares: f64, unseen: Unseen, alpha: f64) -> Self {
        // At a distance h, E = 1/α reads n²h² = k (W + nh²), where W = squares + ρ and
        // k = 2 log(1/α) + log(W/ρ) + log(n / (n − k)).
        let (n, rho) = (f64::from(shared), unseen.prior());
        let spread = squares + rho;
        let least = libm::log(spread / rho) - 2.0 * libm::log(alpha);
        let mut k = least;
        while k < n - 1.0 {
            let next = least + libm::log(n / (n - k));
            if next - k < TOLERANCE {
                return Self { shared, mean, radius: (k * spread / (n * (n - k))).sqrt() };
            }
            k = next;
        }
        Self { shared, mean, radius: f64::INFINITY }
    }

    pub fn low(&self) -> f64 {
        self.mean - self.radius
    }

    pub fn high(&self) -> f64 {
        self.mean + self.radius
    }
}

/// The p-value of "the mean is 0", which is valid however the number of repetitions was chosen.
#[doc(hidden)]
pub fn sequential_p(shared: u32, mean: f64, squares: f64, unseen: Unseen) -> f64 {
    let (sum, rho) = (f64::from(shared) * mean, unseen.prior());
    let spread = squares + sum * mean + rho;
    ((spread / rho).sqrt() * libm::exp(-sum * sum / (2.0 * spread))).min(1.0)
}

/// The large difference that may not have come up yet.
#[derive(Clone, Copy, Debug, PartialEq)]
#[doc(hidden)]
pub struct Unseen(f64);

impl Unseen {
    /// Half of the measure's range, as between guessing and a perfect score, or 1 if the range has
    /// no end. That of cost ends at the dearest mistake.
    pub fn of(measure: Measure, costs: Option<&CostTable>) -> Self {
        let [least, most] = measure.range();
        match costs.filter(|_| measure == Measure::COST) {
            Some(costs) => Self(costs.largest() / 2.0),
            None => Self(((most - least) / 2.0).min(1.0)),
        }
    }

    /// ρ.
    fn prior(self) -> f64 {
        self.0 * self.0
    }
}

/// The running sums of a pair's differences, by Welford's method.
#[derive(Clone, Copy, Default)]
pub(super) struct Differences {
    count: u32,
    mean: f64,
    squares: f64,
}

impl Differences {
    /// Skips the repetitions in which either model has no score.
    pub(super) fn extend(&mut self, a: &[Option<f64>], b: &[Option<f64>]) {
        let differences = a.iter().zip(b).filter_map(|(&a, &b)| Some(a? - b?));
        for difference in differences.filter(|difference| difference.is_finite()) {
            self.count += 1;
            let deviation = difference - self.mean;
            self.mean += deviation / f64::from(self.count);
            self.squares += deviation * (difference - self.mean);
        }
    }

    pub(super) fn interval(&self, unseen: Unseen, alpha: f64) -> Interval {
        Interval::sequential(self.count, self.mean, self.squares, unseen, alpha)
    }
}
