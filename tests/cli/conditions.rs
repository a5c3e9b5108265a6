//! Findings that name conditions, on real models.

use crate::harness::Folder;

/// Without noise the classes' shapes matter, and with much of it a straight line is all there is.
const CROSSING: &str = r#"
name = "crossing"
repetitions = 30
models = ["rf[n_estimators=30]", "logistic"]

[evaluation]
overlap = false
bayes_error = false

[[sweep]]
name = "noise"
noise = [0, 20]
clusters = 2
points = 300
covariance_columns = 10
"#;

#[test]
fn the_run_the_report_and_the_page_all_say_where_the_lead_changes() {
    let folder = Folder::with(CROSSING);
    let run = folder.ok("run c.toml").stdout;
    let json = folder.json("report crossing.db --json -o page.html");
    let headline = "The ranking hides a reversal: rf[n_estimators=30] leads at noise 0, and \
        logistic at 20; the lead changes between them.";
    assert_eq!(json["findings"][0], headline, "{run}");
    assert!(run.contains("no two models can be told apart"), "{run}");
    assert_eq!(json["ranking"]["conditions"]["reversal"], true);
    let page = std::fs::read_to_string(folder.path("page.html")).unwrap();
    for text in [run, folder.ok("report crossing.db").stdout, page] {
        assert!(
            text.contains(headline) && text.contains("Best balanced accuracy by noise"),
            "{text}"
        );
    }
}

#[test]
fn a_campaign_that_stops_is_ranked_by_its_own_metric_and_as_if_it_had_run_in_full() {
    let full =
        CROSSING.replace("rf[n_estimators=30]", "nb\", \"majority").replace("ns = 30", "ns = 80");
    let folder = Folder::with(&format!(
        "{full}\n[stop]\nuntil = 'decided'\nmetric = 'accuracy'\nmargin = 0.05"
    ));
    folder.write("full.toml", full);
    assert!(folder.ok("run c.toml").stdout.contains("\nRanking by accuracy"));
    folder.ok("run full.toml --db full.db");
    let stopped = &folder.json("report crossing.db --json")["ranking"];
    let full = &folder.json("report full.db --json --metric accuracy")["ranking"];
    assert_eq!(stopped["design"]["kind"], "stopped");
    for own in stopped["models"].as_array().unwrap() {
        let mut all = full["models"].as_array().unwrap().iter();
        let mean = all.find(|other| other["model"] == own["model"]).unwrap()["mean"].as_f64();
        assert!(
            (own["interval"][0].as_f64()..own["interval"][1].as_f64()).contains(&mean),
            "{own}"
        );
    }
}
