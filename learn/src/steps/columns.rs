//! What a step may know of a column: only what its training rows show.

use std::cmp::Reverse;
use std::ops::Range;

use super::FitScaling;
use crate::moments::Moments;
use crate::{Context, Seed, Splitter};

/// The training rows. A step knows each by its place among them.
pub(crate) struct FittingRows<'a> {
    pub(crate) rows: &'a [usize],
    /// It has their labels.
    pub(crate) splitter: Splitter<'a>,
    pub(crate) classes: usize,
    pub(crate) seed: Seed,
    pub(crate) context: &'a Context,
}

impl FittingRows<'_> {
    pub(super) fn label(&self, place: usize) -> usize {
        self.splitter.labels[place] as usize
    }

    /// The classes that are worth a feature each: of two, the second says it all.
    pub(super) fn featured_classes(&self) -> Range<usize> {
        usize::from(self.classes == 2)..self.classes
    }

    /// Each class's share of the rows at `places`, or of all rows if there are none.
    pub(super) fn class_shares(&self, places: &[usize]) -> Vec<f64> {
        let all = 0..if places.is_empty() { self.rows.len() } else { 0 };
        let mut counts = vec![0.0; self.classes];
        for place in places.iter().copied().chain(all) {
            counts[self.label(place)] += 1.0;
        }
        let total: f64 = counts.iter().sum();
        counts.iter().map(|count| count / total).collect()
    }
}

/// The running summaries of a table's columns. One pass along the rows makes them all.
pub(super) struct Summaries {
    pub(super) columns: Vec<ColumnSummary>,
    pub(super) rows: usize,
}

pub(super) enum ColumnSummary {
    Numeric(Moments),
    Categorical(CategoryCounts),
}

impl ColumnSummary {
    #[inline]
    pub(super) fn observe(&mut self, value: f64) {
        match self {
            _ if value.is_nan() => {}
            Self::Numeric(moments) => moments.add(value),
            Self::Categorical(counts) => counts.observe(value as usize),
        }
    }

    /// The number of rows without a gap.
    pub(super) fn present(&self) -> usize {
        match self {
            Self::Numeric(moments) => moments.count as usize,
            Self::Categorical(column) => column.counts.iter().sum(),
        }
    }
}

impl Summaries {
    /// `categories` has each column's number of categories, or `None` if it is numeric.
    pub(super) fn new(categories: &[Option<usize>]) -> Self {
        let column = |categories: &Option<usize>| match *categories {
            None => ColumnSummary::Numeric(Moments::default()),
            Some(count) => ColumnSummary::Categorical(CategoryCounts {
                counts: vec![0; count],
                seen: Vec::new(),
                mode: None,
            }),
        };
        Self { columns: categories.iter().map(column).collect(), rows: 0 }
    }

    pub(super) fn observe(&mut self, row: impl Iterator<Item = f64>) {
        self.rows += 1;
        for (column, value) in self.columns.iter_mut().zip(row) {
            column.observe(value);
        }
    }
}

/// No step may depend on how categories are numbered, since test rows have a say in that.
pub(super) struct CategoryCounts {
    pub(super) counts: Vec<usize>,
    /// The categories in the order of their first rows.
    pub(super) seen: Vec<usize>,
    /// The first to reach the highest count.
    pub(super) mode: Option<usize>,
}

impl CategoryCounts {
    /// The categories that were seen, the most frequent first.
    pub(super) fn by_frequency(&self) -> Vec<usize> {
        let mut seen = self.seen.clone();
        seen.sort_by_key(|&category| Reverse(self.counts[category]));
        seen
    }

    fn observe(&mut self, category: usize) {
        let Some(count) = self.counts.get_mut(category) else { return };
        *count += 1;
        if *count == 1 {
            self.seen.push(category);
        }
        if self.mode.is_none_or(|mode| self.counts[category] > self.counts[mode]) {
            self.mode = Some(category);
        }
    }
}

pub(super) struct NumericColumn<'a> {
    /// Of the values that are present.
    pub(super) moments: Moments,
    /// Gaps included.
    pub(super) rows: usize,
    /// Copies the values out, with NaN for a gap. A stream has none to give.
    pub(super) values: &'a dyn Fn() -> Vec<f64>,
}

pub(super) struct CategoricalColumn<'a> {
    pub(super) counts: &'a CategoryCounts,
    /// Copies the values out, with NaN for a gap.
    pub(super) values: &'a dyn Fn() -> Vec<f64>,
    pub(super) fitting: &'a FittingRows<'a>,
    /// For features that are numbers like any other.
    pub(super) scale: FitScaling,
}

pub(super) struct TextColumn<'a> {
    pub(super) values: Vec<&'a str>,
    /// How many there are to share the room for features.
    pub(super) text_columns: usize,
    pub(super) fitting: &'a FittingRows<'a>,
    /// For features that are numbers like any other.
    pub(super) scale: FitScaling,
}

/// The quantiles of some values, interpolated as NumPy does. Of no values, they are 0.
pub(super) fn quantiles<const N: usize>(mut values: Vec<f64>, shares: [f64; N]) -> [f64; N] {
    values.sort_unstable_by(f64::total_cmp);
    let Some(last) = values.len().checked_sub(1) else { return [0.0; N] };
    shares.map(|share| {
        let place = share * last as f64;
        let (below, above) = (values[place as usize], values[place.ceil() as usize]);
        below + (above - below) * place.fract()
    })
}
