//! How each column of a table becomes binned features.

use std::sync::OnceLock;

use ndarray::ArrayView2;

use super::bins::{Column, Edges, Kind, MISSING, MOST_BINS};
use super::categories::{History, Shares};
use super::loss;
use super::rows::WORD;
use crate::stored::{Binning, Dimensions, require};
use crate::{Context, Metadata, Result, Seed, Training};

/// Edges are placed by about this many rows, drawn at random.
const MOST_ROWS_FOR_EDGES: u64 = 1 << 17;
/// Unless told otherwise, a feature has a bin for this many rows, and at least [`FEWEST_BINS`].
const ROWS_PER_BIN: usize = 32;
const FEWEST_BINS: usize = 64;
/// Trees split categories into sets if there are at most this many, with enough rows on average.
/// With the missing bin, such a set fits in 32 bits.
const MOST_SET_CATEGORIES: usize = 31;
const FEWEST_ROWS_PER_SET_CATEGORY: usize = 20;
/// As many columns as share a cache line are read together.
const COLUMNS_PER_JOB: usize = 8;
/// So many rows stay in the cache while each of their features is binned.
const ROWS_PER_BATCH: usize = 128;

/// The features that vary among the training rows.
pub(super) struct Features(Vec<Feature>);

struct Feature {
    /// The table's column.
    source: usize,
    coding: Coding,
}

enum Coding {
    Number(Edges),
    Category { count: usize },
    ClassShare(Shares, Edges),
}

impl Features {
    /// Also returns the training rows in bins.
    pub(super) fn fit(
        training: Training,
        metadata: Metadata,
        max_bins: Option<usize>,
        seed: Seed,
        context: &Context,
    ) -> Result<(Self, Vec<Column>)> {
        let (rows, sources) = (training.y.len(), training.x.ncols());
        let place = |row: usize| metadata.picked_rows.map_or(row, |picked| picked[row]);
        let most_bins = max_bins.unwrap_or((rows / ROWS_PER_BIN).max(FEWEST_BINS)).min(MOST_BINS);
        let edges_seed = seed.derive("edges");
        let is_drawn = |&row: &usize| edges_seed.nth(row).0 % (rows as u64) < MOST_ROWS_FOR_EDGES;
        let drawn: Vec<_> = (0..rows).filter(is_drawn).collect();
        let history = OnceLock::new();

        // A feature of class shares comes with its training rows, which saw other shares.
        let class_shares = |source: usize, count: usize| {
            let history =
                history.get_or_init(|| History::new(&training, metadata, seed.derive("order")));
            let codes: Vec<_> = (0..rows).map(|row| training.x[[place(row), source]]).collect();
            let drawn = &drawn;
            loss::scored_classes(training.classes).map(move |class| {
                let (shares, seen) = history.shares(&codes, count, class);
                let edges = Edges::fit(drawn.iter().map(|&row| seen[row]), most_bins);
                let mut bins = Vec::with_capacity(rows + WORD);
                edges.bin(&seen, &mut bins);
                let coding = Coding::ClassShare(shares, edges);
                let column = coding.column(bins);
                (Feature { source, coding }, column)
            })
        };
        let code_some = |job: usize| {
            let sources = job * COLUMNS_PER_JOB..sources.min((job + 1) * COLUMNS_PER_JOB);
            let mut samples = vec![Vec::new(); sources.len()];
            for &row in &drawn {
                for (sample, source) in samples.iter_mut().zip(sources.clone()) {
                    sample.push(training.x[[place(row), source]]);
                }
            }
            let (mut plain, mut coded) = (Vec::new(), Vec::new());
            for (source, sample) in sources.zip(samples) {
                let coding = match metadata.categories.get(source).copied().flatten() {
                    // Two categories have only one split, whatever their order.
                    None | Some(..=2) => Coding::Number(Edges::fit(sample.into_iter(), most_bins)),
                    Some(count @ ..=MOST_SET_CATEGORIES)
                        if rows >= count * FEWEST_ROWS_PER_SET_CATEGORY =>
                    {
                        Coding::Category { count }
                    }
                    Some(count) => {
                        coded.extend(class_shares(source, count));
                        continue;
                    }
                };
                plain.push(Feature { source, coding });
            }
            let columns = columns(&plain, training.x, rows, &place);
            coded.extend(plain.into_iter().zip(columns));
            coded.retain(|(_, column)| column.bins.iter().any(|&bin| bin != column.bins[0]));
            coded.sort_by_key(|(feature, _)| feature.source);
            Ok(coded)
        };
        let coded = context.map_indices(sources.div_ceil(COLUMNS_PER_JOB), code_some)?;
        let (features, columns) = coded.into_iter().flatten().unzip();
        Ok((Self(features), columns))
    }

    /// New rows in bins.
    pub(super) fn columns(&self, x: ArrayView2<f64>) -> Vec<Column> {
        columns(&self.0, x, x.nrows(), &|row| row)
    }

    pub(super) fn stored(&self) -> Vec<(usize, Binning)> {
        let binning = |coding: &Coding| match coding {
            Coding::Number(Edges(edges)) => Binning::Number(edges.clone()),
            Coding::Category { count } => Binning::Category(*count),
            Coding::ClassShare(shares, Edges(edges)) => Binning::ClassShare {
                of_category: shares.of_category.clone(),
                of_missing: shares.of_missing,
                edges: edges.clone(),
            },
        };
        self.0.iter().map(|feature| (feature.source, binning(&feature.coding))).collect()
    }

    pub(super) fn load(stored: Vec<(usize, Binning)>, dimensions: Dimensions) -> Result<Self> {
        let fits = |(source, binning): &(usize, Binning)| {
            *source < dimensions.features
                && match binning {
                    Binning::Number(edges) | Binning::ClassShare { edges, .. } => {
                        edges.len() < MOST_BINS
                    }
                    Binning::Category(count) => *count <= MOST_SET_CATEGORIES,
                }
        };
        let are_few = stored.len() <= dimensions.features * dimensions.scores();
        require(are_few && stored.iter().all(fits), "a feature's bins")?;
        let feature = |(source, binning)| {
            let coding = match binning {
                Binning::Number(edges) => Coding::Number(Edges(edges)),
                Binning::Category(count) => Coding::Category { count },
                Binning::ClassShare { of_category, of_missing, edges } => {
                    Coding::ClassShare(Shares { of_category, of_missing }, Edges(edges))
                }
            };
            Feature { source, coding }
        };
        Ok(Self(stored.into_iter().map(feature).collect()))
    }
}

/// The bins of `rows` rows, each of which has a `place` in `x`.
fn columns(
    features: &[Feature],
    x: ArrayView2<f64>,
    rows: usize,
    place: &dyn Fn(usize) -> usize,
) -> Vec<Column> {
    let mut bins: Vec<_> = features.iter().map(|_| Vec::with_capacity(rows + WORD)).collect();
    let (mut values, mut places) = ([0.0; ROWS_PER_BATCH], Vec::new());
    for first in (0..rows).step_by(ROWS_PER_BATCH) {
        places.clear();
        places.extend((first..rows.min(first + ROWS_PER_BATCH)).map(place));
        let values = &mut values[..places.len()];
        for (feature, bins) in features.iter().zip(&mut bins) {
            for (value, &place) in values.iter_mut().zip(&places) {
                *value = x[[place, feature.source]];
            }
            feature.coding.bin(values, bins);
        }
    }
    features.iter().zip(bins).map(|(feature, bins)| feature.coding.column(bins)).collect()
}

impl Coding {
    /// Appends the bin of each value, and may spoil the values.
    fn bin(&self, values: &mut [f64], bins: &mut Vec<u8>) {
        match self {
            Self::Number(edges) => edges.bin(values, bins),
            &Self::Category { count } => {
                let bin = |&code: &f64| if code < count as f64 { 1 + code as u8 } else { MISSING };
                bins.extend(values.iter().map(bin));
            }
            Self::ClassShare(shares, edges) => {
                for value in values.iter_mut() {
                    *value = shares.of(*value);
                }
                edges.bin(values, bins);
            }
        }
    }

    fn column(&self, bins: Vec<u8>) -> Column {
        match self {
            Self::Number(edges) | Self::ClassShare(_, edges) => {
                Column::new(bins, edges.width(), Kind::Ordered)
            }
            Self::Category { count } => Column::new(bins, count + 1, Kind::Unordered),
        }
    }
}
