//! A campaign that stops when it is decided has the rows of a fresh run, however it got there.

use rustix::process::Signal;
use serde_json::Value;

use crate::harness::Folder;

const FULL: &str = r#"
repetitions = 40
models = ["bayes", "nb", "logistic", "majority"]

[evaluation]
overlap = false

[[sweep]]
name = "noise"
points = 60
covariance_columns = 2
noise = [0, 200]
"#;

fn adaptive(margin: f64) -> String {
    format!("{FULL}[stop]\nuntil = 'decided'\nmargin = {margin}\n")
}

fn status(folder: &Folder, db: &str) -> Value {
    folder.json(&format!("status {db} --json"))
}

/// The status after one run from nothing.
fn fresh(campaign: &str) -> Value {
    let folder = Folder::with(campaign);
    folder.ok("run c.toml --jobs 1");
    status(&folder, "c.db")
}

fn rows(folder: &Folder, condition: &str) -> u32 {
    folder.query("c.db", &format!("SELECT count(*) FROM results WHERE {condition}"))
}

#[test]
fn beaten_models_are_spared_and_a_decided_campaign_is_done() {
    let folder = Folder::with(&adaptive(0.01));
    let output = folder.ok("run c.toml --jobs 2");
    let after = status(&folder, "c.db");
    let [done, spared, pending] =
        ["done", "spared", "pending"].map(|key| after[key].as_u64().unwrap());
    assert!(spared > 0 && pending == 0 && done + spared == 320, "{after}");
    output.said(&format!("spared {spared} of 320 tasks"));
    assert!(rows(&folder, "noise = 0 AND model = 'majority'") <= 25);
    assert_eq!(rows(&folder, "noise = 0 AND model = 'bayes'"), 40);
    assert_eq!(rows(&folder, "noise = 200"), 160);

    folder.ok("run c.db").said(&format!("all done already, {spared} spared"));
    folder.ok("verify c.db");
    assert_eq!(status(&folder, "c.db"), after);
}

#[test]
fn every_edit_ends_as_a_fresh_run_would_and_repeats_no_task() {
    let folder = Folder::new();
    for campaign in [
        adaptive(0.3).replace("= 40", "= 18"),
        adaptive(0.3),
        adaptive(0.05),
        FULL.to_owned(),
        // The rows that this will spare are only found out once the new model has run.
        adaptive(0.3).replace("\"nb\"", "\"nb\", \"tree\""),
        adaptive(0.3) + "metric = 'g_mean'",
        adaptive(0.3).replace("= 40", "= 12"),
    ] {
        folder.write("c.toml", &campaign);
        let output = folder.ok("run c.toml --jobs 2");
        let after = status(&folder, "c.db");
        assert_eq!(after, fresh(&campaign), "{campaign}");
        if campaign != FULL {
            output.said(&format!("spared {} of", after["spared"]));
        }
    }
    assert_eq!(
        folder.query::<u32>("c.db", "SELECT count(*) - count(DISTINCT task) FROM outcomes"),
        0
    );
}

#[test]
fn retrying_failures_undoes_the_decisions_that_rested_on_them() {
    let folder = Folder::with(FULL);
    folder.ok("run c.toml");
    let time_out = "UPDATE outcomes SET status = 'timeout', balanced_accuracy = NULL
                    WHERE model = 'nb' AND repetition < 12";
    folder.open("c.db").execute(time_out, []).unwrap();
    folder.write("c.toml", adaptive(0.01));
    folder.run("run c.toml").exited(1).said("20 of");
    assert_eq!(rows(&folder, "model = 'nb'"), 20);

    folder.ok("run c.toml --retry-failed");
    assert_eq!(status(&folder, "c.db"), fresh(&adaptive(0.01)));
    assert_eq!(folder.query::<u32>("c.db", "SELECT count(*) FROM outcomes"), 320);
}

#[test]
fn a_model_without_the_metric_stops_after_the_first_round() {
    let folder =
        Folder::with(&(adaptive(0.01).replace("logistic", "perceptron") + "metric = 'brier'"));
    folder.ok("run c.toml");
    assert_eq!(rows(&folder, "model = 'perceptron'"), 20);
}

#[test]
fn a_killed_run_is_a_balanced_study_and_a_cluster_ends_it_with_the_same_digest() {
    let campaign = adaptive(0.01).replace("= 40", "= 150").replace("[0, 200]", "[0, 10, 200]");
    let folder = Folder::with(&campaign);
    let run = folder.spawn("run c.toml --jobs 1");
    folder.wait_for("c.db", "SELECT count(*) > 40 FROM results");
    run.signal(Signal::KILL);
    run.wait();
    assert_eq!(rows(&folder, "repetition < 3"), 36);

    let coordinator = folder.spawn("coordinator c.db --linger 0s --listen 127.0.0.1:0");
    let connect = format!("worker --connect http://{} --jobs 2", coordinator.address());
    let _workers = [(); 2].map(|()| folder.spawn(&connect));
    coordinator.wait().exited(0);
    assert_eq!(status(&folder, "c.db"), fresh(&campaign));
}

#[test]
fn sweeps_that_were_decided_apart_merge_into_one_decided_campaign() {
    let (folder, other) =
        (Folder::with(&adaptive(0.3)), "[[sweep]]\nname = 'other'\npoints = 40\n");
    let (head, _) = FULL.split_once("[[sweep]]").unwrap();
    folder.write("d.toml", adaptive(0.3).replace(FULL, &format!("{head}{other}")));
    folder.ok("run c.toml");
    folder.ok("run d.toml");
    folder.ok("merge c.db d.db -o both.db").said("0 pending, ");
    assert_eq!(status(&folder, "both.db"), fresh(&(adaptive(0.3) + other)));
}
