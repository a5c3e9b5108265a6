//! Metrics, preprocessing and the simple models, against scikit-learn's answers.

use ndarray::{Array2, array, s};

use super::fixture::{Json, assert_close, cases, matrix, parse};
use super::{Seen, Table, spec};
use crate::Setting::{Choice, Fixed};
use crate::{Context, Estimator, Examples, Extras, MeanCurves, Measure, Method, Model, Prediction};
use crate::{Preprocessing, Scores, Seed, StepKind, Value};

fn fixture(part: &str) -> Json {
    let text = include_str!("../../tests/fixtures/pipeline.json");
    serde_json::from_str::<Json>(text).unwrap()[part].take()
}

fn model_cases() -> impl Iterator<Item = (Table, Json)> {
    cases(&fixture("models"), 60)
}

#[test]
fn every_measure_matches() {
    for case in parse::<Vec<Json>>(&fixture("metrics")) {
        let prediction = Prediction::most_probable(matrix(&case["scores"]));
        for measure in Measure::all().filter(|it| ![Measure::REGRET, Measure::COST].contains(it)) {
            let ours = measure.of(&prediction, &parse::<Vec<u32>>(&case["truth"])).unwrap();
            let theirs: f64 = parse(&case["expected"][measure.name()]);
            assert!((ours - theirs).abs() < 1e-12, "{measure:?}: {ours} against {theirs}");
            let [least, most] = measure.range();
            assert!((least..=most).contains(&ours), "{measure:?}: {ours}");
        }
    }
}

#[test]
fn what_is_undefined_is_none_and_a_zero_denominator_gives_zero() {
    let prediction = Prediction::highest(Scores::Decisions(array![[1.0, -1.0], [2.0, -2.0]]));
    let with = |value| -> Vec<_> {
        let metrics = Measure::all().filter(|measure| measure.of(&prediction, &[0, 0]) == value);
        metrics.map(|measure| measure.name()).collect()
    };
    assert_eq!(
        with(None),
        ["kappa", "label_auc", "roc_auc", "pr_auc", "log_loss", "brier", "regret", "ece", "cost"]
    );
    assert_eq!(with(Some(0.0))[..4], ["precision", "recall", "f1", "mcc"]);
}

#[test]
fn curves_pass_through_the_points_of_the_ranking() {
    let scores = Scores::Decisions(array![[0.0, 4.0], [0.0, 3.0], [0.0, 2.0], [0.0, 1.0]]);
    let mut curves = MeanCurves::new(4);
    assert!(curves.roc().is_empty());
    curves.add(&scores, &[1, 0, 1, 0]);
    assert_eq!(curves.roc(), [[0.0, 0.0], [0.0, 0.5], [0.5, 1.0], [1.0, 1.0]]);
    assert_eq!(curves.precision_recall(), [[0.0, 1.0], [0.5, 1.0], [1.0, 2.0 / 3.0]]);
}

#[test]
fn nb_and_logistic_give_the_same_probabilities() {
    let balanced = [("class_weight", Fixed(Value::text("balanced")))];
    let linfa = [("engine", Fixed(Value::text("linfa")))];
    let models = [
        ("nb", spec("nb", &[]), 1e-12),
        ("nb_smooth", spec("nb", &[("var_smoothing", Fixed(Value::Float(0.01)))]), 1e-12),
        ("nb_balanced", spec("nb", &balanced), 1e-12),
        ("logistic", spec("logistic", &[]), 1e-5),
        ("logistic", spec("logistic", &linfa), 1e-3),
        ("logistic_strong", spec("logistic", &[("C", Fixed(Value::Float(0.05)))]), 1e-5),
        ("logistic_balanced", spec("logistic", &balanced), 1e-5),
    ];
    for (table, case) in model_cases() {
        for (name, spec, tolerance) in &models {
            let context = Context::default();
            let fitted = table.fit(Estimator::new(spec).unwrap(), &context).unwrap();
            let scores = fitted.predict(table.test_rows(), &context).unwrap().scores;
            assert_close(
                name,
                scores.values().view(),
                &matrix(&case["expected"][name]),
                *tolerance,
            );
            assert!(fitted.converged(), "{name}");
        }
    }
}

#[test]
fn a_solver_stopped_at_its_cap_says_so() {
    for family in ["logistic", "perceptron"] {
        let spec = spec(family, &[("max_iter", Fixed(Value::Int(2)))]);
        let fitted = Table::boxes(40, 2).fit(Estimator::new(&spec).unwrap(), &Context::default());
        assert!(!fitted.unwrap().converged(), "{family}");
    }
}

#[test]
fn a_grid_on_folds_in_time_order_picks_the_same_winner() {
    let values = [1.0, 1e-2, 1e-3, 1e-9].map(Value::Float);
    let mut spec = spec("nb", &[("var_smoothing", Choice(values.into()))]);
    (spec.search.method, spec.search.folds) = (Method::Grid, 3);
    for (table, case) in model_cases() {
        let (examples, context) =
            (Examples { ordered: true, ..table.examples() }, Context::default());
        let estimator = Estimator::new(&spec).unwrap();
        let fitted = estimator.fit(&examples, &table.training_rows(), Seed(0), &context).unwrap();
        let scores = fitted.predict(table.test_rows(), &context).unwrap().scores;
        assert_close("grid", scores.values().view(), &matrix(&case["expected"]["nb_grid"]), 1e-12);
    }
}

#[test]
fn online_models_answer_each_row_from_all_those_before_it() {
    for (table, case) in model_cases() {
        let stream = |name| {
            let spec = spec(name, &[]);
            let streamed =
                Estimator::new(&spec).unwrap().prequential(&table.examples(), &Context::default());
            streamed.unwrap().prediction.scores.values().clone()
        };
        let after_sixty = matrix(&case["expected"]["nb"]).slice_move(s![..1, ..]);
        assert_close("nb", stream("nb").slice(s![60..61, ..]), &after_sixty, 1e-12);
        let last = matrix(&Json::Array(vec![case["last_decision"].clone()]));
        let planes = table.classes - last.ncols();
        assert_close("perceptron", stream("perceptron").slice(s![69.., planes..]), &last, 1e-8);
    }
}

#[test]
fn imputation_encoding_and_scaling_match() {
    let case = fixture("preprocessing");
    let x = matrix(&case["x"]);
    for (name, kind, step) in [
        ("scaled", StepKind::Scale, "standard"),
        ("unscaled", StepKind::Scale, "none"),
        ("robust", StepKind::Scale, "robust"),
        ("median", StepKind::Impute, "median"),
    ] {
        let file = Preprocessing { categories: vec![None, None, None, Some(4)], scale: true };
        let table =
            Table { x: x.clone(), y: (0..26).map(|row| row % 2).collect(), classes: 2, trains: 20 };
        let examples = Examples { preprocessing: Some(&file), ..table.examples() };
        let features = Seen::of(&[(kind, step)], &examples, Extras::default(), 20).test;
        assert_close(name, features.view(), &matrix(&case[name]), 1e-12);
    }
}

#[test]
fn only_the_32_most_frequent_categories_get_a_feature() {
    // Category 39 comes last, but twice.
    let x = Array2::from_shape_fn((41, 1), |(row, _)| row.min(39) as f64);
    let features =
        Preprocessing { categories: vec![Some(40)], scale: true }.describe(x.view()).unwrap();
    assert_eq!((features.ncols(), features[[40, 0]], features[[30, 31]]), (32, 1.0, 1.0));
    assert_eq!(features.row(31).sum(), 0.0);
}
