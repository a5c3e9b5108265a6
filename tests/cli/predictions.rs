//! Predictions: what is stored, what is exported, and what is computed from them.

use std::collections::BTreeMap;

use crate::harness::{Folder, TINY};

/// The fourth row has no label, so a row's number is not its position.
fn with_a_file() -> Folder {
    let folder = Folder::new();
    let row = |at: u32| {
        let (x, is_high) = (at * 37 % 41, at * 37 % 41 + at % 9 > 24);
        format!(
            "{x},{}\n",
            if at == 4 {
                ""
            } else if is_high {
                "=stays"
            } else {
                "-1"
            }
        )
    };
    folder.write("a.csv", format!("x,y\n{}", (1..=60).map(row).collect::<String>()));
    folder
}

fn records(csv: &str) -> Vec<BTreeMap<String, String>> {
    csv::Reader::from_reader(csv.as_bytes()).deserialize().map(Result::unwrap).collect()
}

#[test]
fn exported_predictions_are_in_the_users_terms_and_give_back_the_stored_scores() {
    let folder = with_a_file();
    folder.ok("compare a.csv --categorical y --models logistic,svm_rbf --repetitions 1 --folds 2 --positive=-1");
    let exported = folder.ok("predictions a.db");
    let header =
        "source,model,repetition,fold,row,label,predicted,p_=stays,p_-1,score_=stays,score_-1";
    assert_eq!((exported.stdout.lines().next(), &*exported.stderr), (Some(header), ""));

    let (all, file) =
        (records(&exported.stdout), std::fs::read_to_string(folder.path("a.csv")).unwrap());
    for record in &all {
        let line = file.lines().nth(record["row"].parse().unwrap()).unwrap();
        assert_eq!(line.split_once(',').unwrap().1.replace('=', "'="), record["label"]);
        assert_eq!(record["p_-1"].is_empty(), record["model"] == "svm_rbf");
    }
    let fold: Vec<_> =
        all.iter().filter(|it| it["model"] == "logistic" && it["fold"] == "1").collect();
    let loss = |it: &&BTreeMap<String, String>| {
        -it[&format!("p_{}", it["label"].trim_start_matches('\''))].parse::<f64>().unwrap().ln()
    };
    let stored: f64 =
        folder.query("a.db", "SELECT log_loss FROM folds WHERE model = 'logistic' AND fold = 1");
    assert!((fold.iter().map(loss).sum::<f64>() / fold.len() as f64 - stored).abs() < 1e-12);

    let wrong = records(&folder.ok("predictions a.db --wrong --model svm_rbf --source a").stdout);
    let errors: u32 = folder.query("a.db", "SELECT fp + fn FROM results WHERE model = 'svm_rbf'");
    assert!(errors > 0 && wrong.len() == errors as usize);
    folder.run("predictions a.db --model svm").exited(2).said("no model `svm`");
}

#[test]
fn a_sweep_keeps_predictions_on_request_and_recomputes_the_same_otherwise() {
    let folder = Folder::with(TINY);
    folder.write("kept.toml", format!("{TINY}[keep]\npredictions = true"));
    folder.ok("run c.toml");
    folder.ok("run kept.toml --db kept.db");
    assert_eq!(folder.digest("kept.db"), folder.digest("tiny.db"));
    let count = |db| folder.query::<u32>(db, "SELECT count(*) FROM predictions");
    assert_eq!([count("tiny.db"), count("kept.db")], [0, 12]);

    let stored = folder.ok("predictions kept.db").stdout;
    assert!(stored.starts_with("source,model,repetition,fold,row,label,predicted,p_0,p_1,noise\n"));
    assert_eq!(folder.ok("predictions tiny.db").said("recomputing 12 tasks").stdout, stored);
    folder.ok("merge tiny.db kept.db -o merged.db");
    assert_eq!(count("merged.db"), 12);

    folder.open("tiny.db").execute_batch("UPDATE outcomes SET brier = 0.9").unwrap();
    folder.run("predictions tiny.db").exited(1).said("brier is 0.9");
    let swap = "UPDATE predictions SET bytes = (SELECT bytes FROM predictions LIMIT 1)";
    folder.open("kept.db").execute_batch(swap).unwrap();
    folder.run("verify kept.db").exited(1).said("the predictions of fold 0");
}

#[test]
fn a_measure_that_is_newer_than_a_row_scores_its_predictions_with_no_refit() {
    let folder = with_a_file();
    let live = folder
        .json("compare a.csv --categorical y --models nb,rf --repetitions 2 --metric ece --json");
    assert_eq!(live, folder.json("report a.db --metric ece --json"));
    let exported = folder.ok("export a.db").stdout;

    let forget = "UPDATE outcomes SET measures = NULL; UPDATE fold_outcomes SET measures = NULL";
    folder.open("a.db").execute_batch(forget).unwrap();
    assert_eq!(folder.json("report a.db --metric ece --json"), live);
    let again = folder.ok("export a.db");
    assert_eq!((again.stdout, &*again.stderr), (exported, ""));
}

#[test]
fn new_measures_and_steps_work_in_a_search_on_a_sweep() {
    let folder = Folder::with(
        "repetitions = 3\nmodels = ['k', 'bayes']\nsweep = [{ points = 80, noise = 20, unbal = 0.5 }]
         [model.k]\nbase = 'knn'\nsteps.scale = ['none', 'robust']
         search = { method = 'grid', objective = ['g_mean', 'ece'] }",
    );
    folder.ok("run c.toml");
    let params: String = folder.query("c.db", "SELECT params FROM results WHERE model = 'k'");
    assert!(params.contains(r#""steps.scale":"#), "{params}");
    assert!(folder.ok("report c.db --metric regret").stdout.contains("regret"));
    folder.ok("verify c.db");
    let scored = "g_mean + specificity + ece > 0";
    assert_eq!(
        folder.query::<u32>("c.db", &format!("SELECT count(*) FROM results WHERE {scored}")),
        6
    );
    assert_eq!(folder.ok(&format!("export c.db --where '{scored}'")).stdout.lines().count(), 7);
}

#[test]
fn a_result_larger_than_any_message_travels_in_parts() {
    let folder = Folder::with(
        "models = ['majority']\nsweep = [{ classes = 256, points = 1024 }]\nkeep.predictions = true
         evaluation = { protocol = 'kfold', folds = 260, overlap = false, bayes_error = false }",
    );
    folder.ok("run c.toml");
    let count = |table| folder.query::<u32>("c.db", &format!("SELECT count(*) FROM {table}"));
    assert_eq!([count("folds"), count("predictions")], [260, 260]);
}
