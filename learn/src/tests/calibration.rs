//! Probabilities from out-of-fold scores.

use super::fixture::{assert_close, cases, matrix, parse, steps_fixture};
use super::{Table, spec};
use crate::StepKind::{Calibrate, Resample};
use crate::{Context, Estimator, Examples, Extras, Measure, Method, Model, Scores, Threshold};
use crate::{Seed, Setting, Value};

#[test]
fn both_curves_match() {
    let groups: Vec<_> = (0..100).map(|row| row % 5).collect();
    let (svm, logistic) = (spec("svm_rbf", &[("tol", 1e-8.into())]), spec("logistic", &[]));
    let knn = spec("knn", &[]);
    for (table, case) in cases(&steps_fixture("calibration"), 90) {
        let weights: Vec<f64> = parse(&case["weights"]);
        let mut models = vec![
            ("svm_rbf", "sigmoid", &svm),
            ("svm_rbf", "isotonic", &svm),
            ("weighted", "sigmoid", &svm),
            ("weighted", "isotonic", &svm),
            ("knn", "isotonic", &knn),
        ];
        if table.classes == 2 {
            models.extend([("logistic", "sigmoid", &logistic), ("knn", "sigmoid", &knn)]);
        }
        for (name, method, spec) in models {
            let (spec, context) = (spec.clone().step(Calibrate, method), Context::default());
            let examples = Examples { groups: Some(&groups), ..table.examples() };
            let weights = (name == "weighted").then_some(&weights[..]);
            let extras = Extras { weights, ..Extras::default() };
            let fitted = Estimator::new(&spec).unwrap().fit_with(
                &examples,
                extras,
                &table.training_rows(),
                Seed(0),
                &context,
            );
            let scores = fitted.unwrap().predict(table.test_rows(), &context).unwrap().scores;
            assert!(matches!(scores, Scores::Probabilities(_)));
            let name = format!("{name} {method}");
            assert_close(&name, scores.values().view(), &matrix(&case["expected"][&name]), 1e-4);
        }
    }
}

#[test]
fn a_calibrated_svm_can_be_tuned_for_log_loss_in_any_order_of_rows() {
    let mut svm = spec("svm_rbf", &[("gamma", Setting::Choice(vec![1e4.into(), 0.1.into()]))]);
    (svm.search.objectives, svm.search.method) = (vec![Measure::LOG_LOSS], Method::Grid);
    assert!(svm.check_objectives().unwrap_err().message.contains("`calibrate`"));
    let svm = svm.step(Calibrate, "sigmoid").checked().unwrap();
    assert_eq!(svm.check_objectives(), Ok(()));
    let table = Table::boxes(160, 2);
    for ordered in [false, true] {
        let examples = Examples { ordered, ..table.examples() };
        let fitted = Estimator::new(&svm).unwrap().fit(
            &examples,
            &table.training_rows(),
            Seed(0),
            &Context::default(),
        );
        assert_eq!(fitted.unwrap().params.get("gamma"), &Value::Float(0.1));
    }
}

#[test]
fn calibration_undoes_the_shares_that_resampling_gave_and_a_search_finds_that() {
    let mut table = Table::boxes(2000, 2);
    table.x.column_mut(0).fill(0.0);
    table.y = (0..2000).map(|row| u32::from(row % 10 == 0)).collect();
    let mean_probability = |calibrate: Setting| {
        let mut spec = spec("logistic", &[]).step(Resample, "under").step(Calibrate, calibrate);
        spec.search.objectives = vec![Measure::BRIER];
        table.predict(&spec).unwrap().scores.values().column(1).mean().unwrap()
    };
    assert!((mean_probability("none".into()) - 0.5).abs() < 0.03);
    for step in ["sigmoid".into(), Setting::Choice(vec!["none".into(), "isotonic".into()])] {
        assert!((mean_probability(step) - 0.1).abs() < 0.02);
    }
}

#[test]
fn a_cut_point_is_a_calibrated_probability_and_both_take_the_searchs_folds() {
    let mut svm = spec("svm_linear", &[]).step(Calibrate, "sigmoid");
    svm.search.folds = 3;
    let (mut svm, mut table) = (svm.checked().unwrap(), Table::boxes(200, 2));
    svm.cut_point = Some(Threshold::Youden);
    table.y[..80].fill(0);
    let fitted = table.fit(Estimator::new(&svm).unwrap(), &Context::default()).unwrap();
    let cut = fitted.params.get("cut_point").as_f64().unwrap();
    assert!((0.05..0.5).contains(&cut), "{cut}");
    let prediction = fitted.predict(table.test_rows(), &Context::default()).unwrap();
    let positive = prediction.scores.values().column(1);
    assert!(positive.iter().map(|&p| u32::from(p > cut)).eq(prediction.labels.iter().copied()));
}
