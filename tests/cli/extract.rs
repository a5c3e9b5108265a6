//! `bakeoff extract`: the folder gives the database's digest again.

use std::fs;

use crate::harness::{Folder, Output, TINY};

/// Runs the commands that `extract` prints, and holds their digest to the database's.
#[track_caller]
fn redo(folder: &Folder, db: &str) -> Output {
    let extracted = folder.ok(&format!("extract {db} -o {db}.out"));
    for command in extracted.stdout.lines().filter_map(|line| line.strip_prefix("  bakeoff ")) {
        folder.spawn_after(&format!("cd {db}.out"), command).wait().exited(0);
    }
    // Some of the first release's databases are half done.
    folder.ok(&format!("run {db}"));
    assert_eq!(folder.digest(&format!("{db}.out/redone.db")), folder.digest(db));
    extracted
}

fn table(rows: std::ops::Range<u32>) -> String {
    let row = |at: u32| {
        let label = ["stay", "", "go", "Go", "stay"][at as usize % 5];
        let (gap, day) = (if at.is_multiple_of(9) { "" } else { "0.1" }, 1 + at * 11 % 28);
        let (kind, note) = (["a", "B b", "=c"][at as usize % 3], format!("item {at} says {label}"));
        format!(
            "{},{gap},{kind},2024-02-{day:02},{note},{},{},{label}\n",
            at % 13,
            1 + at % 3,
            at / 4
        )
    };
    "x,gap,kind,day,note,w,site,y\n".to_owned() + &rows.map(row).collect::<String>()
}

#[test]
fn files_of_every_kind_are_redone_without_the_originals() {
    let models = "models = ['logistic', 'logistic[dates=calendar,text=hash]', 'stump']
        model.stump = { base = 'tree', max_depth = { each = [1, 2] }, min_samples_leaf = [1, 4] }";
    let shuffled = "repetitions = 2\nevaluation = { stratify = true, importance = true }\ndata = [
        { path = 'a.csv', name = '../a', drop_duplicates = true, positive = 'stay' },
        { path = 'a.csv', name = '../A', weight = 'w', group = 'site', scale = false },
        { path = 'a.csv', name = '*', test = 'b.csv', drop = 'x' }]";
    let ordered =
        "evaluation.protocol = 'time_ordered'\ndata = [{ path = 'a.csv', order_by = 'day' }]";
    for data in [shuffled, ordered] {
        let folder = Folder::with(&format!("{models}\n{data}"));
        folder.write("a.csv", table(0..120));
        folder.write("b.csv", table(120..160));
        folder.ok("run c.toml");
        fs::remove_file(folder.path("a.csv")).unwrap();
        redo(&folder, "c.db");
        let both = ["c.db", "c.db.out/redone.db"];
        let [before, after] = both.map(|db| folder.ok(&format!("predictions {db}")).stdout);
        assert_eq!(before, after);
        let [before, after] = both.map(|db| folder.json(&format!("report {db} --json")));
        assert_eq!(before["ranking"]["pairs"], after["ranking"]["pairs"]);
    }
}

#[test]
fn a_snapshot_that_is_damaged_or_given_options_is_refused() {
    let folder = Folder::with("models = ['nb']\ndata = [{ path = 'a.csv' }]");
    folder.write("a.csv", table(0..60));
    folder.ok("run c.toml");
    folder.ok("extract c.db -o out");
    folder.run("extract c.db -o out").exited(2).said("not empty");
    folder.run("compare out/data/a.snapshot --target x").exited(2).said("are settled");
    let bytes = fs::read(folder.path("out/data/a.snapshot")).unwrap();
    folder.write("out/data/a.snapshot", &bytes[..bytes.len() - 9]);
    folder.run("run out/campaign.toml").exited(2).said("a.snapshot");
}

#[test]
fn edited_stopped_and_unfinished_campaigns_are_redone_as_they_now_stand() {
    let folder = Folder::with(TINY);
    folder.ok("run c.toml");
    let edited = TINY.replace("repetitions = 2", "repetitions = 60").replace("\"knn\", ", "");
    folder.write("c.toml", edited + "[stop]\nuntil = 'decided'\nmargin = 0.05");
    folder.ok("run c.toml");
    assert!(folder.json("status tiny.db --json")["spared"].as_u64() > Some(0));
    redo(&folder, "tiny.db");

    folder.open("tiny.db").execute("DELETE FROM outcomes WHERE repetition = 0", []).unwrap();
    folder.ok("extract tiny.db -o partial").said("had not been run yet");
}

#[test]
fn a_merged_database_is_one_campaign_if_it_can_be_and_else_several() {
    let folder = Folder::with(TINY);
    folder.ok("run c.toml");
    for (name, from, to, is_one) in [
        ("values", "[5, 20]", "{ from = 1, to = 5, steps = 4 }", true),
        ("models", "\"knn\"", "\"lda\"", true),
        ("sweeps", "\"noise\"", "\"other\"", true),
        ("seeds", "repetitions = 2", "repetitions = 2\nseed = 1", false),
        ("gaps", "2\nmodels = [\"knn\"", "1\nmodels = [\"lda\"", false),
    ] {
        folder.write("other.toml", TINY.replace(from, to));
        folder.ok(&format!("run other.toml --db {name}.part"));
        folder.ok(&format!("merge tiny.db {name}.part -o {name}"));
        let warned = redo(&folder, name).stderr.contains("there is no campaign.toml");
        let has_one = folder.path(&format!("{name}.out/campaign.toml")).exists();
        assert_eq!((has_one, warned), (is_one, !is_one), "{name}");
    }
}

#[test]
fn the_databases_of_the_first_release_are_redone() {
    let folder = Folder::new();
    for db in ["finished.db", "file.db", "own-mlp.db"] {
        let released = format!("{}/tests/releases/630b1d6/{db}", env!("CARGO_MANIFEST_DIR"));
        fs::copy(released, folder.path(db)).unwrap();
        redo(&folder, db);
    }
}

#[test]
fn costs_reach_each_spelling_of_a_class_in_an_extracted_or_a_restored_file() {
    let folder = Folder::with(
        "models = ['logistic', 'nb[class_weight={stay=2}]', 'lda[cut_point=0.3]']
        cost = { stay = { go = 4 } }\ndata = [{ path = '*.csv' }]",
    );
    folder.write("a.csv", table(0..60));
    folder.write("b.csv", table(60..120).replace("stay", "STAY"));
    folder.write("d.csv", table(120..180));
    folder.ok("run c.toml");
    redo(&folder, "c.db");
    folder.write("b.csv", "");
    folder.ok("run c.toml").said("the database's copy").said("all done already");
}
