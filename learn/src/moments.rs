//! Means and variances.

/// The sum of the values, from first to last, over their number. `None` if there are none.
#[doc(hidden)]
pub fn mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let add = |(sum, count): (f64, u64), value| (sum + value, count + 1);
    let (sum, count) = values.into_iter().fold((0.0, 0), add);
    (count > 0).then(|| sum / count as f64)
}

/// A running mean and variance, by Welford's method.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Moments {
    pub(crate) count: f64,
    pub(crate) mean: f64,
    /// The sum of squared distances from the mean.
    pub(crate) squares: f64,
}

impl Moments {
    #[inline(always)]
    pub(crate) fn add(&mut self, value: f64) {
        let step = value - self.mean;
        self.count += 1.0;
        self.mean += step / self.count;
        self.squares += step * (value - self.mean);
    }

    pub(crate) fn variance(self) -> f64 {
        self.squares / self.count
    }

    /// The moments of both samples together.
    pub(crate) fn merge(self, other: Self) -> Self {
        if other.count == 0.0 {
            return self;
        }
        let count = self.count + other.count;
        let (step, share) = (other.mean - self.mean, other.count / count);
        let squares = self.squares + other.squares + step * step * self.count * share;
        Self { count, mean: self.mean + step * share, squares }
    }
}
