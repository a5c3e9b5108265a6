//! How often equally good models are called different, and how often unequal ones are.

use bakeoff_shared::{Protocol, Row};

use super::*;
use crate::testing::{Dice, generated, on_file};

const TRIALS: u64 = 1000;

/// 5%, and two standard errors of a rate over [`TRIALS`].
const AT_MOST: f64 = 0.064;

const NAMES: [&str; 5] = ["a", "b", "c", "d", "e"];

fn called_different(trials: u64, table: impl Fn(&mut Dice) -> Table) -> f64 {
    let differ = |&seed: &u64| {
        let ranking = ranking(&table(&mut Dice::new(seed)), Metric::Accuracy);
        assert!(ranking.tested);
        ranking.pairs.iter().any(|pair| pair.winner.is_some())
    };
    let rate = (0..trials).filter(differ).count() as f64 / trials as f64;
    println!("called different in {rate} of {trials} trials");
    rate
}

/// Accuracies on 25 test rows, which tie often, over data sets of uneven difficulty.
fn across_data_sets(dice: &mut Dice, models: usize, edge: f64) -> Table {
    let mut table = Table::for_ranking(Protocol::Holdout, Metric::Accuracy);
    for dataset in 0..24 {
        let ease = 0.5 + 0.4 * dice.unit();
        for (index, model) in NAMES[..models].iter().enumerate() {
            let chance = if index == 0 { ease + edge } else { ease };
            let hits = (0..25).filter(|_| dice.unit() < chance).count();
            table.push(&generated(dataset, model, hits as f64 / 25.0, &[]));
        }
    }
    table
}

/// Five rounds of five-fold cross-validation on one sample. Each of two learners cuts its own
/// feature at the training mean; `shifts` say how far apart the classes truly are in each.
fn within_one_file(dice: &mut Dice, shifts: [f64; 2], keep_folds: bool) -> Table {
    const ROWS: usize = 100;
    let features = shifts.map(|shift| -> Vec<f64> {
        (0..ROWS).map(|row| shift * (row % 2) as f64 + dice.unit() + dice.unit()).collect()
    });
    let mut table = Table::for_ranking(Protocol::Kfold, Metric::Accuracy);
    let mut order: Vec<usize> = (0..ROWS).collect();
    for repetition in 0..5 {
        (1..ROWS).for_each(|last| order.swap(last, (dice.unit() * (last + 1) as f64) as usize));
        for (model, x) in NAMES.iter().zip(&features) {
            let accuracy = |test: &[usize]| {
                let cut = (x.iter().sum::<f64>() - test.iter().map(|&row| x[row]).sum::<f64>())
                    / (ROWS - test.len()) as f64;
                test.iter().filter(|&&row| (x[row] > cut) == (row % 2 == 1)).count() as f64
                    / test.len() as f64
            };
            let scores: Vec<f64> = order.chunks(ROWS / 5).map(accuracy).collect();
            let folds = scores
                .iter()
                .filter(|_| keep_folds)
                .map(|&score| [Some(score); Metric::ALL.len()])
                .collect();
            table.push(&Row {
                folds,
                ..on_file("file", repetition, model, scores.iter().sum::<f64>() / 5.0)
            });
        }
    }
    table
}

#[test]
fn equal_models_are_seldom_called_different_across_data_sets() {
    assert!(
        (0.03..AT_MOST).contains(&called_different(TRIALS, |dice| across_data_sets(dice, 2, 0.0)))
    );
    assert!(called_different(TRIALS, |dice| across_data_sets(dice, 5, 0.0)) < AT_MOST);
}

#[test]
fn equal_learners_are_seldom_called_different_on_one_file() {
    assert!(called_different(TRIALS, |dice| within_one_file(dice, [0.5, 0.5], true)) < AT_MOST);
}

#[test]
fn without_the_folds_the_same_test_would_be_fooled() {
    assert!(called_different(100, |dice| within_one_file(dice, [0.5, 0.5], false)) > 0.5);
}

#[test]
fn a_real_difference_is_found() {
    assert!(called_different(100, |dice| across_data_sets(dice, 5, 0.12)) > 0.9);
    assert!(called_different(100, |dice| within_one_file(dice, [1.2, 0.3], true)) > 0.9);
}
