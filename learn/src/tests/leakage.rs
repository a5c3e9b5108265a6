//! No test row reaches training.

use std::sync::{Arc, Mutex};

use ndarray::{Array2, ArrayView2, s};

use super::{Fit, Predict, Table, spec};
use crate::{Context, Estimator, Examples, Learner, Model, Params, Prediction, Threshold};
use crate::{Preprocessing, Seed, Setting, Training, Value};

/// Two numeric columns and a categorical one, all with gaps.
fn messy() -> (Table, Preprocessing) {
    let mut table = Table::boxes(80, 2);
    table.x.column_mut(2).mapv_inplace(|value| (value + 2.0).floor());
    table.x.iter_mut().step_by(7).for_each(|value| *value = f64::NAN);
    (table, Preprocessing { categories: vec![None, None, Some(5)], scale: true })
}

/// The features of every fit of a two-candidate search, the final fit last.
fn features_trained_on(examples: &Examples, rows: &[usize]) -> Vec<Array2<f64>> {
    let seen = Arc::new(Mutex::new(Vec::new()));
    let build = |_: &Params| {
        let seen = Arc::clone(&seen);
        let spy = Fit(move |training: Training| {
            seen.lock().unwrap().push(training.x.to_owned());
            let shrug =
                |x: ArrayView2<f64>| Prediction::most_probable(Array2::ones((x.nrows(), 2)) / 2.0);
            Ok(Box::new(Predict(shrug)) as Box<dyn Model>)
        });
        Ok(Box::new(spy) as Box<dyn Learner>)
    };
    let spec = spec("spy", &[("knob", Setting::Choice(vec![Value::Int(1), Value::Int(2)]))]);
    Estimator::external(&spec, &build).fit(examples, rows, Seed(0), &Context::default()).unwrap();
    seen.lock().unwrap().clone()
}

#[test]
fn changed_test_rows_change_nothing_fitted() {
    let (table, steps) = messy();
    let mut changed = table.clone();
    changed.x.slice_mut(s![table.trains.., ..2]).fill(1e6);
    changed.x.slice_mut(s![table.trains.., 2]).fill(4.0);
    changed.y[table.trains..].fill(1);

    let mut spec = spec("nb_tuned", &[]);
    spec.cut_point = Some(Threshold::Youden);
    let all_that_was_fitted = |source: &Table| {
        let examples = Examples { preprocessing: Some(&steps), ..source.examples() };
        let (rows, context) = (source.training_rows(), Context::default());
        let fitted =
            Estimator::new(&spec).unwrap().fit(&examples, &rows, Seed(0), &context).unwrap();
        let probe = fitted.predict(table.x.view(), &context).unwrap();
        (features_trained_on(&examples, &rows), fitted.params, probe)
    };
    assert_eq!(all_that_was_fitted(&changed), all_that_was_fitted(&table));
}

#[test]
fn each_tuning_fold_is_scaled_by_its_own_training_rows() {
    let (table, steps) = messy();
    let examples = Examples { preprocessing: Some(&steps), ..table.examples() };
    let fits = features_trained_on(&examples, &table.training_rows());
    assert_eq!(
        fits.iter().map(Array2::nrows).collect::<Vec<_>>(),
        [[48; 10].as_slice(), &[60]].concat()
    );
    for features in fits {
        let column = features.column(0);
        assert!(column.sum().abs() < 1e-12 && (column.std(0.0) - 1.0).abs() < 1e-12);
    }
}

#[test]
fn in_time_order_each_tuning_fold_trains_on_the_rows_before_it() {
    let table = Table::boxes(80, 2);
    let examples = Examples { ordered: true, ..table.examples() };
    let fits = features_trained_on(&examples, &table.training_rows());
    for (features, rows) in fits.iter().zip([10, 20, 30, 40, 50]) {
        assert_eq!(features, table.x.slice(s![..rows, ..]));
    }
}

#[test]
fn a_streamed_row_is_predicted_without_its_label_or_any_later_row() {
    let (table, steps) = messy();
    let mut changed = table.clone();
    changed.y[50..].iter_mut().for_each(|label| *label ^= 1);
    changed.x.slice_mut(s![51.., ..]).fill(4.0);
    for name in ["nb", "perceptron"] {
        let spec = spec(name, &[]);
        let stream = |table: &Table| {
            let examples = Examples { preprocessing: Some(&steps), ..table.examples() };
            let streamed =
                Estimator::new(&spec).unwrap().prequential(&examples, &Context::default());
            streamed.unwrap().prediction.scores.values().clone()
        };
        let (before, after) = (stream(&table), stream(&changed));
        assert_eq!(before.slice(s![..=50, ..]), after.slice(s![..=50, ..]), "{name}");
        assert_ne!(before.row(51), after.row(51), "{name}");
    }
}
