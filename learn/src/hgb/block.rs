//! The loop that sums some groups of features, which is most of a fit's time.
//!
//! Rows are added to a table of [`Tally`]s. Whenever one of those might overflow, and at the end,
//! the table is cumulated and emptied into the histogram.

use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::bins::Column;
use super::cells::{Bytes, Cells, Places};
use super::histogram::{Histogram, Line};
use super::lanes::LANES;
use super::layout::Group;
use super::sums::Tally;
use crate::simd::{keep_in_order, prefetch, vectorized};

/// A block's tallies take at most 64 KiB. Two passes over the rows cost more than the cache's misses.
pub(super) const MOST_BLOCK_LINES: usize = 1024;
/// In a large table, each row is asked for this many rows before its turn.
const ROWS_AHEAD: usize = 16;

/// Any `u16` is a place in it, so no place needs checking. Most of it is never touched.
type Table = [u64; 1 << u16::BITS];

/// The memory of a table, whose blocks' lines are zero between sums.
#[derive(Default)]
pub(super) struct Tallies(Vec<u64>);

impl Tallies {
    /// Each of its lines is one of the cache's.
    fn table(&mut self) -> &mut Table {
        if self.0.is_empty() {
            self.0 = vec![0; (1 << u16::BITS) + LANES];
        }
        let start = self.0.as_ptr().addr().wrapping_neg() / size_of::<u64>() % LANES;
        &mut self.0[start..].as_chunks_mut().0[0]
    }
}

pub(super) struct Block {
    /// Its part of a histogram.
    lines: Range<usize>,
    /// Each group's lines in the table.
    groups: Vec<Range<usize>>,
    cells: Cells,
}

impl Block {
    pub(super) fn new(groups: &[Group], columns: &[Column], rows: usize) -> Self {
        let lines = groups[0].lines.start..groups[groups.len() - 1].lines.end;
        let features = groups.iter().flat_map(|group| &group.features);
        let columns: Vec<_> = features.map(|&feature| &columns[feature].bins[..rows]).collect();
        let in_table = |of: &Group| of.lines.start - lines.start..of.lines.end - lines.start;
        let groups: Vec<_> = groups.iter().map(in_table).collect();
        Self { cells: Cells::new(&columns, &groups), lines, groups }
    }

    /// Overwrites its part of `histogram` with that of `rows`.
    pub(super) fn sum(
        &self,
        mut rows: &[u32],
        derivatives: &[AtomicU64],
        tallies: &mut Tallies,
        histogram: &mut Histogram,
    ) {
        let (table, lines) = (tallies.table(), &mut histogram.0[self.lines.clone()]);
        rows = &rows[self.tally(rows, derivatives, table)..];
        self.empty_into::<false>(lines, table);
        while !rows.is_empty() {
            rows = &rows[self.tally(rows, derivatives, table)..];
            self.empty_into::<true>(lines, table);
        }
    }

    /// Adds as many of the first rows as the table can hold, and returns how many.
    fn tally(&self, rows: &[u32], derivatives: &[AtomicU64], table: &mut Table) -> usize {
        match &self.cells {
            Cells::Bytes(bytes) => tally_bytes(bytes, rows, derivatives, table),
            Cells::Places(places) => {
                let (count, total) = if derivatives.len() <= Tally::MOST_ROWS {
                    tally_places::<false>(places, rows, derivatives, table)
                } else {
                    tally_places::<true>(places, rows, derivatives, table)
                };
                self.fill_in(&places.left_out, total, table);
                count
            }
        }
    }

    /// Gives each bin that was left out what its feature's other bins lack of the total.
    fn fill_in(&self, left_out: &[u16], total: u64, table: &mut Table) {
        vectorized(
            #[inline(always)]
            || {
                for (group, places) in self.groups.iter().zip(left_out.chunks(LANES)) {
                    let mut lacking = [total; LANES];
                    for line in &table.as_chunks::<LANES>().0[group.clone()] {
                        for (lacking, &tally) in lacking.iter_mut().zip(line) {
                            *lacking = lacking.wrapping_sub(tally);
                        }
                        keep_in_order();
                    }
                    for (&place, lacking) in places.iter().zip(std::hint::black_box(lacking)) {
                        table[usize::from(place)] = lacking;
                    }
                }
            },
        );
    }

    fn empty_into<const ADDS: bool>(&self, lines: &mut [Line], table: &mut Table) {
        let table = table.as_chunks_mut::<LANES>().0;
        vectorized(
            #[inline(always)]
            || {
                for group in &self.groups {
                    let mut below = [0; LANES];
                    for (line, tallies) in
                        lines[group.clone()].iter_mut().zip(&mut table[group.clone()])
                    {
                        for (below, tally) in below.iter_mut().zip(std::mem::take(tallies)) {
                            add(below, tally);
                        }
                        let before = if ADDS { *line } else { Line::default() };
                        *line = Line::from_fn(|lane| before.get(lane) + Tally(below[lane]).sums());
                        keep_in_order();
                    }
                }
            },
        );
    }
}

#[inline(always)]
fn add(total: &mut u64, tally: u64) {
    *total = total.wrapping_add(tally);
}

#[inline(never)]
fn tally_bytes(
    Bytes { bins, features, first_lines }: &Bytes,
    rows: &[u32],
    derivatives: &[AtomicU64],
    table: &mut Table,
) -> usize {
    let (bins, features, table) = (&bins[..], *features, table.as_chunks_mut::<LANES>().0);
    let fetch = |row: usize| {
        prefetch(bins, row * features);
        prefetch(bins, row * features + features - 1);
    };
    // The remainder changes nothing, but shows the compiler that every bin is in the table.
    let last_group = usize::from(first_lines[first_lines.len() - 1]) % MOST_BLOCK_LINES;
    let first_lines = &first_lines[..features / LANES];
    while_rows_fit::<true>(rows, derivatives, fetch, |row, tally| {
        let (whole, rest) = bins[row * features..][..features].as_chunks::<LANES>();
        for (bins, &first) in whole.iter().zip(first_lines) {
            let lines = &mut table[usize::from(first) % MOST_BLOCK_LINES..][..256];
            for (lane, &bin) in bins.iter().enumerate() {
                add(&mut lines[usize::from(bin)][lane], tally);
            }
        }
        let lines = &mut table[last_group..][..256];
        for (lane, &bin) in rest.iter().enumerate() {
            add(&mut lines[usize::from(bin)][lane], tally);
        }
    })
}

/// Also returns the total of the rows that it added.
#[inline(never)]
fn tally_places<const IS_LARGE: bool>(
    Places { fours, row_starts, .. }: &Places,
    rows: &[u32],
    derivatives: &[AtomicU64],
    table: &mut Table,
) -> (usize, u64) {
    let (fours, row_starts, mut total) = (&fours[..], &row_starts[..=derivatives.len()], 0);
    let fetch = |row: usize| prefetch(fours, row_starts[row]);
    let count = while_rows_fit::<IS_LARGE>(rows, derivatives, fetch, |row, tally| {
        add(&mut total, tally);
        for four in &fours[row_starts[row]..row_starts[row + 1]] {
            for &place in four {
                add(&mut table[usize::from(place)], tally);
            }
            keep_in_order();
        }
    });
    (count, total)
}

/// Calls `add_row` for as many of the first rows as one tally can hold, and returns how many. Unless
/// the table is large, it holds them all, and they are in the cache.
#[inline(always)]
fn while_rows_fit<const IS_LARGE: bool>(
    rows: &[u32],
    derivatives: &[AtomicU64],
    fetch: impl Fn(usize),
    mut add_row: impl FnMut(usize, u64),
) -> usize {
    let rows = &rows[..rows.len().min(Tally::MOST_ROWS)];
    let mut room = Tally::MOST_MAGNITUDE;
    for (at, &row) in rows.iter().enumerate() {
        let tally = derivatives[row as usize].load(Relaxed);
        if IS_LARGE {
            if let Some(&row) = rows.get(at + ROWS_AHEAD) {
                prefetch(derivatives, row as usize);
                fetch(row as usize);
            }
            room -= Tally(tally).sums().gradient.abs();
            if room < 0 {
                assert!(at > 0, "the unit lets any one row fit");
                return at;
            }
        }
        add_row(row as usize, tally);
    }
    rows.len()
}
