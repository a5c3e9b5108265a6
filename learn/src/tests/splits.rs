//! Properties of hold-out and k-fold splits.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{Order, Seed, Split, Splitter};

fn assert_partitions(split: &Split, rows: usize) {
    assert!(split.train.is_sorted() && split.test.is_sorted());
    assert!(!split.train.is_empty() && !split.test.is_empty());
    let mut all = [&split.train[..], &split.test].concat();
    all.sort_unstable();
    assert!(all.into_iter().eq(0..rows));
}

/// How far, in rows, any class is from having `share` of its rows tested.
fn skew(split: &Split, labels: &[u32], share: f64) -> f64 {
    let gap = |class: u32| {
        let tested = split.test.iter().filter(|&&row| labels[row] == class).count();
        (tested as f64 - share * labels.iter().filter(|&&label| label == class).count() as f64)
            .abs()
    };
    (0..3).map(gap).fold(0.0, f64::max)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn a_stratified_holdout_rounds_up_and_keeps_each_class_to_within_a_row(
        labels in vec(0..3u32, 10..80), fraction in 0.05..0.85, seed: u64,
    ) {
        let splitter = Splitter { labels: &labels, groups: None, order: Order::Stratified };
        let split = splitter.holdout(fraction, Seed(seed)).unwrap();
        assert_partitions(&split, labels.len());
        prop_assert_eq!(split.test.len() as f64, (fraction * labels.len() as f64).ceil());
        prop_assert!(skew(&split, &labels, split.test.len() as f64 / labels.len() as f64) < 1.0);
    }

    #[test]
    fn stratified_folds_test_each_row_once_and_keep_each_class_to_within_a_row(
        labels in vec(0..3u32, 10..80), folds in 2..10usize, seed: u64,
    ) {
        let splitter = Splitter { labels: &labels, groups: None, order: Order::Stratified };
        let mut tested = Vec::new();
        for split in splitter.kfold(folds, Seed(seed)).unwrap() {
            assert_partitions(&split, labels.len());
            prop_assert!(skew(&split, &labels, 1.0 / folds as f64) < 1.0);
            tested.extend(split.test);
        }
        tested.sort_unstable();
        prop_assert!(tested.into_iter().eq(0..labels.len()));
    }

    #[test]
    fn a_group_stays_on_one_side(rows in vec((0..3u32, 0..9u32), 0..60), stratify: bool, seed: u64) {
        let (labels, groups): (Vec<_>, Vec<_>) = rows.into_iter().chain([(0, 9), (0, 10), (1, 11)]).unzip();
        let order = if stratify { Order::Stratified } else { Order::Shuffled };
        let splitter = Splitter { labels: &labels, groups: Some(&groups), order };
        let mut splits = splitter.kfold(3, Seed(seed)).unwrap();
        splits.push(splitter.holdout(0.1, Seed(seed)).unwrap());
        for split in splits {
            assert_partitions(&split, labels.len());
            prop_assert!(split.test.iter().all(|&a| split.train.iter().all(|&b| groups[a] != groups[b])));
        }
    }
}

#[test]
fn many_groups_split_close_to_each_class_s_share() {
    let groups: Vec<_> = (0..600).map(|row| row / 3).collect();
    let labels: Vec<_> = groups.iter().map(|group| u32::from(group % 10 == 0)).collect();
    let splitter = Splitter { labels: &labels, groups: Some(&groups), order: Order::Stratified };
    assert!(skew(&splitter.holdout(0.25, Seed(0)).unwrap(), &labels, 0.25) <= 3.0);
    assert!(splitter.kfold(5, Seed(0)).unwrap().iter().all(|fold| skew(fold, &labels, 0.2) <= 3.0));
    assert_ne!(splitter.kfold(5, Seed(0)), splitter.kfold(5, Seed(1)));
}

#[test]
fn time_order_tests_on_the_future_less_the_groups_already_met() {
    let splitter =
        Splitter { labels: &[0; 6], groups: Some(&[0, 0, 1, 1, 2, 0]), order: Order::Time };
    assert_eq!(splitter.holdout(0.5, Seed(0)), Ok(Split { train: vec![0, 1, 2], test: vec![4] }));
}

#[test]
fn too_few_rows_or_groups_are_refused_with_the_cause() {
    let splitter =
        Splitter { labels: &[0, 1, 0], groups: Some(&[0, 0, 1]), order: Order::Shuffled };
    let cause = |folds| splitter.kfold(folds, Seed(0)).unwrap_err().to_string();
    assert!(cause(4).contains("3 rows cannot make 4 folds"));
    assert!(cause(3).contains("at least 3 groups and there are 2"));
    assert!(splitter.holdout(0.9, Seed(0)).unwrap_err().to_string().contains("`test_fraction`"));
}
