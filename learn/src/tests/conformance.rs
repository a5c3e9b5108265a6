//! What must hold for every built-in model.

use std::time::Duration;

use ndarray::s;

use super::saving::assert_survives_saving;
use super::{Table, spec};
use crate::simd::testing::on_every_instruction_set;
use crate::{Cancel, Context, Error, Estimator, IdleThreads, Measure, Model, Params, PipelineSpec};
use crate::{Extras, Prediction, Scores, Seed, Setting, Training, Value, families};

/// Every built-in model with a short search, then each family's linfa engine and class weights.
fn every_spec() -> Vec<(String, PipelineSpec)> {
    let builtins = PipelineSpec::builtin_names().into_iter().map(|name| {
        let mut spec = spec(name, &[]);
        if spec.is_tuned() {
            spec.search.candidates = 3;
            // A search fits 16 times, and networks are slow.
            if spec.learner.family() == "mlp" {
                spec.settings.insert("max_iter".to_owned(), 2.into());
            }
        }
        (name.to_owned(), spec)
    });
    let options = [("engine", "linfa"), ("class_weight", "balanced")];
    let variants = families().iter().flat_map(|family| {
        let takes = |(key, _): &(&str, _)| family.params.iter().any(|param| param.name == *key);
        options.into_iter().filter(takes).map(|(key, value)| {
            let setting = Setting::Fixed(Value::text(value));
            (format!("{} ({value})", family.name), spec(family.name, &[(key, setting)]))
        })
    });
    builtins.chain(variants).map(|(name, spec)| (name, spec.checked().unwrap())).collect()
}

fn reproducible_specs() -> impl Iterator<Item = (String, PipelineSpec)> {
    every_spec().into_iter().filter(|(_, spec)| spec.is_reproducible())
}

fn assert_well_formed(name: &str, prediction: &Prediction, table: &Table) {
    assert_eq!(prediction.check(table.truth().len(), table.classes), Ok(()), "{name}");
    if let Scores::Probabilities(probabilities) = &prediction.scores {
        assert!(probabilities.iter().all(|p| (0.0..=1.0 + 1e-12).contains(p)), "{name}");
        assert!(
            probabilities.rows().into_iter().all(|row| (row.sum() - 1.0).abs() < 1e-9),
            "{name}"
        );
    }
}

/// Our own code must answer; linfa's may fail instead, with a cause.
fn assert_all_cope(table: &Table) {
    for (name, spec) in every_spec() {
        match table.predict(&spec) {
            Ok(prediction) => assert_well_formed(&name, &prediction, table),
            Err(Error::Failed(cause)) if name.contains("linfa") => assert!(!cause.is_empty()),
            Err(error) => panic!("{name}: {error}"),
        }
    }
}

#[test]
fn every_model_but_the_baseline_learns_two_classes_and_three() {
    for table in [Table::boxes(120, 2), Table::boxes(120, 3)] {
        for (name, spec) in every_spec() {
            let prediction = table.predict(&spec).unwrap();
            assert_well_formed(&name, &prediction, &table);
            let learner = Estimator::new(&spec).unwrap().learner(&spec.base_params()).unwrap();
            let gave_probabilities = matches!(prediction.scores, Scores::Probabilities(_));
            assert_eq!(learner.gives_probabilities(), gave_probabilities, "{name}");
            // Three random candidates from the study's wide ranges may all be useless.
            if spec.learner.family() != "majority" && !spec.is_tuned() {
                let kappa = Measure::KAPPA.of(&prediction, table.truth()).unwrap();
                let auc = Measure::ROC_AUC.of(&prediction, table.truth()).unwrap();
                // No plane parts the middle class from the rest, which a perceptron needs.
                let least_kappa = if spec.learner.family() == "perceptron" { 0.0 } else { 0.25 };
                assert!(kappa > least_kappa && auc > 0.65, "{name}: kappa {kappa}, AUC {auc}");
            }
        }
    }
}

#[test]
fn every_builtin_model_is_reproducible() {
    assert!(PipelineSpec::builtin_names().iter().all(|name| spec(name, &[]).is_reproducible()));
}

#[test]
fn the_bits_are_the_same_on_every_instruction_set_and_with_idle_threads() {
    for table in [Table::boxes(60, 2), Table::boxes(60, 3)] {
        for (name, spec) in reproducible_specs() {
            let alone = on_every_instruction_set(|| table.predict(&spec).unwrap());
            let context = Context::with_idle_threads(3);
            let helped = table.fit(Estimator::new(&spec).unwrap(), &context).unwrap();
            assert_eq!(helped.predict(table.test_rows(), &context).unwrap(), alone, "{name}");
        }
    }
}

#[test]
fn every_model_saves_and_loads_to_the_same_bits() {
    let absent_class = Table { classes: 4, ..Table::boxes(60, 3) };
    let one_class = Table { y: vec![1; 60], ..Table::boxes(60, 2) };
    for table in [Table::boxes(60, 2), absent_class, one_class] {
        for (name, spec) in every_spec() {
            assert_survives_saving(&name, &spec, &table.examples(), Extras::default());
        }
    }
}

#[test]
fn a_shortcut_changes_nothing() {
    let mut table = Table::boxes(80, 3);
    table.classes = 4;
    for (name, mut spec) in reproducible_specs().filter(|(_, spec)| spec.is_tuned()) {
        // With two objectives, the scores themselves are kept.
        spec.search.objectives = vec![Measure::ACCURACY, Measure::ROC_AUC];
        let context = Context::default();
        let estimator = Estimator::new(&spec).unwrap();
        let build = |params: &Params| estimator.learner(params);
        let plain = table.fit(Estimator::external(&spec, &build), &context).unwrap();
        assert_eq!(table.fit(estimator, &context).unwrap().pareto, plain.pareto, "{name}");
    }
}

#[test]
fn one_class_in_the_training_rows_is_the_answer_to_everything() {
    let mut table = Table::boxes(40, 3);
    table.y[..table.trains].fill(1);
    for (name, spec) in every_spec() {
        assert_eq!(table.predict(&spec).unwrap().labels, [1; 10], "{name}");
    }
}

#[test]
fn a_class_absent_from_training_is_never_predicted_and_shifts_no_other() {
    let two = Table::boxes(60, 2);
    let gapped =
        Table { y: two.y.iter().map(|label| 2 * label).collect(), classes: 3, ..two.clone() };
    for (name, spec) in reproducible_specs() {
        let (two, gapped) = (two.predict(&spec).unwrap(), gapped.predict(&spec).unwrap());
        assert!(two.labels.iter().map(|label| 2 * label).eq(gapped.labels), "{name}");
        assert_eq!(gapped.scores.values().slice(s![.., ..;2]), two.scores.values(), "{name}");
    }
}

#[test]
fn constant_features_give_an_answer() {
    let mut table = Table::boxes(40, 2);
    table.x.column_mut(1).fill(7.0);
    assert_all_cope(&table);
    table.x.fill(7.0);
    assert_all_cope(&table);
}

#[test]
fn on_constant_features_nb_gives_the_priors() {
    let mut table = Table::boxes(40, 2);
    table.x.fill(0.1);
    table.y[..10].fill(1);
    let scores = table.predict(&spec("nb", &[])).unwrap().scores;
    assert!(scores.values().column(1).iter().all(|p| (p - 2.0 / 3.0).abs() < 1e-12));
}

#[test]
fn duplicate_rows_with_different_labels_give_an_answer() {
    let mut table = Table::boxes(40, 2);
    table.x = ndarray::Array2::from_shape_fn((40, 3), |(row, column)| table.x[[row % 3, column]]);
    assert_all_cope(&table);
}

#[test]
fn a_class_of_one_row_gives_an_answer() {
    let mut table = Table::boxes(40, 2);
    table.y[2..].fill(0);
    assert_all_cope(&table);
}

#[test]
fn values_near_1e12_give_an_answer() {
    let table = Table::boxes(24, 2);
    assert_all_cope(&Table { x: &table.x * 1e12, ..table.clone() });
    assert_all_cope(&Table { x: &table.x + 1e12, ..table });
}

#[test]
fn fewer_rows_than_neighbours_or_folds_give_an_answer_or_a_cause() {
    let table = Table::boxes(4, 2);
    for (name, spec) in every_spec() {
        match table.predict(&spec) {
            Ok(prediction) => assert_well_formed(&name, &prediction, &table),
            Err(error) => assert!(error.to_string().contains(" rows"), "{name}: {error}"),
        }
    }
}

#[test]
fn every_fit_notices_a_cancellation_and_a_deadline() {
    let table = Table::boxes(60, 2);
    let training = Training { x: table.x.view(), y: &table.y, classes: 2 };
    let cancel = Cancel::default();
    cancel.cancel();
    let cancelled = Context::new(cancel, None, IdleThreads::default());
    let late = Context::new(Cancel::default(), Some(Duration::ZERO), IdleThreads::default());
    // The baseline has no steps to stop between.
    for (name, spec) in every_spec().into_iter().filter(|(name, _)| name != "majority") {
        let learner = Estimator::new(&spec).unwrap().learner(&spec.base_params()).unwrap();
        for (context, error) in [(&cancelled, Error::Cancelled), (&late, Error::TimedOut)] {
            let model = learner.fit(training, Seed(0), context);
            let answer = model.and_then(|model| model.predict(table.test_rows(), context));
            assert_eq!(answer, Err(error), "{name}");
        }
    }
}
