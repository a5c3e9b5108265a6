//! A feature's values in bins of about equal size.

use std::ops::Range;

use crate::trees::columns::{Sorted, threshold_between};

pub(crate) const MOST_BINS: usize = 256;

#[derive(Clone, Copy, Debug)]
pub(in crate::trees::boost) enum Binning {
    /// At most this many bins, and cuts only between them.
    Approximate(usize),
    /// A bin for each value if there are at most `values`, and otherwise `bins`, which are opened.
    Exact { values: usize, bins: usize },
}

pub(super) struct BinnedFeature {
    /// The bin of each training row.
    pub(super) bins: Vec<u8>,
    /// The threshold after each bin, which for the last is infinite.
    pub(super) edges: Vec<f32>,
    /// For each bin, the places of its rows in the feature's order, or none if it is never opened.
    /// Empty if none is.
    pub(super) insides: Vec<Range<u32>>,
    /// The largest of the bins that are never opened.
    pub(super) commonest: Option<u8>,
}

impl BinnedFeature {
    /// Equal values share a bin, and where the bins suffice every value has its own.
    pub(super) fn new(data: &Sorted, feature: usize, binning: Binning) -> Self {
        let (column, order) = (data.columns.column(feature), &data.order(feature)[..data.rows]);
        let value = |place: usize| column[order[place] as usize];
        let mut distinct = data.rows - data.repeats[feature];
        let (most, is_exact) = match binning {
            Binning::Approximate(bins) => (bins, false),
            Binning::Exact { values, bins } => {
                (if distinct <= values { values } else { bins }, true)
            }
        };
        let (mut starts, mut place) = (vec![0], 0);
        for run in order.chunk_by(|&a, &b| column[a as usize] == column[b as usize]) {
            let (start, bins_left) = (starts[starts.len() - 1], most + 1 - starts.len());
            let is_full = (place - start) * bins_left >= data.rows - start;
            // A common value would make any bin that it shared slow to open.
            let is_common = is_exact && bins_left > 1 && run.len() * most >= data.rows;
            if place > 0 && (distinct < bins_left || is_full || is_common) {
                starts.push(place);
            }
            (place, distinct) = (place + run.len(), distinct - 1);
        }
        starts.push(data.rows);

        let (mut bins, mut edges, mut insides) = (vec![0; data.rows], Vec::new(), Vec::new());
        let (mut commonest, mut most_rows) = (None, 0);
        for (bin, bounds) in starts.windows(2).enumerate() {
            let (start, end) = (bounds[0], bounds[1]);
            for &row in &order[start..end] {
                bins[row as usize] = bin as u8;
            }
            edges.push(match end < data.rows {
                true => threshold_between(value(end - 1), value(end)),
                false => f32::INFINITY,
            });
            let is_opened = is_exact && value(start) < value(end - 1);
            insides.push(if is_opened { start as u32..end as u32 } else { 0..0 });
            if !is_opened && end - start > most_rows {
                (commonest, most_rows) = (Some(bin as u8), end - start);
            }
        }
        if insides.iter().all(Range::is_empty) {
            insides.clear();
        }
        Self { bins, edges, insides, commonest }
    }

    pub(super) fn len(&self) -> usize {
        self.edges.len()
    }
}
