//! `report` on tables of scores that were made elsewhere.

use serde_json::{Value, json};

use crate::harness::{Folder, Output};

const WIDE: &str = "dataset,a,b,c\nx,0.9,0.8,0.7\ny,0.6,0.7,0.5\nz,0.95,0.85,0.85\n";

fn run(table: &str, flags: &str) -> Output {
    let folder = Folder::new();
    folder.write("t.csv", table);
    folder.run(&format!("report t.csv {flags}"))
}

#[track_caller]
fn report(table: &str, flags: &str) -> Value {
    serde_json::from_str(&run(table, &format!("--json {flags}")).exited(0).stdout).unwrap()
}

fn column(list: &Value, key: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item[key].clone()).collect()
}

/// The cells of `WIDE` as lines of a long table.
fn long(header: &str, line: impl Fn(&str, &str, f64) -> String) -> String {
    let mut text = format!("{header}\n");
    for row in WIDE.lines().skip(1) {
        let cells: Vec<&str> = row.split(',').collect();
        for (model, score) in ["a", "b", "c"].into_iter().zip(&cells[1..]) {
            text += &(line(cells[0], model, score.parse().unwrap()) + "\n");
        }
    }
    text
}

#[test]
fn every_layout_of_one_table_gives_one_leaderboard() {
    let board =
        |table: &str, flags| report(table, flags)["ranking"]["leaderboard"]["models"].take();
    let expected = board(WIDE, "");
    assert_eq!(column(&expected, "win_rate"), json!([5.0 / 6.0, 3.5 / 6.0, 0.5 / 6.0]));
    for (table, flags) in [
        ("Method,x,y,z\na,0.9,0.6,0.95\nb,0.8,0.7,0.85\nc,0.7,0.5,0.85\n", ""),
        (",x,y,z\na,0.9,0.6,0.95\nb,0.8,0.7,0.85\nc,0.7,0.5,0.85\n", "--model-column 1"),
        ("Results\n\nData set;a;b;c\nx;0,9;0,8;0,7\ny;0,6;0,7;0,5\nz;0,95;0,85;0,85\n", ""),
        ("dataset,a,b,c\nx,90%,80%,70%\ny,60%,70%,50%\nz,95%,85%,85%\n", ""),
        ("dataset,a,b,c\nx,90,80,70\ny,60,70,50\nz,95,85,85\n", "--metric accuracy"),
        (
            ",dataset,n,a,b,c\n0,x,150,.9,.8,.7\n1,y,99,.6,.7,.5\n2,z,5,.95,.85,.85\n3,Mean,,1,1,1\n",
            "",
        ),
        (
            "|task|a|b|c|\n|:-|-:|-:|-:|\n|x|**.9**|.8|.7|\n|y|.6 (2)|.7 (1)|.5|\n|z|.95|.85|.85|\n",
            "",
        ),
        (&long("dataset,model,accuracy", |data, model, x| format!("{data},{model},{x}")), ""),
        (&long("acc,time,Algorithm,Data", |data, model, x| format!("{x},12,{model},{data}")), ""),
        (
            &long("p,q,r", |data, model, x| format!("{data},{model},{x}")),
            "--dataset-column p --model-column q",
        ),
        (
            &long("dataset,model,metric,value", |d, m, x| format!("{d},{m},f1,{x}\n{d},{m},mcc,0")),
            "--metric f1",
        ),
    ] {
        assert_eq!(board(table, flags), expected, "{table}");
    }
}

#[test]
fn a_loss_is_known_by_its_name_or_its_flag() {
    let first = |table: &str, flags| {
        report(table, flags)["ranking"]["leaderboard"]["models"][0]["model"].take()
    };
    let errors = long("task,method,metric_error", |data, model, x| format!("{data},{model},{x}"));
    assert_eq!(
        [first(WIDE, "--better lower"), first(WIDE, "--metric log_loss"), first(&errors, "")],
        ["c"; 3]
    );
    assert_eq!(first(&errors, "--better higher"), "a");
    assert!(run(WIDE, "").stdout.contains("A higher score is taken to be better (see --better)."));
}

#[test]
fn a_missing_score_is_a_loss_unless_its_data_set_is_skipped() {
    let table = WIDE.replace("0.95", "timeout");
    let board = |flags| report(&table, flags)["ranking"]["leaderboard"].take();
    let (lost, skipped) = (board(""), board("--if-missing skip"));
    assert_eq!(column(&lost["models"], "model"), json!(["b", "a", "c"]));
    assert_eq!([&lost["datasets"], &lost["models"][1]["failed"], &skipped["datasets"]], [3, 1, 2]);
}

#[test]
fn a_name_in_another_case_is_the_same_and_a_misspelt_one_draws_a_warning() {
    let table = long("dataset,model,f1", |data, model, x| format!("{data},{model},{x}"));
    assert_eq!(report(&table.replace("z,c", "Z,C."), ""), report(&table, ""));
    assert!(run(&table.replace("z,c", "zz,c"), "").stdout.contains("missing for zz; is that a"));
}

#[test]
fn deviations_are_shown_and_never_tested() {
    let folder = Folder::new();
    folder.write("t.csv", "dataset,a,b_mean,b_std\nx,0.91 ± 0.02,0.5,0.01\ny,0.6+/-0.1,0.7,0.03\n");
    folder.ok("report t.csv --tables t");
    let scores = std::fs::read_to_string(folder.path("t/scores.md")).unwrap();
    assert!(scores.contains("| x | **0.910 ± 0.020** | 0.500 ± 0.010 |"), "{scores}");
}

#[test]
fn folds_take_the_corrected_test_and_seeds_take_none() {
    let table = |name: &str| {
        let rows = [0.80, 0.83, 0.78, 0.86, 0.81, 0.84].iter().enumerate();
        format!("{name},a,b\n")
            + &rows.map(|(at, a)| format!("{at},{a},0.78\n")).collect::<String>()
    };
    // t = 0.04 / √(0.00084 · (1/6 + 1/3)), with five degrees of freedom.
    let p = report(&table("fold"), "--folds 4")["ranking"]["pairs"][0]["p"].take();
    assert!((p.as_f64().unwrap() - 0.108).abs() < 1e-3, "{p}");
    assert!(run(&table("fold"), "").stdout.contains("taken for 6-fold cross-validation"));
    assert!(run(&table("seed"), "").stdout.contains("the table does not give its folds"));
}

#[test]
fn a_fold_that_one_model_lacks_is_left_out_for_all() {
    let table = "dataset,model,fold,f1\nx,a,1,0.5\nx,a,2,0.9\nx,b,1,0.6\n";
    assert_eq!(column(&report(table, "")["ranking"]["models"], "mean"), json!([0.6, 0.5]));
}

#[test]
fn models_are_told_from_data_sets_by_their_names_or_not_at_all() {
    let models = |table| column(&report(table, "")["ranking"]["models"], "model");
    assert_eq!(models(",rf,svm\niris,0.9,0.8\nwine,0.9,0.8\n"), json!(["rf", "svm"]));
    assert_eq!(models(",iris,wine\nrf,0.9,0.9\nsvm,0.8,0.8\n"), json!(["rf", "svm"]));
    run(&WIDE.replace("dataset", ""), "")
        .exited(2)
        .said("--dataset-column 1 if each row is a data set");
}

#[test]
fn a_mistake_is_named_with_its_place() {
    for (table, flags, message) in [
        (&*WIDE.replace("0.6", "0.6x"), "", r#"line 3, column "a": "0.6x" is not a score"#),
        (&WIDE.replace("0.6", "60"), "--metric f1", r#""60" is not on the scale of the other"#),
        (&WIDE.replace("0.6", "-0.6"), "--metric f1", r#"F1 cannot be "-0.6""#),
        (&WIDE.replace("z,", "X,"), "", r#""a" already has a score on "x", in line 2"#),
        (&WIDE.replace("z,", ","), "", r#"line 4, column "dataset": the name is missing"#),
        ("dataset;a;b\nx;1,234;2,345\n", "", "can be read in two ways; pass --decimal"),
        (
            "dataset,model,f1,mcc\nx,a,1,1\n",
            "",
            r#"choose its scores with --metric: "f1" or "mcc""#,
        ),
        ("dataset,f1,mcc\nx,1,1\n", "", "no column names the models"),
        ("dataset,model,seed,f1\nx,a,1,1\nx,b,2,1\n", "", "no fold in common on x"),
        ("dataset,a,b\n", "", "it has no rows"),
        (WIDE, "--against d", "has no model `d`; it has a, b, c"),
        (WIDE, "--where 'a > 0'", "--where is for a database"),
        (WIDE, "--margin 0", "above zero"),
    ] {
        run(table, flags).exited(2).said(message);
    }
}

#[test]
fn the_table_is_never_written_over() {
    let folder = Folder::new();
    folder.write("scores.md", WIDE);
    for flags in ["--tables .", "-o scores.md"] {
        folder.run(&format!("report scores.md {flags}")).exited(2);
        assert_eq!(std::fs::read_to_string(folder.path("scores.md")).unwrap(), WIDE);
    }
}

#[test]
fn a_row_of_units_or_of_means_is_no_fold() {
    let folds = "1,0.9,0.8\n2,0.91,0.82\n3,0.93,0.8\n";
    for table in
        [format!("fold,a,b\nunit,,\n{folds}"), format!("fold,a,b\n{folds}mean,0.91,0.81\n")]
    {
        let text = run(&table, "").exited(0).stdout;
        assert!(text.contains("3-fold") && !text.contains("missing"), "{text}");
    }
}
