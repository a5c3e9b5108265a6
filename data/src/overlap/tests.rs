//! The R-value against its definition.

use std::cell::Cell;

use ndarray::{Array2, ArrayView1};

use super::*;
use crate::{Dataset, Population, Recipe};

fn sample(seed: u64) -> Dataset {
    let recipe = Recipe {
        points: [120, 24, 333][seed as usize % 3],
        classes: 2 + seed as usize % 4,
        dimensions: [2, 3, 5, 9, 30][seed as usize % 5],
        noise: 15.0,
        unbal: 0.7,
        ..Recipe::default()
    };
    Population::new(&recipe, seed).sample()
}

fn squared_distance(a: ArrayView1<f64>, b: ArrayView1<f64>) -> f64 {
    a.iter().zip(b).fold(0.0, |sum, (a, b)| sum + (a - b) * (a - b))
}

/// The mean of two counts by sorting: one gives every tie to classmates, and one to strangers.
fn plain_r_value(x: &Array2<f64>, y: &[u32]) -> f64 {
    let mut outvoted = 0;
    for i in 0..y.len() {
        let mut others: Vec<_> = (0..y.len())
            .filter(|&j| j != i)
            .map(|j| (squared_distance(x.row(i), x.row(j)).to_bits(), y[j] != y[i]))
            .collect();
        for strangers_last in [true, false] {
            others.sort_by_key(|&(distance, stranger)| (distance, stranger == strangers_last));
            outvoted += u32::from(others[..7].iter().filter(|other| other.1).count() > 3);
        }
    }
    f64::from(outvoted) / 2.0 / y.len() as f64
}

#[test]
fn it_is_the_share_of_points_outvoted_by_their_seven_nearest_and_ties_count_half() {
    for seed in 0..30 {
        let Dataset { features, labels, .. } = sample(seed);
        let on_a_grid = features.mapv(|value| (value / 20.0).round() * 0.1);
        let binary = features.mapv(|value| f64::from(value > 0.0));
        for x in [features, on_a_grid, binary] {
            assert_eq!(r_value(x.view(), &labels), Some(plain_r_value(&x, &labels)), "{seed}");
        }
    }
}

#[test]
fn classes_at_one_spot_overlap_fully() {
    let y: Vec<u32> = (0..20).map(|row| row % 2).collect();
    assert_eq!(r_value(Array2::zeros((20, 2)).view(), &y), Some(0.5));
}

#[test]
fn it_is_undefined_with_too_few_rows_a_missing_value_or_too_much_work() {
    assert_eq!(r_value(Array2::zeros((7, 2)).view(), &[0; 7]), None);
    assert_eq!(r_value(Array2::from_elem((9, 2), f64::NAN).view(), &[0; 9]), None);
    assert_eq!(r_value(Array2::zeros((100_000, 11)).view(), &vec![0; 100_000]), None);
}

#[test]
fn it_ends_at_whichever_check_says_stop() {
    let Dataset { features, labels, .. } = sample(0);
    let run = |allowed: usize| {
        let checks = Cell::new(0);
        let should_stop = || checks.replace(checks.get() + 1) >= allowed;
        (r_value_until(features.view(), &labels, &should_stop), checks.get())
    };
    let all = run(usize::MAX).1;
    assert!(all > labels.len() / LANES);
    for allowed in 0..all {
        assert_eq!(run(allowed), (Err(Stopped), allowed + 1));
    }
}
