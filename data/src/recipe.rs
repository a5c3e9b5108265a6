//! The generator's parameters, and their limits.

use std::ops::RangeInclusive;

use crate::dataset::{MAX_CELLS, MAX_CLASSES, MAX_COLUMNS};

/// Factoring a covariance takes the cube of this in time.
const MAX_DIMENSIONS: usize = 2_000;
const MAX_CLUSTERS: usize = 100;
/// Keeps every square and product in the generator far from overflow.
const MAX_SCALE: f64 = 1e12;

/// What a generated data set is made from, its seed aside.
///
/// The defaults are frozen: a task's identity leaves them out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Recipe {
    pub points: usize,
    pub dimensions: usize,
    pub classes: usize,
    pub alpha: f64,
    pub unbal: f64,
    pub noise: f64,
    pub covariance_mean: [f64; 2],
    pub covariance_variance: [f64; 2],
    /// The columns of the covariance's factor; by default, the number of points in the cloud.
    pub covariance_columns: Option<usize>,
    /// Clouds per class.
    pub clusters: usize,
    /// The share of training labels that are replaced by another class.
    pub label_noise: f64,
    /// Further columns that say nothing about the class.
    pub irrelevant: usize,
    /// Student's t clouds with these degrees of freedom, in place of normal ones.
    pub tail_df: Option<f64>,
}

impl Default for Recipe {
    fn default() -> Self {
        Self {
            points: 500,
            dimensions: 2,
            classes: 2,
            alpha: 1.0,
            unbal: 0.0,
            noise: 0.0,
            covariance_mean: [0.0, 50.0],
            covariance_variance: [0.25, 25.0],
            covariance_columns: None,
            clusters: 1,
            label_noise: 0.0,
            irrelevant: 0,
            tail_df: None,
        }
    }
}

/// A parameter that cannot be used, by its name in a campaign file.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct RecipeError {
    pub key: &'static str,
    pub message: String,
}

impl Recipe {
    /// Refuses values out of range, a class left with no points, and a data set too large to hold.
    pub fn check(&self) -> Result<(), RecipeError> {
        self.check_ranges()?;
        self.check_size()?;
        self.check_classes()
    }

    fn check_ranges(&self) -> Result<(), RecipeError> {
        count("points", self.points, 2..=MAX_CELLS / 2)?;
        count("dimensions", self.dimensions, 2..=MAX_DIMENSIONS)?;
        count("classes", self.classes, 2..=MAX_CLASSES)?;
        count("clusters", self.clusters, 1..=MAX_CLUSTERS)?;
        count("irrelevant", self.irrelevant, 0..=MAX_COLUMNS - MAX_DIMENSIONS)?;
        let alphas = 1.0 / MAX_SCALE..=MAX_SCALE;
        number("alpha", self.alpha, |a| alphas.contains(a), "above 0, from 1e-12 to 1e12")?;
        number("noise", self.noise, |n| (0.0..=MAX_SCALE).contains(n), "from 0 to 1e12")?;
        for (key, share) in [("unbal", self.unbal), ("label_noise", self.label_noise)] {
            number(key, share, |s| (0.0..1.0).contains(s), "at least 0 and below 1")?;
        }
        interval("covariance_mean", self.covariance_mean)?;
        interval("covariance_variance", self.covariance_variance)?;
        if let Some(columns) = self.covariance_columns {
            count("covariance_columns", columns, 1..=MAX_CELLS)?;
        }
        self.tail_df.map_or(Ok(()), |df| {
            number("tail_df", df, |df| (1.0..=1e6).contains(df), "from 1 to 1e6")
        })
    }

    fn check_size(&self) -> Result<(), RecipeError> {
        let width = self.dimensions + self.irrelevant;
        let clouds = self.classes * self.clusters;
        let columns = self.covariance_columns.unwrap_or(0);
        let (key, what) = if self.points.saturating_mul(width) > MAX_CELLS {
            ("points", format!("{} points in {width} dimensions", self.points))
        } else if (clouds * self.dimensions).saturating_mul(self.dimensions) > MAX_CELLS {
            ("dimensions", format!("{clouds} covariances in {} dimensions", self.dimensions))
        } else if (clouds * self.dimensions).saturating_mul(columns) > MAX_CELLS {
            ("covariance_columns", format!("{clouds} covariance factors of {columns} columns"))
        } else {
            return Ok(());
        };
        let message = format!(
            "{what} are too large for memory: the limit is {MAX_CELLS} values; lower `{key}`"
        );
        Err(RecipeError { key, message })
    }

    fn check_classes(&self) -> Result<(), RecipeError> {
        let Self { points, classes, unbal, clusters, .. } = *self;
        let smallest = self.class_sizes().into_iter().min().unwrap_or(0);
        if smallest >= clusters {
            return Ok(());
        }
        let (key, left) = match smallest {
            0 if points < classes => ("classes", "no points".to_owned()),
            0 => ("unbal", "no points".to_owned()),
            _ => ("clusters", format!("{smallest} points for {clusters} clusters")),
        };
        let message = format!(
            "{points} points in {classes} classes with unbal = {unbal} leave a class with {left}; \
             raise `points` or lower `{key}`"
        );
        Err(RecipeError { key, message })
    }

    /// Weights fall linearly from 1 + unbal to 1 − unbal. Rounding their running sum, from the
    /// last class up, makes the sizes add up to `points`.
    pub(crate) fn class_sizes(&self) -> Vec<usize> {
        let mut sizes = vec![0; self.classes];
        let (mut weight, mut taken) = (0.0, 0);
        for class in (1..self.classes).rev() {
            weight += 1.0 + self.unbal * (1.0 - 2.0 * class as f64 / (self.classes - 1) as f64);
            let share = self.points as f64 * weight / self.classes as f64;
            sizes[class] = share.round_ties_even() as usize - taken;
            taken += sizes[class];
        }
        sizes[0] = self.points - taken;
        sizes
    }
}

fn count(key: &'static str, value: usize, range: RangeInclusive<usize>) -> Result<(), RecipeError> {
    if range.contains(&value) {
        return Ok(());
    }
    let (least, most) = range.into_inner();
    Err(RecipeError {
        key,
        message: format!("`{key}` must be from {least} to {most}, not {value}"),
    })
}

fn number(
    key: &'static str,
    value: f64,
    is_allowed: impl Fn(&f64) -> bool,
    rule: &str,
) -> Result<(), RecipeError> {
    if is_allowed(&value) {
        return Ok(());
    }
    Err(RecipeError { key, message: format!("`{key}` must be {rule}, not {value:?}") })
}

fn interval(key: &'static str, [low, high]: [f64; 2]) -> Result<(), RecipeError> {
    if 0.0 <= low && low <= high && high <= MAX_SCALE {
        return Ok(());
    }
    let message =
        format!("`{key}` must be [low, high] with 0 <= low <= high <= 1e12, not [{low}, {high}]");
    Err(RecipeError { key, message })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn class_sizes_follow_the_weights_and_add_up() {
        let sizes = |points, classes, unbal| {
            Recipe { points, classes, unbal, ..Recipe::default() }.class_sizes()
        };
        assert_eq!(sizes(500, 2, 0.7), [425, 75]);
        assert_eq!(sizes(500, 2, 0.25), [312, 188]);
        assert_eq!(sizes(101, 2, 0.0), [51, 50]);
        assert_eq!(sizes(600, 3, 0.5), [300, 200, 100]);
    }

    #[test]
    fn a_bad_recipe_is_refused_by_the_key_to_change() {
        let good = Recipe::default();
        assert_eq!(good.check(), Ok(()));
        for (key, recipe) in [
            ("alpha", Recipe { alpha: 0.0, ..good }),
            ("unbal", Recipe { unbal: 1.0, ..good }),
            ("unbal", Recipe { unbal: 0.999, ..good }),
            ("noise", Recipe { noise: f64::NAN, ..good }),
            ("dimensions", Recipe { dimensions: 1, ..good }),
            ("dimensions", Recipe { dimensions: 2_000, classes: 50, ..good }),
            ("classes", Recipe { points: 3, classes: 4, ..good }),
            ("clusters", Recipe { points: 20, clusters: 11, ..good }),
            ("points", Recipe { points: usize::MAX, ..good }),
            ("points", Recipe { points: 1_000_000, irrelevant: 100, ..good }),
            ("covariance_mean", Recipe { covariance_mean: [5.0, 1.0], ..good }),
            ("covariance_columns", Recipe { covariance_columns: Some(0), ..good }),
            ("label_noise", Recipe { label_noise: -0.1, ..good }),
            ("tail_df", Recipe { tail_df: Some(0.0), ..good }),
        ] {
            assert_eq!(recipe.check().unwrap_err().key, key, "{recipe:?}");
        }
    }
}
