//! Databases that an earlier release wrote: each opens, reports, verifies, merges and resumes.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use crate::harness::Folder;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/releases/630b1d6");

/// A folder with a copy of the database as `old.db`; its digest; and the digest once it is finished.
fn stored(name: &str) -> (Folder, String, String) {
    let folder = Folder::new();
    fs::copy(Path::new(FOLDER).join(format!("{name}.db")), folder.path("old.db")).unwrap();
    let digests = fs::read_to_string(Path::new(FOLDER).join("digests.txt")).unwrap();
    let line = digests.lines().find_map(|line| line.strip_prefix(&format!("{name} "))).unwrap();
    let (now, finished) = line.split_once(' ').unwrap();
    (folder, now.to_owned(), finished.to_owned())
}

fn opens_reports_verifies_merges_and_resumes(name: &str) {
    let (folder, digest, finished) = stored(name);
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
    opens_reports_verifies_merges_and_resumes("finished");
}

#[test]
fn a_half_done_one() {
    opens_reports_verifies_merges_and_resumes("half-done");
}

#[test]
fn one_with_a_file() {
    opens_reports_verifies_merges_and_resumes("file");
}

#[test]
fn one_whose_own_model_is_called_mlp() {
    opens_reports_verifies_merges_and_resumes("own-mlp");
}

#[test]
fn one_whose_python_model_has_a_parameter_called_steps() {
    opens_reports_verifies_merges_and_resumes("python");
}

#[test]
fn an_old_one_has_predictions_and_new_measures_by_recomputation() {
    let (folder, ..) = stored("file");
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
    let (folder, ..) = stored("python");
    assert!(!folder.ok("predictions old.db").said("4 tasks are left out").stdout.contains("hgb"));
    folder.run("predictions old.db --model 'hgb[steps=1]'").exited(1).said("no predictions");
}
