//! What a report says of rows whose answer is known.

use std::path::Path;

use bakeoff_shared::{Axis, Campaign, TaskRow, Times};
use serde_json::{Value, json};

use super::*;
use crate::Contents;
use crate::testing::{Dice, failed, generated, on_file, with};

const CAMPAIGN: &str = r#"
name = "made_up"
models = ["knn", "nb", "nb_tuned"]
[[sweep]]
name = "sweep"
"#;

fn report<'a>(rows: impl IntoIterator<Item = TaskRow<'a>>) -> Report {
    let campaign = &Campaign::load(CAMPAIGN, "test", Path::new(".")).unwrap().campaign;
    let mut table = Table::of(campaign, Measure::ACCURACY, Contents::Everything);
    for row in rows {
        table.add(&row);
    }
    let about =
        About { campaign, pending: 0, digest: String::new(), workers: Vec::new(), filter: None };
    Report::of(table, &about)
}

fn numbers<'a>(rows: impl IntoIterator<Item = TaskRow<'a>>) -> Value {
    serde_json::to_value(report(rows)).unwrap()
}

fn column(list: &Value, key: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item[key].clone()).collect()
}

/// On a grid of imbalance and noise, `knn` wins without noise, and is level with `nb` with it.
fn grid(repetitions: usize) -> impl Iterator<Item = TaskRow<'static>> {
    let mut dice = Dice::new(1);
    (0..4 * repetitions).flat_map(move |dataset| {
        let (unbal, noise) = ([0.0, 0.5][dataset % 2], [0.0, 5.0][dataset / 2 % 2]);
        let (base, overlap) = (0.5 + 0.2 * dice.unit(), Some(dice.unit()));
        let edge = if noise == 0.0 { 0.1 } else { [0.01, -0.01][dataset / 4 % 2] };
        [("knn", base + edge), ("nb", base)].map(|(model, score)| {
            let axes = [(Axis::Unbal, unbal), (Axis::Noise, noise)];
            with(generated(dataset, model, score, &axes), |row| row.overlap = overlap)
        })
    })
}

#[test]
fn only_what_varies_is_charted() {
    assert_eq!(
        column(&numbers(grid(10))["trends"], "against"),
        json!(["unbal", "noise", "overlap"])
    );
    let html = report(grid(10)).html();
    assert!(
        html.contains("<h2>Conditions")
            && !html.contains("<h2>Tuning")
            && !html.contains("<h2>Regret")
    );
}

#[test]
fn a_cell_is_won_only_where_the_difference_is_real() {
    let cells = &numbers(grid(10))["winners"][0]["cells"];
    let rivals: Vec<usize> = column(cells, "rivals")
        .as_array()
        .unwrap()
        .iter()
        .map(|r| r.as_array().unwrap().len())
        .collect();
    assert_eq!((rivals, &cells[0]["leader"]), (vec![0, 1, 0, 1], &json!("knn")));
    assert_eq!(numbers(grid(5))["winners"][0]["cells"][0]["rivals"], Value::Null);
}

#[test]
fn a_sweep_named_after_a_parameter_is_not_mixed_with_the_others() {
    let rows = [("noise", 0.0, 0.9), ("noise", 5.0, 0.7), ("other", 0.0, 0.1), ("other", 9.0, 0.1)]
        .into_iter()
        .enumerate();
    let rows = rows.map(|(dataset, (source, noise, score))| {
        with(generated(dataset, "knn", score, &[(Axis::Noise, noise)]), |row| row.source = source)
    });
    let trends = &numbers(rows)["trends"];
    assert_eq!(column(trends, "sweep"), json!(["noise"]));
    assert_eq!(column(&trends[0]["series"][0]["points"], "mean"), json!([0.9, 0.7]));
}

#[test]
fn the_page_does_not_grow_with_the_rows() {
    let [small, large] = [60, 600].map(|repetitions| report(grid(repetitions)).html().len() as f64);
    assert!(large < 1.02 * small, "{small} and {large} bytes");
}

#[test]
fn tuning_is_judged_in_pairs_and_its_choices_are_counted() {
    let rows = (0..10).flat_map(|dataset| {
        let base = dataset as f64 / 20.0;
        let params =
            [r#"{"var_smoothing":1e-9}"#, r#"[{"var_smoothing":1},{"var_smoothing":0.9}]"#];
        let mut tuned = generated(dataset, "nb_tuned", base + [0.01, 0.03][dataset % 2], &[]);
        tuned.params = Some(params[dataset % 2]);
        tuned.times = Some(Times { train: 1.1, ..Times::default() });
        [generated(dataset, "knn", 0.9, &[]), generated(dataset, "nb", base, &[]), tuned]
    });
    let numbers = numbers(rows);
    let effect = &numbers["tuning"][0];
    assert_eq!([&effect["default"], &effect["subset"], &effect["verdict"]], ["nb", "all", "helps"]);
    for (key, expected) in [("mean", 0.02), ("effect_size", 3.6f64.sqrt()), ("cost", 100.0)] {
        assert!((effect[key].as_f64().unwrap() - expected).abs() < 1e-9, "{key} of {effect}");
    }
    let last = numbers["tuning"].as_array().unwrap().last().unwrap();
    assert_eq!(
        [&last["metric"], &last["subset"], &last["verdict"]],
        ["label_rmse", "noise = unbal = 0", "hurts"]
    );
    let counts = &numbers["chosen_parameters"][0]["counts"];
    assert_eq!([&counts[0], &counts[19]], [5, 10]);
}

#[test]
fn every_choice_is_counted_however_many_are_distinct() {
    let params = |at: usize| format!(r#"{{"var_smoothing":{}}}"#, 0.5 + at as f64 / 2000.0);
    let params: Vec<String> = (0..1000).map(params).collect();
    let rows = params.iter().enumerate().map(|(dataset, params)| {
        with(generated(dataset, "nb_tuned", 0.5, &[]), |row| row.params = Some(params))
    });
    assert_eq!(numbers(rows)["chosen_parameters"][0]["counts"][19], 1000);
}

#[test]
fn the_json_sums_the_counts_of_a_file_and_says_over_how_many_repetitions() {
    let rows = ["[[9,1],[2,3]]", "[[8,2],[2,3]]"].into_iter().enumerate();
    let rows = rows
        .map(|(at, counts)| with(on_file("f", at, "nb", 0.5), |row| row.confusion = Some(counts)));
    let model = &numbers(rows)["sources"][0]["models"][0];
    assert_eq!(
        [&model["confusion"], &model["repetitions"]],
        [&json!([[17, 3], [4, 6]]), &json!(2)]
    );
}

#[test]
fn an_accuracy_that_the_majority_matches_draws_a_warning() {
    let rows = |score| {
        [with(generated(0, "nb", score, &[]), |row| row.confusion = Some("[[90,0],[10,0]]"))]
    };
    assert!(report(rows(0.9)).to_string().contains("no better than always guessing the majority"));
    assert!(!report(rows(0.91)).to_string().contains("Warning"));
}

#[test]
fn degenerate_results_are_counted() {
    let rows = [0.0, 0.4, 0.5, 0.5, 0.5, 0.6]
        .into_iter()
        .enumerate()
        .map(|(dataset, score)| generated(dataset, "nb", score, &[]));
    let counts = &numbers(rows)["degenerate"][0];
    assert_eq!(
        [&counts["f1_zero"], &counts["label_auc_below_half"], &counts["label_auc_half"]],
        [1, 2, 3]
    );
}

#[test]
fn growth_recovers_a_power_law() {
    let rows = [100.0, 200.0, 400.0, 800.0f64].into_iter().enumerate().map(|(dataset, points)| {
        let times = Times { train: 1e-6 * points.powi(2), test: 1e-5 * points, cpu: 0.0 };
        with(generated(dataset, "knn", 0.5, &[(Axis::Points, points)]), |row| {
            row.times = Some(times)
        })
    });
    let fit = &numbers(rows)["growth"][0]["models"][0];
    for (time, exponent) in [("train", 2.0), ("test", 1.0)] {
        assert!((fit[time]["mean"].as_f64().unwrap() - exponent).abs() < 1e-9, "{fit}");
    }
}

#[test]
fn curves_and_importance_are_averaged_over_repetitions() {
    let details = [
        (
            r#"{"roc":[[0,0],[1,1]],"precision_recall":[],"accuracy_over_time":[]}"#,
            r#"{"x1":0.25}"#,
        ),
        (
            r#"{"roc":[[0,0],[0,1],[1,1]],"precision_recall":[],"accuracy_over_time":[]}"#,
            r#"{"x1":0.75}"#,
        ),
    ];
    let rows = details.into_iter().enumerate().map(|(dataset, (curves, importance))| {
        with(generated(dataset, "nb", 0.5, &[]), |row| {
            (row.curves, row.importance) = (Some(curves), Some(importance));
        })
    });
    let model = &numbers(rows)["sources"][0]["models"][0];
    assert_eq!(
        (&model["roc"][50], &model["importance"]),
        (&json!([0.5, 0.75]), &json!({"x1": 0.5}))
    );
}

#[test]
fn a_run_with_little_or_nothing_to_show_still_makes_a_page() {
    let stalled =
        with(generated(1, "knn", 0.5, &[]), |row| (row.converged, row.numerics) = (Some(false), 2));
    let failure = failed(generated(0, "nb", 0.0, &[]));
    for (rows, expected) in [
        (vec![], "Of 0 finished tasks"),
        (vec![failure.clone()], "ValueError: no"),
        (vec![stalled.clone()], "1 (1 of knn) stopped short"),
        (vec![failure, stalled], "mix versions 1 and 2"),
    ] {
        let html = report(rows).html();
        assert!(html.contains(expected) && !html.contains("NaN"), "{expected}");
    }
}
