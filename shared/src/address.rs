//! Where a task stands in its campaign, in the user's terms: the identity columns of its row.

use bakeoff_data::Recipe;
use bakeoff_learn::{Named, named};

#[derive(Clone, Debug, PartialEq)]
pub struct Address {
    /// The name of the sweep or the file.
    pub source: String,
    /// The campaign's seed: at most `i64::MAX`, so that SQLite can hold it.
    pub seed: u64,
    /// From 0.
    pub repetition: u32,
    pub model: String,
    /// By [`Axis`]. A file has only its `points`, `dimensions` and `classes`.
    pub axes: [Option<f64>; Axis::ALL.len()],
}

named! {
    /// A generator parameter that a sweep can vary. Each is a column of the `results` view.
    pub enum Axis {
        Alpha = "alpha",
        Unbal = "unbal",
        Noise = "noise",
        Points = "points",
        Dimensions = "dimensions",
        Classes = "classes",
        CovarianceColumns = "covariance_columns",
        Clusters = "clusters",
        LabelNoise = "label_noise",
        Irrelevant = "irrelevant",
        TailDf = "tail_df",
    }
}

impl Axis {
    /// `None` where the recipe leaves an optional parameter unset.
    pub fn get(self, recipe: &Recipe) -> Option<f64> {
        match self {
            Self::Alpha => Some(recipe.alpha),
            Self::Unbal => Some(recipe.unbal),
            Self::Noise => Some(recipe.noise),
            Self::Points => Some(recipe.points as f64),
            Self::Dimensions => Some(recipe.dimensions as f64),
            Self::Classes => Some(recipe.classes as f64),
            Self::CovarianceColumns => recipe.covariance_columns.map(|columns| columns as f64),
            Self::Clusters => Some(recipe.clusters as f64),
            Self::LabelNoise => Some(recipe.label_noise),
            Self::Irrelevant => Some(recipe.irrelevant as f64),
            Self::TailDf => recipe.tail_df,
        }
    }

    /// Whether it takes only whole numbers.
    pub(crate) fn is_count(self) -> bool {
        use Axis::*;
        matches!(self, Points | Dimensions | Classes | CovarianceColumns | Clusters | Irrelevant)
    }

    /// A count takes the whole part of `value`. [`Recipe::check`] says whether the result is valid.
    pub fn set(self, recipe: &mut Recipe, value: f64) {
        let count = value as usize;
        match self {
            Self::Alpha => recipe.alpha = value,
            Self::Unbal => recipe.unbal = value,
            Self::Noise => recipe.noise = value,
            Self::Points => recipe.points = count,
            Self::Dimensions => recipe.dimensions = count,
            Self::Classes => recipe.classes = count,
            Self::CovarianceColumns => recipe.covariance_columns = Some(count),
            Self::Clusters => recipe.clusters = count,
            Self::LabelNoise => recipe.label_noise = value,
            Self::Irrelevant => recipe.irrelevant = count,
            Self::TailDf => recipe.tail_df = Some(value),
        }
    }
}
