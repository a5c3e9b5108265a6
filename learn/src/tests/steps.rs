//! Steps as a model chooses them: fixed or searched, on a file or on generated rows.

use super::saving::assert_survives_saving;
use super::{Table, spec};
use crate::simd::testing::on_every_instruction_set;
use crate::{Context, Estimator, Examples, FittedPipeline, Method, Model, PipelineSpec, Seed};
use crate::{Extras, Prediction, Preprocessing, Setting, Step, StepKind, Value, families, steps};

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

/// Numbers, a category, a date and a text, all with gaps.
struct Mixed {
    table: Table,
    dates: Vec<f64>,
    texts: Vec<String>,
}

impl Mixed {
    fn new(mut table: Table) -> Self {
        table.x.column_mut(2).mapv_inplace(|value| (value + 3.5).floor());
        table.x.iter_mut().step_by(7).for_each(|value| *value = f64::NAN);
        let dates = table.x.column(0).iter().map(|value| value * 1e7).collect();
        let text = |value: &f64| if value.is_nan() { String::new() } else { format!("w{value}") };
        Self { texts: table.x.column(2).iter().map(text).collect(), dates, table }
    }

    /// Trains on its own rows, and predicts all of another's.
    fn predict(&self, step: &Step, other: &Self, ordered: bool, context: &Context) -> Prediction {
        let spec = spec("logistic", &[]).step(step.kind(), step.name);
        let file = Preprocessing { categories: vec![None, None, Some(6)], scale: true };
        let examples = Examples { preprocessing: Some(&file), ordered, ..self.table.examples() };
        let own = Extras { dates: &[&self.dates], texts: &[&self.texts], ..Extras::default() };
        let theirs = Extras { dates: &[&other.dates], texts: &[&other.texts], ..Extras::default() };
        let fitted = Estimator::new(&spec).unwrap().fit_with(
            &examples,
            own,
            &self.table.training_rows(),
            Seed(0),
            context,
        );
        let all = Vec::from_iter(0..other.dates.len());
        fitted.unwrap().predict_rows(other.table.x.view(), theirs, &all, context).unwrap()
    }
}

/// Those that any learner can follow.
fn plain_steps() -> impl Iterator<Item = &'static Step> {
    steps().iter().copied().filter(|step| step.needs.is_none())
}

#[test]
fn no_step_reads_a_test_row_or_depends_on_the_cpu_or_on_threads() {
    let mut table = Table::boxes(80, 3);
    table.y[..20].fill(0);
    let (mixed, mut changed) = (Mixed::new(table.clone()), Mixed::new(table));
    changed.table.x.slice_mut(ndarray::s![60.., ..]).fill(4.0);
    changed.table.y[60..].fill(1);
    changed.dates[60..].fill(0.0);
    changed.texts[60..].fill("w4 w1 other".to_owned());
    for step in plain_steps() {
        let alone =
            on_every_instruction_set(|| mixed.predict(step, &mixed, false, &Context::default()));
        let helped = changed.predict(step, &mixed, false, &Context::with_idle_threads(2));
        assert_eq!(alone, helped, "{}", step.name);
    }
}

#[test]
fn every_step_copes_with_classes_that_are_absent_alone_late_or_of_one_row() {
    let shapes: [fn(usize) -> u32; 4] = [
        |row| 2 * (row as u32 % 2),
        |_| 1,
        |row| u32::from(row > 27) * 2,
        |row| if row == 9 { 2 } else { row as u32 % 2 },
    ];
    for label in shapes {
        let mixed = Mixed::new(Table { y: (0..40).map(label).collect(), ..Table::boxes(40, 3) });
        for (step, ordered) in plain_steps().flat_map(|step| [(step, false), (step, true)]) {
            let prediction = mixed.predict(step, &mixed, ordered, &Context::default());
            assert_eq!(prediction.check(40, 3), Ok(()), "{}", step.name);
            let sums = prediction.scores.values().sum_axis(ndarray::Axis(1));
            assert!(sums.iter().all(|sum| (sum - 1.0).abs() < 1e-9), "{}", step.name);
            assert!(prediction.labels.iter().all(|label| mixed.table.y[..30].contains(label)));
        }
    }
}

#[test]
fn every_step_saves_and_loads_to_the_same_bits() {
    for classes in [2, 3] {
        let Mixed { table, dates, texts } = Mixed::new(Table::boxes(200, classes));
        let file = Preprocessing { categories: vec![None, None, Some(6)], scale: true };
        let examples = Examples { preprocessing: Some(&file), ..table.examples() };
        let extras = Extras { dates: &[&dates], texts: &[&texts], ..Extras::default() };
        for step in steps() {
            let family = if step.needs.is_some() { "hgb" } else { "logistic" };
            let spec = spec(family, &[]).step(step.kind(), step.name);
            assert_survives_saving(step.name, &spec, &examples, extras);
        }
    }
}

#[test]
fn a_learner_is_given_only_what_it_accepts() {
    let searched = Setting::Choice(vec!["mean".into(), "native".into()]);
    let error = spec("knn", &[]).step(StepKind::Impute, searched).checked().unwrap_err();
    assert_eq!(error.param, "steps.impute");
    assert!(error.message.starts_with("`knn` cannot take missing values"), "{error}");
    let unchecked = spec("nb", &[]).step(StepKind::Encode, "native");
    let error = Table::boxes(20, 2).predict(&unchecked).unwrap_err();
    assert!(error.to_string().starts_with("`nb` cannot take categories"), "{error}");

    for family in families() {
        let own = spec(family.name, &[]);
        let named = family.steps.iter().fold(own, |spec, step| spec.step(step.kind(), step.name));
        assert_eq!(named.checked().unwrap().changed_steps(true).count(), 0, "{}", family.name);
    }
}

#[test]
fn an_unknown_step_is_refused_with_those_that_exist() {
    let error = spec("knn", &[]).step(StepKind::Scale, "minmax").checked().unwrap_err();
    assert_eq!(error.param, "steps.scale");
    assert!(error.message.contains(r#""standard" or "robust", not "minmax""#), "{error}");
}
