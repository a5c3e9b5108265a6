//! Databases that an earlier release wrote: each opens, reports, verifies, merges and resumes.

use std::collections::HashSet;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use crate::harness::Folder;

const RELEASES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/releases");

/// A folder with a copy of the database as `old.db`; its digest; and the digest once it is finished.
fn stored(path: &str) -> (Folder, String, String) {
    let (release, name) = path.split_once('/').unwrap();
    let (folder, release) = (Folder::new(), Path::new(RELEASES).join(release));
    fs::copy(release.join(format!("{name}.db")), folder.path("old.db")).unwrap();
    let digests = fs::read_to_string(release.join("digests.txt")).unwrap();
    let line = digests.lines().find_map(|line| line.strip_prefix(&format!("{name} "))).unwrap();
    let (now, finished) = line.split_once(' ').unwrap();
    (folder, now.to_owned(), finished.to_owned())
}

fn opens_reports_verifies_merges_and_resumes(path: &str) {
    let (folder, digest, finished) = stored(path);
    let before = fs::read(folder.path("old.db")).unwrap();
    fs::set_permissions(folder.path("old.db"), fs::Permissions::from_mode(0o444)).unwrap();
    assert_eq!(folder.digest("old.db"), digest);
    for command in ["report old.db", "report old.db -o page.html --metric g_mean", "export old.db"]
    {
        let output = folder.ok(command);
        assert!(!output.stdout.is_empty() && !output.stderr.contains("recomputing"), "{output:?}");
    }
    let verified = folder.ok("verify old.db").stdout;
    assert!(verified.contains(", 0 differ") && !verified.starts_with("0 "), "{verified}");
    folder.ok("merge old.db old.db -o merged.db");
    assert_eq!(folder.digest("merged.db"), digest);
    assert!(fs::read(folder.path("old.db")).unwrap() == before, "reading changed the file");

    fs::set_permissions(folder.path("old.db"), fs::Permissions::from_mode(0o644)).unwrap();
    for db in ["old.db", "merged.db"] {
        let resumed = folder.ok(&format!("run {db}")).said("done already");
        assert!(!resumed.stderr.contains("recomputing"), "{resumed:?}");
        assert_eq!(folder.digest(db), finished);
    }
    assert_eq!(folder.query::<u32>("old.db", "PRAGMA user_version"), 2);
}

#[test]
fn a_finished_one() {
    opens_reports_verifies_merges_and_resumes("630b1d6/finished");
}

#[test]
fn a_half_done_one() {
    opens_reports_verifies_merges_and_resumes("630b1d6/half-done");
}

#[test]
fn one_with_a_file() {
    opens_reports_verifies_merges_and_resumes("630b1d6/file");
}

#[test]
fn one_whose_own_model_is_called_mlp() {
    opens_reports_verifies_merges_and_resumes("630b1d6/own-mlp");
}

#[test]
fn one_whose_python_model_has_a_parameter_called_steps() {
    opens_reports_verifies_merges_and_resumes("630b1d6/python");
}

#[test]
fn an_old_one_has_predictions_and_new_measures_by_recomputation() {
    let (folder, ..) = stored("630b1d6/file");
    let recomputed = folder.ok("predictions old.db").said("recomputing 3 tasks").stdout;
    assert_eq!(recomputed.lines().count(), 1 + 3 * 39);
    folder.ok("export old.db").said("`ece` is empty for 2 older tasks");
    let ece = |export: &str| -> Vec<_> {
        let rows = folder.ok(&format!("export {export} --format jsonl")).stdout;
        let value = |row| serde_json::from_str::<serde_json::Value>(row).unwrap()["ece"].as_f64();
        rows.lines().map(value).collect()
    };
    let refitted = ece("old.db --metric ece");
    assert!(matches!(refitted[..], [Some(_), None, Some(_)]), "{refitted:?}");

    folder.open("old.db").execute_batch("DELETE FROM fold_outcomes; DELETE FROM outcomes").unwrap();
    folder.ok("run old.db");
    assert_eq!(ece("old.db")[..3], refitted);
    assert!(folder.ok("predictions old.db").stdout.starts_with(&recomputed));
}

#[test]
fn a_python_models_missing_predictions_are_named_and_not_made_up() {
    let (folder, ..) = stored("630b1d6/python");
    assert!(!folder.ok("predictions old.db").said("left out 4 tasks").stdout.contains("hgb"));
    folder.run("predictions old.db --model 'hgb[steps=1]'").exited(1).said("no predictions");
}

/// Its predictions are read as they were stored, and the campaign and data in it give them again.
fn is_whole(path: &str) {
    opens_reports_verifies_merges_and_resumes(path);
    let (folder, _, finished) = stored(path);
    let read = folder.ok("predictions old.db");
    assert!(read.stdout.lines().count() > 1 && !read.stderr.contains("recomputing"), "{read:?}");

    let forget = "DELETE FROM predictions; DELETE FROM fold_outcomes; DELETE FROM outcomes";
    folder.open("old.db").execute_batch(forget).unwrap();
    folder.ok("run old.db");
    assert_eq!(folder.digest("old.db"), finished);
    let again = folder.ok("predictions old.db").stdout;
    let again: HashSet<_> = again.lines().collect();
    assert_eq!(read.stdout.lines().find(|row| !again.contains(row)), None);
}

#[test]
fn one_with_steps_and_the_models_of_format_2() {
    is_whole("database-2/steps");
}

#[test]
fn one_with_weights_dates_text_costs_and_an_ensemble() {
    is_whole("database-2/columns");
}

#[test]
fn one_with_a_test_file() {
    is_whole("database-2/test-file");
}

#[test]
fn one_that_fit_searched_in() {
    is_whole("database-2/search");
    stored("database-2/search").0.ok("fit old.db -o chosen.model");
}

#[test]
fn one_that_stopped_once_decided() {
    opens_reports_verifies_merges_and_resumes("database-2/decided");
    let status = stored("database-2/decided").0.json("status old.db --json");
    assert!(status["spared"].as_u64() > Some(0), "{status}");
}

#[test]
fn one_with_a_python_model_and_measure_needs_no_python_to_be_read() {
    opens_reports_verifies_merges_and_resumes("database-2/python");
    let (folder, ..) = stored("database-2/python");
    let sql = "SELECT count(*) FROM results WHERE hits = tp + tn";
    assert_eq!(folder.query::<u32>("old.db", sql), 2);
    assert_eq!(folder.ok("predictions old.db --model own").stdout.lines().count(), 1 + 12);
}
