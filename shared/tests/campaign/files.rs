//! Campaigns that name other files: data, and Python models.

use std::fs;

use bakeoff_shared::data::Dataset;
use bakeoff_shared::{Campaign, ContentHash, Document, Loaded};
use tempfile::TempDir;

use crate::{ids, tasks, union};

const CSV: &str = "a,b,left\n1,5,no\n2,3,no\n4,4,yes\n3,9,no\n7,1,yes\n6,2,no\n";
const ONE_FILE: &str = "models = ['nb']\n[[data]]\nname = 'churn'\npath = 'a.csv'";

fn try_load(text: &str, files: &[(&str, &str)]) -> Result<Loaded, String> {
    let folder = TempDir::with_prefix("glob [characters] ").unwrap();
    for (name, content) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }
    Campaign::load(text, "mine.toml", folder.path()).map_err(|error| error.to_string())
}

fn load(text: &str, files: &[(&str, &str)]) -> Campaign {
    try_load(text, files).unwrap().campaign
}

#[test]
fn a_file_is_read_with_the_options_of_its_entry() {
    let text = format!("{ONE_FILE}\ntarget = 3\ndrop = 'b'\npositive = 'no'");
    let Loaded { campaign, files } = try_load(&text, &[("a.csv", CSV)]).unwrap();
    let info = campaign.file("churn").unwrap();
    assert_eq!((info.rows, info.columns, info.classes.join(",").as_str()), (6, 1, "yes,no"));
    assert_eq!(info.content, ContentHash::of(&files[0].bytes));
    assert_eq!(Dataset::from_bytes(&files[0].bytes).unwrap().labels, [1, 1, 0, 1, 0, 1]);
}

#[test]
fn a_changed_file_is_a_new_data_set_and_a_moved_one_is_not() {
    let original = load(ONE_FILE, &[("a.csv", CSV)]);
    let moved = load(&ONE_FILE.replace("a.csv", "old/b.csv"), &[("old/b.csv", CSV)]);
    let changed = load(ONE_FILE, &[("a.csv", &CSV.replace("7,1", "8,1"))]);
    assert_eq!(ids(&moved), ids(&original));
    assert_ne!(tasks(&changed)[0].0.dataset, tasks(&original)[0].0.dataset);
    assert!(union(&[&original, &changed]).unwrap_err().contains("`churn`"));
}

#[test]
fn scaling_changes_the_task_and_keeps_the_split() {
    let [scaled, raw] = [true, false].map(|scale| {
        tasks(&load(&format!("{ONE_FILE}\nscale = {scale}"), &[("a.csv", CSV)])).remove(0).0
    });
    assert_eq!(scaled.dataset, raw.dataset);
    assert_ne!(scaled.id, raw.id);
}

#[test]
fn the_files_of_a_glob_are_named_by_what_varies() {
    let files = ["s/b/x.csv", "s/a/x.csv", "s/a/._x.csv", "s/a/x.txt"].map(|name| (name, CSV));
    let names = |entry: &str| -> Vec<String> {
        let loaded = try_load(&format!("models = ['nb']\n[[data]]\n{entry}"), &files).unwrap();
        loaded.files.into_iter().map(|file| file.name).collect()
    };
    assert_eq!(names("path = 's/*/*.csv'"), ["a/x", "b/x"]);
    assert_eq!(names("path = 's/a/*.csv'\nname = 'suite'"), ["suite/x"]);
    assert_eq!(names("path = 's/a/x.csv'"), ["x"]);
}

#[test]
fn a_path_that_matches_nothing_is_refused_at_its_line() {
    for path in ["b.csv", "*.tsv", "absent/*.csv"] {
        let message = try_load(&ONE_FILE.replace("a.csv", path), &[("a.csv", CSV)]).unwrap_err();
        assert!(message.starts_with("mine.toml:4: "), "{message}");
    }
}

#[test]
fn an_ordered_protocol_runs_a_file_once_and_a_sweep_in_full() {
    let text =
        format!("repetitions = 5\nevaluation.protocol = 'time_ordered'\n{ONE_FILE}\n[[sweep]]");
    assert_eq!(load(&text, &[("a.csv", CSV)]).plan().datasets(), 1 + 5);
}

#[test]
fn a_python_file_is_part_of_the_identity_but_its_line_endings_are_not() {
    let text = "models = ['p']\nsweep = [{}]\nmodel.p.python = 'm.py:M'";
    let with = |source| ids(&load(text, &[("m.py", source)]));
    assert_eq!(with("class M:\n  k = 1\n"), with("\u{feff}class M:\r\n  k = 1\r\n"));
    assert_ne!(with("class M:\n  k = 1\n"), with("class M:\n  k = 2\n"));
}

#[test]
fn a_stored_campaign_needs_no_other_file() {
    let text = ONE_FILE.replace("['nb']", "['p']\nmodel.p.python = 'm.py:M'");
    let original = load(&text, &[("a.csv", CSV), ("m.py", "class M: ...")]);
    let json = serde_json::to_string(original.documents()).unwrap();
    let documents: Vec<Document> = serde_json::from_str(&json).unwrap();
    let restored = Campaign::from_documents(documents).unwrap();
    assert_eq!(tasks(&restored), tasks(&original));
    assert_eq!(restored.name(), "mine");
}

#[test]
fn a_files_splits_depend_only_on_the_seed_and_the_repetition() {
    let seeds = |text: &str, csv: &str| -> Vec<_> {
        let campaign = load(&format!("repetitions = 2\n{text}"), &[("a.csv", csv)]);
        campaign.plan().iter_datasets().map(|(id, ..)| id.seed().0).collect()
    };
    let original = seeds(ONE_FILE, CSV);
    assert_eq!(original, [0xf0e8858fcba02a33, 0x5f42fc933d40da20]);
    assert_eq!(seeds(&ONE_FILE.replace("churn", "other"), &CSV.to_uppercase()), original);
    assert_ne!(seeds(&format!("seed = 1\n{ONE_FILE}"), CSV), original);
}

#[test]
fn a_step_at_the_sources_own_default_changes_no_id() {
    let with = |scale: &str| {
        let text = format!("model.nb.steps = {{ {scale} }}\n{ONE_FILE}\n[[sweep]]");
        let tasks = tasks(&load(&text, &[("a.csv", CSV)]));
        (tasks[0].0.id, tasks[1].0.id)
    };
    let (sweep, file) = with("");
    assert_eq!(with("impute = 'mean', encode = 'one_hot'"), (sweep, file));
    assert!(matches!(with("scale = 'standard'"), (a, b) if a != sweep && b == file));
    assert!(matches!(with("scale = 'none'"), (a, b) if a == sweep && b != file));
}

#[test]
fn entries_of_one_file_are_one_unit_whatever_they_drop() {
    let text = "models = ['nb']\ndata = [
        { name = 'all', path = 'a.csv' }, { name = 'less', path = 'a.csv', drop = 'a' },
        { name = 'copy', path = 'copy.csv', drop = 'b', scale = false },
        { name = 'resaved', path = 'resaved.csv' }, { name = 'other', path = 'other.csv' }]";
    let (resaved, other) = (CSV.replace(',', ";"), CSV.replace("7,1", "8,1"));
    let files =
        [("a.csv", CSV), ("copy.csv", CSV), ("resaved.csv", &resaved), ("other.csv", &other)];
    let campaign = load(text, &files);
    let is_with_all = |source| campaign.unit_of(source) == campaign.unit_of("all");
    assert_eq!(["less", "copy", "resaved", "other"].map(is_with_all), [true, true, true, false]);
}
