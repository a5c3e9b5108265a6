//! Copies of a row on both sides of a split.
//!
//! Rows with few possible values repeat by chance, and that leaks nothing. So copies count only
//! where they are much commoner than they would be if the columns were drawn independently.

use std::collections::HashMap;
use std::hash::{BuildHasher, Hash, Hasher};

use bakeoff_shared::data::Dataset;
use bakeoff_shared::learn::Split;
use foldhash::quality::FixedState;

use super::Flaw;

/// Beyond twice what chance gives, this share of some class's test rows must be copies.
const MIN_EXCESS: f64 = 0.05;

/// One row that was entered twice makes two copies.
const MIN_COPIES: usize = 3;

#[derive(Clone, Copy, Default)]
struct OfClass {
    tested: usize,
    copied: usize,
    by_chance: f64,
}

/// `splits` are those of one repetition.
pub(super) fn find(dataset: &Dataset, splits: &[Split]) -> Option<Flaw> {
    let originals = originals(dataset);
    let mut distinct = originals.clone();
    distinct.sort_unstable();
    distinct.dedup();
    if distinct.len() == originals.len() {
        return None;
    }
    let chances = chances(dataset, &distinct);
    let mut classes = vec![OfClass::default(); dataset.classes.len()];
    for split in splits {
        let mut is_trained = vec![false; originals.len()];
        for &row in &split.train {
            is_trained[originals[row]] = true;
        }
        let trained = is_trained.iter().filter(|&&is_trained| is_trained).count() as f64;
        for &row in &split.test {
            let class = &mut classes[dataset.labels[row] as usize];
            class.tested += 1;
            class.copied += usize::from(is_trained[originals[row]]);
            class.by_chance += 1.0 - (1.0 - chances[row]).powf(trained);
        }
    }
    let leaks = |class: &OfClass| {
        let excess = class.copied as f64 - (2.0 * class.by_chance).min(class.tested as f64);
        class.copied >= MIN_COPIES && excess >= MIN_EXCESS * class.tested as f64
    };
    classes.iter().any(leaks).then(|| Flaw::Copies {
        copied: classes.iter().map(|class| class.copied).sum(),
        tested: classes.iter().map(|class| class.tested).sum(),
    })
}

/// For each row, the first with the same features and class. Rows are told apart by a 64-bit hash.
fn originals(dataset: &Dataset) -> Vec<usize> {
    let mut first = HashMap::with_capacity_and_hasher(dataset.labels.len(), FixedState::default());
    let rows = dataset.features.rows().into_iter().zip(&dataset.labels).enumerate();
    let original = rows.map(|(row, (values, class))| {
        let mut hasher = FixedState::default().build_hasher();
        class.hash(&mut hasher);
        for &value in values {
            key(value).hash(&mut hasher);
        }
        *first.entry(hasher.finish()).or_insert(row)
    });
    original.collect()
}

/// For each row, the chance that a random one has its features. Values are counted over the `distinct`
/// rows, so that copying a row does not make it likelier.
fn chances(dataset: &Dataset, distinct: &[usize]) -> Vec<f64> {
    let mut chances = vec![1.0; dataset.labels.len()];
    for column in dataset.features.columns() {
        let mut shares = HashMap::<u64, f64, FixedState>::default();
        for &row in distinct {
            *shares.entry(key(column[row])).or_default() += 1.0 / distinct.len() as f64;
        }
        for (chance, &value) in chances.iter_mut().zip(column) {
            *chance *= shares.get(&key(value)).map_or(0.0, |share| share.min(1.0));
        }
    }
    chances
}

/// The same for all missing values, and for both zeros.
fn key(value: f64) -> u64 {
    if value.is_nan() { f64::NAN.to_bits() } else { (value + 0.0).to_bits() }
}
