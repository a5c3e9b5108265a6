//! Finds the rows that repeat an earlier one's features, label, group, time and weight.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

use super::assemble::LabelledRows;

/// This many rows are hashed side by side.
const BLOCK: usize = 1024;

/// For each of the first `rows`, whether it is a duplicate.
pub(super) fn find(labelled: &LabelledRows, rows: usize) -> Vec<bool> {
    let LabelledRows { features, target, groups, times, weights, .. } = labelled;
    let reals: Vec<_> =
        features.columns.iter().map(|feature| &feature.values).chain(weights).collect();
    let others = |row: usize| {
        let (group, time) = (groups.as_ref().map(|it| it[row]), times.as_ref().map(|it| it[row]));
        (target.labels[row], group.unwrap_or(0), time.unwrap_or(0))
    };
    let hasher = RandomState::default();
    let mut hashes: Vec<u64> = (0..rows).map(|row| hasher.hash_one(others(row))).collect();
    for (block, hashes) in hashes.chunks_mut(BLOCK).enumerate() {
        // Four columns come from memory in half the time that they take one by one.
        for four in reals.chunks(4) {
            let [a, b, c, d] =
                std::array::from_fn(|at| &four[at % four.len()][block * BLOCK..][..hashes.len()]);
            for (row, hash) in hashes.iter_mut().enumerate() {
                let [a, b, c, d] = [a, b, c, d].map(|column| column[row].to_bits());
                *hash = hasher.hash_one((*hash ^ a, b, c, d));
            }
        }
    }
    let mut seen = HashTable::with_capacity(rows);
    let is_duplicate = |row: usize| {
        let is_same = |&first: &u32| {
            let first = first as usize;
            hashes[first] == hashes[row]
                && others(first) == others(row)
                && reals.iter().all(|column| column[first].to_bits() == column[row].to_bits())
        };
        let entry = seen.entry(hashes[row], is_same, |&first| hashes[first as usize]);
        let is_duplicate = matches!(entry, Entry::Occupied(_));
        entry.or_insert(row as u32);
        is_duplicate
    };
    (0..rows).map(is_duplicate).collect()
}
