//! `bakeoff predict`, on models that `bakeoff fit` has saved.

use std::fs;

use crate::harness::Folder;
use crate::model_file::fixture;

/// With the fixture's rows as `rows.csv`, and a model of them as `m`.
fn folder_with(model: &str) -> Folder {
    let folder = Folder::new();
    fs::copy(fixture("rows.csv"), folder.path("rows.csv")).unwrap();
    folder.ok(&format!("compare rows.csv --drop id --test rows.csv --models {model}"));
    folder.ok(&format!("fit rows.db --model {model} -o m"));
    folder
}

/// Each line from its `first` cell on.
fn cells_from(first: usize, csv: &str) -> Vec<&str> {
    csv.lines().map(|line| line.splitn(first + 1, ',').last().unwrap()).collect()
}

#[test]
fn it_gives_the_bits_and_the_measures_of_a_task_that_trained_on_the_same_rows() {
    // They draw no random numbers, so the seed of a task is as good as any.
    for model in ["logistic", "svm_rbf", "'lda[text=hash]'"] {
        let folder = folder_with(model);
        let of_task = folder.ok(&format!("predictions rows.db --model {model}")).stdout;
        let predicted = folder.ok("predict m rows.csv").said("Measures on 64 rows");
        assert_eq!(cells_from(0, &predicted.stdout), cells_from(6, &of_task));

        let measures = folder.ok("predict m rows.csv -o p.csv").stdout;
        assert_eq!(fs::read_to_string(folder.path("p.csv")).unwrap(), predicted.stdout);
        for name in ["balanced_accuracy", "roc_auc"] {
            let query = format!("SELECT {name} FROM results WHERE model != 'majority'");
            let line = format!("{name:<18}{:>8.4}\n", folder.query::<f64>("rows.db", &query));
            assert!(measures.contains(&line), "no {line} in {measures}");
        }
    }
}

#[test]
fn measures_of_rows_that_lack_a_class_come_with_a_warning() {
    let folder = folder_with("nb");
    assert!(!folder.ok("predict m rows.csv").stderr.contains("no row is of"));
    let all = fs::read_to_string(folder.path("rows.csv")).unwrap();
    let stayed: Vec<_> = all.lines().filter(|line| !line.ends_with("gone")).collect();
    folder.write("new.csv", stayed.join("\n"));
    folder.ok("predict m new.csv").said("no row is of the class \"gone\", so recall");
}

#[test]
fn kept_columns_stay_as_written_and_are_never_a_formula() {
    let folder = folder_with("nb");
    folder.write(
        "new.csv",
        "vip;=ref;note;town;plan;age\n;007;hi;t1;plus;31,5\nx;=1+1;;Oslo;PLUS;\n;NA;;oslo;;1\n",
    );
    let output = folder.ok("predict m - --keep =ref,age < new.csv").said("2 rows in \"town\"");
    let starts = ["'=ref,age,predicted,p_gone,p_idle,p_loyal", "007,\"31,5\",", "'=1+1,,", "NA,1,"];
    assert_eq!(output.stdout.lines().count(), starts.len());
    assert!(output.stdout.lines().zip(starts).all(|(a, b)| a.starts_with(b)), "{output:?}");
    assert!(!output.stderr.contains("Measures"));
    folder.run("predict m new.csv --keep nope").exited(2).said("--keep: there is no column");
    folder.run("predict m new.csv --keep age,age").exited(2).said("two columns");
}

#[test]
fn a_failure_names_its_place_and_leaves_every_file_as_it_was() {
    let folder = folder_with("nb");
    let header = "age,plan,town,vip,note\n";
    folder.write(
        "late.csv",
        format!("{header}{}old,plus,t1,,\n", format!("1,plus,t1,,{:0>200}\n", 0).repeat(12_000)),
    );
    folder.write("narrow.csv", "age,plan,vip,note\n");
    folder.write("p.csv", "earlier");
    for (args, cause) in [
        ("late.csv -o p.csv", "late.csv: line 12002, column 1 (\"age\"): \"old\" is not a number"),
        ("narrow.csv -o p.csv", "it lacks the training file's column \"town\""),
        ("p.csv -o p.csv", "is being read"),
        ("rows.csv -o ./m", "is being read"),
        ("rows.csv -o rows.db", "is a database"),
    ] {
        folder.run(&format!("predict m {args}")).exited(2).said(cause);
    }
    assert_eq!(fs::read_to_string(folder.path("p.csv")).unwrap(), "earlier");
    let mut names = fs::read_dir(folder.path("")).unwrap().map(|it| it.unwrap().file_name());
    assert!(!names.any(|name| name.to_string_lossy().starts_with(".bakeoff")));

    folder.write("none.csv", header);
    let output = folder.ok("predict m none.csv").said("no rows");
    assert_eq!(output.stdout, "predicted,p_gone,p_idle,p_loyal\n");
}
