//! The everyday commands.

use crate::harness::{Folder, TINY};

#[test]
fn a_run_ranks_the_models_and_running_again_does_nothing() {
    let folder = Folder::with(TINY);
    let ranking = folder.ok("run c.toml").stdout;
    let place = |model| ranking.find(&format!("\n{model} ")).unwrap();
    assert!(place("nb") < place("majority"), "{ranking}");
    let status = folder.json("status tiny.db --json");
    assert_eq!(
        ["total", "done", "failed", "pending"].map(|key| status[key].as_u64().unwrap()),
        [12, 12, 0, 0]
    );

    let times = || folder.query::<f64>("tiny.db", "SELECT sum(total_s) FROM results");
    let before = times();
    folder.ok("run c.toml").said("all done already");
    assert_eq!(times(), before);
}

#[test]
fn every_column_of_the_results_view_is_filled() {
    let folder = Folder::with(TINY);
    folder.ok("run c.toml");
    let db = folder.open("tiny.db");
    let columns: Vec<_> =
        db.prepare("SELECT * FROM results").unwrap().column_names().map(str::to_owned).collect();
    assert_eq!(columns, bakeoff_store::export_columns().map(|(name, _)| name).collect::<Vec<_>>());
    let is_empty = |column: &&String| {
        folder.query("tiny.db", &format!("SELECT count({column}) = 0 FROM results"))
    };
    let empty: Vec<_> = columns.iter().filter(is_empty).collect();
    assert_eq!(
        empty,
        ["covariance_columns", "tail_df", "error", "importance", "pareto", "libraries", "cost"]
    );

    let consistent = "SELECT min(n_train = 45 AND n_test = 15 AND tp + fp + fn + tn = 15
        AND confusion = json_array(json_array(tn, fp), json_array(fn, tp))
        AND abs(accuracy - (tp + tn) / 15.0) < 1e-12 AND overlap = min(1, 2 * r_value)
        AND worker IN (SELECT name FROM workers WHERE cpu != '' AND threads > 0)) FROM results";
    assert!(folder.query::<bool>("tiny.db", consistent));
}

#[test]
fn k_fold_pools_counts_and_averages_scores_over_the_folds_view() {
    let folder = Folder::with(&format!(
        "{TINY}\n[evaluation]\nprotocol = \"kfold\"\nfolds = 3\nstratify = true"
    ));
    folder.ok("run c.toml");
    let agreeing = "SELECT count(*) FROM results JOIN
        (SELECT task, count(*) AS n, sum(tp) AS tps, avg(roc_auc) AS auc FROM folds GROUP BY task) USING (task)
        WHERE n = 3 AND tp = tps AND abs(roc_auc - auc) < 1e-12 AND n_test = 60 AND json_array_length(params) = 3";
    assert_eq!(folder.query::<u32>("tiny.db", agreeing), 12);
}

#[test]
fn dataset_prints_the_rows_that_the_models_were_tested_on() {
    let folder = Folder::with(TINY);
    let listing = folder.ok("dataset c.toml").stdout;
    assert_eq!(listing.lines().count(), 1 + 4);
    let id = listing.lines().nth(1).unwrap().split(',').next().unwrap();
    let rows = folder.ok(&format!("dataset c.toml {}", &id[..8])).stdout;
    assert!(rows.starts_with("x1,x2,label,split\n"));

    folder.ok("run c.toml");
    let positives: u32 =
        folder.query("tiny.db", &format!("SELECT tp + fn FROM results WHERE dataset = '{id}'"));
    assert_eq!(rows.matches(",1,test\n").count(), positives as usize);
    assert_eq!(folder.ok(&format!("dataset tiny.db {id}")).stdout, rows);
    folder.run("dataset c.toml xyz").exited(2).said("no data set");
}

#[test]
fn a_listed_name_that_begins_like_a_formula_stays_text() {
    let folder = Folder::with(&TINY.replace("\"noise\"", "\"=1+1\""));
    assert!(folder.ok("dataset c.toml").stdout.contains(",'=1+1,"));
}

#[test]
fn what_init_prints_is_a_campaign_that_plan_counts() {
    let folder = Folder::new();
    folder.write("mine.toml", folder.ok("init study").stdout);
    let counts = serde_json::json!({ "datasets": 2800, "models": 11, "tasks": 30800 });
    assert_eq!(folder.json("plan mine.toml --json"), counts);
    assert_eq!(folder.json("plan quick --json")["tasks"], 24 * 11);
}

#[test]
fn models_and_completions_list_what_there_is() {
    let folder = Folder::new();
    let models = folder.ok("models").stdout;
    assert!(models.contains("n_neighbors = 7") && models.contains("gbdt_tuned"), "{models}");
    assert!(folder.ok("completions bash").stdout.contains("--retry-failed"));
}

#[test]
fn the_one_man_page_has_every_commands_flags_and_examples() {
    let page = Folder::new().ok("man").stdout.replace("\\-", "-");
    let (_, worker) = page.split_once(".SH \"BAKEOFF WORKER\"").unwrap();
    let (worker, _) = worker.split_once("\n.SH ").unwrap();
    assert!(worker.contains("--give-up-after") && worker.contains("--connect http"), "{worker}");
    assert!(!page.contains("(1)"), "{page}");
}

#[test]
fn a_bad_campaign_is_refused_before_any_work() {
    let folder = Folder::with(&TINY.replace("noise = ", "nois = "));
    folder.run("run c.toml").exited(2).said("c.toml:9").said("`noise`");
    folder.run("run qiuck").exited(2).said("quick");
    assert!(!folder.path("tiny.db").exists());
}

#[test]
fn a_closed_pipe_is_quiet() {
    let folder = Folder::new();
    let output = folder
        .spawn_after("mkfifo pipe; head -c 1 pipe >/dev/null &", "dataset study >pipe")
        .wait();
    assert_eq!(output.exited(0).stderr, "");
}

/// If this fails, results have changed: raise `NUMERICS`, and check the study against its
/// reference figures again.
#[test]
fn results_do_not_change_without_the_numerics_version() {
    let folder = Folder::with(include_str!("../golden.toml"));
    folder.ok("run c.toml");
    assert_eq!(
        (bakeoff_shared::NUMERICS, folder.digest("c.db").as_str()),
        (1, "48d03fc0f8c8711722e8f44f8841433add9617ee94db80863e8ed9aa76ade115")
    );
}
