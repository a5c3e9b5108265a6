//! `bakeoff fit` where it chooses: the search, the budget, and what it says to expect.

use rustix::process::Signal;
use serde_json::Value;

use crate::ensemble::{fifty_models, table};
use crate::harness::Folder;

const FIT: &str = "fit t.csv --target y --drop g,w -o m";
/// So long that the clock decides nothing.
const AMPLE: &str = "--budget 1h --repetitions 1";
const FEW: &str = "--models 'nb,lda,qda,logistic,tree[max_depth=3],svm_rbf,tree[max_depth=1]'";

fn with_table(rows: usize) -> Folder {
    let folder = Folder::new();
    folder.write("t.csv", table(rows, 3.0, 1));
    folder
}

/// The probability of `yes`, whether that was named, and whether it is right, for each of many new rows.
fn on_new_rows(folder: &Folder) -> Vec<(f64, bool, bool)> {
    folder.write("new.csv", table(4000, 3.0, 2));
    let answer = folder.ok("predict m new.csv --keep y").stdout;
    let mut lines = answer.lines().map(|line| line.split(',').collect::<Vec<_>>());
    let yes = lines.next().unwrap().iter().position(|&name| name == "p_yes").unwrap();
    lines.map(|it| (it[yes].parse().unwrap(), it[1] == "yes", it[0] == "yes")).collect()
}

fn assert_within_interval(choice: &Value, found: f64) {
    let [low, high] =
        [0, 1].map(|end| choice["expectations"][0]["interval"][end].as_f64().unwrap());
    assert!((low..high).contains(&found) && high - low < found, "{found} against {choice}");
}

fn bytes(folder: &Folder, name: &str) -> Vec<u8> {
    std::fs::read(folder.path(name)).unwrap()
}

#[test]
fn the_portfolios_model_scores_on_new_rows_what_was_expected_and_can_be_had_again() {
    let folder = with_table(400);
    let choice = folder.json(&format!("{FIT} {AMPLE} --metric log_loss --json"));
    assert!(choice["metric"] == "log_loss" && choice["members"].as_array().unwrap().len() > 1);
    let rows = on_new_rows(&folder);
    let losses = rows.iter().map(|&(p, _, is_yes)| -if is_yes { p } else { 1.0 - p }.ln());
    assert_within_interval(&choice, losses.sum::<f64>() / rows.len() as f64);

    folder.ok("fit t.csv --recipe m -o by-recipe --jobs 1");
    let said = folder.ok("fit t-fit.db --metric log_loss --budget 1h -o by-database").stdout;
    assert!(
        said.starts_with("Chose an ensemble of") && said.contains("Expect on new rows"),
        "{said}"
    );
    assert!(bytes(&folder, "by-recipe") == bytes(&folder, "m"));
    assert!(bytes(&folder, "by-database") == bytes(&folder, "m"));
}

#[test]
fn costs_set_the_threshold_of_the_whole_blend() {
    let folder = with_table(1500);
    let choice = folder.json(&format!("{FIT} {AMPLE} {FEW} --cost yes=9 --json"));
    // The threshold is stated for the rarer class.
    let threshold = serde_json::json!({ "class": "no", "probability": 0.9 });
    assert!(choice["metric"] == "cost" && choice["threshold"] == threshold, "{choice}");
    let report = folder.json("report t-fit.db --json");
    assert!(crate::costs::ranked(&report, "majority", "mean") < 0.5, "it is the cheapest guess");
    let rows = on_new_rows(&folder);
    assert!(rows.iter().all(|&(p, said_yes, _)| said_yes == (p > 0.1)));
    let costs =
        rows.iter().map(|&(_, said, is)| f64::from(said != is) * if is { 9.0 } else { 1.0 });
    assert_within_interval(&choice, costs.sum::<f64>() / rows.len() as f64);
}

#[test]
fn hopeless_candidates_stop_after_a_rung_and_the_report_ranks_no_rung() {
    let folder = with_table(3000);
    folder.ok(&format!(
        "{FIT} {AMPLE} --models 'nb,lda,qda,logistic,gbdt[n_estimators=1,max_depth=1],gbdt'"
    ));
    let sizes = |model: &str| -> String {
        let own =
            format!("SELECT n_train FROM results WHERE model LIKE '{model}' ORDER BY repetition");
        folder.query(
            "t-fit.db",
            &format!("SELECT group_concat((n_train + 5) / 10 * 10) FROM ({own})"),
        )
    };
    assert_eq!([sizes("gbdt"), sizes("gbdt[%")], ["600,2400,2400", "600"]);
    let status = folder.json("status t-fit.db --json");
    assert_eq!((&status["spared"], &status["pending"]), (&2.into(), &0.into()));
    let full: f64 = folder.query(
        "t-fit.db",
        "SELECT balanced_accuracy FROM results WHERE model = 'gbdt' AND repetition = 2",
    );
    assert_eq!(crate::costs::ranked(&folder.json("report t-fit.db --json"), "gbdt", "mean"), full);
    folder.ok("verify t-fit.db");
}

#[test]
fn any_budget_gives_a_model_and_a_larger_one_ends_where_one_run_with_a_remote_worker_does() {
    let folder = with_table(3000);
    let hurried = folder.json(&format!("{FIT} {FEW} --repetitions 1 --budget 1ms --json"));
    assert!(hurried["expected"].as_f64().unwrap() > 0.65, "{hurried}");
    folder.ok("predict m t.csv");
    folder.ok("report t-fit.db -o page.html");
    folder.ok(&format!("{FIT} {FEW} {AMPLE}")).said("done already");

    let fit = folder.spawn(&format!(
        "{FIT}2 {FEW} {AMPLE} --db other.db --jobs 1 --listen 127.0.0.1:0 --linger 0"
    ));
    let _worker = folder.spawn(&format!("worker --connect {} --jobs 1", fit.address()));
    fit.wait().exited(0);
    assert_eq!(folder.digest("other.db"), folder.digest("t-fit.db"));
    assert!(bytes(&folder, "m2") == bytes(&folder, "m"));
}

#[test]
fn on_noise_it_expects_chance_of_fifty_candidates() {
    let (folder, models) = (Folder::new(), fifty_models());
    let expected = |seed: u64| {
        folder.write("t.csv", table(120, 0.0, seed));
        let choice =
            folder.json(&format!("{FIT} {AMPLE} --models '{models}' --db {seed}.db --json"));
        choice["expected"].as_f64().unwrap()
    };
    // One table's standard deviation is 0.05, and the best candidate's mean is near 0.6.
    let mean = (0..12).map(expected).sum::<f64>() / 12.0;
    assert!((mean - 0.5).abs() < 0.04, "{mean}");
}

#[test]
fn a_named_model_that_may_be_guessing_says_so() {
    let folder = Folder::new();
    for (signal, may_be_guessing) in [(0.0, true), (3.0, false)] {
        folder.write("t.csv", table(400, signal, 1));
        let said = folder.ok(&format!("{FIT} {AMPLE} --model nb")).stdout;
        assert_eq!(said.contains("not shown to do better"), may_be_guessing, "{said}");
    }
}

#[test]
fn a_finished_comparison_is_a_start_and_a_named_model_expects_what_it_scored_there() {
    let folder = with_table(400);
    folder.ok(&format!("compare t.csv --target y --drop g --weight w --repetitions 2 {FEW}"));
    let digest = folder.digest("t.db");
    assert_eq!(folder.json("fit t.db -o m --json")["search"]["repetitions"], 2);
    let named = folder.json("fit t.db -o m --model logistic --json");
    let scored: f64 =
        folder.query("t.db", "SELECT avg(balanced_accuracy) FROM results WHERE model = 'logistic'");
    assert!((named["expected"].as_f64().unwrap() - scored).abs() < 1e-12);
    assert!(folder.ok("fit t.db -o m --model nb").stdout.contains("If you picked it"));
    assert!(folder.ok("fit t.db -o m --model rf").stdout.contains("has not been tested"));
    assert_eq!(folder.digest("t.db"), digest);
}

#[test]
fn copies_that_flatter_a_comparison_are_warned_of_beside_the_expectation() {
    let (folder, rows) = (Folder::new(), table(60, 0.0, 1));
    folder.write("t.csv", format!("{rows}{}", rows.split_once('\n').unwrap().1));
    folder.ok("compare t.csv --target y --drop g,w --repetitions 1 --models tree");
    folder.ok("fit t.db -o m").said("are copies of training rows");
}

#[test]
fn it_works_under_every_way_of_testing() {
    let folder = with_table(600);
    folder.write("later.csv", table(300, 3.0, 2));
    for flags in [
        "--drop w --group g --repetitions 1",
        "--drop w --order-by g",
        "--drop g --weight w --test later.csv",
        "--drop g,w --protocol holdout",
    ] {
        let choice =
            folder.json(&format!("fit t.csv --target y -o m --json --budget 1h {FEW} {flags}"));
        assert!(
            choice["expected"].as_f64().unwrap() > 0.7 && choice["rows"] == 600,
            "{flags}: {choice}"
        );
    }
}

#[test]
fn mistakes_are_refused_before_any_work_and_an_interrupt_saves_nothing() {
    let folder = with_table(3000);
    folder.run("fit t.csv -o t.csv").exited(2).said("is the data");
    folder.run("fit t.csv -o absent/m").exited(1).said("cannot write absent/m: No such file");
    folder.run("fit t.csv -o m --model lgistic").exited(2).said("logistic");
    assert!(!folder.path("t-fit.db").exists());

    let fit = folder.spawn(&format!("{FIT} --budget 1h"));
    folder.wait_for("t-fit.db", "SELECT count(*) > 0 FROM results");
    fit.signal(Signal::INT);
    fit.wait().exited(130).said("to resume");
    assert!(!folder.path("m").exists());
    folder.run("fit t-fit.db -o m --target y").exited(2).said("the database holds its campaign");
}

#[test]
fn a_spent_budget_still_lets_a_small_file_have_its_quick_models() {
    let folder = with_table(200);
    folder.ok("compare t.csv --target y --drop g,w --repetitions 1 --models nb,lda");
    let choice = folder.json("fit t.db -o m --budget 1ms --json");
    assert!(choice["search"]["too_slow"].as_array().unwrap().len() < 2, "{choice}");
}

#[test]
fn a_mistyped_class_does_not_take_the_rows_of_the_others() {
    let folder = Folder::new();
    let typos = table(300, 3.0, 1).replacen("yes", "yse", 1).replacen("no", "nope", 2);
    folder.write("t.csv", typos);
    let choice = folder.json(&format!("{FIT} {AMPLE} --models logistic,tree --json"));
    let rows = on_new_rows(&folder);
    let right = rows.iter().filter(|&&(_, said, is)| said == is).count();
    assert!(right > 3 * rows.len() / 4, "{right} of {}: {choice}", rows.len());
    let answer = folder.ok("predict m new.csv").stdout;
    assert!(answer.matches("\nyse,").count() + answer.matches("\nnope,").count() < 40);
}

#[test]
fn a_few_rows_without_a_mistake_promise_no_perfection() {
    let folder = Folder::new();
    let rows: String = (0..10).map(|at| format!("{at},p\n{},q\n", at + 100)).collect();
    folder.write("t.csv", format!("x,y\n{rows}"));
    let choice = folder.json(&format!("fit t.csv -o m {AMPLE} --models lda --json"));
    assert_eq!(choice["expectations"][0]["interval"], serde_json::json!([0.85, 1.0]));
}

#[test]
fn a_recipe_is_refused_where_its_costs_would_fall_on_the_other_class() {
    let folder = with_table(400);
    folder.ok(&format!("{FIT} {AMPLE} --models lda --cost yes=9"));
    let rows = table(400, 3.0, 1);
    folder.write("more.csv", format!("{rows}1,1,0,1,1,yes\n"));
    folder.ok("fit more.csv --recipe m -o more").said("the model differs");
    folder.write("swapped.csv", rows.replace("yes", "_").replace("no", "yes").replace('_', "no"));
    folder.run("fit swapped.csv --recipe m -o swapped").exited(1).said("is calibrated for");
}

#[test]
fn a_databases_python_model_is_neither_run_nor_passed_over_in_silence() {
    let folder = with_table(100);
    let campaign = "models = ['nb', 'lda', 'mine']
        data = [{ path = 't.csv', target = 'y' }]
        stop = { until = 'hopeless' }
        model.mine.python = 'absent.Model'";
    folder.write("c.toml", campaign);
    folder.run("run c.toml --python absent").exited(1);
    let digest = folder.digest("c.db");
    folder.ok("fit c.db -o m --python absent").said("only --model fits a Python model: mine");
    assert_eq!(folder.digest("c.db"), digest);
}

#[test]
fn a_search_that_ended_by_itself_does_not_blame_the_time() {
    let folder = with_table(3000);
    let output = folder.ok(&format!("{FIT} {AMPLE} --models majority"));
    assert!(!output.stdout.contains("Time ran out"), "{output:?}");
    assert!(!output.stderr.contains("larger --budget"), "{output:?}");
}
