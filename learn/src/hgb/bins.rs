//! From numbers to bins, which fit in a byte.

use std::hint::select_unpredictable;

use super::rows::WORD;

/// The bin of a missing value. Numbers start at the next.
pub(super) const MISSING: u8 = 0;

/// The most bins that a feature's numbers get.
pub(super) const MOST_BINS: usize = u8::MAX as usize;

/// One feature of some rows.
pub(super) struct Column {
    /// The last is repeated to fill a word of rows.
    pub(super) bins: Vec<u8>,
    /// How many bins the feature has, with [`MISSING`].
    pub(super) width: usize,
    pub(super) kind: Kind,
}

impl Column {
    pub(super) fn new(mut bins: Vec<u8>, width: usize, kind: Kind) -> Self {
        bins.resize(bins.len().next_multiple_of(WORD), bins.last().copied().unwrap_or(MISSING));
        Self { bins, width, kind }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// A split cuts the bins in their order.
    Ordered,
    /// A split may choose any set of the bins.
    Unordered,
}

/// The rising values at which bins end. A value on an edge belongs below it.
pub(super) struct Edges(pub(super) Vec<f64>);

impl Edges {
    /// Gives each distinct value a bin if `most_bins` allows. Otherwise each bin takes as near as
    /// it can to an equal share of the values still left, so a frequent value wastes no bins.
    pub(super) fn fit(values: impl Iterator<Item = f64>, most_bins: usize) -> Self {
        let values = sorted(values.filter(|value| !value.is_nan()));
        let runs: Vec<_> = values.chunk_by(|a, b| a == b).collect();
        let (mut edges, mut unbinned, mut in_bin) = (Vec::new(), values.len(), 0);
        for (at, (run, next)) in runs.iter().zip(runs.iter().skip(1)).enumerate() {
            in_bin += run.len();
            let bins_left = most_bins - edges.len();
            let is_full = (2 * in_bin + next.len()) * bins_left > 2 * unbinned;
            if bins_left > 1 && (is_full || runs.len() - at <= bins_left) {
                // The midpoint of neighbouring floats may round up to the higher.
                edges.push(run[0].midpoint(next[0]).min(next[0].next_down()));
                unbinned -= std::mem::take(&mut in_bin);
            }
        }
        Self(edges)
    }

    /// How many bins there are, with [`MISSING`].
    pub(super) fn width(&self) -> usize {
        self.0.len() + 2
    }

    /// Appends the bin of each value. A binary search waits on each step, so several go abreast.
    pub(super) fn bin(&self, values: &[f64], bins: &mut Vec<u8>) {
        const ABREAST: usize = 8;
        let edges = &self.0[..];
        let search = |values: &[f64; ABREAST]| {
            let (mut starts, mut len) = ([0; ABREAST], edges.len() + 1);
            while len > 1 {
                let half = len / 2;
                for (start, &value) in starts.iter_mut().zip(values) {
                    let middle = *start + half;
                    *start = select_unpredictable(edges[middle - 1] < value, middle, *start);
                }
                len -= half;
            }
            let bin = |at: usize| if values[at].is_nan() { MISSING } else { 1 + starts[at] as u8 };
            std::array::from_fn::<_, ABREAST, _>(bin)
        };
        let (whole, rest) = values.as_chunks();
        for values in whole {
            bins.extend(search(values));
        }
        if !rest.is_empty() {
            let padded = std::array::from_fn(|at| rest.get(at).copied().unwrap_or_default());
            bins.extend(&search(&padded)[..rest.len()]);
        }
    }
}

/// Integers sort faster than floats, and in the same order once the negative ones are turned round.
fn sorted(values: impl Iterator<Item = f64>) -> Vec<f64> {
    let turn = |bits: i64| if bits < 0 { bits ^ i64::MAX } else { bits };
    let mut keys: Vec<_> = values.map(|value| turn(value.to_bits() as i64)).collect();
    keys.sort_unstable();
    keys.into_iter().map(|key| f64::from_bits(turn(key) as u64)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sizes(values: &[f64], most_bins: usize) -> Vec<usize> {
        let edges = Edges::fit(values.iter().copied(), most_bins);
        let mut bins = Vec::new();
        edges.bin(values, &mut bins);
        let size = |bin| bins.iter().filter(|&&of_value| usize::from(of_value) == bin).count();
        (0..edges.width()).map(size).collect()
    }

    #[test]
    fn few_values_get_a_bin_each_however_near_or_far() {
        let one = 1f64.next_up();
        let values = [f64::NAN, -f64::MAX, -0.0, 0.0, one, one.next_up(), f64::MAX];
        assert_eq!(sizes(&values, 5), [1, 1, 2, 1, 1, 1]);
    }

    #[test]
    fn a_frequent_value_leaves_the_other_bins_to_the_rest() {
        let values: Vec<_> = (0..1000).map(|row| f64::from(row.max(909))).collect();
        assert_eq!(sizes(&values, 4), [0, 910, 30, 30, 30]);
    }
}
