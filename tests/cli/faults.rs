//! Whatever dies, the finished database is that of an undisturbed run on one core.

use std::sync::LazyLock;

use rustix::process::Signal;

use crate::harness::{Folder, Process, TINY};

/// Long enough to be disturbed several times.
const CAMPAIGN: &str = r#"
repetitions = 100
models = ["gbdt", "nb", "svm_rbf"]

[[sweep]]
name = "noise"
points = 200
noise = [5, 20, 50]
"#;
const CLUSTER: &str = "coordinator c.toml --lease-timeout 2s --linger 3s --listen";

static UNDISTURBED: LazyLock<String> = LazyLock::new(|| {
    let folder = Folder::with(CAMPAIGN);
    folder.ok("run c.toml --jobs 1");
    folder.digest("c.db")
});

#[track_caller]
fn assert_undisturbed(folder: &Folder) {
    assert_eq!(folder.digest("c.db"), *UNDISTURBED);
    assert_eq!(folder.query::<String>("c.db", "PRAGMA integrity_check"), "ok");
}

fn worker(folder: &Folder, address: &str, name: &str) -> Process {
    folder.spawn(&format!("worker --connect http://{address} --jobs 1 --name {name}"))
}

#[track_caller]
fn wait_for_results_from(folder: &Folder, name: &str) {
    folder.wait_for("c.db", &format!("SELECT count(*) > 0 FROM results WHERE worker = '{name}'"));
}

#[test]
fn two_workers_give_the_digest_of_one_core() {
    let folder = Folder::with(CAMPAIGN);
    let coordinator = folder.spawn(&format!("{CLUSTER} 127.0.0.1:0"));
    let workers = ["a", "b"].map(|name| worker(&folder, &coordinator.address(), name));
    for worker in workers {
        worker.wait().exited(0);
    }
    coordinator.wait().exited(0);
    assert_undisturbed(&folder);
    assert_eq!(folder.query::<u32>("c.db", "SELECT count(DISTINCT worker) FROM results"), 2);
}

#[test]
fn a_run_resumes_after_each_signal_and_does_only_what_is_missing() {
    let folder = Folder::with(CAMPAIGN);
    let mut rows = 0;
    for (signal, code) in
        [(Signal::INT, Some(130)), (Signal::KILL, None), (Signal::TERM, Some(143))]
    {
        let run = folder.spawn("run c.toml --jobs 1");
        folder.wait_for("c.db", &format!("SELECT count(*) > {rows} FROM results"));
        run.signal(signal);
        let output = run.wait();
        assert_eq!((output.code, output.stdout.as_str()), (code, ""), "{}", output.stderr);
        assert_eq!(output.stderr.contains("bakeoff run c.db"), code.is_some());
        rows = folder.query("c.db", "SELECT count(*) FROM results");
    }
    folder.ok("run c.db --jobs 2").said(&format!("{rows} done already"));
    assert_undisturbed(&folder);
}

#[test]
fn killed_frozen_and_departing_workers_lose_nothing() {
    let folder = Folder::with(CAMPAIGN);
    let coordinator = folder.spawn(&format!("{CLUSTER} 127.0.0.1:0"));
    let address = coordinator.address();
    let [killed, departing, frozen] =
        [("killed", Signal::KILL), ("departing", Signal::TERM), ("frozen", Signal::STOP)].map(
            |(name, signal)| {
                let worker = worker(&folder, &address, name);
                wait_for_results_from(&folder, name);
                worker.signal(signal);
                worker
            },
        );
    assert_eq!(killed.wait().code, None);
    departing.wait().exited(143);
    coordinator.wait_for("\"frozen\" went silent");
    frozen.signal(Signal::CONT);
    frozen.wait().exited(0);
    coordinator.wait().exited(0);
    assert_undisturbed(&folder);
}

#[test]
fn workers_wait_for_a_coordinator_and_outlive_its_restarts() {
    let folder = Folder::with(CAMPAIGN);
    let address = folder.spawn(&format!("{CLUSTER} 127.0.0.1:0")).address();
    let early = worker(&folder, &address, "early");
    early.wait_for("no coordinator");
    let mut rows = 0;
    for signal in [Signal::KILL, Signal::TERM] {
        let coordinator = folder.spawn(&format!("{CLUSTER} {address}"));
        folder.wait_for("c.db", &format!("SELECT count(*) > {rows} FROM results"));
        coordinator.signal(signal);
        assert_ne!(coordinator.wait().code, Some(0));
        rows = folder.query("c.db", "SELECT count(*) FROM results");
    }
    folder.ok(&format!("{CLUSTER} {address}"));
    early.wait().exited(0);
    assert_undisturbed(&folder);
}

#[test]
fn a_failed_write_stops_the_run_and_leaves_a_database_that_resumes() {
    let folder = Folder::with(CAMPAIGN);
    folder
        .spawn_after("ulimit -f 600", "run c.toml")
        .wait()
        .exited(1)
        .said("cannot write to the database");
    assert!(folder.json("status c.db --json")["pending"].as_u64().unwrap() > 0);
    folder.ok("run c.toml");
    assert_undisturbed(&folder);
}

#[test]
fn a_worker_gives_up_without_a_coordinator() {
    let folder = Folder::with(TINY);
    let address = folder.spawn(&format!("{CLUSTER} 127.0.0.1:0")).address();
    folder
        .run(&format!("worker --connect {address} --give-up-after 200ms"))
        .exited(1)
        .said("gave up after 200ms");
}

#[test]
fn a_runaway_fit_times_out_and_only_it_is_retried() {
    let campaign = |timeout: &str, trees: u32| {
        let slow =
            format!("[model.slow]\nbase = \"gbdt\"\nlearning_rate = 1e-6\nn_estimators = {trees}");
        format!(
            "task_timeout = {timeout}\nmodels = [\"slow\", \"majority\"]\n[[sweep]]\nname = \"s\"\nnoise = 50\n{slow}"
        )
    };
    let folder = Folder::with(&campaign("\"50ms\"", 10_000));
    folder.run("run c.toml --jobs 1").exited(1).said("1 of 2 tasks failed");
    let outcomes = || {
        folder.query::<String>(
            "c.db",
            "SELECT group_concat(status || ' ' || (accuracy IS NULL)) FROM results",
        )
    };
    assert_eq!(outcomes(), "timeout 1,ok 0");

    folder.write("c.toml", campaign("600", 10_000));
    folder.run("run c.toml").exited(1);
    folder.ok("run c.toml --retry-failed").said("1 done already");
    assert_eq!(outcomes(), "ok 0,ok 0");
}

/// One data set needs more memory than these processes may have, and a failed allocation aborts.
#[cfg(target_os = "linux")]
mod out_of_memory {
    use super::*;

    const DEADLY: &str = "models = [\"majority\"]\n[[sweep]]\nname = \"s\"\ndimensions = 20\npoints = [40, 2000000, 50, 60]\n[evaluation]\noverlap = false";
    const LIMITS: &str = "ulimit -c 0; ulimit -d 200000";

    fn assert_only_the_deadly_task_failed(folder: &Folder) {
        let failed =
            "SELECT group_concat(points || ' ' || error) FROM results WHERE status != 'ok'";
        assert!(folder.query::<String>("c.db", failed).starts_with("2000000 lost 3 workers"));
        assert_eq!(folder.json("status c.db --json")["done"], 3);
    }

    #[test]
    fn a_task_that_kills_its_workers_fails_alone() {
        let folder = Folder::with(DEADLY);
        let coordinator = folder.spawn(&format!("{CLUSTER} 127.0.0.1:0"));
        let args = format!("worker --jobs 1 --connect {}", coordinator.address());
        assert!((0..6).any(|_| folder.spawn_after(LIMITS, &args).wait().code == Some(0)));
        coordinator.wait().exited(1);
        assert_only_the_deadly_task_failed(&folder);
        folder.ok("run c.toml --retry-failed");
    }

    #[test]
    fn a_task_that_kills_run_itself_does_not_block_every_resume() {
        let folder = Folder::with(DEADLY);
        assert!((0..6).any(|_| {
            folder.spawn_after(LIMITS, "run c.toml --jobs 1 --lease-timeout 2s").wait().code
                == Some(1)
        }));
        assert_only_the_deadly_task_failed(&folder);
    }
}
