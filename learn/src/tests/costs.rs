//! Costs, the rules that they call for, and tables of class weights.

use ndarray::{Array2, array};

use crate::{ClassWeights, Context, CostTable, Costs, DecisionRule, Estimator, Examples, Extras};
use crate::{FittedPipeline, Measure, Model, PipelineSpec, Prediction, Scores, Seed, Setting};
use crate::{Threshold, Value, families};

/// Rows of one feature whose class is drawn with the probabilities that are given beside it.
fn drawn(rows: usize, classes: usize, seed: u64) -> (Array2<f64>, Vec<u32>, Array2<f64>) {
    let mut rng = Seed(seed).rng();
    let mut unit = || rng.below(1 << 20) as f64 / f64::from(1 << 20);
    let x = Array2::from_shape_fn((rows, 1), |_| 6.0 * unit() - 3.0);
    let logs =
        Array2::from_shape_fn((rows, classes), |(row, class)| class as f64 * (x[[row, 0]] - 1.0));
    let truth = Prediction::softmax(logs).scores.values().clone();
    let draw = |shares: ndarray::ArrayView1<f64>| {
        let mut left = unit();
        let is_drawn = |share: &f64| {
            left -= share;
            left < 0.0
        };
        shares.iter().position(is_drawn).unwrap_or(0) as u32
    };
    let y = truth.rows().into_iter().map(draw).collect();
    (x, y, truth)
}

fn fit(spec: &PipelineSpec, x: &Array2<f64>, y: &[u32], extras: Extras) -> FittedPipeline {
    let (classes, groups, preprocessing) = (*y.iter().max().unwrap() as usize + 1, None, None);
    let examples = Examples { x: x.view(), y, classes, groups, ordered: false, preprocessing };
    let (rows, context) = (Vec::from_iter(0..y.len()), Context::default());
    Estimator::new(spec).unwrap().fit_with(&examples, extras, &rows, Seed(0), &context).unwrap()
}

#[test]
fn a_table_fills_in_one_for_a_mistake_and_nothing_for_a_hit() {
    let table = CostTable::new().wrong("b", 10.0).mistaken("c", "a", 4.0).mistaken("c", "c", 0.5);
    let costs = table.for_classes(&["a", "b", "c"].map(String::from));
    let expected = [[0.0, 1.0, 1.0], [10.0, 0.0, 10.0], [4.0, 1.0, 0.5]];
    assert_eq!(costs, Costs::from_fn(3, |truth, predicted| expected[truth][predicted]));
    assert_eq!(costs.per_row_of_counts(&[1, 1, 0, 1, 0, 0, 1, 0, 4]), Some(17.0 / 8.0));
}

#[test]
fn no_threshold_costs_less_than_the_fitted_one() {
    for seed in 0..30 {
        let (_, y, probabilities) = drawn(40, 2, seed);
        let prediction =
            Prediction::most_probable(probabilities.mapv(|p| (p * 20.0).round() / 20.0));
        let weights: Vec<_> = (0..40).map(|row| f64::from(row % 3)).collect();
        let miss = [0.01, 3.0, 500.0][seed as usize % 3];
        let costs = Costs::from_fn(2, |truth, named| [[0.2, 1.0], [miss, 0.0]][truth][named]);
        let cost = |rule: DecisionRule| {
            costs.per_row(&rule.apply(prediction.clone()), &y, Some(&weights)).unwrap()
        };
        let every = (-1..=20).map(|step| cost(DecisionRule::above(f64::from(step) / 20.0)));
        let fitted = DecisionRule::fit(&costs, &prediction.scores, &y, Some(&weights)).unwrap();
        assert!((cost(fitted) - every.fold(f64::MAX, f64::min)).abs() < 1e-12, "{seed}");
    }
}

#[test]
fn a_threshold_for_a_measure_is_where_it_peaks() {
    let scores = Scores::Decisions(
        array![8.0, 7.0, 6.0, 5.0, 4.0, 3.0]
            .insert_axis(ndarray::Axis(1))
            .dot(&array![[-1.0, 1.0]]),
    );
    let cut = |measure| {
        let rule = DecisionRule::fit_to_measure(measure, &scores, &[1, 1, 0, 1, 1, 0], None);
        (rule.unwrap().threshold().unwrap() * 2.0).round() / 2.0
    };
    assert_eq!([cut(Measure::BALANCED_ACCURACY), cut(Measure::F1)], [6.5, 3.5]);
}

#[test]
fn with_or_without_probabilities_a_model_comes_near_the_least_possible_cost() {
    for (name, classes) in [("logistic", 2), ("svm_linear", 2), ("nb", 3), ("svm_linear", 3)] {
        let table = CostTable::new().wrong("1", 8.0);
        let costs = table.for_classes(&Extras::default().class_names(classes));
        let ((x, y, _), (new_x, new_y, truth)) = (drawn(800, classes, 1), drawn(4000, classes, 2));
        let cost = |table| {
            let spec = PipelineSpec::builtin(name).unwrap().under_costs(table);
            let fitted = fit(&spec, &x, &y, Extras::default());
            costs.per_row(&fitted.predict(new_x.view(), &Context::default()).unwrap(), &new_y, None)
        };
        let best = DecisionRule::by_expected_cost(&costs).apply(Prediction::most_probable(truth));
        let least = costs.per_row(&best, &new_y, None).unwrap();
        let [aware, blind] = [Some(&table), None].map(|table| cost(table).unwrap() / least);
        // The votes of pairs of classes say little of how sure an SVM is.
        let near = if (name, classes) == ("svm_linear", 3) { 1.4 } else { 1.2 };
        assert!(aware < near && blind > 1.5, "{name}, {classes} classes: {aware}, {blind}");
    }
}

#[test]
fn with_costs_a_search_goes_by_cost_and_its_winner_gets_a_threshold() {
    let (x, y, _) = drawn(400, 2, 3);
    let leaves = Setting::Choice(vec![Value::Int(400), Value::Int(40)]);
    let spec = PipelineSpec::builtin("tree").unwrap().set("min_samples_leaf", leaves);
    let spec = spec.under_costs(Some(&CostTable::new().wrong("1", 5.0)));
    assert_eq!(spec.search.objectives, [Measure::COST]);
    let params = fit(&spec, &x, &y, Extras::default()).params;
    assert_eq!(params.get("min_samples_leaf"), &Value::Int(40));
    assert!(params.get("cut_point").as_f64().unwrap() < 0.4);
}

#[test]
fn a_number_is_the_threshold_itself() {
    let (x, y, _) = drawn(200, 2, 4);
    let mut spec = PipelineSpec::builtin("logistic").unwrap();
    spec.cut_point = Some(Threshold::At(0.2));
    let said =
        fit(&spec, &x, &y, Extras::default()).predict(x.view(), &Context::default()).unwrap();
    let above = said.scores.values().column(1).mapv(|p| u32::from(p > 0.2));
    assert_eq!(said.labels, above.to_vec());
    spec.cut_point = Some(Threshold::At(20.0));
    assert!(spec.checked().unwrap_err().message.contains("from 0 to 1"));
}

#[test]
fn in_every_family_a_table_weighs_the_rows_of_its_classes_though_one_is_absent() {
    let (x, mut y, _) = drawn(90, 3, 5);
    y.iter_mut().for_each(|label| *label += 1);
    let classes = ["absent", "a", "b", "c"].map(String::from);
    let weights: Vec<_> = y.iter().map(|&label| [1.0, 1.0, 4.0, 0.5][label as usize]).collect();
    let by_name = Extras { classes: &classes, ..Extras::default() };
    let by_row = Extras { weights: Some(&weights), ..Extras::default() };
    let takes_it = |params: &[crate::Param]| params.iter().any(|it| it.name == "class_weight");
    for family in families().iter().filter(|family| takes_it(family.params)) {
        let plain = PipelineSpec::builtin(family.name).unwrap();
        let table = ClassWeights::from_iter([("b", 4.0), ("c", 0.5)]);
        let weighted = plain.clone().set("class_weight", table).checked().unwrap();
        let predict =
            |spec, extras| fit(spec, &x, &y, extras).predict(x.view(), &Context::default());
        assert_eq!(predict(&weighted, by_name), predict(&plain, by_row), "{}", family.name);
        assert!(!weighted.is_in_first_release() && !weighted.learns_online());
    }
}
