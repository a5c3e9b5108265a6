//! Row weights: in fitting, in tuning and in measures.

use ndarray::s;

use super::fixture::{assert_close, cases, matrix, parse, steps_fixture};
use super::{Table, spec};
use crate::{Context, Estimator, Extras, FittedPipeline, MeanCurves, Measure, Method, Threshold};
use crate::{MeasureValues, Model, PipelineSpec, Prediction, Result, Seed, Setting, Value};
use crate::{families, select_rows, weighted_confusion};

fn fit(spec: &PipelineSpec, table: &Table, weights: &[f64]) -> Result<FittedPipeline> {
    let extras = Extras { weights: Some(weights), ..Extras::default() };
    let (examples, rows) = (table.examples(), table.training_rows());
    Estimator::new(spec)?.fit_with(&examples, extras, &rows, Seed(2), &Context::default())
}

fn predict(spec: &PipelineSpec, table: &Table, weights: &[f64]) -> Result<Prediction> {
    fit(spec, table, weights)?.predict(table.test_rows(), &Context::default())
}

#[test]
fn weighted_models_and_measures_match() {
    for (table, case) in cases(&steps_fixture("weights"), 60) {
        let weights: Vec<f64> = parse(&case["weights"]);
        for (spec, tolerance) in [
            (spec("majority", &[]), 1e-12),
            (spec("nb", &[]), 1e-8),
            (spec("logistic", &[]), 1e-5),
            (spec("svm_linear", &[]), 1e-4),
            (spec("svm_rbf", &[("tol", 1e-8.into())]), 1e-5),
        ] {
            let name = spec.learner.family();
            let (ours, theirs) =
                (predict(&spec, &table, &weights).unwrap().scores, matrix(&case["scores"][name]));
            let ours = ours.values().slice(s![.., table.classes - theirs.ncols()..]);
            assert_close(name, ours, &theirs, tolerance);
        }
        let prediction = Prediction::most_probable(matrix(&case["probabilities"]));
        for (name, theirs) in case["measures"].as_object().unwrap() {
            let measure = Measure::from_name(name).unwrap();
            let ours = measure.of_weighted(&prediction, table.truth(), Some(&weights[60..]));
            assert!(
                (ours.unwrap() - parse::<f64>(theirs)).abs() < 1e-12,
                "{name}: {ours:?} against {theirs}"
            );
        }
    }
}

#[test]
fn in_every_measure_and_curve_a_whole_weight_is_that_many_rows() {
    let table = Table::boxes(120, 3);
    let (prediction, truth) = (table.predict(&spec("nb", &[])).unwrap(), table.truth());
    let weights: Vec<_> = (0..30).map(|row| f64::from(row % 4)).collect();
    let rows: Vec<_> = (0..30).flat_map(|row| std::iter::repeat_n(row, row % 4)).collect();
    let repeated = Prediction::most_probable(select_rows(prediction.scores.values().view(), &rows));
    let repeated_truth: Vec<_> = rows.iter().map(|&row| truth[row]).collect();
    let cells = weighted_confusion(truth, &prediction.labels, 3, Some(&weights));
    let values = MeasureValues::of_weighted_scores(&prediction, truth, Some(&weights))
        .with_weighted_counts(&cells);
    for measure in Measure::all().filter(|it| ![Measure::REGRET, Measure::COST].contains(it)) {
        let plain = measure.of(&repeated, &repeated_truth).unwrap();
        assert!((values[measure].unwrap() - plain).abs() < 1e-12, "{measure:?}");
        assert_eq!(measure.of_weighted(&prediction, truth, Some(&[0.0; 30])), None);
    }
    // Curves owe nothing to the weights' unit.
    let small: Vec<_> = weights.iter().map(|weight| weight / 1024.0).collect();
    let (mut weighted, mut plain) = (MeanCurves::new(20), MeanCurves::new(20));
    weighted.add_weighted(&prediction.scores, truth, Some(&small));
    plain.add(&repeated.scores, &repeated_truth);
    assert_eq!(
        (weighted.roc(), weighted.precision_recall()),
        (plain.roc(), plain.precision_recall())
    );
}

#[test]
fn every_family_follows_the_heavy_rows_or_says_that_it_cannot() {
    // Two rows in three have the wrong label, and count for little.
    let mut table = Table::boxes(400, 2);
    let is_wrong = |row: usize| row < 300 && !row.is_multiple_of(3);
    let weights: Vec<_> = (0..400).map(|row| if is_wrong(row) { 0.02 } else { 1.0 }).collect();
    (0..400).filter(|&row| is_wrong(row)).for_each(|row| table.y[row] ^= 1);
    for family in families().iter().filter(|family| family.name != "majority") {
        // A tree that is grown in full fits every row, however light.
        let is_tree = family.params.iter().any(|param| param.name == "max_depth");
        let depth = [("max_depth", Setting::from(2))];
        let spec = spec(family.name, if is_tree { &depth } else { &[] });
        match (spec.check_weights(), predict(&spec, &table, &weights)) {
            (Ok(()), prediction) => {
                let auc = Measure::ROC_AUC.of(&prediction.unwrap(), table.truth()).unwrap();
                assert!(auc > 0.75, "{}: {auc}", family.name);
            }
            (Err(error), prediction) => {
                assert!(
                    error.message.starts_with(&format!("`{}` cannot use row weights", family.name))
                );
                assert_eq!(prediction, Err(error.into()));
            }
        }
    }
    assert!(spec("knn", &[]).check_weights().is_err());
    let linfa = spec("logistic", &[("engine", "linfa".into())]).check_weights();
    assert!(linfa.unwrap_err().message.contains("with that `engine`"));
}

#[test]
fn weights_decide_a_search_and_a_cut_point() {
    // With no signal, accuracy favours whatever names the heavier class.
    let mut table = Table::boxes(200, 2);
    table.x.fill(0.0);
    table.y = (0..200).map(|row| u32::from(row % 4 == 0)).collect();
    let weights: Vec<_> = table.y.iter().map(|&label| [1.0, 9.0][label as usize]).collect();
    let mut nb =
        spec("nb", &[("class_weight", Setting::Choice(vec!["balanced".into(), Value::None]))]);
    nb.search.method = Method::Grid;
    assert_eq!(fit(&nb, &table, &weights).unwrap().params.get("class_weight"), &Value::None);

    let table = Table::boxes(400, 2);
    let mut nb = spec("nb", &[("class_weight", "balanced".into())]);
    nb.cut_point = Some(Threshold::F1);
    let [light, heavy] = [0.02, 50.0].map(|positive| {
        let weights: Vec<_> =
            table.y.iter().map(|&label| [1.0, positive][label as usize]).collect();
        fit(&nb, &table, &weights).unwrap().params.get("cut_point").as_f64().unwrap()
    });
    assert!(heavy < 0.3 && light > 0.7, "{heavy} and {light}");
}

#[test]
fn a_row_of_weight_0_is_not_read_and_a_bad_weight_is_named() {
    let (mut table, nb) = (Table::boxes(40, 2), spec("nb", &[]));
    let mut weights = [1.0; 40];
    weights[3] = 0.0;
    let before = predict(&nb, &table, &weights).unwrap();
    table.x[[3, 0]] = f64::INFINITY;
    assert_eq!(predict(&nb, &table, &weights), Ok(before));

    let error = |weights: &[f64]| predict(&nb, &table, weights).unwrap_err().to_string();
    for bad in [-1.0, f64::NAN, f64::INFINITY] {
        weights[4] = bad;
        assert!(error(&weights).starts_with(&format!("row 5 has the weight {bad:?}")));
    }
    assert_eq!(error(&[0.0; 40]), "every training row has the weight 0");
    assert!(error(&[1.0; 39]).contains("has 39 rows, and the table has 40"));
}
