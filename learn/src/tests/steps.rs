//! Steps as a model chooses them: fixed or searched, on a file or on generated rows.

use super::{Table, spec};
use crate::{Context, Estimator, Examples, FittedPipeline, Method, Model, PipelineSpec, Seed};
use crate::{Preprocessing, Setting, StepKind, Value, steps};

/// A useless column drowns the telling one, unless they are scaled.
fn lopsided() -> Table {
    let mut table = Table::boxes(200, 2);
    table.x.column_mut(1).mapv_inplace(|value| value * 1e4);
    table
}

fn fit(spec: &PipelineSpec, table: &Table, file: Option<&Preprocessing>) -> FittedPipeline {
    let (spec, rows) = (spec.clone().checked().unwrap(), table.training_rows());
    let examples = Examples { preprocessing: file, ..table.examples() };
    Estimator::new(&spec).unwrap().fit(&examples, &rows, Seed(0), &Context::default()).unwrap()
}

#[test]
fn naming_a_default_step_changes_nothing_and_generated_rows_can_be_scaled_like_a_file() {
    let table = lopsided();
    let file = Preprocessing { categories: vec![None; 3], scale: true };
    let result = |scale: Option<&str>, file| {
        let knn = scale.into_iter().fold(spec("knn", &[]), |knn, s| knn.step(StepKind::Scale, s));
        let fitted = fit(&knn, &table, file);
        (fitted.predict(table.test_rows(), &Context::default()).unwrap(), fitted.params)
    };
    let (raw, scaled) = (result(None, None), result(None, Some(&file)));
    assert_ne!(raw.0, scaled.0);
    assert_eq!(result(Some("none"), None), raw);
    assert_eq!(result(Some("standard"), Some(&file)), scaled);
    assert_eq!(result(Some("none"), Some(&file)).0, raw.0);

    let (prediction, params) = result(Some("standard"), None);
    assert_eq!((prediction, params.get("steps.scale")), (scaled.0, &Value::text("standard")));
}

#[test]
fn a_search_over_steps_refits_with_the_winner() {
    let table = lopsided();
    let choice = Setting::Choice(vec!["none".into(), "standard".into()]);
    let mut searched = spec("knn", &[]).step(StepKind::Scale, choice);
    searched.search.method = Method::Grid;
    let [searched, scaled] = [searched, spec("knn", &[]).step(StepKind::Scale, "standard")]
        .map(|spec| fit(&spec, &table, None));
    assert_eq!(searched.params, scaled.params);
    let predict = |fitted: FittedPipeline| fitted.predict(table.test_rows(), &Context::default());
    assert_eq!(predict(searched), predict(scaled));
}

#[test]
fn no_step_reads_a_test_row() {
    let mut table = Table::boxes(80, 2);
    table.x.column_mut(2).mapv_inplace(|value| (value + 2.0).floor());
    table.x.iter_mut().step_by(7).for_each(|value| *value = f64::NAN);
    let mut changed = table.clone();
    changed.x.slice_mut(ndarray::s![table.trains.., ..]).fill(4.0);
    let file = Preprocessing { categories: vec![None, None, Some(5)], scale: true };
    for step in steps().iter().filter(|step| step.needs.is_none()) {
        let spec = spec("logistic", &[]).step(step.kind(), step.name);
        let probe =
            |seen| fit(&spec, seen, Some(&file)).predict(table.x.view(), &Context::default());
        assert_eq!(probe(&table).unwrap(), probe(&changed).unwrap(), "{}", step.name);
    }
}

#[test]
fn an_unknown_step_is_refused_with_those_that_exist() {
    let error = spec("knn", &[]).step(StepKind::Scale, "minmax").checked().unwrap_err();
    assert_eq!(error.param, "steps.scale");
    assert!(error.message.contains(r#""standard" or "robust", not "minmax""#), "{error}");
}
