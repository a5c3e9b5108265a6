//! Over-sampling, under-sampling and SMOTE.

use std::collections::HashSet;

use ndarray::{Array2, Axis, s};

use super::fixture::{assert_close, matrix, parse, steps_fixture};
use super::{Seen, Table, spec};
use crate::StepKind::{Encode, Impute, Resample};
use crate::{Examples, Extras, Preprocessing, Setting, Value};

/// Of the 60 training rows, 42, 12 and 6 are of each class. The one feature is the row's number.
fn skewed() -> Table {
    let y = (0..80).map(|row| [0, 1, 0, 0, 2, 0, 0, 1, 0, 0][row % 10]).collect();
    Table { x: Array2::from_shape_fn((80, 1), |(row, _)| row as f64), y, classes: 3, trains: 60 }
}

fn class_sizes(y: &[u32]) -> [usize; 3] {
    [0, 1, 2].map(|class| y.iter().filter(|&&label| label == class).count())
}

#[test]
fn random_sampling_evens_the_classes_with_whole_rows_in_their_order() {
    let table = skewed();
    let weights: Vec<_> = (1..=80).map(f64::from).collect();
    let extras = Extras { weights: Some(&weights), ..Extras::default() };
    for (step, size, distinct) in [("over", 42, 60), ("under", 6, 18)] {
        let seen = Seen::of(&[(Resample, step)], &table.examples(), extras, 60);
        assert_eq!(class_sizes(&seen.y), [size; 3]);
        let rows: Vec<_> = seen.train.iter().map(|&row| row as u32).collect();
        assert!(rows.is_sorted() && HashSet::<_>::from_iter(&rows).len() == distinct);
        assert!(rows.iter().map(|&row| table.y[row as usize]).eq(seen.y));
        assert!(rows.iter().map(|&row| weights[row as usize]).eq(seen.weights.unwrap()));
        assert_eq!(seen.groups, Some(rows));
        assert_eq!(seen.test, table.test_rows());
    }
}

#[test]
fn a_tuning_fold_is_resampled_after_it_is_split_and_its_test_rows_are_not() {
    let table = skewed();
    let knob = Setting::Choice(vec![Value::Int(1), Value::Int(2)]);
    let spec = spec("spy", &[("knob", knob)]).step(Resample, "over");
    let fits = Seen::every_fit(&spec, &table.examples(), Extras::default(), 60);
    assert_eq!(fits.len(), 11);
    for Seen { train, y, test, .. } in &fits[..10] {
        assert_eq!(class_sizes(y), [y.len() / 3; 3]);
        assert!(test.len() == 12 && test.iter().all(|row| !train.iter().any(|own| own == row)));
    }
}

#[test]
fn smote_makes_rows_that_are_distributed_as_imbalanced_learns() {
    let case = steps_fixture("smote");
    let (minority, rows) = (matrix(&case["minority"]), 100_000);
    let mut x = Array2::zeros((rows, 2));
    x.slice_mut(s![..14, ..]).assign(&minority);
    let table = Table {
        x,
        y: (0..rows).map(|row| u32::from(row < 14)).collect(),
        classes: 2,
        trains: rows,
    };
    let seen = Seen::of(&[(Resample, "smote")], &table.examples(), Extras::default(), rows);
    let made = seen.train.slice(s![..rows - 14, ..]);
    assert!(seen.y.iter().enumerate().all(|(row, &label)| (label == 1) == (row < rows - 14)));
    let mean = made.mean_axis(Axis(0)).unwrap();
    let centred = &made - &mean;
    let theirs = Array2::from_shape_vec((1, 2), parse(&case["mean"])).unwrap();
    assert_close("mean", mean.insert_axis(Axis(0)).view(), &theirs, 0.02);
    let ratios = centred.t().dot(&centred) / made.nrows() as f64 / matrix(&case["covariance"]);
    assert!(ratios.diag().iter().all(|ratio| (ratio - 1.0).abs() < 0.03), "{ratios}");
}

#[test]
fn smote_invents_no_category_and_copes_with_gaps_and_a_class_of_one_row() {
    let mut table = skewed();
    table.x = Array2::from_shape_fn((80, 2), |(row, column)| match column {
        0 if row % 3 == 0 => f64::NAN,
        0 => row as f64,
        _ => (row % 4) as f64,
    });
    table.y[5..].iter_mut().for_each(|label| *label %= 2);
    let file = Preprocessing { categories: vec![None, Some(4)], scale: false };
    let examples = Examples { preprocessing: Some(&file), ..table.examples() };
    let steps = [(Resample, "smote"), (Encode, "native"), (Impute, "native")];
    let seen = Seen::of(&steps, &examples, Extras::default(), 60);
    assert_eq!(class_sizes(&seen.y), [47; 3]);
    for (row, source) in seen.train.rows().into_iter().zip(seen.groups.unwrap()) {
        assert_eq!((row[0].is_nan(), row[1]), (source % 3 == 0, f64::from(source % 4)));
    }
    assert!(seen.train.column(0).iter().any(|value| value.fract() > 0.0));
}
