//! The `ensemble` row of a comparison.

use crate::costs::ranked;
use crate::harness::Folder;

/// Uniform numbers from 0 to 1, by SplitMix64.
pub(crate) fn uniform(mut state: u64) -> impl FnMut() -> f64 {
    move || {
        state = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (state ^ (state >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((z ^ (z >> 31)) >> 11) as f64 / (1_u64 << 53) as f64
    }
}

/// The log-odds are `strength` times a slope in `a` and `b`, which suits a linear model, plus a band
/// in `c`, which suits a tree. `g` is a group, and `w` a weight.
pub(crate) fn table(rows: usize, strength: f64, seed: u64) -> String {
    let mut next = uniform(seed);
    let row = |at: usize| {
        let [a, b, c] = [(); 3].map(|()| 2.0 * next() - 1.0);
        let odds = strength * (a + b + if c.abs() < 0.5 { 0.7 } else { -0.7 });
        let class = if next() < 1.0 / (1.0 + (-odds).exp()) { "yes" } else { "no" };
        format!("{a:.4},{b:.4},{c:.4},{},{},{class}\n", at / 4, 1 + at % 3)
    };
    format!("a,b,c,g,w,y\n{}", (0..rows).map(row).collect::<String>())
}

/// Fifty cheap models, whose luck differs as much as can be.
pub(crate) fn fifty_models() -> String {
    let neighbours = (1..=25).map(|k| format!("knn[n_neighbors={k}]"));
    let trees = (1..=25).map(|leaf| format!("tree[min_samples_leaf={leaf},max_features=1]"));
    neighbours.chain(trees).collect::<Vec<_>>().join(",")
}

const COMPARE: &str = "compare t.csv --target y --no-overlap --json --metric log_loss";
const MODELS: &str = "--models 'logistic,tree[max_depth=3],svm_linear,ensemble'";

fn with_table(rows: usize) -> Folder {
    let folder = Folder::new();
    folder.write("t.csv", table(rows, 3.0, 1));
    folder
}

#[test]
fn it_beats_members_that_know_different_things_and_is_a_row_like_theirs() {
    let folder = with_table(800);
    let report = folder.json(&format!("{COMPARE} --drop g,w --repetitions 2 {MODELS}"));
    let loss = |model| ranked(&report, model, "mean");
    assert!(loss("ensemble") < loss("logistic").min(loss("tree[max_depth=3]")) - 0.02);
    let params: String =
        folder.query("t.db", "SELECT params FROM results WHERE model = 'ensemble'");
    let folds: Vec<std::collections::BTreeMap<String, f64>> =
        serde_json::from_str(&params).unwrap();
    assert_eq!(folds.len(), 5);
    assert!(folds.iter().all(|weights| (weights.values().sum::<f64>() - 1.0).abs() < 1e-9));
    assert_eq!(folder.ok("predictions t.db --model ensemble").stdout.lines().count(), 1 + 2 * 800);
    folder.ok("verify t.db");
    folder.ok("report t.db -o page.html");
    folder.ok("extract t.db -o again");
    folder.ok("run again/campaign.toml --db again.db --jobs 1 --journal delete");
    assert_eq!(folder.digest("again.db"), folder.digest("t.db"));
}

#[test]
fn it_is_blended_anew_when_a_member_is_added() {
    let folder = with_table(200);
    let compare = |more: &str, db: &str| {
        let models = format!("--models logistic,nb,ensemble{more}");
        folder.ok(&format!("{COMPARE} --drop g,w --repetitions 1 {models} --db {db}"));
        folder.digest(db)
    };
    compare("", "grown.db");
    assert_eq!(compare(",knn", "grown.db"), compare(",knn", "fresh.db"));
}

#[test]
fn it_works_under_every_way_of_testing() {
    let folder = with_table(600);
    folder.write("later.csv", table(300, 3.0, 2));
    for (number, flags) in [
        "--drop w --group g --protocol holdout --repetitions 1",
        "--drop g --weight w --repetitions 1",
        "--drop w --order-by g",
        "--drop g,w --test later.csv",
        "--drop g,w --cost yes=5 --repetitions 1",
    ]
    .iter()
    .enumerate()
    {
        let report = folder.json(&format!("{COMPARE} {flags} {MODELS} --db {number}.db"));
        assert!(ranked(&report, "ensemble", "mean") < 0.55, "{flags}");
    }
    let wrong = folder.ok("predictions 4.db --model ensemble --wrong").stdout;
    assert!(wrong.matches(",no,yes,").count() > 3 * wrong.matches(",yes,no,").count().max(1));
}

#[test]
fn on_noise_it_is_at_chance_while_the_best_of_its_fifty_members_is_not() {
    let folder = Folder::new();
    for seed in 0..12 {
        folder.write(&format!("noise-{seed}.csv"), table(120, 0.0, seed));
    }
    let models = fifty_models().replace("],", "]', '");
    let campaign = format!(
        "models = ['{models}', 'ensemble']
         evaluation = {{ protocol = 'kfold', stratify = true, overlap = false }}
         data = [{{ path = 'noise-*.csv', drop = ['g', 'w'] }}]"
    );
    folder.write("c.toml", campaign);
    folder.ok("run c.toml");
    let best = |is: &str| -> f64 {
        let each = format!("SELECT max(roc_auc) AS auc FROM results WHERE model {is} 'ensemble'");
        folder.query("c.db", &format!("SELECT avg(auc) FROM ({each} GROUP BY source)"))
    };
    assert!(best("!=") > 0.57, "{}", best("!="));
    assert!((best("=") - 0.5).abs() < 0.02, "{}", best("="));
}

#[test]
fn a_campaign_that_cannot_feed_it_is_refused() {
    let folder = with_table(40);
    let file = "data = [{ path = 't.csv' }]";
    for (campaign, cause) in [
        ("models = ['nb', 'lda', 'ensemble']\nsweep = [{}]".to_owned(), "only for files"),
        (format!("models = ['nb', 'ensemble']\n{file}"), "at least two"),
        (format!("models = ['nb', 'lda', 'ensemble']\nkeep.predictions = false\n{file}"), "stored"),
        (format!("models = ['nb', 'lda', 'ensemble[C=1]']\n{file}"), "no settings"),
    ] {
        folder.write("c.toml", campaign);
        folder.run("plan c.toml").exited(2).said(cause);
    }
}

#[test]
fn merged_with_models_that_it_did_not_blend_it_can_still_be_extracted() {
    let folder = with_table(100);
    for (models, db) in [("nb,lda,ensemble", "a"), ("tree", "b")] {
        folder.ok(&format!("{COMPARE} --repetitions 1 --models {models} --db {db}.db"));
    }
    folder.ok("merge a.db b.db -o both.db");
    folder.ok("extract both.db -o again");
    for part in 1..=2 {
        folder.ok(&format!("run again/campaign-{part}.toml --db {part}.db"));
    }
    folder.ok("merge 1.db 2.db -o again.db");
    assert_eq!(folder.digest("again.db"), folder.digest("both.db"));
}
