//! Where each row of a data set came from.

use serde::{Deserialize, Serialize};

/// What ties a data set's rows to its file. It is no part of the data set's id.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
#[doc(hidden)]
pub struct Provenance {
    /// Each row's number among the file's rows of data, from 1, whatever was dropped or sorted.
    pub rows: Vec<u32>,
    /// With `order_by`, the dense rank of each row's time, from 0. Tied times are equal.
    pub time_ranks: Option<Vec<u32>>,
}

impl Provenance {
    /// `rows` count from 0, and `times` do not fall.
    pub(super) fn new(rows: impl Iterator<Item = usize>, times: Option<Vec<usize>>) -> Self {
        let dense = |times: Vec<usize>| {
            let ties = times.chunk_by(|a, b| a == b).zip(0..);
            ties.flat_map(|(tied, rank)| std::iter::repeat_n(rank, tied.len())).collect()
        };
        Self { rows: rows.map(|row| row as u32 + 1).collect(), time_ranks: times.map(dense) }
    }
}
