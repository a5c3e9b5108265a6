//! How each column of a table becomes binned features.

use std::sync::OnceLock;

use ndarray::ArrayView2;

use super::bins::{Column, Edges, Kind, MISSING, MOST_BINS};
use super::categories::{History, Shares};
use super::{draw_below, loss};
use crate::{Context, Metadata, Result, Seed, Training};

/// Edges are placed by about this many rows, drawn at random.
const MOST_ROWS_FOR_EDGES: usize = 1 << 17;
/// Unless told otherwise, a feature has a bin for this many rows, and at least [`FEWEST_BINS`].
const ROWS_PER_BIN: usize = 32;
const FEWEST_BINS: usize = 64;
/// Trees split categories into sets if there are at most this many, with enough rows on average.
/// With the missing bin, such a set fits in 32 bits.
const MOST_SET_CATEGORIES: usize = 31;
const FEWEST_ROWS_PER_SET_CATEGORY: usize = 20;
/// As many columns as share a cache line are read together.
const COLUMNS_PER_JOB: usize = 8;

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
        let (rows, sources) = training.x.dim();
        let most_bins = max_bins.unwrap_or((rows / ROWS_PER_BIN).max(FEWEST_BINS)).min(MOST_BINS);
        let edges_seed = seed.derive("edges");
        let is_drawn = |&row: &usize| draw_below(edges_seed.nth(row), rows) < MOST_ROWS_FOR_EDGES;
        let drawn: Vec<_> = (0..rows).filter(is_drawn).collect();
        let edges = |values: &[f64]| Edges::fit(drawn.iter().map(|&row| values[row]), most_bins);
        let history = OnceLock::new();

        let code = |source: usize, values: &[f64]| {
            let whole = |coding: Coding| vec![(coding.column(values.iter().copied()), coding)];
            match metadata.categories.get(source).copied().flatten() {
                // Two categories have only one split, whatever their order.
                None | Some(..=2) => whole(Coding::Number(edges(values))),
                Some(count @ ..=MOST_SET_CATEGORIES)
                    if rows >= count * FEWEST_ROWS_PER_SET_CATEGORY =>
                {
                    whole(Coding::Category { count })
                }
                Some(count) => {
                    let history = history
                        .get_or_init(|| History::new(&training, metadata, seed.derive("order")));
                    let of_class = |class| {
                        let (shares, seen) = history.shares(values, count, class);
                        let edges = edges(&seen);
                        let bins = seen.iter().map(|&share| edges.bin(share)).collect();
                        let column = Column { bins, width: edges.width(), kind: Kind::Ordered };
                        (column, Coding::ClassShare(shares, edges))
                    };
                    loss::scored_classes(training.classes).map(of_class).collect()
                }
            }
        };
        let code_some = |buffers: &mut [Vec<f64>; COLUMNS_PER_JOB], job: usize| {
            let sources = job * COLUMNS_PER_JOB..sources.min((job + 1) * COLUMNS_PER_JOB);
            for buffer in &mut buffers[..sources.len()] {
                buffer.resize(rows, 0.0);
            }
            for row in 0..rows {
                for (buffer, source) in buffers.iter_mut().zip(sources.clone()) {
                    buffer[row] = training.x[[row, source]];
                }
            }
            let mut coded = Vec::new();
            for (source, values) in sources.zip(buffers) {
                for (column, coding) in code(source, values) {
                    if column.bins.iter().any(|&bin| bin != column.bins[0]) {
                        coded.push((Feature { source, coding }, column));
                    }
                }
            }
            Ok(coded)
        };
        let coded = context.map(sources.div_ceil(COLUMNS_PER_JOB), Default::default, code_some)?;
        let (features, columns) = coded.into_iter().flatten().unzip();
        Ok((Self(features), columns))
    }

    /// New rows in bins.
    pub(super) fn columns(&self, x: ArrayView2<f64>) -> Vec<Column> {
        let column = |of: &Feature| of.coding.column(x.column(of.source).iter().copied());
        self.0.iter().map(column).collect()
    }
}

impl Coding {
    fn column(&self, values: impl Iterator<Item = f64>) -> Column {
        let (bins, width, kind) = match self {
            Self::Number(edges) => {
                (values.map(|value| edges.bin(value)).collect(), edges.width(), Kind::Ordered)
            }
            &Self::Category { count } => {
                let bin = |code: f64| if code < count as f64 { 1 + code as u8 } else { MISSING };
                (values.map(bin).collect(), count + 1, Kind::Unordered)
            }
            Self::ClassShare(shares, edges) => {
                let bins = values.map(|code| edges.bin(shares.of(code)));
                (bins.collect(), edges.width(), Kind::Ordered)
            }
        };
        Column { bins, width, kind }
    }
}
