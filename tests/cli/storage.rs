//! The database file: whose it is, who may write it, and where it can be read.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::harness::{Folder, TINY};

#[test]
fn foreign_and_newer_files_are_refused_and_left_untouched() {
    let folder = Folder::with(TINY);
    folder.write(
        "text.db",
        "Some notes that are not a database, and are longer than its header.\n".repeat(9),
    );
    folder.open("foreign.db").execute_batch("CREATE TABLE results (x)").unwrap();
    folder.ok("run c.toml --db newer.db");
    folder.open("newer.db").pragma_update(None, "user_version", 999).unwrap();

    for (db, cause) in [
        ("text.db", "not a bakeoff"),
        ("foreign.db", "not a bakeoff"),
        ("newer.db", "newer bakeoff"),
    ] {
        let before = fs::read(folder.path(db)).unwrap();
        folder.run(&format!("run c.toml --db {db}")).exited(1).said(cause);
        folder.run(&format!("status {db}")).exited(1).said(cause);
        assert!(fs::read(folder.path(db)).unwrap() == before, "{db} changed");
    }
    folder.run("status absent.db").exited(1).said("does not exist");
    assert!(!folder.path("absent.db").exists());
}

#[test]
fn a_second_coordinator_is_refused_and_a_killed_one_leaves_no_lock() {
    let folder = Folder::with(TINY);
    let first = folder.spawn("coordinator c.toml --listen 127.0.0.1:0");
    first.address();
    std::os::unix::fs::symlink("tiny.db", folder.path("link.db")).unwrap();
    for args in ["run c.toml", "run link.db"] {
        folder.run(args).exited(1).said("another coordinator");
    }
    assert_eq!(folder.json("status tiny.db --json")["pending"], 12);
    drop(first);
    folder.ok("run c.toml");
}

#[test]
fn the_journal_for_network_file_systems_uses_no_shared_memory() {
    let folder = Folder::with(TINY);
    let coordinator =
        folder.spawn("coordinator c.toml --listen 127.0.0.1:0 --linger 0 --journal delete");
    let address = coordinator.address();
    assert_eq!(folder.query::<String>("tiny.db", "PRAGMA journal_mode"), "delete");
    folder.ok(&format!("worker --connect {address}"));
    coordinator.wait().exited(0);
    assert!(!folder.path("tiny.db-shm").exists());
}

#[test]
fn read_only_copies_can_be_read_whether_finished_or_taken_during_a_run() {
    let folder = Folder::with(TINY);
    folder.ok("run c.toml");
    fs::create_dir(folder.path("copies")).unwrap();
    let copy = |from: &str, to: &str| {
        let to = folder.path("copies").join(to);
        fs::copy(folder.path(from), &to).unwrap();
        fs::set_permissions(to, fs::Permissions::from_mode(0o444)).unwrap();
    };
    copy("tiny.db", "finished.db");
    folder.write("c.toml", TINY.replace("repetitions = 2", "repetitions = 3"));
    let coordinator = folder.spawn("coordinator c.toml --listen 127.0.0.1:0");
    coordinator.address();
    copy("tiny.db", "alone.db");
    copy("tiny.db", "with-log.db");
    copy("tiny.db-wal", "with-log.db-wal");

    // Root ignores permissions, unless it gives up that power.
    let as_a_user =
        r#"chmod 555 copies; [ "$(id -u)" != 0 ] || set -- setpriv --bounding-set=-dac_override"#;
    for (db, pending) in [("finished.db", 0), ("alone.db", 0), ("with-log.db", 6)] {
        let status = folder
            .spawn_after(&format!("{as_a_user}\nexec \"$@\" \"$0\" status copies/{db} --json"), "")
            .wait();
        let status: serde_json::Value = serde_json::from_str(&status.exited(0).stdout).unwrap();
        assert_eq!((&status["done"], &status["pending"]), (&12.into(), &pending.into()), "{db}");
    }
    assert_eq!(fs::read_dir(folder.path("copies")).unwrap().count(), 4);
    fs::set_permissions(folder.path("copies"), fs::Permissions::from_mode(0o755)).unwrap();
}
