//! Campaigns of several files, of which some cannot be read. Downloads are tested from Python.

use std::fs;

use bakeoff::{Campaign, CampaignSpec, CancellationToken, Control, DataSpec, Error, Event};

use crate::harness::Folder;

const SUITE: &str = "name = 's'\nmodels = ['nb', 'knn']\n[[data]]\npath = 'sets/*.csv'\n";
const BROKEN: &str = "x,z,y\n1,2,same\n3,4,same\n";

fn table(seed: u32) -> String {
    let row = |at: u32| format!("{},{},{}\n", at * seed % 17 + at % 2 * 9, at % 7, at % 2);
    "x,z,y\n".to_owned() + &(0..40).map(row).collect::<String>()
}

fn suite() -> Folder {
    let folder = Folder::with(SUITE);
    fs::create_dir(folder.path("sets")).unwrap();
    for (seed, name) in (2..).zip(["a", "b", "c"]) {
        folder.write(&format!("sets/{name}.csv"), table(seed));
    }
    folder
}

#[test]
fn an_unreadable_file_is_reported_and_the_others_run_until_it_is_mended() {
    let folder = suite();
    folder.ok("run c.toml --db whole.db");
    folder.write("sets/b.csv", BROKEN);
    assert!(folder.run("plan c.toml").exited(2).said("1 of 3").stdout.contains("tasks      4"));
    folder.run("run c.toml").exited(1).said("single value").said("skipped 1 of 3 files");
    folder.ok("run s.db --allow-failures").said("skipped 1 of 3 files");
    assert_eq!(folder.json("status s.db --json")["done"], 4);
    assert!(folder.ok("report s.db").stdout.contains("1 file could not be read"));
    let about = &folder.json("report s.db --json")["about"];
    assert!(about["skipped_files"]["b"].as_str().unwrap().contains("single value"));

    folder.ok("merge s.db whole.db -o both.db");
    assert!(!folder.ok("report both.db").stdout.contains("could not be read"));
    folder.write("sets/b.csv", table(3));
    folder.ok("run c.toml").said("4 kept, 2 added");
    assert_eq!(folder.digest("s.db"), folder.digest("whole.db"));
}

#[test]
fn a_resume_takes_a_file_that_has_become_unreadable_from_the_database() {
    let folder = suite();
    folder.ok("run c.toml");
    let digest = folder.digest("s.db");
    folder.open("s.db").execute("DELETE FROM outcomes WHERE model = 'knn'", []).unwrap();
    folder.write("sets/a.csv", BROKEN);
    folder.write("sets/b.csv", "");
    folder.ok("run c.toml").said("the database's copy").said(", 3 done already");
    assert_eq!(folder.digest("s.db"), digest);

    // The copy was read with other options, so it is not the table that is now asked for.
    folder.write("c.toml", format!("{SUITE}drop = 'z'"));
    folder.run("run c.toml").exited(1).said("skipped 2 of 3");
    let rows: u32 = folder.query("s.db", "SELECT count(*) FROM outcomes WHERE source = 'a'");
    assert_eq!(rows, 2);
}

#[test]
fn a_campaign_with_no_readable_file_is_refused_before_its_database_is_made() {
    let folder = suite();
    for name in ["a", "b", "c"] {
        folder.write(&format!("sets/{name}.csv"), BROKEN);
    }
    folder.run("run c.toml").exited(2).said("c.toml:4: ").said("a.csv");
    folder.write("c.toml", SUITE.replace('*', "b") + "[[sweep]]");
    folder.run("run c.toml").exited(2).said("b.csv");
    assert!(!folder.path("s.db").exists());
}

#[test]
fn a_suite_waits_on_disk_and_gives_the_tasks_that_it_gives_in_memory() {
    let (folder, mut read) = (suite(), Vec::new());
    let mut control = Control::new().observe(|event| {
        if let Event::Read { name, summary, files } = event {
            read.push((name.to_owned(), summary.rows, files));
        }
    });
    let spooled = bakeoff::load(SUITE, "s", &folder.path(""), &mut control).unwrap();
    drop(control);
    let in_memory = Campaign::load(SUITE, "s", &folder.path("")).unwrap();
    read.sort();
    assert_eq!(read, ["a", "b", "c"].map(|name| (name.to_owned(), 40, 3)));
    assert_eq!((spooled.files.len(), in_memory.files.len()), (0, 3));
    assert_eq!(spooled.campaign.documents(), in_memory.campaign.documents());
    for file in &in_memory.files {
        assert_eq!(spooled.dataset(file.content).unwrap().to_bytes(), file.bytes);
    }

    folder.write("sets/b.csv", BROKEN);
    assert!(Campaign::load(SUITE, "s", &folder.path("")).is_err());
    let cancel = CancellationToken::new();
    cancel.cancel();
    let spec = CampaignSpec::new("s").models(["nb"]).data(DataSpec::file(folder.path("sets/*")));
    let cancelled = bakeoff::build(spec, &mut Control::new().cancel_on(cancel));
    assert!(matches!(cancelled, Err(Error::Cancelled { .. })));
    folder.spawn_after("export TMPDIR=absent", "plan c.toml").wait().exited(2).said("set TMPDIR");
}

#[test]
fn a_name_that_could_leave_the_cache_is_refused_at_its_line() {
    for entry in [
        "pmlb = ['iris', '../iris']",
        "pmlb = '..'",
        "openml = 'study/../x'",
        "openml = 'task/1?x'",
        "openml = 31",
    ] {
        let folder = Folder::with(&format!("models = ['nb']\n[[data]]\n{entry}"));
        folder.run("plan c.toml").exited(2).said("c.toml:3: ").said("must be");
    }
    let both = Folder::with("models = ['nb']\n[[data]]\npath = 'a.csv'\npmlb = 'iris'");
    both.run("plan c.toml").exited(2).said("cannot have both");
}

#[test]
fn a_cost_may_name_a_class_of_a_file_that_is_skipped() {
    let folder = suite();
    let lettered = table(3).replace(",0\n", ",well\n").replace(",1\n", ",ill\n");
    folder.write("c.toml", format!("{SUITE}[cost]\n1 = 3\nill = 5"));
    folder.run("run c.toml").exited(2).said("ill");
    folder.write("sets/b.csv", BROKEN);
    folder.run("run c.toml").exited(1).said("skipped 1 of 3 files");
    folder.write("sets/b.csv", lettered);
    folder.ok("run c.toml").said("4 kept, 2 added");
    let digest = folder.digest("s.db");
    folder.write("sets/b.csv", BROKEN);
    folder.ok("run c.toml").said("the database's copy");
    assert_eq!(folder.digest("s.db"), digest);
}
