//! Each family's shortcut in tuning gives the bits of separate fits.

use ndarray::Array2;

use super::{Table, spec};
use crate::examples::pick;
use crate::simd::testing::on_every_instruction_set;
use crate::tuning::{Fold, Outcome};
use crate::{Context, Estimator, Extras, Measure, Metadata, Method, Params, Preprocessing};
use crate::{Seed, Setting, Split, StepKind, Training, Value, select_rows};

/// Tries every combination of the `lists` on three folds, both ways.
fn assert_same_predictions(
    name: &str,
    lists: &[(&str, Vec<Value>)],
    shape: [usize; 3],
    scale: f64,
) {
    let ([rows, columns, classes], mut rng) = (shape, Seed(1).rng());
    let y: Vec<_> = (0..rows).map(|_| rng.below(classes) as u32).collect();
    let x = Array2::from_shape_fn((rows, columns), |(row, column)| {
        scale * (f64::from(y[row] as usize == column) + rng.unit() - rng.unit())
    });
    let weights: Vec<_> = (0..rows).map(|_| 0.5 + rng.unit()).collect();
    let parts = [0, 1, 2].map(|fold| {
        let (test, train): (Vec<_>, Vec<_>) = (0..rows).partition(|row| row % 3 == fold);
        let tables = [&train, &test].map(|side| select_rows(x.view(), side));
        (tables, pick(&y, &train), pick(&weights, &train), Split { train, test })
    });
    let folds = [0, 1, 2].map(|k| {
        let ([train, test], y, weights, split) = &parts[k];
        Fold {
            training: Training { x: train.view(), y, classes },
            metadata: Metadata { weights: (k == 1).then_some(&weights[..]), ..Metadata::default() },
            test: test.view(),
            seed: Seed(k as u64),
            origin: Some((x.view(), split)),
        }
    });

    let spec = spec(name, &[]);
    let mut candidates = vec![spec.base_params()];
    let weightings = ("class_weight", vec![Value::None, Value::text("balanced")]);
    for (key, values) in lists.iter().chain([&weightings]) {
        let with = |params: &Params, value: &Value| {
            let mut params = params.clone();
            params.0.insert((*key).to_owned(), value.clone());
            params
        };
        let vary = |params| values.iter().map(move |value| with(params, value));
        candidates = candidates.iter().flat_map(vary).collect();
    }
    let (family, context) = (spec.registered_family().unwrap(), &Context::default());
    let plain = |params| -> Outcome {
        let learner = (family.build)(params).unwrap();
        folds.iter().map(|fold| fold.fit_and_predict(&*learner, context)).collect()
    };
    let plain: Vec<_> = candidates.iter().map(plain).collect();
    assert!(plain.iter().any(Result::is_ok), "{name}");
    let together = on_every_instruction_set(|| {
        family.shortcut.unwrap()(&folds, &Vec::from_iter(&candidates), context).unwrap()
    });
    assert!(together == plain, "{name} on {shape:?}");
}

fn numbers<const N: usize>(key: &str, numbers: [f64; N]) -> (&str, Vec<Value>) {
    (key, numbers.map(Value::Float).to_vec())
}

#[test]
fn gaussian_machines_share_distances_or_the_whole_kernel_matrix() {
    let mut lists = [numbers("gamma", [1e-9, 0.01, 1.0, 1e3]), numbers("C", [0.1, 10.0])];
    for shape in [[420, 2, 2], [330, 7, 3]] {
        assert_same_predictions("svm_rbf", &lists, shape, 1.0);
    }
    lists[0].1 = vec![Value::text("scale")];
    assert_same_predictions("svm_rbf", &lists, [300, 7, 2], 1.0);
}

#[test]
fn polynomial_machines_share_products_whichever_solver_ends_up_with_them() {
    let degrees = ("degree", [1, 2, 5].map(Value::Int).to_vec());
    let lists = [numbers("gamma", [1e-12, 1e-3, 1e40]), degrees, numbers("max_iter", [300.0])];
    assert_same_predictions("svm_poly", &lists, [90, 9, 3], 1.0);
    assert_same_predictions("svm_linear", &[numbers("C", [1e-9, 1.0])], [150, 34, 2], 1e3);
}

#[test]
fn normal_models_share_the_moments_of_classes() {
    let shrinkage = ("shrinkage", vec![Value::None, Value::text("auto"), Value::Float(0.3)]);
    let lists = [shrinkage, numbers("reg_param", [0.0, 0.5])];
    assert_same_predictions("lda", &lists[..1], [120, 20, 4], 1.0);
    assert_same_predictions("qda", &lists, [120, 20, 4], 1.0);
    assert_same_predictions("nb", &[numbers("var_smoothing", [0.0, 0.5])], [220, 3, 3], 1.0);
}

#[test]
fn a_search_is_the_same_with_steps_weights_and_a_class_that_a_fold_lacks() {
    let mut table = Table::boxes(80, 2);
    (table.y[7], table.classes, table.x[[5, 1]]) = (2, 3, f64::NAN);
    let preprocessing = Preprocessing { categories: vec![None; 3], scale: true };
    let examples = crate::Examples { preprocessing: Some(&preprocessing), ..table.examples() };
    let weights: Vec<_> = (0..80).map(|row| f64::from(1 + row % 3)).collect();
    let extras = Extras { weights: Some(&weights), ..Extras::default() };
    for name in ["nb_tuned", "svm_rbf_tuned", "gbdt_tuned", "hgb_tuned", "qda_tuned"] {
        let over = Setting::Fixed(Value::text("over"));
        let mut spec = spec(name, &[]).step(StepKind::Resample, over);
        (spec.search.method, spec.search.candidates) = (Method::Random, 3);
        // With two objectives, the scores themselves are kept.
        spec.search.objectives = vec![Measure::ACCURACY, Measure::ROC_AUC];
        let ours = Estimator::new(&spec).unwrap();
        let build = |params: &Params| ours.learner(params);
        let pareto = |estimator: Estimator| {
            let (rows, context) = (table.training_rows(), Context::default());
            estimator.fit_with(&examples, extras, &rows, Seed(2), &context).unwrap().pareto
        };
        assert_eq!(pareto(ours), pareto(Estimator::external(&spec, &build)), "{name}");
    }
}
