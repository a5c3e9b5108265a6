//! `--models` gives models names of the user's own, and takes those that are in Python.

use crate::harness::Folder;

fn folder() -> Folder {
    let folder = Folder::new();
    let rows: String = (0..40).map(|row| format!("{},{}\n", row % 7, row % 2)).collect();
    folder.write("rows.csv", format!("x,y\n{rows}"));
    folder.write("mine.py", "class Mine: ...\n");
    folder
}

#[test]
fn a_printed_campaign_defines_each_listed_model() {
    let models = "mine.py:Mine,k=3=knn[n_neighbors=3],trees.Forest[depth=2,scale=none]";
    let printed = folder().ok(&format!("compare rows.csv --print-campaign --models '{models}'"));
    let campaign: toml::Table = printed.stdout.parse().unwrap();
    let expected = toml::toml! {
        Mine = { python = "mine.py:Mine" }
        "k=3" = { base = "knn", n_neighbors = 3 }
        "Forest[depth=2,scale=none]" = { python = "trees.Forest", depth = 2, steps = { scale = "none" } }
    };
    assert_eq!(campaign["model"], expected.into());
}

#[test]
fn a_python_file_that_is_missing_is_named_before_any_work() {
    let folder = folder();
    folder.run("compare rows.csv --models gone.py:Mine").exited(2).said("cannot read gone.py");
    assert!(!folder.path("rows.db").exists());
}
