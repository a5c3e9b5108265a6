//! What a data set may have beside its table of numbers and categories.

use std::borrow::Cow;

use crate::{Error, Result};

/// Beyond this, sums of weights and their squares could overflow.
const LARGEST_WEIGHT: f64 = 1e30;

/// What travels beside [`Examples`](crate::Examples). Every column has an item for each of its rows.
///
/// ```
/// let (weights, ordered_at) = ([1.0, 2.5], [1_700_000_000.0, f64::NAN]);
/// let dates = [&ordered_at[..]];
/// let mut extras = bakeoff_learn::Extras::default();
/// extras.weights = Some(&weights);
/// extras.dates = &dates;
/// ```
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Extras<'a> {
    /// A row of weight 2 counts as two rows, and one of weight 0 does not train.
    pub weights: Option<&'a [f64]>,
    /// Columns of seconds since 1970, with NaN for a gap.
    pub dates: &'a [&'a [f64]],
    /// Columns of free text, which is empty for a gap.
    pub texts: &'a [&'a [String]],
    /// The name of each class, for costs and class weights. If empty, they are called by their numbers.
    pub classes: &'a [String],
}

impl<'a> Extras<'a> {
    pub(crate) fn class_names(&self, count: usize) -> Cow<'a, [String]> {
        if self.classes.len() == count {
            return self.classes.into();
        }
        (0..count).map(|class| class.to_string()).collect()
    }

    pub(crate) fn has_columns(&self) -> bool {
        !(self.dates.is_empty() && self.texts.is_empty())
    }

    pub(crate) fn check_length(&self, rows: usize) -> Result<()> {
        let numbers = self.weights.iter().chain(self.dates).map(|column| column.len());
        let mut lengths = numbers.chain(self.texts.iter().map(|column| column.len()));
        match lengths.find(|&length| length != rows) {
            Some(length) => Err(Error::Failed(format!(
                "a column of weights, dates or text has {length} rows, and the table has {rows}"
            ))),
            None => Ok(()),
        }
    }

    /// Those of `rows` that count for something.
    pub(crate) fn weighty_rows<'r>(&self, rows: &'r [usize]) -> Result<Cow<'r, [usize]>> {
        let Some(weights) = self.weights else { return Ok(rows.into()) };
        if let Some(&row) =
            rows.iter().find(|&&row| !(0.0..=LARGEST_WEIGHT).contains(&weights[row]))
        {
            return Err(Error::Failed(format!(
                "row {} has the weight {:?}; weights must be from 0 to {LARGEST_WEIGHT:e}",
                row + 1,
                weights[row]
            )));
        }
        let weighty: Vec<_> = rows.iter().copied().filter(|&row| weights[row] > 0.0).collect();
        if weighty.is_empty() {
            return Err(Error::failed("every training row has the weight 0"));
        }
        Ok(weighty.into())
    }
}
