//! `--budget` and `plan --estimate`.

use std::time::Duration;

use bakeoff::{Axis, CampaignSpec, Control, Results, Run, SweepSpec};

use crate::harness::{Folder, TINY};

fn endless() -> String {
    TINY.replace("repetitions = 2", "repetitions = 1000000")
}

fn table() -> String {
    let rows = (0..60).map(|row| format!("{},{},{}\n", row % 7, row % 2 + row % 3, row % 2));
    format!("a,b,label\n{}", rows.collect::<String>())
}

#[test]
fn a_run_that_is_out_of_time_succeeds_and_goes_on_later() {
    let folder = Folder::with(&endless());
    let done = || folder.json("status tiny.db --json")["done"].as_u64().unwrap();
    // However slow the machine, some budget gets tasks done.
    let mut seconds = 0.5;
    let mut run_until_more_than = |before| loop {
        let run = folder.ok(&format!("run c.toml --budget {seconds}"));
        let run = run.said("the budget is spent").said("bakeoff run tiny.db");
        if done() > before {
            return run;
        }
        seconds *= 2.0;
    };
    let text = run_until_more_than(60).stdout;
    assert!(text.contains("\nRanking by") && text.contains("\n  bakeoff run tiny.db\n"), "{text}");
    run_until_more_than(done()).said("done already");
}

#[test]
fn the_ranking_of_a_run_that_is_out_of_time_is_of_whole_repetitions() {
    let folder = Folder::with(&TINY.replace("repetitions = 2", "repetitions = 4"));
    folder.ok("run c.toml");
    let gap = "DELETE FROM outcomes WHERE repetition = 2 AND noise = 20 AND model = 'nb'";
    folder.open("tiny.db").execute(gap, []).unwrap();
    // With no worker, the gap stays.
    let run = folder.ok("coordinator c.toml --listen 127.0.0.1:0 --budget 100ms");
    let run = run.said("1 of 24 tasks left").said("--where 'repetition < 2'");
    assert!(run.stdout.contains("over 4 data sets") && !run.stdout.contains("Left out"));
    assert!(!folder.ok("run c.toml --budget 1h").stderr.contains("budget"));
}

#[test]
fn a_model_that_the_budget_did_not_reach_is_named() {
    let folder = Folder::with(TINY);
    folder.ok("run c.toml");
    folder.open("tiny.db").execute("DELETE FROM outcomes WHERE model = 'nb'", []).unwrap();
    let run = folder.ok("coordinator c.toml --listen 127.0.0.1:0 --budget 100ms");
    run.said("no task of theirs has ended: nb\n");
}

#[test]
fn a_comparison_that_is_out_of_time_resumes_from_its_database_alone() {
    let folder = Folder::new();
    folder.write("t.csv", table());
    let compare = "compare t.csv --models nb --repetitions 1000000 --budget 300ms";
    folder.ok(compare).said("bakeoff run t.db");
    std::fs::remove_file(folder.path("t.csv")).unwrap();
    folder.ok("run t.db --budget 300ms").said("the budget is spent");
    folder.run("run t.db --budget 0").exited(2).said("above zero");
}

#[test]
fn the_library_returns_what_is_done_when_its_budget_is_spent() {
    let folder = Folder::new();
    let sweep = SweepSpec::new("noise").axis(Axis::Noise, [0.0, 20.0]);
    let campaign = CampaignSpec::new("c").sweep(sweep).models(["nb"]).repetitions(1_000_000);
    let run = Run::new(campaign.build().unwrap(), folder.path("c.db"));
    let results = run.budget(Duration::from_millis(300)).wait(&mut Control::new());
    assert!(
        results.and_then(Results::only_whole_repetitions).unwrap().counts().unwrap().pending > 0
    );
}

#[test]
fn an_estimate_scales_its_sample_up_and_writes_nothing() {
    let folder = Folder::with(&endless());
    let estimate =
        &folder.json("plan c.toml --estimate --cores 8 --sample-time 2m --json")["estimate"];
    let [cpu, low, high, wall] = ["/cpu_s", "/cpu_s_range/0", "/cpu_s_range/1", "/wall_s"]
        .map(|key| estimate.pointer(key).unwrap().as_f64().unwrap());
    assert!(
        0.0 < low && low < cpu && cpu < high && (8.0 * wall / cpu - 1.0).abs() < 1e-9,
        "{estimate}"
    );
    assert_eq!(estimate["tasks_timed"], 120);
    assert!(!folder.path("tiny.db").exists());
    folder.run("plan c.toml --cores 8").exited(2).said("--estimate");
}

#[test]
fn an_estimate_finds_a_file_on_the_disk_or_in_the_database() {
    let folder =
        Folder::with("name = 'c'\nmodels = ['nb']\nrepetitions = 2\n[[data]]\npath = 't.csv'");
    folder.write("t.csv", table());
    folder.ok("run c.toml");
    for campaign in ["c.toml", "c.db"] {
        let text = folder.ok(&format!("plan {campaign} --estimate --sample-time 2m")).stdout;
        assert!(text.contains("timed      2 of them\nCPU time   about "), "{text}");
    }
}

#[test]
fn a_task_that_outlasts_the_sample_gives_only_a_lower_bound() {
    let slow = "name = 'c'\nmodels = ['rf[n_estimators=10000]']\n[[sweep]]\nname = 's'\npoints = 20000\nnoise = 50";
    let text = Folder::with(slow).ok("plan c.toml --estimate --sample-time 200ms").stdout;
    assert!(text.contains("CPU time   at least ") && text.contains("No task of rf["), "{text}");
}
