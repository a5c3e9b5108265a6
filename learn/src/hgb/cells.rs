//! A block's bins row by row, in the form that is quickest to sum.

use std::ops::Range;

use super::block::MOST_BLOCK_LINES;
use super::lanes::LANES;

/// More cells than this come from memory, whose traffic then matters more than instructions.
const MOST_CACHED_CELLS: usize = if cfg!(test) { 1 << 16 } else { 1 << 20 };
/// About how many additions it costs to guess the length of a row wrongly.
const SURPRISE_COST: usize = 16;

pub(super) enum Cells {
    Bytes(Bytes),
    Places(Places),
}

/// Each row's bin of each feature.
pub(super) struct Bytes {
    pub(super) bins: Vec<u8>,
    pub(super) features: usize,
    /// Of each group, in the table of tallies.
    pub(super) first_lines: Vec<u16>,
}

/// Each row's places in the table of tallies, padded with places that nothing reads.
pub(super) struct Places {
    pub(super) fours: Vec<[u16; 4]>,
    /// Where each row's fours start, and then where all end.
    pub(super) row_starts: Vec<usize>,
    /// The place of each feature's commonest bin, if rows leave those out.
    pub(super) left_out: Vec<u16>,
}

impl Cells {
    /// `groups` has the lines of each in the table of tallies.
    pub(super) fn new(columns: &[&[u8]], groups: &[Range<usize>]) -> Self {
        let (features, rows) = (columns.len(), columns[0].len());
        let (commonest, counts): (Vec<_>, Vec<_>) =
            columns.iter().map(|column| commonest_bin(column)).unzip();
        let (cells, common) = (features * rows, counts.iter().sum::<usize>());
        if cells > MOST_CACHED_CELLS && 2 * common < cells {
            let mut bins = Vec::with_capacity(cells);
            for row in 0..rows {
                bins.extend(columns.iter().map(|column| column[row]));
            }
            let first_lines = groups.iter().map(|lines| lines.start as u16).collect();
            return Self::Bytes(Bytes { bins, features, first_lines });
        }
        let is_worth_filling_in = 5 * common > cells;
        let left_out = if is_worth_filling_in { &commonest[..] } else { &[] };
        Self::Places(Places::new(columns, groups, left_out))
    }
}

impl Places {
    fn new(columns: &[&[u8]], groups: &[Range<usize>], left_out: &[u8]) -> Self {
        let mut lengths = vec![columns.len(); columns[0].len()];
        for (column, &left_out) in columns.iter().zip(left_out) {
            for (length, &bin) in lengths.iter_mut().zip(*column) {
                *length -= usize::from(bin == left_out);
            }
        }
        let usual = usual_fours(&lengths, columns.len());
        let mut row_starts = vec![0];
        for (row, length) in lengths.into_iter().enumerate() {
            row_starts.push(row_starts[row] + length.div_ceil(4).max(usual));
        }

        let place = |feature: usize, bin: u8| {
            ((groups[feature / LANES].start + usize::from(bin)) * LANES + feature % LANES) as u16
        };
        // Padding goes to many places, so that no addition waits for the last.
        let unread = |at: usize| (MOST_BLOCK_LINES * LANES + at % 64) as u16;
        let padding = |at: usize| std::array::from_fn(|nth| unread(4 * at + nth));
        let mut fours: Vec<_> = (0..row_starts[row_starts.len() - 1]).map(padding).collect();
        let mut kept = vec![0; columns.len()];
        for (row, &start) in row_starts[..row_starts.len() - 1].iter().enumerate() {
            let mut count = 0;
            for (feature, column) in columns.iter().enumerate() {
                kept[count] = place(feature, column[row]);
                count += usize::from(left_out.get(feature) != Some(&column[row]));
            }
            fours[start..].as_flattened_mut()[..count].copy_from_slice(&kept[..count]);
        }
        let left_out = left_out.iter().enumerate().map(|(at, &bin)| place(at, bin)).collect();
        Self { fours, row_starts, left_out }
    }
}

/// The number of fours to which shorter rows are padded. Padding costs additions, and each longer
/// row a surprise.
fn usual_fours(lengths: &[usize], features: usize) -> usize {
    let mut rows_with = vec![0; features.div_ceil(4) + 1];
    for length in lengths {
        rows_with[length.div_ceil(4)] += 1;
    }
    let cost = |&usual: &usize| {
        let of_row = |fours| if fours > usual { 4 * fours + SURPRISE_COST } else { 4 * usual };
        rows_with.iter().enumerate().map(|(fours, rows)| rows * of_row(fours)).sum::<usize>()
    };
    (0..rows_with.len()).min_by_key(cost).unwrap_or(0)
}

/// The bin, and how many rows have it.
fn commonest_bin(column: &[u8]) -> (u8, usize) {
    let mut counts = [0; 256];
    for &bin in column {
        counts[usize::from(bin)] += 1;
    }
    (0..=u8::MAX).zip(counts).max_by_key(|&(_, count)| count).unwrap_or_default()
}
