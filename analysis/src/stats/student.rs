//! Intervals and tests from Student's t distribution.
//!
//! Resamples of one data set share training rows, so the variance of their mean is not s²/n but
//! about s²·(1/n + n_test/n_train) (Nadeau and Bengio, 2003).

use serde::Serialize;
use statrs::distribution::{ContinuousCDF, StudentsT};

use super::{LEVEL, MIN_PAIRS, Test, mean, variance};

/// How far values fall short of being independent.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Correction {
    /// n_test / n_train.
    pub(crate) test_ratio: f64,
    /// More values than this only repeat each other.
    pub(crate) most_values: usize,
    pub(crate) most_freedom: usize,
}

impl Correction {
    pub(crate) const NONE: Self =
        Self { test_ratio: 0.0, most_values: usize::MAX, most_freedom: usize::MAX };

    /// For claims that must be sure: the luck of a file also acts through the training rows.
    pub(crate) fn doubled(self) -> Self {
        Self { test_ratio: 2.0 * self.test_ratio, ..self }
    }

    /// The variance of the mean of so many values, as a share of their own.
    pub(crate) fn share(self, values: usize) -> f64 {
        1.0 / values.min(self.most_values) as f64 + self.test_ratio
    }

    /// The standard error of the mean, and its degrees of freedom.
    fn error(self, values: &[f64]) -> Option<(f64, usize)> {
        let share = self.share(values.len());
        Some(((variance(values)? * share).sqrt(), self.most_freedom.min(values.len() - 1)))
    }
}

/// Half the width of the 95% interval for the mean of the folds of one cross-validation.
#[doc(hidden)]
pub fn fold_interval_radius(values: &[f64]) -> Option<f64> {
    let test_ratio = 1.0 / (values.len() as f64 - 1.0);
    margin(values, Correction { test_ratio, ..Correction::NONE })
}

/// A mean with its 95% interval, which a single value does not have.
#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct Estimate {
    pub(crate) mean: f64,
    pub(crate) interval: Option<[f64; 2]>,
    pub(crate) n: usize,
}

impl Estimate {
    pub(crate) fn of(values: &[f64]) -> Option<Self> {
        Self::corrected(values, Correction::NONE)
    }

    pub(crate) fn corrected(values: &[f64], correction: Correction) -> Option<Self> {
        let (mean, n) = (mean(values.iter().copied())?, values.len());
        let interval = margin(values, correction).map(|margin| [mean - margin, mean + margin]);
        Some(Self { mean, interval, n })
    }

    /// The geometric mean of the positive values, with its interval from their logarithms.
    pub(crate) fn geometric(values: &[f64]) -> Option<Self> {
        let logs: Vec<f64> =
            values.iter().filter(|&&value| value > 0.0).map(|value| value.ln()).collect();
        let Self { mean, interval, n } = Self::of(&logs)?;
        Some(Self { mean: mean.exp(), interval: interval.map(|ends| ends.map(f64::exp)), n })
    }

    /// The interval, or the mean twice if there is none.
    pub(crate) fn extent(self) -> [f64; 2] {
        self.interval.unwrap_or([self.mean; 2])
    }

    /// Cuts from the interval the values that cannot be.
    pub(crate) fn within(self, [least, most]: [f64; 2]) -> Self {
        Self { interval: self.interval.map(|ends| ends.map(|end| end.clamp(least, most))), ..self }
    }
}

impl Test {
    /// Tests that an estimate with this standard error is zero.
    pub(crate) fn student(estimate: f64, error: f64, freedom: usize) -> Option<Self> {
        let statistic = if estimate == 0.0 { 0.0 } else { estimate / error };
        Some(Self::new(statistic, 2.0 * student(freedom)?.sf(statistic.abs())))
    }
}

/// Half the width of the interval of the values' mean.
pub(crate) fn margin(values: &[f64], correction: Correction) -> Option<f64> {
    let (error, freedom) = correction.error(values)?;
    Some(error * critical_value(freedom)?)
}

/// The t-test of a zero mean.
pub(crate) fn t_test(differences: &[f64], correction: Correction) -> Option<Test> {
    let (error, freedom) = correction.error(differences)?;
    Test::student(mean(differences.iter().copied())?, error, freedom)
}

/// The t-test of independent pairs, if there are enough. Ties do not help it to be significant.
pub(crate) fn paired_t_test(differences: &[f64]) -> Option<Test> {
    let test = t_test(differences, Correction::NONE).filter(|_| differences.len() >= MIN_PAIRS)?;
    let untied = differences.iter().filter(|&&difference| difference != 0.0).count();
    Some(test.resting_on(Some(untied as u64)))
}

/// The least-squares slope of `[x, y]` points.
pub(crate) fn slope(points: &[[f64; 2]]) -> Option<Estimate> {
    let x_mean = mean(points.iter().map(|[x, _]| *x))?;
    let y_mean = mean(points.iter().map(|[_, y]| *y))?;
    let centred = || points.iter().map(|[x, y]| (x - x_mean, y - y_mean));
    let spread: f64 = centred().map(|(x, _)| x * x).sum();
    if spread < 1e-12 {
        return None;
    }
    let slope = centred().map(|(x, y)| x * y).sum::<f64>() / spread;
    let residual: f64 = centred().map(|(x, y)| (y - slope * x).powi(2)).sum();
    let freedom = points.len() - 2;
    let error = (residual / freedom as f64 / spread).sqrt();
    Some(Estimate { mean: slope, interval: interval(slope, error, freedom), n: points.len() })
}

fn interval(centre: f64, standard_error: f64, freedom: usize) -> Option<[f64; 2]> {
    let half = standard_error * critical_value(freedom)?;
    Some([centre - half, centre + half])
}

pub(crate) fn critical_value(freedom: usize) -> Option<f64> {
    // statrs inverts the incomplete beta function, which is slow for large samples. There the
    // expansion about the normal quantile (Abramowitz and Stegun, 26.7.5) is right to 1e-11.
    if freedom < 1000 {
        return Some(student(freedom)?.inverse_cdf(1.0 - LEVEL / 2.0));
    }
    let z = statrs::distribution::Normal::standard().inverse_cdf(1.0 - LEVEL / 2.0);
    let terms = [
        (z.powi(3) + z) / 4.0,
        (5.0 * z.powi(5) + 16.0 * z.powi(3) + 3.0 * z) / 96.0,
        (3.0 * z.powi(7) + 19.0 * z.powi(5) + 17.0 * z.powi(3) - 15.0 * z) / 384.0,
    ];
    Some(z + terms.iter().rev().fold(0.0, |sum, term| (sum + term) / freedom as f64))
}

fn student(freedom: usize) -> Option<StudentsT> {
    StudentsT::new(0.0, 1.0, freedom as f64).ok()
}
