//! `bakeoff compare` on files as users have them.

use crate::harness::Folder;

const QUICK: &str = "--models nb,knn --repetitions 2 --folds 3";

/// Sixty visits by twenty patients, the latest first. A third are `ill`, and run a higher fever.
fn visits() -> String {
    let row = |visit: usize| {
        let is_ill = visit.is_multiple_of(3);
        let fever = 36.0 + (visit * 7 % 11) as f64 / 8.0 + f64::from(is_ill);
        let (ward, state) = (["east", "west"][visit % 2], if is_ill { "ill" } else { "well" });
        format!("{},p{},{fever},{ward},{state}\n", visit % 30 + visit / 30 * 100, visit % 20)
    };
    format!("day,patient,fever,ward,state\n{}", (0..60).rev().map(row).collect::<String>())
}

fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("visits.csv", visits());
    folder
}

/// Each row's side or fold, in the first repetition.
fn sides(folder: &Folder) -> Vec<String> {
    let id: String = folder.query("visits.db", "SELECT dataset FROM results WHERE repetition = 0");
    let rows = folder.ok(&format!("dataset visits.db {id}")).stdout;
    rows.lines().skip(1).map(|row| row.rsplit(',').next().unwrap().to_owned()).collect()
}

#[test]
fn it_says_what_it_read_and_ranks_the_models_against_the_baseline() {
    let folder = folder();
    let output = folder.ok("compare visits.csv --drop day,patient");
    let output =
        output.said("2 (1 numeric, 1 categorical)").said("well: 40, ill: 20").said("Positive  ill");
    assert!(output.stdout.contains("svm_rbf") && output.stdout.contains("majority"));
    let query = |sql| folder.query::<f64>("visits.db", sql);
    assert_eq!(query("SELECT count(*) FROM folds"), 12.0 * 5.0 * 5.0);
    assert_eq!(query("SELECT max(balanced_accuracy) FROM results WHERE model = 'majority'"), 0.5);
    assert!(query("SELECT min(balanced_accuracy) FROM results WHERE model = 'nb'") > 0.65);
    assert_eq!(query("SELECT count(*) FROM folds WHERE tp + fn != 4"), 0.0, "stratified");
}

#[test]
fn a_moved_file_is_done_already_and_a_changed_one_is_not() {
    let folder = folder();
    folder.ok(&format!("compare visits.csv {QUICK}"));
    std::fs::create_dir(folder.path("moved")).unwrap();
    folder.write("moved/visits.csv", visits());
    folder.ok(&format!("compare moved/visits.csv {QUICK}")).said("all done already");
    folder.write("visits.csv", visits().replacen("west", "east", 1));
    folder.ok(&format!("compare visits.csv {QUICK}")).said("0 kept, 6 added");
}

#[test]
fn one_table_gives_the_same_scores_however_it_is_saved_and_named() {
    let folder = folder();
    let headless = visits().split_once('\n').unwrap().1.replace(',', ";").replace('.', ",");
    folder.write("export (1).TXT", format!("\u{feff}{}", headless.replace('\n', "\r\n")));
    folder.ok(&format!("compare visits.csv --db a.db {QUICK}"));
    folder.ok(&format!("compare 'export (1).TXT' --db b.db {QUICK}"));
    let scores =
        "SELECT group_concat(confusion || roc_auc ORDER BY model, repetition) FROM results";
    assert_eq!(folder.query::<String>("a.db", scores), folder.query::<String>("b.db", scores));
}

#[test]
fn names_that_mean_something_in_toml_or_a_glob_stay_text() {
    let folder = Folder::new();
    folder.write(
        "a\"[*]\\.csv",
        visits().replace("state", "x\" = [#\\").replace("well", "-1").replace("ill", "1"),
    );
    folder
        .ok(&format!(r#"compare 'a"[*]\.csv' --target 'x" = [#\' --positive -1 {QUICK}"#))
        .said("Positive  -1");
    assert_eq!(folder.query::<String>("a\"[*]_.db", "SELECT source FROM results"), "a\"[*]_");
}

#[test]
fn a_group_stays_in_one_fold() {
    let folder = folder();
    folder.ok(&format!("compare visits.csv --group patient {QUICK}")).said("60 in 20 groups");
    let folds = sides(&folder);
    assert_eq!(folds[..40], folds[20..]);
    assert!(["0", "1", "2"].iter().all(|&fold| folds.iter().any(|found| found == fold)));
}

#[test]
fn ordering_the_rows_tests_once_on_the_latest() {
    let folder = folder();
    folder.ok("compare visits.csv --order-by day --models nb");
    assert_eq!(sides(&folder), [vec!["train"; 45], vec!["test"; 15]].concat());
    let protocols = "SELECT group_concat(protocol) FROM results WHERE model = 'nb'";
    assert_eq!(folder.query::<String>("visits.db", protocols), "time_ordered");
}

#[test]
fn the_prequential_protocol_runs_the_models_that_learn_online() {
    let folder = folder();
    let ranking = folder.ok("compare visits.csv --protocol prequential").stdout;
    assert!(ranking.contains("perceptron") && !ranking.contains("knn"), "{ranking}");
    folder
        .run("compare visits.csv --protocol prequential --models rf")
        .exited(2)
        .said("one row at a time");
}

#[test]
fn a_mistake_is_refused_before_a_database_is_made() {
    let folder = folder();
    folder.write("typo.csv", visits().replacen("\n128,", "\n12B,", 1));
    for (args, cause) in [
        ("absent.csv", "absent.csv: cannot read it"),
        (".", "folder"),
        ("typo.csv", "line 3, column 1 (\"day\")"),
        ("visits.csv --target stat", "did you mean \"state\"?"),
        ("visits.csv --target fever", "--threshold"),
        ("visits.csv --models knnn", "did you mean `knn`?"),
        ("visits.csv --group ward", "2 groups cannot make 5 folds"),
    ] {
        folder.run(&format!("compare {args}")).exited(2).said(cause);
    }
    assert!(!folder.path("visits.db").exists());
}
