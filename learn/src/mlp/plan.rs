//! How much training a fit gets, and which rows each of its networks holds out.

use super::Mlp;
use super::network::Shape;
use crate::{Metadata, Seed, Split};

/// Below this, chance limits a network more than its size does, so several narrow ones are
/// averaged. From here on, one wider network does better in the same time.
const MANY_ROWS: usize = 5_000;

/// The epochs are as many as show a network this many rows, within their bounds.
const ROWS_TO_SHOW: usize = 2_000_000;
const FEWEST_EPOCHS: usize = 16;
const MOST_EPOCHS: usize = 64;

const LARGEST_BATCH: usize = 256;
const FEWEST_BATCHES: usize = 4;

const FOLDS: usize = 5;

/// What a network holds out where there are no folds.
const VALIDATION_SHARE: f64 = 0.1;
const MOST_VALIDATION_ROWS: f64 = 10_000.0;

pub(super) struct Plan {
    pub(super) shape: Shape,
    pub(super) epochs: usize,
    /// In each epoch. They are all of about one size.
    pub(super) batches: usize,
    /// For each network, the rows that it learns from and those, if any, that validate it.
    pub(super) splits: Vec<Split>,
}

impl Plan {
    pub(super) fn new(mlp: &Mlp, labels: &[u32], metadata: Metadata, seed: Seed) -> Self {
        let rows = labels.len();
        let (networks, units) = if rows < MANY_ROWS { (FOLDS, 64) } else { (1, 128) };
        let (networks, units) = (mlp.networks.unwrap_or(networks), mlp.units.unwrap_or(units));
        let held_out = mlp.early_stopping.then(|| hold_out(networks, labels, metadata, seed));
        let every_row = |_| Split { train: (0..rows).collect(), test: Vec::new() };
        let splits = held_out.flatten().unwrap_or_else(|| (0..networks).map(every_row).collect());
        let trained = splits.iter().map(|split| split.train.len()).min().unwrap_or(rows);
        Self {
            shape: Shape { layers: mlp.layers, units, activation: mlp.activation },
            epochs: mlp.epochs.unwrap_or((ROWS_TO_SHOW / rows).clamp(FEWEST_EPOCHS, MOST_EPOCHS)),
            batches: match mlp.batch_size {
                Some(size) => trained.div_ceil(size),
                None => trained.div_ceil(LARGEST_BATCH).max(FEWEST_BATCHES).min(trained),
            },
            splits,
        }
    }
}

/// Several networks take a fold each, so that between them they learn from every row. `None` if
/// there are too few rows or groups to spare any.
fn hold_out(networks: usize, labels: &[u32], metadata: Metadata, seed: Seed) -> Option<Vec<Split>> {
    if networks > 1
        && !metadata.ordered
        && let Ok(mut folds) = metadata.splitter(labels).kfold(networks.max(FOLDS), seed)
    {
        folds.truncate(networks);
        return Some(folds);
    }
    let share = VALIDATION_SHARE.min(MOST_VALIDATION_ROWS / labels.len() as f64);
    (0..networks).map(|index| metadata.validation_split(labels, share, seed.nth(index))).collect()
}
