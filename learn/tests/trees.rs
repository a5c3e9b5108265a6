//! The tree, the forests and boosting against scikit-learn. `fixtures/trees.py` writes the fixture.

use std::collections::BTreeMap;

use bakeoff_learn::{
    Context, Estimator, Examples, Extras, Model, PipelineSpec, Seed, Setting, Value,
};
use ndarray::{Array2, Array3, Axis, s};
use serde::Deserialize;

#[derive(Deserialize)]
struct Fixture {
    tables: BTreeMap<String, Table>,
    exact: Vec<Case>,
    random: Vec<Case>,
    seeds: usize,
}

/// The first rows have labels, and train.
#[derive(Deserialize)]
struct Table {
    x: Vec<Vec<f64>>,
    y: Vec<u32>,
    classes: usize,
    weights: Option<Vec<f64>>,
}

/// Probabilities of every class but the first, for the rows from `first_row` on.
#[derive(Deserialize)]
struct Case {
    table: String,
    family: String,
    params: BTreeMap<String, Value>,
    first_row: usize,
    mean: Vec<Vec<f64>>,
    #[serde(default)]
    deviation: Vec<Vec<f64>>,
}

fn matrix(rows: &[Vec<f64>]) -> Array2<f64> {
    Array2::from_shape_fn((rows.len(), rows[0].len()), |(row, column)| rows[row][column])
}

impl Fixture {
    fn read() -> Self {
        serde_json::from_str(include_str!("fixtures/trees.json")).expect("a valid fixture")
    }

    fn scores(&self, case: &Case, seed: usize) -> Array2<f64> {
        let Table { x, y, classes, weights } = &self.tables[&case.table];
        let (x, context) = (matrix(x), Context::default());
        let settings = case.params.clone().into_iter();
        let mut spec = PipelineSpec::builtin(&case.family).expect("a built-in model");
        spec.settings.extend(settings.map(|(name, value)| (name, Setting::Fixed(value))));
        let mut extras = Extras::default();
        extras.weights = weights.as_deref();
        let examples = Examples {
            x: x.slice(s![..y.len(), ..]),
            y,
            classes: *classes,
            groups: None,
            ordered: false,
            preprocessing: None,
        };
        let rows: Vec<_> = (0..y.len()).collect();
        let seed = Seed(seed as u64);
        let asked = x.slice(s![case.first_row..case.first_row + case.mean.len(), ..]);
        let prediction = Estimator::new(&spec)
            .and_then(|estimator| estimator.fit_with(&examples, extras, &rows, seed, &context))
            .and_then(|model| model.predict(asked, &context));
        prediction.expect("a prediction").scores.values().slice(s![.., 1..]).to_owned()
    }
}

#[test]
fn where_no_splits_tie_the_scores_are_scikit_learns() {
    let fixture = Fixture::read();
    for case in &fixture.exact {
        let errors = fixture.scores(case, 0) - matrix(&case.mean);
        let is_close = errors.iter().all(|error| error.abs() < 1e-11);
        assert!(is_close, "{} {:?}: {errors}", case.family, case.params);
    }
}

#[test]
fn random_scores_have_scikit_learns_mean_and_spread() {
    let fixture = Fixture::read();
    for case in &fixture.random {
        let (their_mean, their_deviation) = (matrix(&case.mean), matrix(&case.deviation));
        let mut runs = Array3::zeros((fixture.seeds, their_mean.nrows(), their_mean.ncols()));
        for (seed, mut run) in runs.outer_iter_mut().enumerate() {
            run.assign(&fixture.scores(case, seed));
        }
        let (mean, deviation) = (runs.mean_axis(Axis(0)).unwrap(), runs.std_axis(Axis(0), 0.0));
        let variance = (deviation.pow2() + their_deviation.pow2()) / fixture.seeds as f64;
        let z = (mean - their_mean) / (variance + 1e-12).sqrt();
        assert!(z.iter().all(|z| z.abs() < 4.5), "{} {:?}: {z}", case.family, case.params);
        let spread = deviation.sum() / their_deviation.sum();
        assert!((0.93..1.07).contains(&spread), "{} {:?}: {spread}", case.family, case.params);
    }
}

#[test]
fn linfas_tree_picks_the_class_that_scikit_learns_does() {
    let mut fixture = Fixture::read();
    fixture.exact.retain(|case| case.family == "tree" && case.table == "two");
    fixture.exact[0].params.insert("engine".to_owned(), Value::text("linfa"));
    let case = &fixture.exact[0];
    let expected = matrix(&case.mean).mapv(|probability| probability > 0.5);
    assert_eq!(fixture.scores(case, 0).mapv(|decision| decision > 0.0), expected);
}
