//! Files and designs that invite a wrong verdict, from the command line to the last sentence.

use std::fmt::Write;

use bakeoff_shared::learn::Seed;
use serde_json::Value;

use crate::harness::{Folder, TINY};

/// Uniform in [0, 1), and fixed by the row and the column.
fn noise(row: usize, column: &str) -> f64 {
    (Seed(7).derive(column).nth(row).0 >> 11) as f64 / (1u64 << 53) as f64
}

/// A folder with these rows in `d.csv`.
fn with_file(header: &str, rows: usize, line: impl Fn(usize) -> String) -> Folder {
    let (folder, mut text) = (Folder::new(), format!("{header}\n"));
    for row in 0..rows {
        writeln!(text, "{}", line(row)).unwrap();
    }
    folder.write("d.csv", text);
    folder
}

/// One row in `rarity` is positive, and lies `shift` higher.
fn one_feature(rows: usize, rarity: usize, shift: f64) -> Folder {
    with_file("x,y", rows, |row| {
        let class = u8::from(row % rarity == 0);
        format!("{},{class}", noise(row, "x") + shift * f64::from(class))
    })
}

fn model<'a>(ranking: &'a Value, name: &str) -> &'a Value {
    ranking["models"].as_array().unwrap().iter().find(|model| model["model"] == name).unwrap()
}

fn interval(model: &Value) -> [f64; 2] {
    serde_json::from_value(model["interval"].clone()).unwrap()
}

/// The warning comes before the run, after its ranking, and in the report's text, page and JSON.
#[track_caller]
fn assert_warns(folder: &Folder, flags: &str, warning: &str) {
    let run = folder.ok(&format!("compare d.csv {flags}")).said(warning);
    let report = folder.ok("report d.db").stdout;
    let findings = folder.json("report d.db --json -o d.html")["findings"].to_string();
    let page = std::fs::read_to_string(folder.path("d.html")).unwrap();
    for text in [run.stdout, report, findings, page] {
        assert!(text.contains(warning), "no `{warning}` in:\n{text:.2000}");
    }
}

#[test]
fn leave_one_out_on_a_rare_class_does_not_crown_the_baseline() {
    let folder = one_feature(200, 10, 0.6);
    let models = "--models 'logistic[class_weight=balanced]'";
    let verdict = folder.ok(&format!("compare d.csv --folds 200 --repetitions 1 {models}")).stdout;
    assert!(verdict.contains("beats every other model") && verdict.contains("] beats guessing"));
    let ranking = &folder.json("report d.db --json")["ranking"];
    let stored: f64 = folder.query("d.db", "SELECT max(balanced_accuracy) FROM results");
    assert_eq!(ranking["models"][0]["mean"], stored);
    assert_eq!(ranking["pairs"][0]["winner"], ranking["models"][0]["model"]);
    assert_eq!(interval(model(ranking, "majority")), [0.5, 0.5]);
}

#[test]
fn groups_give_the_baseline_no_interval_around_one_half() {
    let folder = with_file("site,x,y", 200, |row| {
        format!("s{},{},{}", row / 10, noise(row, "x"), u8::from(row < 60))
    });
    folder.ok("compare d.csv --group site --folds 10 --models nb");
    assert_eq!(
        interval(model(&folder.json("report d.db --json")["ranking"], "majority")),
        [0.5; 2]
    );
}

#[test]
fn nothing_rests_on_the_pooled_score_of_the_baseline() {
    for folds in [5, 24] {
        let folder = one_feature(24, 2, 0.0);
        let verdict = folder.ok(&format!("compare d.csv --folds {folds} --models nb")).stdout;
        let sql = "SELECT avg(balanced_accuracy) FROM results WHERE model = 'majority'";
        assert!(folder.query::<f64>("d.db", sql) < 0.42);
        assert!(verdict.contains("no two models can be told apart"), "{verdict}");
        let ranking = &folder.json("report d.db --json")["ranking"];
        assert_eq!(interval(model(ranking, "majority")), [0.5, 0.5]);
        assert_eq!(ranking["verdict"]["beats_guessing"], false);
    }
}

#[test]
fn a_model_at_chance_does_not_beat_guessing_where_weights_sink_the_baseline() {
    let folder = with_file("x,w,y", 400, |row| {
        format!("{},{},{}", noise(row, "x"), [1, 9][row / 2 % 2], row % 2)
    });
    let flags = "--weight w --folds 200 --repetitions 1 --models tree";
    let text = folder.ok(&format!("compare d.csv {flags}")).stdout;
    assert!(
        text.contains("Do not rely") && text.contains("majority scores below chance"),
        "{text}"
    );
    let ranking = &folder.json("report d.db --json")["ranking"];
    assert_eq!(ranking["pairs"][0]["winner"], ranking["models"][0]["model"]);
    assert_eq!(ranking["verdict"]["beats_guessing"], false);
}

#[test]
fn a_model_that_only_lacks_a_threshold_is_not_taken_for_noise() {
    let advice = |shift| {
        let flags = "--models 'logistic[C=0.01]' --repetitions 1";
        one_feature(300, 10, shift).ok(&format!("compare d.csv {flags}")).stdout
    };
    let (informed, blind) = (advice(0.5), advice(0.0));
    assert!(informed.contains("Do not rely") && blind.contains("Do not rely"));
    assert!(informed.contains("A better threshold") && !informed.contains("Features that say"));
    assert!(!blind.contains("A better threshold") && blind.contains("Features that say"));
}

#[test]
fn a_flawed_file_makes_a_suites_choice_provisional_only_if_it_could_have_decided_it() {
    let answer = |sound: usize| {
        let folder = Folder::with(
            "models = ['nb', 'tree[max_depth=1]']\nrepetitions = 1\n[[data]]\npath = '*.csv'",
        );
        for file in 0..=sound {
            // The classes share a centre, which one cut cannot use. The first file repeats its rows.
            let rows = (0..120).map(|row| if file == 0 { row % 20 } else { 120 * file + row });
            let line = |row| {
                let [a, b] = ["a", "b"].map(|it| (noise(row, it) - 0.5) * [1.0, 20.0][row % 2]);
                format!("{a},{b},{}\n", row % 2)
            };
            folder.write(
                &format!("f{file}.csv"),
                format!("a,b,y\n{}", String::from_iter(rows.map(line))),
            );
        }
        folder.ok("run c.toml --db s.db").said("are copies of training rows");
        folder.json("report s.db --json")["answer"].take()
    };
    // Two models can be told apart on six files, and not on five.
    assert_eq!(answer(5)["strength"], "provisional");
    let spared = answer(8);
    assert_eq!(spared["strength"], "clear");
    assert!(spared["certainty"].to_string().contains("concern 1 of the 9 data sets"), "{spared}");
}

#[test]
fn an_identifier_draws_one_warning_before_the_run_and_one_in_the_report() {
    let folder = with_file("name,x,y", 60, |row| format!("n{row},{},{}", noise(row, "x"), row % 2));
    let run = folder.ok("compare d.csv --models nb --repetitions 1");
    assert_eq!(run.stderr.matches("warning:").count(), 1, "{run:?}");
    assert!(run.stdout.contains("column name looks like an identifier"), "{run:?}");
}

#[test]
fn one_pass_gets_intervals_for_its_test_rows() {
    let folder = with_file("t,x,y", 8000, |row| {
        let class = u8::from(noise(row, "y") < 0.4);
        format!("{row},{},{class}", noise(row, "x") + 0.5 * f64::from(class))
    });
    for (db, flags) in [("a", "--order-by t"), ("b", "--drop t --protocol holdout --repetitions 1")]
    {
        let text = folder.ok(&format!("compare d.csv --db {db}.db --models nb {flags}")).stdout;
        assert!(text.contains("95% interval (test rows)") && text.contains("2,000 test rows"));
        for metric in ["accuracy", "roc_auc"] {
            let ranking =
                &folder.json(&format!("report {db}.db --json --metric {metric}"))["ranking"];
            let [low, high] = interval(model(ranking, "nb"));
            assert!((0.02..0.06).contains(&(high - low)), "{metric}: {low} to {high}");
            assert!(ranking["intervals_over"] == "test_rows" && ranking["pairs"][0]["p"].is_null());
        }
    }
}

#[test]
fn one_file_under_six_names_is_one_file() {
    let folder = with_file("a,b,c,y", 60, |row| {
        format!("{},{},{},{}", noise(row, "a"), noise(row, "b"), noise(row, "c"), row % 2)
    });
    let mut campaign = "name = 'six'\nrepetitions = 2\nmodels = ['knn', 'nb']\n".to_owned();
    let options = ["", "", "scale = false", "drop = ['a']", "drop = ['b']", "drop = ['c']"];
    for (entry, option) in options.iter().enumerate() {
        writeln!(campaign, "[[data]]\nname = 'e{entry}'\npath = 'd.csv'\n{option}").unwrap();
    }
    folder.write("c.toml", campaign);
    let text = folder.ok("run c.toml").stdout;
    assert!(text.contains("splits of one file") && !text.contains("Wilcoxon"), "{text}");
    assert!(text.contains("count as one data set: [e0, e1, e2, e3, e4 and e5]"));
}

#[test]
fn copies_on_both_sides_of_a_split_draw_a_warning() {
    let folder = with_file("a,b,y", 80, |row| {
        let original = if row < 40 { row } else { 40 + row % 8 };
        format!("{},{},{}", noise(original, "a"), noise(original, "b"), u8::from(row >= 40))
    });
    assert_warns(&folder, "--models knn", "40 of 80 test rows are copies of training rows");
}

#[test]
fn test_rows_of_one_class_draw_a_warning_and_are_not_ranked_by_class() {
    let folder = with_file("day,x,y", 40, |row| {
        format!("{row},{},{}", noise(row, "x"), ["no", "yes"][usize::from(row < 30) * (row % 2)])
    });
    assert_warns(&folder, "--order-by day --models nb", "every test row is of class no");
    let ranked = |metric: &str| {
        let report = folder.json(&format!("report d.db --json --metric {metric}"));
        report["ranking"]["models"].as_array().unwrap().len()
    };
    assert_eq!(["balanced_accuracy", "f1", "kappa", "accuracy"].map(ranked), [0, 0, 0, 2]);
}

#[test]
fn a_class_in_one_group_draws_a_warning_and_no_p_value() {
    let folder = with_file("site,x,y", 100, |row| {
        format!("s{},{},{}", row / 10, noise(row, "x"), if row < 8 { "ill" } else { "well" })
    });
    assert_warns(&folder, "--group site --models nb", "every row of class ill lies in one group");
    assert_eq!(folder.json("report d.db --json")["ranking"]["tested"], false);
}

#[test]
fn a_cut_inside_tied_times_draws_a_warning() {
    let folder =
        with_file("day,x,y", 40, |row| format!("{},{},{}", row / 8, noise(row, "x"), row % 2));
    assert_warns(
        &folder,
        "--order-by day --models nb",
        "6 training rows and 2 test rows have the same",
    );
}

#[test]
fn a_category_that_is_cut_down_draws_a_warning() {
    let folder = with_file("town,x,y", 400, |row| {
        format!("t{},{},{}", row % 40, noise(row, "x"), u8::from(noise(row, "y") < 0.5))
    });
    assert_warns(&folder, "--models nb --repetitions 1", "column town has 40 values");
}

#[test]
fn a_sound_file_draws_no_warning_and_its_page_counts_each_row_once() {
    let folder = one_feature(90, 3, 2.0);
    folder.ok("compare d.csv --models nb,logistic --repetitions 2");
    let report = folder.json("report d.db --json --tables t");
    assert_eq!(report["ranking"]["warnings"], serde_json::json!([]));
    assert_eq!(model(&report["ranking"], "majority")["pareto"], false);
    let classes = std::fs::read_to_string(folder.path("t/source-d-classes.md")).unwrap();
    assert!(classes.contains("| nb | 1 | 30 | 1.000 | 1.000 | 1.000 | 0 | 30 |"), "{classes}");
}

#[test]
fn two_columns_of_one_name_keep_their_own_importance() {
    let folder = with_file("a,a,y", 40, |row| {
        format!("{},{},{}", noise(row, "a") + 2.0 * (row % 2) as f64, noise(row, "b"), row % 2)
    });
    folder.ok("compare d.csv --importance --models nb");
    let report = folder.json("report d.db --json");
    let importance = model(&report["sources"][0], "nb")["importance"].as_object().unwrap();
    let losses: Vec<f64> = importance.values().map(|loss| loss.as_f64().unwrap()).collect();
    assert!(losses.len() == 2 && (losses[0] - losses[1]).abs() > 0.3, "{importance:?}");
}

#[test]
fn regret_is_ranked_from_the_lowest() {
    let folder = Folder::with(TINY);
    folder.ok("run c.toml");
    let ranking = &folder.json("report tiny.db --json --metric regret")["ranking"];
    let sql = "SELECT min(mean) FROM (SELECT avg(regret) AS mean FROM results GROUP BY model)";
    let least: f64 = folder.query("tiny.db", sql);
    assert!((ranking["models"][0]["mean"].as_f64().unwrap() - least).abs() < 1e-12);
}
