//! All that was learnt from a training file, by which other rows are then read.
//!
//! Databases and model files hold it as JSON, so a new field needs a default at which it is not
//! written. An earlier release then refuses just the schemas that it would misread.

mod apply;
mod learn;
mod lookup;
mod marks;
mod new_rows;
mod places;

use std::collections::HashSet;

use ndarray::s;
use serde::{Deserialize, Serialize};

pub(super) use self::apply::Applied;
pub(super) use self::lookup::Lookup;
pub use self::new_rows::{KeptColumn, NewRows, NewRowsSummary, Truth};
use super::FileOptions;
use super::numbers::Decimal;
use crate::dataset::{MAX_CLASSES, MAX_COLUMNS};
use crate::{Dataset, Supplement};

/// How a training file's cells became its [`Dataset`] and [`Supplement`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[doc(hidden)]
pub struct Schema {
    /// Without the test file.
    options: FileOptions,
    /// Of every column, used or not. The other fields know a column by its place here.
    names: Vec<String>,
    /// False if the names were made from positions.
    has_header: bool,
    /// In a sparse file, the index that it gives to its first column.
    first_index: Option<usize>,
    /// Whether files like this one often write a thousand as 1.000.
    point_may_group: bool,
    /// One for each column of the data set.
    features: Vec<Feature>,
    /// Each with its `strftime` format.
    dates: Vec<(usize, String)>,
    target: Target,
    weight: Option<(usize, NumberStyle)>,
    classes: Vec<String>,
}

/// Its one real number, a threshold, has parted two classes and so is not NaN.
impl Eq for Schema {}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Feature {
    column: usize,
    contents: Contents,
    /// In a column of ticks, a blank is the opposite of the mark.
    blank_is_zero: bool,
    /// So is a null, which is what typed formats make of a blank, unless the file had both.
    null_is_zero: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Contents {
    Numbers(NumberStyle),
    Categories(Levels),
    /// Free text, and the categories that stand in for it.
    Text(Levels),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct NumberStyle {
    /// `None` if the file gave no sign of one.
    decimal: Option<Decimal>,
    unit: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Levels {
    /// One for each level. Any other that the file had for it folds alike.
    spellings: Vec<String>,
    naming: Naming,
}

/// Who said that a column's values are names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Naming {
    #[default]
    Guessed,
    /// The user.
    Asked,
    /// The file, by listing them. `NA` is then a name like any other.
    Listed,
    /// The file, by storing strings. Each spelling is then a value of its own, too.
    Strings,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Target {
    column: usize,
    /// Its values before `positive` ordered or merged them. Under `threshold`, they are the two sides.
    levels: Levels,
    /// The class of each level.
    classes: Vec<u32>,
    /// Only under `threshold`.
    numbers: Option<NumberStyle>,
}

impl Schema {
    /// Those that the file was read with, but for `test`.
    pub fn options(&self) -> &FileOptions {
        &self.options
    }

    pub fn classes(&self) -> &[String] {
        &self.classes
    }

    /// `None` only if the schema is not [consistent](Self::is_consistent).
    pub fn target_name(&self) -> Option<&str> {
        self.names.get(self.target.column).map(String::as_str)
    }

    /// Of all the columns but the target, in the file's order.
    pub fn other_names(&self) -> Vec<&str> {
        self.names_where(|column| column != self.target.column)
    }

    /// Of the columns that new rows must have, in the file's order.
    pub fn input_names(&self) -> Vec<&str> {
        let inputs: HashSet<_> = self.inputs().collect();
        self.names_where(|column| inputs.contains(&column))
    }

    fn names_where(&self, is_wanted: impl Fn(usize) -> bool) -> Vec<&str> {
        let wanted = self.names.iter().enumerate().filter(|&(column, _)| is_wanted(column));
        wanted.map(|(_, name)| name.as_str()).collect()
    }

    /// For each column of the data set, its number of categories; `None` if it is numeric.
    pub fn categories(&self) -> Vec<Option<usize>> {
        let count = |feature: &Feature| match &feature.contents {
            Contents::Numbers(_) => None,
            Contents::Categories(levels) | Contents::Text(levels) => Some(levels.spellings.len()),
        };
        self.features.iter().map(count).collect()
    }

    /// The columns of the data set that stand in for free text.
    pub fn text_columns(&self) -> Vec<usize> {
        let is_text = |&at: &usize| matches!(self.features[at].contents, Contents::Text(_));
        (0..self.features.len()).filter(is_text).collect()
    }

    pub fn date_columns(&self) -> usize {
        self.dates.len()
    }

    /// For models that read no dates, so that new rows need none.
    pub fn forget_dates(&mut self) {
        self.dates.clear();
    }

    /// For models that read free text only as words, so that their file holds none of the texts.
    pub fn forget_texts(&mut self) {
        for feature in &mut self.features {
            if let Contents::Text(levels) = &mut feature.contents {
                levels.spellings = Vec::new();
            }
        }
    }

    /// Leaves what the training file gave, as if there had been no test file.
    pub fn remove_test_rows(&self, dataset: &mut Dataset, supplement: &mut Supplement) {
        let Some(tests) = supplement.test_rows.take() else { return };
        let rows = dataset.labels.len().saturating_sub(tests);
        dataset.features.slice_collapse(s![..rows, ..]);
        dataset.labels.truncate(rows);
        if let Some(groups) = &mut dataset.groups {
            groups.truncate(rows);
        }
        for (column, count) in dataset.columns.iter_mut().zip(self.categories()) {
            if let (Some(names), Some(count)) = (&mut column.categories, count) {
                names.truncate(count);
            }
        }
        let dates = supplement.dates.iter_mut().map(|dates| &mut dates.seconds);
        for numbers in dates.chain(&mut supplement.weights) {
            numbers.truncate(rows);
        }
        for text in &mut supplement.texts {
            text.values.truncate(rows);
        }
    }

    /// Whether rows can be read by it, which one from a stranger's file must prove.
    pub fn is_consistent(&self) -> bool {
        let Target { levels, classes, numbers, .. } = &self.target;
        let mut seen = HashSet::new();
        let is_new = |column: usize| column < self.names.len() && seen.insert(column);
        let is_split = self.options.threshold.is_some();
        self.inputs().chain([self.target.column]).all(is_new)
            && self.weight.as_ref().is_none_or(|(column, _)| *column < self.names.len())
            && !self.features.is_empty()
            && self.names.len() <= MAX_COLUMNS
            && self.first_index.is_none_or(|first| first <= 1)
            && (2..=MAX_CLASSES).contains(&self.classes.len())
            && classes.iter().all(|&class| (class as usize) < self.classes.len())
            && classes.len() == if is_split { 2 } else { levels.spellings.len() }
            && numbers.is_some() == is_split
    }

    /// The columns that a model reads.
    fn inputs(&self) -> impl Iterator<Item = usize> + Clone {
        let dates = self.dates.iter().map(|&(column, _)| column);
        self.features.iter().map(|feature| feature.column).chain(dates)
    }
}
