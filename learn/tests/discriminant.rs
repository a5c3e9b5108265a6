//! LDA and QDA against scikit-learn. `fixtures/discriminant.py` writes the fixture.

use std::collections::BTreeMap;

use bakeoff_learn::{
    Context, Estimator, Examples, Extras, Model, PipelineSpec, Prediction, Result, Seed, Setting,
    Value,
};
use ndarray::{Array2, ArrayView2, array, s};
use serde::Deserialize;

type Settings = BTreeMap<String, Value>;

/// The first rows have labels, and train.
#[derive(Deserialize)]
struct Table {
    x: Vec<Vec<f64>>,
    y: Vec<u32>,
    weights: Option<Vec<f64>>,
    /// A family, its settings, and the probabilities of the other rows.
    cases: Vec<(String, Settings, Vec<Vec<f64>>)>,
}

fn matrix(rows: &[Vec<f64>]) -> Array2<f64> {
    Array2::from_shape_fn((rows.len(), rows[0].len()), |(row, column)| rows[row][column])
}

/// Trains on the rows that have labels, and predicts the others.
fn predict(
    family: &str,
    settings: &Settings,
    x: ArrayView2<f64>,
    y: &[u32],
    weights: Option<&[f64]>,
) -> Result<Prediction> {
    let mut spec = PipelineSpec::builtin(family).expect("a built-in model");
    spec.settings.extend(settings.iter().map(|(k, v)| (k.clone(), Setting::Fixed(v.clone()))));
    let (training, asked) = (x.slice(s![..y.len(), ..]), x.slice(s![y.len().., ..]));
    let classes = y.iter().max().map_or(0, |&last| last as usize + 1);
    let examples =
        Examples { x: training, y, classes, groups: None, ordered: false, preprocessing: None };
    let mut extras = Extras::default();
    extras.weights = weights;
    let (rows, context) = (Vec::from_iter(0..y.len()), Context::default());
    let model = Estimator::new(&spec)?.fit_with(&examples, extras, &rows, Seed(0), &context)?;
    model.predict(asked, &context)
}

#[test]
fn the_probabilities_are_scikit_learns_also_far_from_the_origin() {
    let tables: BTreeMap<String, Table> =
        serde_json::from_str(include_str!("fixtures/discriminant.json")).unwrap();
    for (name, Table { x, y, weights, cases }) in &tables {
        for (family, settings, theirs) in cases {
            for (shift, tolerance) in [(0.0, 1e-10), (1e6, 1e-7)] {
                let x = matrix(x) + shift;
                let ours = predict(family, settings, x.view(), y, weights.as_deref()).unwrap();
                let errors = ours.scores.values() - matrix(theirs);
                let is_close = errors.iter().all(|error| error.abs() < tolerance);
                assert!(is_close, "{name} + {shift}, {family} {settings:?}: {errors}");
            }
        }
    }
}

#[test]
fn without_shrinkage_a_feature_that_is_constant_within_each_class_decides() {
    let x = array![[0., 1.], [0., 2.], [0., 4.], [1., 7.], [1., 8.], [1., 6.], [1., 1.], [0., 8.]];
    let settings = Settings::from([("shrinkage".to_owned(), Value::None)]);
    for family in ["lda", "qda"] {
        let prediction = predict(family, &settings, x.view(), &[0, 0, 0, 1, 1, 1], None).unwrap();
        assert_eq!(prediction.labels, [1, 0], "{family}");
    }
}

#[test]
fn too_many_features_are_refused_before_any_memory_is_taken() {
    let x = Array2::zeros((3, 20_000));
    for family in ["lda", "qda"] {
        let error = predict(family, &Settings::new(), x.view(), &[0, 1], None).unwrap_err();
        assert!(error.to_string().contains("of 20000 features would take over 1 GiB"), "{error}");
    }
}
