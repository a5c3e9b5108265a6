//! `report`, `export`, `skew` and `dataset --plot`.

use std::fs;
use std::process::{Command, Stdio};

use crate::harness::{Folder, TINY};

fn finished() -> Folder {
    let folder = Folder::with(TINY);
    folder.ok("run c.toml");
    folder
}

fn read(folder: &Folder, name: &str) -> String {
    fs::read_to_string(folder.path(name)).unwrap()
}

#[test]
fn the_report_repeats_the_ranking_of_the_run() {
    let folder = Folder::with(TINY);
    let ranking = folder.ok("run c.toml").stdout;
    let report = folder.ok("report tiny.db -o tiny.html --tables tables").stdout;
    assert!(report.starts_with(&ranking), "{ranking}\n{report}");
    assert!(
        report.contains("not enough to tell")
            && report.contains("Of 12 finished tasks, none failed")
    );
    assert!(read(&folder, "tiny.html").contains(&folder.digest("tiny.db")));
    assert!(read(&folder, "tables/ranking.md").contains("| majority | 0.500 |"));
    assert!(read(&folder, "tables/ranking.tex").contains("majority & 0.500 &"));
}

#[test]
fn a_filter_and_a_metric_give_the_means_that_sql_gives() {
    let folder = finished();
    let report = folder.json("report tiny.db --json --metric f1 --where 'noise > 5'");
    assert_eq!(report["ranking"]["datasets"], 2);
    for standing in report["ranking"]["models"].as_array().unwrap() {
        let model = standing["model"].as_str().unwrap();
        let sql = format!("SELECT avg(f1) FROM results WHERE noise > 5 AND model = '{model}'");
        assert!(
            (standing["mean"].as_f64().unwrap() - folder.query::<f64>("tiny.db", &sql)).abs()
                < 1e-12
        );
    }
    assert_eq!(folder.ok("export tiny.db --where 'noise > 5'").stdout.lines().count(), 1 + 6);
}

#[test]
fn a_partial_run_is_reported_as_one() {
    let folder = finished();
    folder.open("tiny.db").execute("DELETE FROM outcomes WHERE position = 0", []).unwrap();
    let report = folder.ok("report tiny.db").stdout;
    assert!(
        report.contains("1 task still to do") && report.contains("1 of 4 data sets"),
        "{report}"
    );
}

#[test]
fn a_mistake_is_named_and_costs_no_file() {
    let folder = finished();
    for (command, kept) in [("report", "kept.html"), ("export", "kept.csv")] {
        folder.write(kept, "kept");
        folder
            .run(&format!("{command} tiny.db -o {kept} --where 'nois > 0'"))
            .exited(2)
            .said("no such column: nois");
        assert_eq!(read(&folder, kept), "kept");
        folder.run(&format!("{command} tiny.db -o tiny.db")).exited(2).said("is a database");
        folder
            .run(&format!("{command} tiny.db -o missing/out"))
            .exited(1)
            .said("cannot write missing/out");
    }
    folder.run("report tiny.db --where 'noise > 99'").exited(2).said("no finished task meets");
    folder.run("report tiny.db --metric acuracy").exited(2).said("did you mean `accuracy`?");
    assert_eq!(folder.json("status tiny.db --json")["done"], 12);
}

#[test]
fn the_format_follows_the_extension_unless_it_is_given() {
    let folder = finished();
    for (args, name, start) in [
        ("", "a.parquet", "PAR1"),
        ("", "a.jsonl", "{\"task\":"),
        ("", "a.txt", "task,"),
        ("--format csv", "b.jsonl", "task,"),
    ] {
        folder.ok(&format!("export tiny.db -o {name} {args}"));
        assert!(fs::read(folder.path(name)).unwrap().starts_with(start.as_bytes()), "{name}");
    }
}

#[test]
fn a_closed_pipe_is_quiet() {
    let folder = finished();
    for args in
        ["export", "export --format jsonl", "export --format parquet", "report", "report --json"]
    {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = Command::new(env!("CARGO_BIN_EXE_bakeoff"));
        command
            .args(args.split(' '))
            .arg(folder.path("tiny.db"))
            .stdout(writer)
            .stderr(Stdio::piped());
        let output = command.output().unwrap();
        assert_eq!(
            (output.status.code(), &*String::from_utf8_lossy(&output.stderr)),
            (Some(0), ""),
            "{args}"
        );
    }
}

#[test]
fn a_data_set_is_drawn_with_every_point() {
    let folder = finished();
    let id: String = folder.query("tiny.db", "SELECT dataset FROM results");
    assert_eq!(folder.ok(&format!("dataset tiny.db {id} --plot d.svg")).stdout, "");
    let svg = read(&folder, "d.svg");
    // The first class is drawn as circles, and the second as squares.
    assert_eq!([svg.matches("m-2.5 0a").count(), svg.matches("m-2.5-2.5v").count()], [30, 30]);
}

#[test]
fn skew_needs_no_database() {
    let folder = Folder::new();
    let skew = folder.json("skew --json -o skew.html");
    assert_eq!(read(&folder, "skew.html").matches("<svg").count(), 9);
    // With a tenth mislabelled and 100 negatives for each positive: 89 hits and 990 false alarms.
    assert_eq!(skew["metrics"][1]["metric"], "precision");
    assert_eq!(skew["metrics"][1]["values"][2][12], 89.0 / 1079.0);
}

#[test]
fn a_question_is_checked_and_its_answer_reaches_every_output() {
    let folder = finished();
    folder.run("report tiny.db --against svm").exited(2).said("no model `svm`");
    folder.run("report tiny.db --margin -1").exited(2).said("above zero");
    folder.run("report c.toml").exited(1).said("database");
    folder.run("report tiny.db --better lower").exited(2).said("for a table of scores");
    let text = folder.ok("report tiny.db --against nb --margin 0.1 --tables t --figures f").stdout;
    assert!(text.contains("nb has too few results to be tested against"), "{text}");
    assert!(read(&folder, "t/against-where.md").contains("| noise 20 |"));
    assert!(
        read(&folder, "t/methods.md").contains("a hold-out of 25% of the rows, in 2 repetitions")
    );
    let pdf = fs::read(folder.path("f/balanced-accuracy-nb-less-each-rival.pdf")).unwrap();
    assert!(pdf.starts_with(b"%PDF"));
}

#[test]
fn a_sweep_that_stopped_is_tested_for_equivalence_on_all_its_rounds() {
    let twins = TINY.replace(r#""knn""#, r#""nb[var_smoothing=1e-8]""#).replace("= 2\n", "= 200\n");
    let folder = Folder::with(&format!("{twins}[stop]\nuntil = \"decided\"\nmargin = 0.05\n"));
    folder.ok("run c.toml");
    let verdicts = |margin: &str| {
        let text = folder.ok(&format!("report tiny.db --against nb --margin {margin}")).stdout;
        text.contains(&format!("practically the same (within {margin}) as nb[var_smoothing=1e-8]"))
    };
    assert_eq!([verdicts("0.06"), verdicts("0.001")], [true, false]);
}
