//! Turns a file's columns into features: imputation, one-hot encoding and standardisation.

use std::cmp::Reverse;

use ndarray::{Array2, ArrayView1, ArrayView2};

use crate::examples::check_finite;
use crate::moments::Moments;
use crate::{Error, Result};

/// The largest table of features, in cells: 2 GiB.
const MAX_CELLS: usize = 1 << 28;

/// What a table's columns hold. A missing value is NaN, and a category is its index.
#[derive(Clone, Debug, PartialEq)]
pub struct Preprocessing {
    /// For each column, its number of categories; `None` if it is numeric.
    pub categories: Vec<Option<usize>>,
    pub scale: bool,
}

impl Preprocessing {
    /// The most categories of one column that get a feature. The others are all zeros.
    pub const MAX_CATEGORIES: usize = 32;

    /// The features of a whole table, fitted on all of it: for describing data, never for testing.
    pub fn describe(&self, x: ArrayView2<f64>) -> Result<Array2<f64>> {
        self.fit(x.rows().into_iter()).encode_all(x.rows().into_iter())
    }

    pub(crate) fn fit<'a>(&self, rows: impl Iterator<Item = ArrayView1<'a, f64>>) -> Encoder {
        let mut encoder = self.unfitted();
        rows.for_each(|row| encoder.observe(row));
        for column in &mut encoder.columns {
            if let Column::Categorical(categories) = column {
                categories.keep_most_frequent();
            }
        }
        encoder
    }

    /// An encoder that has seen nothing. Categories take its features as they first appear.
    pub(crate) fn unfitted(&self) -> Encoder {
        let column = |categories: &Option<usize>| match *categories {
            None => Column::Numeric(Moments::default()),
            Some(count) => Column::Categorical(Categories {
                counts: vec![0; count],
                ranks: vec![None; count],
                seen: Vec::new(),
                mode: None,
                width: count.min(Preprocessing::MAX_CATEGORIES),
            }),
        };
        Encoder {
            columns: self.categories.iter().map(column).collect(),
            scale: self.scale,
            rows: 0,
        }
    }
}

/// What has been learnt from the rows observed so far.
#[derive(Clone, Debug)]
pub(crate) struct Encoder {
    columns: Vec<Column>,
    scale: bool,
    rows: usize,
}

#[derive(Clone, Debug)]
enum Column {
    Numeric(Moments),
    Categorical(Categories),
}

/// Nothing here depends on how categories are numbered, since test rows have a say in that.
#[derive(Clone, Debug)]
struct Categories {
    counts: Vec<usize>,
    /// Each category's place in `seen`. The first `width` places are features.
    ranks: Vec<Option<usize>>,
    seen: Vec<usize>,
    mode: Option<usize>,
    width: usize,
}

impl Categories {
    fn observe(&mut self, category: usize) {
        let Some(count) = self.counts.get_mut(category) else { return };
        *count += 1;
        if *count == 1 {
            self.ranks[category] = Some(self.seen.len());
            self.seen.push(category);
        }
        if self.mode.is_none_or(|mode| self.counts[category] > self.counts[mode]) {
            self.mode = Some(category);
        }
    }

    fn keep_most_frequent(&mut self) {
        self.seen.sort_by_key(|&category| Reverse(self.counts[category]));
        for (rank, &category) in self.seen.iter().enumerate() {
            self.ranks[category] = Some(rank);
        }
        self.mode = self.seen.first().copied();
        self.width = self.seen.len().clamp(1, Preprocessing::MAX_CATEGORIES);
    }
}

impl Encoder {
    pub(crate) fn width(&self) -> usize {
        let width = |column: &Column| match column {
            Column::Numeric(_) => 1,
            Column::Categorical(categories) => categories.width,
        };
        self.columns.iter().map(width).sum()
    }

    pub(crate) fn observe(&mut self, row: ArrayView1<f64>) {
        self.rows += 1;
        for (column, &value) in self.columns.iter_mut().zip(row) {
            match column {
                _ if value.is_nan() => {}
                Column::Numeric(moments) => moments.add(value),
                Column::Categorical(categories) => categories.observe(value as usize),
            }
        }
    }

    /// Appends the row's features.
    pub(crate) fn encode(&self, row: ArrayView1<f64>, features: &mut Vec<f64>) {
        for (column, &value) in self.columns.iter().zip(row) {
            match column {
                Column::Numeric(moments) => features.push(self.number(moments, value)),
                Column::Categorical(Categories { ranks, mode, width, .. }) => {
                    let category = if value.is_nan() { *mode } else { Some(value as usize) };
                    let rank = category.and_then(|category| *ranks.get(category)?);
                    features.extend((0..*width).map(|place| f64::from(rank == Some(place))));
                }
            }
        }
    }

    fn number(&self, moments: &Moments, value: f64) -> f64 {
        let value = if value.is_nan() || moments.count == 0.0 { moments.mean } else { value };
        if !self.scale {
            return value;
        }
        // Imputed rows sit at the mean: they count, and add nothing to the squares.
        let deviation = (moments.squares / self.rows as f64).sqrt();
        match deviation {
            f64::INFINITY => f64::NAN,
            _ if deviation > 0.0 => (value - moments.mean) / deviation,
            _ => value - moments.mean,
        }
    }

    pub(crate) fn encode_all<'a>(
        &self,
        rows: impl ExactSizeIterator<Item = ArrayView1<'a, f64>>,
    ) -> Result<Array2<f64>> {
        let (count, width) = (rows.len(), self.width());
        if count.saturating_mul(width) > MAX_CELLS {
            return Err(Error::Failed(format!(
                "one-hot encoding gives {count} rows of {width} features, past the limit of \
                 {MAX_CELLS} cells; drop some categorical columns"
            )));
        }
        let mut features = Vec::with_capacity(count * width);
        rows.for_each(|row| self.encode(row, &mut features));
        check_finite(&features)?;
        Array2::from_shape_vec((count, width), features).map_err(Error::failed)
    }
}
