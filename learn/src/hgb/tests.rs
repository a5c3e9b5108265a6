//! What the conformance suite's small, plain tables cannot show.

use std::collections::{BTreeMap, HashSet};

use ndarray::{Array2, s};
use serde::Deserialize;

use super::stopping;
use crate::simd::testing::on_every_instruction_set;
use crate::{Context, Estimator, Measure, Metadata, PipelineSpec, Prediction, Seed};
use crate::{Setting, Training, Value};

/// Rows of which the first `trains` train and the rest test.
#[derive(Default)]
struct Table {
    x: Array2<f64>,
    y: Vec<u32>,
    trains: usize,
    categories: Vec<Option<usize>>,
    groups: Option<Vec<u32>>,
    ordered: bool,
    weights: Option<Vec<f64>>,
}

impl Table {
    /// Half the rows train. `row` gives a row's features and label, from its number and a source
    /// of uniform numbers.
    fn new(rows: usize, row: impl Fn(usize, &mut dyn FnMut() -> f64) -> (Vec<f64>, u32)) -> Self {
        let mut rng = Seed(7).rng();
        let (x, y): (Vec<_>, _) = (0..rows).map(|at| row(at, &mut || rng.unit())).unzip();
        let x = Array2::from_shape_vec((rows, x[0].len()), x.concat()).unwrap();
        Self { x, y, trains: rows / 2, ..Self::default() }
    }

    fn predict_in(&self, settings: &[(&str, Value)], context: &Context) -> Prediction {
        let mut spec = PipelineSpec::builtin("hgb").unwrap();
        for (name, value) in settings {
            spec.settings.insert((*name).to_owned(), Setting::Fixed(value.clone()));
        }
        let learner = Estimator::new(&spec).unwrap().learner(&spec.base_params()).unwrap();
        let (x, y) = (self.x.slice(s![..self.trains, ..]), &self.y[..self.trains]);
        let training = Training { x, y, classes: *y.iter().max().unwrap() as usize + 1 };
        let metadata = Metadata {
            categories: &self.categories,
            groups: self.groups.as_ref().map(|groups| &groups[..self.trains]),
            ordered: self.ordered,
            weights: self.weights.as_deref(),
            ..Metadata::default()
        };
        let model = learner.fit_with(training, metadata, Seed(3), context).unwrap();
        model.predict(self.x.slice(s![self.trains.., ..]), context).unwrap()
    }

    fn predict(&self, settings: &[(&str, Value)]) -> Prediction {
        self.predict_in(settings, &Context::default())
    }

    fn measure(&self, measure: Measure, settings: &[(&str, Value)]) -> f64 {
        measure.of(&self.predict(settings), &self.y[self.trains..]).unwrap()
    }
}

fn stages(count: i64) -> [(&'static str, Value); 2] {
    [("n_estimators", Value::Int(count)), ("early_stopping", Value::Bool(false))]
}

#[test]
fn without_sampling_the_probabilities_are_scikit_learns() {
    /// `tests/fixtures/hgb.py` writes it.
    #[derive(Deserialize)]
    struct Fixture {
        tables: BTreeMap<String, Rows>,
        cases: Vec<Case>,
    }
    #[derive(Deserialize)]
    struct Rows {
        x: Vec<Vec<Option<f64>>>,
        y: Vec<u32>,
        categories: Vec<Option<usize>>,
        weights: Option<Vec<f64>>,
    }
    #[derive(Deserialize)]
    struct Case {
        table: String,
        params: BTreeMap<String, Value>,
        probabilities: Vec<Vec<f64>>,
    }

    let fixture: Fixture =
        serde_json::from_str(include_str!("../../tests/fixtures/hgb.json")).unwrap();
    for Case { table: name, params, probabilities } in &fixture.cases {
        let Rows { x, y, categories, weights } = &fixture.tables[name];
        let cell = |(row, column): (usize, usize)| x[row][column].unwrap_or(f64::NAN);
        let table = Table {
            x: Array2::from_shape_fn((x.len(), x[0].len()), cell),
            y: y.clone(),
            trains: y.len(),
            categories: categories.clone(),
            weights: weights.clone(),
            ..Table::default()
        };
        let mut settings = vec![
            ("subsample", Value::Float(1.0)),
            ("max_features", Value::text("all")),
            ("samples_per_cut", Value::None),
        ];
        settings.extend(params.iter().map(|(name, value)| (name.as_str(), value.clone())));
        let ours = table.predict(&settings).scores;
        let errors = ours.values().iter().zip(probabilities.concat()).map(|(a, b)| (a - b).abs());
        let error = errors.fold(0.0, f64::max);
        assert!(error < 1e-5, "{name} {params:?}: {error}");
    }
}

/// Numbers with gaps, mostly-zero counts, and categories of few and of many values.
fn mixed(rows: usize, counts: usize) -> Table {
    let mut table = Table::new(rows, |_, unit| {
        let (number, few, many) = (unit(), (unit() * 6.0).floor(), (unit() * 90.0).floor());
        let label = (number + few % 2.0 + many % 2.0 + unit()) as u32 % 3;
        let mut x = vec![if unit() < 0.1 { f64::NAN } else { number }, few, many];
        x.extend((0..counts).map(|_| (unit() * 40.0 - 36.0).floor().max(0.0)));
        (x, label)
    });
    table.categories = [vec![None, Some(6), Some(90)], vec![None; counts]].concat();
    table
}

#[test]
fn large_mixed_tables_give_the_same_bits_everywhere() {
    // Its histograms are shared among threads, and too large for every leaf to keep its own.
    let table = mixed(6000, 400);
    let settings = [("n_estimators", Value::Int(3))];
    let alone = on_every_instruction_set(|| table.predict(&settings));
    assert_eq!(table.predict_in(&settings, &Context::with_idle_threads(3)), alone);
}

#[test]
fn threads_that_share_a_tree_grow_the_same_tree() {
    // Its rows fill more than one tally, and its trees have forks that are not swept.
    let mut table = mixed(24_000, 3);
    table.y.iter_mut().for_each(|label| *label %= 2);
    let settings = [&stages(3)[..], &[("max_leaf_nodes", Value::Int(300))]].concat();
    let alone = table.predict(&settings);
    for helpers in [1, 5] {
        assert_eq!(table.predict_in(&settings, &Context::with_idle_threads(helpers)), alone);
    }
}

#[test]
fn results_do_not_change_without_the_numerics_version() {
    let scores = mixed(600, 20).predict(&[]).scores;
    let digest = scores.values().iter().fold(Seed(0), |seed, p| Seed(seed.0 ^ p.to_bits()).nth(0));
    assert_eq!(digest, Seed(13_104_779_729_522_507_687));
}

#[test]
fn a_weight_of_two_is_a_row_twice() {
    let once = mixed(400, 0);
    let once = Table { categories: Vec::new(), x: (&once.x * 10.0).round(), ..once };
    let weights = (0..200).map(|row| if row < 50 { 2.0 } else { 1.0 }).collect();
    let rows: Vec<_> = (0..50).chain(0..400).collect();
    let twice = Table {
        x: crate::select_rows(once.x.view(), &rows),
        y: rows.iter().map(|&row| once.y[row]).collect(),
        trains: 250,
        ..Table::default()
    };
    let exact = [
        ("subsample", Value::Float(1.0)),
        ("samples_per_cut", Value::None),
        ("max_bins", Value::Int(255)),
        ("max_leaf_nodes", Value::Int(3)),
        ("min_samples_leaf", Value::Int(1)),
    ];
    let settings = [&stages(5)[..], &exact].concat();
    let weighted = Table { weights: Some(weights), ..once }.predict(&settings).scores;
    let errors = weighted.values() - twice.predict(&settings).scores.values();
    assert!(errors.iter().all(|error| error.abs() < 1e-5), "{errors}");
}

#[test]
fn extreme_weights_and_parameters_give_probabilities() {
    let wild = [
        ("learning_rate", Value::Float(1000.0)),
        ("l2_regularization", Value::Float(0.0)),
        ("max_leaf_nodes", Value::None),
    ];
    let timid = [("l2_regularization", Value::Float(1e300)), ("subsample", Value::Float(1e-9))];
    for weight in [1e-200, 1.0, 1e200] {
        let weights = (0..100).map(|row| if row % 2 == 0 { weight } else { 1.0 }).collect();
        let table = Table { weights: Some(weights), ..mixed(200, 1) };
        for settings in [&wild[..], &timid[..1], &timid[1..]] {
            assert_eq!(table.predict(settings).check(100, 3), Ok(()), "{weight} {settings:?}");
        }
    }
}

#[test]
fn a_rare_class_does_not_overshoot_without_l2() {
    // One row in 50 is positive, so its leaf's Newton step is 50, and a tenth of that is too long.
    let table = Table::new(2000, |row, _| (vec![f64::from(row % 50 == 0)], (row % 50 == 0).into()));
    let settings = [&stages(1)[..], &[("l2_regularization", Value::Float(0.0))]].concat();
    let positive = table.predict(&settings).scores.values()[[0, 1]];
    let step = (49.0 * positive / (1.0 - positive)).ln();
    assert!((step - 2.0).abs() < 1e-5, "{step}");
}

#[test]
fn on_noise_early_stopping_stays_near_the_prior() {
    let table = Table::new(600, |_, unit| (vec![unit(), unit()], u32::from(unit() < 0.5)));
    assert!(table.measure(Measure::LOG_LOSS, &[]) < 0.71);
    assert!(table.measure(Measure::LOG_LOSS, &stages(200)) > 0.8);
}

#[test]
fn early_stopping_is_not_fooled_by_rows_of_one_group() {
    // A group's rows are copies, and its label is noise.
    let mut table = Table::new(1200, |row, _| {
        let mut rng = Seed(row as u64 / 6).rng();
        (vec![rng.unit(), rng.unit(), rng.unit()], u32::from(rng.unit() < 0.5))
    });
    assert!(table.measure(Measure::LOG_LOSS, &[]) > 1.0);
    table.groups = Some((0..1200).map(|row| row / 6).collect());
    assert!(table.measure(Measure::LOG_LOSS, &[]) < 0.75);
}

#[test]
fn in_time_order_the_latest_rows_validate_and_then_train() {
    let y: Vec<_> = (0..100).map(|row| row % 2).collect();
    let folds = stopping::folds(&y, Metadata { ordered: true, ..Metadata::default() }, Seed(0));
    assert_eq!(
        folds.into_iter().map(|fold| fold.test).collect::<Vec<_>>(),
        [Vec::from_iter(80..100)]
    );

    // The label follows the first feature, except where the second is 1, which starts late.
    let table = Table::new(1000, |row, unit| {
        let (first, second) = (unit(), row >= 400 && row % 4 == 0);
        (vec![first, f64::from(second)], u32::from(second || first < 0.3))
    });
    assert!(Table { ordered: true, ..table }.measure(Measure::ROC_AUC, &[]) > 0.98);
}

#[test]
fn small_tables_validate_on_every_row_and_large_ones_on_a_tenth() {
    for (rows, count, validating) in [(300, 5, 300), (3000, 2, 1200), (20_000, 1, 2000)] {
        let y: Vec<_> = (0..rows).map(|row| row % 3).collect();
        let folds = stopping::folds(&y, Metadata::default(), Seed(0));
        let distinct: HashSet<_> = folds.iter().flat_map(|fold| &fold.test).collect();
        assert_eq!((folds.len(), distinct.len()), (count, validating));
    }
}

#[test]
fn many_categories_are_learnt_and_rare_ones_are_not_memorised() {
    // The first column has 400 values that matter. The second is all but an identifier.
    let mut table = Table::new(16_000, |_, unit| {
        let (telling, rare) = ((unit() * 400.0).floor(), (unit() * 5000.0).floor());
        let chance = if Seed(0).nth(telling as usize).0.is_multiple_of(2) { 0.9 } else { 0.1 };
        (vec![telling, rare], u32::from(unit() < chance))
    });
    table.categories = vec![Some(400), Some(5000)];
    // The best possible is 0.325, and the prior gives 0.693.
    let loss = table.measure(Measure::LOG_LOSS, &stages(50));
    assert!(loss < 0.36, "{loss}");
}
