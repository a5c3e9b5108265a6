//! The work on some nodes, shared among a crew: by node to part rows and to search, and by rows to
//! sum, since one node may have most of them.

use std::cmp::Reverse;
use std::sync::{Arc, Mutex};

use super::histogram::Histogram;
use super::lanes::LANES;
use super::nodes::{Bud, Grower};
use super::pool::Pooled;
use super::rows::{RowSet, WORD};
use crate::crew::{Crew, lock};

/// A slice has a histogram of its own to empty and to add. This many rows for each bin of a feature
/// make that a small part of its cost.
const FEWEST_SLICE_ROWS_PER_BIN: usize = 8;

/// The left and the right child of each bud, if they have a split.
pub(super) fn open<'a>(
    grower: &Grower<'a>,
    buds: Vec<Bud>,
    crew: &Crew<'_, 'a>,
) -> Vec<[Option<Bud>; 2]> {
    let mut children: Vec<_> = buds.iter().map(|_| [None, None]).collect();
    let shared = grower.clone();
    let divided = crew.map(buds, move |bud| shared.divide(bud)).into_iter().enumerate();
    let mut divided: Vec<_> = divided.filter_map(|(at, siblings)| Some((at, siblings?))).collect();
    // Small jobs come last, so that the threads finish together.
    divided.sort_by_key(|(_, siblings)| Reverse(siblings.smaller.sums.rows));

    let smaller = divided.iter().map(|(_, siblings)| &siblings.smaller);
    let sets: Vec<_> = smaller.map(|node| (&node.rows, node.sums.rows as usize)).collect();
    let histograms = sum(grower, &sets, crew);

    let shared = grower.clone();
    let examined = crew.map(divided.into_iter().zip(histograms).collect(), {
        move |((at, siblings), of_smaller)| (at, shared.examine(siblings, of_smaller))
    });
    for (at, pair) in examined {
        children[at] = pair;
    }
    children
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
    let problem = grower.problem;
    let bins_per_feature = (problem.layout.lines() * LANES).div_ceil(problem.columns.len().max(1));
    let fewest_rows = (FEWEST_SLICE_ROWS_PER_BIN * bins_per_feature).max(WORD);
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
