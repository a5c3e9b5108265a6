//! Editing, merging and verifying campaigns.

use crate::harness::{Folder, TINY};

/// Runs `campaign` into `db`.
fn run(folder: &Folder, campaign: &str, db: &str) -> crate::harness::Output {
    folder.write("c.toml", campaign);
    folder.ok(&format!("run c.toml --db {db}"))
}

#[test]
fn an_edit_runs_only_what_is_new_and_rows_set_aside_come_back() {
    let folder = Folder::new();
    run(&folder, TINY, "a.db");
    let original = folder.digest("a.db");

    let reordered =
        TINY.replace("[5, 20]", "[20.0, 5]").replace(r#""knn", "nb""#, r#""nb", "knn""#);
    run(&folder, &reordered, "a.db").said("12 kept, 0 added, 0 set aside");

    let edited = TINY.replace("repetitions = 2", "repetitions = 3").replace("knn", "tree");
    run(&folder, &edited, "a.db").said("8 kept, 10 added, 4 set aside");
    run(&folder, &edited, "fresh.db");
    assert_eq!(folder.digest("a.db"), folder.digest("fresh.db"));

    run(&folder, TINY, "a.db").said("12 kept, 0 added, 10 set aside");
    assert_eq!(folder.digest("a.db"), original);
}

#[test]
fn merged_runs_equal_one_run_of_the_whole() {
    let folder = Folder::new();
    let whole = format!("{TINY}\n[evaluation]\nprotocol = \"kfold\"");
    run(&folder, &whole, "whole.db");
    run(&folder, &whole.replace(r#""knn", "#, ""), "a.db");
    run(&folder, &whole.replace(r#", "majority""#, ""), "b.db");
    folder.ok("merge a.db b.db -o c.db").said("12 tasks, 12 done");
    assert_eq!(folder.digest("c.db"), folder.digest("whole.db"));
    assert_eq!(folder.query::<u32>("c.db", "SELECT count(*) FROM folds"), 12 * 5);
    folder.ok("run c.db").said("all done already");
    folder.run("merge a.db b.db -o whole.db").exited(1).said("exists");
}

#[test]
fn merge_refuses_conflicting_results_and_one_name_with_two_specs() {
    let folder = Folder::new();
    let variant = |k| {
        format!("{}\n[model.mine]\nbase = \"knn\"\nn_neighbors = {k}", TINY.replace("knn", "mine"))
    };
    for (db, k) in [("a.db", 3), ("b.db", 5), ("tampered.db", 3)] {
        run(&folder, &variant(k), db);
    }
    folder.run("merge a.db b.db -o c.db").exited(1).said("mine");
    folder
        .open("tampered.db")
        .execute("UPDATE outcomes SET brier = 0.123 WHERE id = 1", [])
        .unwrap();
    folder.run("merge a.db tampered.db -o c.db").exited(1).said("conflicting results");
    assert!(!folder.path("c.db").exists());
}

#[test]
fn verify_finds_a_changed_row_and_counts_what_it_skips() {
    let folder = Folder::new();
    run(&folder, TINY, "a.db");
    assert!(folder.ok("verify a.db --sample 5").stdout.starts_with("5 recomputed, 0 differ"));
    let tamper = "UPDATE outcomes SET accuracy = 2 WHERE id = 1; UPDATE outcomes SET numerics = 0 WHERE id = 2";
    folder.open("a.db").execute_batch(tamper).unwrap();
    let output = folder.run("verify a.db").exited(1).said("accuracy is 2");
    assert!(output.stdout.starts_with("11 recomputed, 1 differ; skipped: 1 with other numerics"));
    folder.ok("run a.db").said("other numerics");
}

#[test]
fn a_database_carries_its_data_file_to_remote_workers() {
    let folder = Folder::with(
        "repetitions = 2\nmodels = [\"nb\"]\n[[data]]\nname = \"d\"\npath = \"d.csv\"\n[evaluation]\noverlap = false",
    );
    // Large enough to travel in several chunks.
    let rows = (0..70_000).map(|row| {
        format!("{},{},{}\n", row % 97, row % 89, ["no", "yes"][usize::from(row % 97 > 40)])
    });
    folder.write("d.csv", format!("a,b,class\n{}", rows.collect::<String>()));
    folder.spawn("coordinator c.toml --listen 127.0.0.1:0").address();
    for name in ["d.csv", "c.toml"] {
        std::fs::remove_file(folder.path(name)).unwrap();
    }
    let coordinator = folder.spawn("coordinator c.db --listen 127.0.0.1:0 --linger 0");
    Folder::new().ok(&format!("worker --connect {}", coordinator.address()));
    coordinator.wait().exited(0);
    assert!(folder.query::<f64>("c.db", "SELECT min(accuracy) FROM results") > 0.9);
    assert!(folder.ok("verify c.db").stdout.starts_with("2 recomputed, 0 differ"));
}
