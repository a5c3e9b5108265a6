//! Finds the rows that repeat an earlier one's features, label, group, time and weight.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

use super::assemble::LabelledRows;

/// This many rows are hashed side by side, a column at a time.
const BLOCK: usize = 1024;

/// For each of the first `rows`, whether it is a duplicate.
pub(super) fn find(labelled: &LabelledRows, rows: usize) -> Vec<bool> {
    let LabelledRows { features, target, groups, times, weights, .. } = labelled;
    let reals = features.columns.iter().map(|feature| &feature.values).chain(weights);
    let others = |row: usize| {
        let (group, time) = (groups.as_ref().map(|it| it[row]), times.as_ref().map(|it| it[row]));
        (target.labels[row], group.unwrap_or(0), time.unwrap_or(0))
    };
    let hasher = RandomState::default();
    let mut hashes: Vec<u64> = (0..rows).map(|row| hasher.hash_one(others(row))).collect();
    for (block, hashes) in hashes.chunks_mut(BLOCK).enumerate() {
        for column in reals.clone() {
            for (hash, value) in hashes.iter_mut().zip(&column[block * BLOCK..]) {
                *hash = hasher.hash_one((*hash, value.to_bits()));
            }
        }
    }
    let mut seen = HashTable::with_capacity(rows);
    let is_duplicate = |row: usize| {
        let is_same = |&first: &u32| {
            let first = first as usize;
            hashes[first] == hashes[row]
                && others(first) == others(row)
                && reals.clone().all(|column| column[first].to_bits() == column[row].to_bits())
        };
        let entry = seen.entry(hashes[row], is_same, |&first| hashes[first as usize]);
        let is_duplicate = matches!(entry, Entry::Occupied(_));
        entry.or_insert(row as u32);
        is_duplicate
    };
    (0..rows).map(is_duplicate).collect()
}
