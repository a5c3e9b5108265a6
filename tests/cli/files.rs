//! The options that say how to read a file, and what is printed about each file.

use crate::harness::{Folder, TINY};

const QUICK: &str = "--models nb --repetitions 1 --folds 2";

/// Twelve rows, from a function of each row's number and class.
fn rows(row: impl Fn(usize, &str) -> String) -> String {
    (0..12).map(|number| row(number, ["no", "yes"][number % 2]) + "\n").collect()
}

fn plain() -> String {
    format!("a,y\n{}", rows(|number, class| format!("{number}.5,{class}")))
}

#[test]
fn each_flag_is_a_key_of_the_same_meaning() {
    let folder = Folder::new();
    let row = |number: usize, class: &str| {
        let (gene, region) = (["Bb", "bb"][number % 2], ["NA", "EU", "AS"][number % 3]);
        format!("{} kg,{gene},{region},\"{number},1,{class}\n% checked", number % 4)
    };
    folder.write("t.csv", format!("a,b,c,d,e,f\nmass,gene,region,note,b,y\n{}", rows(row)));
    let flags = "--numeric mass --exact-labels --exact-missing --quote none --comment % --skip 1";
    let output = folder.ok(&format!("compare t.csv {QUICK} {flags} --drop note,b"));
    let output = output.said("3 (1 numeric, 2 categorical)").said("Missing   none");
    assert!(!output.stderr.contains("keeps them apart"), "{}", output.stderr);

    let keys = "numeric = 'mass'\nexact_labels = true\nexact_missing = true\nquote = 'none'\n\
                comment = '%'\nskip = 1\ndrop = ['note', 'b']";
    folder.write(
        "c.toml",
        format!("name = 'keys'\nmodels = ['nb']\n[[data]]\npath = 't.csv'\n{keys}"),
    );
    folder.ok("run c.toml");
    let id = |db| folder.query::<String>(db, "SELECT dataset FROM results WHERE repetition = 0");
    assert_eq!(id("keys.db"), id("t.db"));
}

#[test]
fn a_name_with_a_comma_is_one_column() {
    let folder = Folder::new();
    let body = rows(|number, class| format!("{number},{number}.5,{class}"));
    folder.write("t.csv", format!("\"distance, km\",b,y\n{body}"));
    folder.ok(&format!("compare t.csv {QUICK} --drop 'distance, km'")).said("1 (1 numeric");
}

#[test]
fn a_summary_begins_with_its_name_and_many_files_get_a_line_each() {
    let folder = Folder::with("models = ['nb']\n[[data]]\npath = '*.csv'");
    let write = |name: &str| folder.write(name, plain().replace("3.5", "NA"));
    for name in ["a.csv", "b.csv", "c.csv"] {
        write(name);
    }
    folder.ok("plan c.toml").said("a:\nFormat ").said("b:\nFormat ");
    write("d.csv");
    let log = folder.ok("plan c.toml").stderr;
    let mut lines: Vec<_> = log.lines().filter(|line| !line.starts_with("warning")).collect();
    // Files are read side by side, and each is told of as it ends.
    lines.sort_unstable();
    assert_eq!(lines.len(), 4, "{log}");
    for (line, name) in lines.iter().zip(["a", "b", "c", "d"]) {
        assert!(line.starts_with(&format!("{name}: 12 rows, 1 feature, 2 classes")), "{line}");
        assert!(line.contains("guessed \"NA\" for a missing value"), "{line}");
    }
}

#[test]
fn a_file_for_another_command_is_named_as_such() {
    let folder = Folder::with(TINY);
    folder.write("t.csv", plain());
    folder.ok(&format!("compare t.csv {QUICK}"));
    folder.ok("fit t.db --model nb -o t.model");
    for (command, advice) in [
        ("run t.csv", "t.csv is a data file, which is for `bakeoff compare`"),
        ("compare c.toml", "c.toml is a campaign, which is for `bakeoff run`"),
        ("compare t.db", "t.db is a database of results, which is for `bakeoff report`"),
        ("predict t.model t.db", "give a data file"),
        ("report t.model", "t.model is a saved model"),
        ("fit t.db --model nb -o t.csv", "end the name in .model"),
        ("export t.db -o t.csv", "t.csv is the campaign's data"),
        ("predictions t.db -o ./t.csv", "t.csv is the campaign's data"),
        ("fit t.db --metric cost -o t.model", "give the data file in its place, with --cost"),
    ] {
        folder.run(command).exited(2).said(advice);
    }
    assert_eq!(std::fs::read_to_string(folder.path("t.csv")).unwrap(), plain());
    for command in ["report t", "export t.csv"] {
        folder.run(command).exited(1).said("Did you mean t.db?");
    }
    folder.write("rows.model", plain());
    folder.ok(&format!("compare rows.model {QUICK}"));
    folder.open("theirs.db").execute("CREATE TABLE rows (x)", []).unwrap();
    folder.run("compare theirs.db").exited(2).said("save the table as CSV");
}

#[test]
fn the_output_named_by_a_dash_is_standard_output() {
    let folder = Folder::new();
    folder.write("t.csv", plain());
    folder.ok(&format!("compare t.csv {QUICK}"));
    assert_eq!(folder.ok("export t.db -o -").stdout, folder.ok("export t.db").stdout);
}

#[test]
fn damage_that_makes_the_parquet_crate_panic_gives_one_line_of_error() {
    let mut file = include_bytes!("../../data/tests/files/fixtures/people.parquet").to_vec();
    file[196] = 0;
    let folder = Folder::new();
    folder.write("t.parquet", file);
    let output = folder.run("compare t.parquet").exited(2).said("inconsistent contents");
    assert_eq!(output.stderr.lines().count(), 1, "{}", output.stderr);
}
