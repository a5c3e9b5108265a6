//! The work on some nodes, shared among a crew: a node each if they are many and small, and
//! otherwise by rows too.

use std::cmp::Reverse;
use std::sync::{Arc, Mutex};

use super::booster::Problem;
use super::histogram::Histogram;
use super::lanes::LANES;
use super::nodes::{Bud, Grower};
use super::pool::Pooled;
use super::rows::{RowSet, WORD};
use crate::crew::{Crew, lock};

/// A slice has a histogram of its own to empty and to add. This many rows for each bin of a feature
/// make that a small part of its cost.
const FEWEST_SLICE_ROWS_PER_BIN: usize = 8;

/// [`Grower::open`] for each bud. The results keep the buds' numbers, but not their order.
pub(super) fn open<'a>(
    grower: &Grower<'a>,
    mut buds: Vec<(usize, Bud)>,
    crew: &Crew<'_, 'a>,
) -> Vec<(usize, [Option<Bud>; 2])> {
    // Small jobs come last, so that the threads finish together.
    buds.sort_by_key(|(_, bud)| Reverse(bud.rows_to_sum()));
    let rows: usize = buds.iter().map(|(_, bud)| bud.rows_to_sum()).sum();
    let largest = buds.first().map_or(0, |(_, bud)| bud.rows_to_sum());
    let shared = grower.clone();
    if largest <= (rows / (crew.size() + 1)).max(2 * fewest_slice_rows(grower)) {
        return crew.map(buds, move |(number, bud)| (number, shared.open(bud)));
    }

    let (mut opened, mut divided) = (Vec::new(), Vec::new());
    for (number, siblings) in crew.map(buds, move |(number, bud)| (number, shared.divide(bud))) {
        match siblings {
            Some(siblings) => divided.push((number, siblings)),
            None => opened.push((number, [None, None])),
        }
    }
    let smaller = divided.iter().map(|(_, siblings)| &siblings.smaller);
    let sets: Vec<_> = smaller.map(|node| (&node.rows, node.sums.rows as usize)).collect();
    let histograms = sum(grower, &sets, crew);
    let shared = grower.clone();
    let examine = move |((number, siblings), summed)| (number, shared.examine(siblings, summed));
    opened.extend(crew.map(divided.into_iter().zip(histograms).collect(), examine));
    opened
}

fn fewest_slice_rows(grower: &Grower) -> usize {
    let Problem { layout, columns, .. } = grower.problem;
    let bins_per_feature = (layout.lines() * LANES).div_ceil(columns.len().max(1));
    (FEWEST_SLICE_ROWS_PER_BIN * bins_per_feature).max(WORD)
}

pub(super) fn sum_root<'a>(
    grower: &Grower<'a>,
    rows: &RowSet,
    crew: &Crew<'_, 'a>,
) -> Pooled<Histogram> {
    sum(grower, &[(rows, rows.len() * WORD)], crew).swap_remove(0)
}

/// The histogram of each set, which is given with about how many rows it has.
fn sum<'a>(
    grower: &Grower<'a>,
    sets: &[(&RowSet, usize)],
    crew: &Crew<'_, 'a>,
) -> Vec<Pooled<Histogram>> {
    let fewest_rows = fewest_slice_rows(grower);
    let mut rows_left: usize = sets.iter().map(|&(_, rows)| rows).sum();
    let mut slices = Vec::new();
    for (at, &(words, mut rows)) in sets.iter().enumerate() {
        let mut start = 0;
        loop {
            // Each takes a little less than a thread's share of what is left.
            let wanted = (2 * rows_left / (2 * crew.size() + 1)).max(fewest_rows);
            let taken = if rows < wanted + fewest_rows { rows } else { wanted };
            let end = start + (words.len() - start) * taken / rows.max(1);
            slices.push((at, words.clone(), start..end));
            (start, rows, rows_left) = (end, rows - taken, rows_left - taken);
            if rows == 0 {
                break;
            }
        }
    }

    let totals: Arc<[Mutex<Option<Pooled<Histogram>>>]> =
        sets.iter().map(|_| Mutex::default()).collect();
    let (shared, shared_totals) = (grower.clone(), totals.clone());
    crew.map(slices, move |(at, words, slice)| {
        let histogram = shared.sum(&words[slice]);
        match &mut *lock(&shared_totals[at]) {
            Some(total) => total.add(&histogram),
            first => *first = Some(histogram),
        }
    });
    totals.iter().filter_map(|total| lock(total).take()).collect()
}
