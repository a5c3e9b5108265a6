//! The SVMs and kNN against scikit-learn's answers, which `fixtures/svm_knn.py` records.

use bakeoff_learn::{Context, Examples, Model, ModelSpec, Params, Pipeline, Seed, Setting, Value};
use ndarray::Array2;
use serde::Deserialize;

#[derive(Deserialize)]
struct DataSet {
    train: Vec<Vec<f64>>,
    y: Vec<u32>,
    test: Vec<Vec<f64>>,
    cases: Vec<Case>,
}

#[derive(Deserialize)]
struct Case {
    family: String,
    params: Params,
    labels: Vec<u32>,
    scores: Vec<Vec<f64>>,
}

fn table(rows: &[Vec<f64>]) -> Array2<f64> {
    Array2::from_shape_fn((rows.len(), rows[0].len()), |(row, column)| rows[row][column])
}

/// Runs the cases whose family starts with `prefix`, with `extra` settings.
#[cfg(test)]
fn check(prefix: &str, extra: &[(&str, Value)], tolerance: f64) {
    let sets: Vec<DataSet> = serde_json::from_str(include_str!("fixtures/svm_knn.json")).unwrap();
    let context = Context::default();
    for set in &sets {
        let (train, rows) = (table(&set.train), Vec::from_iter(0..set.y.len()));
        let classes = set.cases[0].scores[0].len();
        let examples = Examples {
            x: train.view(),
            y: &set.y,
            classes,
            groups: None,
            ordered: false,
            preprocessing: None,
        };
        let cases: Vec<_> =
            set.cases.iter().filter(|case| case.family.starts_with(prefix)).collect();
        assert!(!cases.is_empty());
        for Case { family, params, labels, scores } in cases {
            let extra = extra.iter().map(|(name, value)| (name.to_string(), value.clone()));
            let settings = params.0.clone().into_iter().chain(extra);
            let settings = settings.map(|(name, value)| (name, Setting::Fixed(value))).collect();
            let spec = ModelSpec { family: family.clone(), settings, ..ModelSpec::default() };
            let model =
                Pipeline::new(&spec).unwrap().fit(&examples, &rows, Seed(0), &context).unwrap();
            let ours = model.predict(table(&set.test).view(), &context).unwrap();

            let case = format!("{family} {params:?} on {:?}", train.dim());
            assert!(model.converged(), "{case}");
            assert_eq!(&ours.labels, labels, "{case}");
            for (ours, theirs) in ours.scores.values().iter().zip(&table(scores)) {
                let error = (ours - theirs).abs() / theirs.abs().max(1.0);
                assert!(error <= tolerance, "{case}: {ours} for {theirs}");
            }
        }
    }
}

#[test]
fn knn_gives_scikit_learns_probabilities() {
    check("knn", &[], 1e-12);
}

#[test]
fn svms_give_scikit_learns_labels_and_decisions() {
    check("svm", &[], 1e-2);
}

#[test]
fn a_tighter_tolerance_brings_the_decisions_closer() {
    check("svm", &[("tol", Value::Float(1e-7))], 5e-4);
}

#[test]
fn the_linfa_engine_gives_scikit_learns_labels_and_decisions() {
    check("svm", &[("engine", Value::text("linfa"))], 1e-2);
}
