//! Each flaw is found where it is, and not in a sound file that looks like it.

use bakeoff_shared::data::Column;
use bakeoff_shared::learn::{Order, Seed, Splitter};
use ndarray::Array2;

use super::*;
use crate::testing::Dice;

fn dataset(rows: &[([f64; 2], u32)]) -> Dataset {
    Dataset {
        features: Array2::from_shape_fn((rows.len(), 2), |(row, column)| rows[row].0[column]),
        columns: ["a", "b"].map(|name| Column { name: name.into(), categories: None }).into(),
        labels: rows.iter().map(|row| row.1).collect(),
        classes: ["no", "yes", "maybe"].map(String::from).into(),
        groups: None,
    }
}

/// Features are multiples of `grain`, and the class is a toss.
fn noise(rows: usize, grain: f64) -> Vec<([f64; 2], u32)> {
    let mut dice = Dice::new(1);
    let row = |_| ([0; 2].map(|_| (dice.bell() / grain).round()), dice.below(2) as u32);
    (0..rows).map(row).collect()
}

fn flaws_of_folds(dataset: &Dataset) -> Vec<Flaw> {
    let (labels, groups) = (&dataset.labels, dataset.groups.as_deref());
    let splits = Splitter { labels, groups, order: Order::Stratified }.kfold(5, Seed(1));
    FileDesign::of(dataset, &[splits.unwrap()], None).flaws
}

fn flaws_of_cut(dataset: &Dataset, cut: usize, times: Option<&[u32]>) -> Vec<Flaw> {
    let split = Split { train: (0..cut).collect(), test: (cut..dataset.labels.len()).collect() };
    FileDesign::of(dataset, &[vec![split]], times).flaws
}

#[test]
fn oversampling_is_found_even_in_a_small_class() {
    let mut rows = noise(400, 0.001);
    rows.extend([([0.5, f64::NAN], 2), ([1.5, 2.5], 2)].repeat(5));
    assert_eq!(flaws_of_folds(&dataset(&rows)), [Flaw::Copies { copied: 10, tested: 410 }]);
}

#[test]
fn copies_that_a_group_keeps_together_do_no_harm() {
    let mut twice = dataset(&noise(50, 0.001).repeat(2));
    assert!(matches!(flaws_of_folds(&twice)[..], [Flaw::Copies { copied: 70.., tested: 100 }]));
    twice.groups = Some((0..100).map(|row| row % 50).collect());
    assert_eq!(flaws_of_folds(&twice), []);
}

#[test]
fn rows_that_repeat_by_chance_are_not_copies() {
    for (rows, grain) in [(200, 2.0), (200, 0.5), (200, 0.1), (2000, 0.1), (2000, 0.01)] {
        assert_eq!(flaws_of_folds(&dataset(&noise(rows, grain))), [], "{rows} at {grain}");
    }
}

#[test]
fn test_rows_that_lack_classes_are_named() {
    let of_classes = |labels: &[u32]| {
        dataset(&labels.iter().zip(0..).map(|(&c, row)| ([row.into(); 2], c)).collect::<Vec<_>>())
    };
    let data = of_classes(&[2, 0, 1, 0, 1, 0, 0]);
    let one_class = Flaw::OneClassTested { class: "no".into(), repetitions: 1, of: 1 };
    assert_eq!(flaws_of_cut(&data, 5, None), [one_class]);
    assert_eq!(flaws_of_cut(&data, 3, None), [Flaw::NeverTested { classes: vec!["maybe".into()] }]);
}

#[test]
fn a_class_that_one_group_holds_is_named() {
    let mut data = dataset(&noise(60, 0.001));
    data.groups = Some((0..60).map(|row| row / 6).collect());
    assert_eq!(flaws_of_folds(&data), []);
    data.labels[..3].fill(2);
    assert_eq!(flaws_of_folds(&data), [Flaw::InOneGroup { classes: vec!["maybe".into()] }]);
}

#[test]
fn only_a_cut_inside_tied_times_is_a_flaw() {
    let (data, times) =
        (dataset(&noise(40, 0.001)), (0..40).map(|row| row / 10).collect::<Vec<_>>());
    assert_eq!(flaws_of_cut(&data, 20, Some(&times)), []);
    assert_eq!(
        flaws_of_cut(&data, 23, Some(&times)),
        [Flaw::CutInTiedTimes { trained: 3, tested: 7 }]
    );
}

#[test]
fn a_category_is_cut_only_past_its_limit() {
    let with_values = |values: usize| {
        let mut data = dataset(&noise(4 * values, 0.001));
        data.columns[1].categories = Some((0..50).map(|value| value.to_string()).collect());
        for (row, value) in data.features.column_mut(1).iter_mut().enumerate() {
            *value = (row % values) as f64;
        }
        flaws_of_folds(&data)
    };
    assert_eq!(with_values(32), []);
    assert_eq!(
        with_values(40),
        [Flaw::TooManyValues { column: "b".into(), values: 40, lost: 0.2 }]
    );
}
