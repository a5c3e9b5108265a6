//! Early stopping. A few dozen validation rows would stop at random, and be missed in training. So
//! a small table has several folds, each with a booster of its own. They stop together, where their
//! pooled loss is least, and the model is their mean.

use std::collections::HashSet;
use std::sync::{Mutex, PoisonError};

use super::booster::{Booster, Problem};
use crate::crew::lock;
use crate::{Metadata, Result, Seed, Split};

/// Folds are added until this many rows validate.
const ENOUGH_VALIDATION_ROWS: usize = 1000;
/// A fold is a fifth of a small table, and a tenth of a large one.
const FEWEST_PARTS: usize = 5;
const MOST_PARTS: usize = 10;
/// Boosting stops after this many stages in which the mean loss has not fallen by [`TOLERANCE`].
const PATIENCE: usize = 30;
const TOLERANCE: f64 = 1e-5;

/// The folds, whose `test` rows validate. There are none if no row can be set aside.
pub(super) fn folds(y: &[u32], metadata: Metadata, seed: Seed) -> Vec<Split> {
    let parts = (y.len() / ENOUGH_VALIDATION_ROWS).clamp(FEWEST_PARTS, MOST_PARTS);
    let wanted = (ENOUGH_VALIDATION_ROWS * parts).div_ceil(y.len());
    if wanted > 1
        && !metadata.ordered
        && let Ok(mut folds) = metadata.splitter(y).kfold(parts, seed)
    {
        folds.truncate(wanted);
        // The loss of a class that a booster has never seen says nothing about when to stop.
        for Split { train, test } in &mut folds {
            let trained: HashSet<_> = train.iter().map(|&row| y[row]).collect();
            test.retain(|&row| trained.contains(&y[row]));
        }
        if folds.iter().any(|fold| !fold.test.is_empty()) {
            return folds;
        }
    }
    metadata.validation_split(y, 1.0 / parts as f64, seed).into_iter().collect()
}

/// The best number of stages, and for each fold a booster that has at least that many.
pub(super) fn boost<'a>(
    problem: &'a Problem<'a>,
    folds: Vec<Split>,
    seed: Seed,
) -> Result<(usize, Vec<Booster<'a>>)> {
    let weight: f64 = folds.iter().map(|fold| problem.loss.weight(&fold.test)).sum();
    let start = |(number, fold)| Mutex::new(Booster::new(problem, &fold, seed.nth(number)));
    let boosters: Vec<_> = folds.into_iter().enumerate().map(start).collect();
    let (mut done, mut best, mut least_loss) = (0, 1, f64::INFINITY);
    loop {
        // Every stage before patience can run out is needed, so the boosters run those apart.
        let stages = done..(best + PATIENCE).min(problem.settings.stages);
        if stages.is_empty() {
            break;
        }
        let advance = |fold: usize| lock(&boosters[fold]).add_stages(stages.len());
        let losses = problem.context.map_indices(boosters.len(), advance)?;
        for at in 0..stages.len() {
            done += 1;
            let loss = losses.iter().map(|of_fold| of_fold[at]).sum::<f64>() / weight;
            if loss < least_loss - TOLERANCE {
                (best, least_loss) = (done, loss);
            }
        }
    }
    let unlock = |booster: Mutex<_>| booster.into_inner().unwrap_or_else(PoisonError::into_inner);
    Ok((best, boosters.into_iter().map(unlock).collect()))
}
