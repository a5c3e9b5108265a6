//! Costs, thresholds and class weights, from the flags and the campaign to the ranking.

use serde_json::Value;

use crate::harness::Folder;

const QUICK: &str = "--target y --repetitions 2 --no-overlap";

/// 600 rows in `t.csv`, with a weight. The later of the classes are rare, and likelier as x grows.
pub(crate) fn with_table(classes: &[&str]) -> Folder {
    let row = |at: usize| {
        let (x, luck) = ((at * 37 % 600) as f64 / 600.0, (at * at * 61 % 599) as f64 / 599.0);
        let class = if luck < 0.5 * x.powi(3) { 1 + at % (classes.len() - 1) } else { 0 };
        format!("{x},{},{}\n", 1 + at % 3, classes[class])
    };
    let folder = Folder::new();
    folder.write("t.csv", format!("x,w,y\n{}", (0..600).map(row).collect::<String>()));
    folder
}

pub(crate) fn ranked(report: &Value, model: &str, key: &str) -> f64 {
    let models = report["ranking"]["models"].as_array().unwrap();
    models.iter().find(|it| it["model"] == model).unwrap()[key].as_f64().unwrap()
}

#[test]
fn costs_give_each_model_a_threshold_and_rank_by_what_its_mistakes_cost() {
    let folder = with_table(&["no", "Yes"]);
    let models = "--models 'logistic,svm_linear,logistic[cut_point=none]'";
    let report = folder.json(&format!("compare t.csv {QUICK} {models} --cost yes=10 --json"));
    assert_eq!(report["ranking"]["metric"], "cost");
    for model in ["logistic", "svm_linear", "majority"] {
        let query = format!("SELECT avg(10 * fn + fp) FROM results WHERE model = '{model}'");
        let total: f64 = folder.query("t.db", &query);
        assert!((ranked(&report, model, "total_cost") - total).abs() < 1e-9);
        assert!((ranked(&report, model, "mean") - total / 600.0).abs() < 1e-12);
        let blind = ranked(&report, "logistic[cut_point=none]", "total_cost");
        assert!(total < 0.85 * blind || model == "majority", "{model}: {total} against {blind}");
    }
    let off: f64 = folder.query("t.db", "SELECT max(abs(600 * cost - 10 * fn - fp)) FROM results");
    assert!(off < 1e-9);
    let of_folds = "SELECT max(abs(n_test * cost - 10 * fn - fp)) FROM folds";
    assert!(folder.query::<f64>("t.db", of_folds) < 1e-9);
    assert_eq!(
        folder.query::<u32>("t.db", "SELECT sum(fn) FROM results WHERE model = 'majority'"),
        0
    );
    assert!(folder.ok("report t.db").stdout.contains("The total is over the 600 rows"));
    folder.ok("verify t.db");
}

#[test]
fn the_printed_campaign_and_any_spelling_of_a_class_give_the_same_tasks() {
    let folder = with_table(&["low", "mid", "High"]);
    let models = "--models 'nb,nb[class_weight={MID=2,high=4},cut_point=expected_cost]'";
    let compare = format!("compare t.csv {QUICK} {models} --weight w");
    folder.ok(&format!("{compare} --cost high=9 --db a.db"));
    folder.write(
        "c.toml",
        folder.ok(&format!("{compare} --cost ' HIGH = 9' --print-campaign")).stdout,
    );
    folder.ok("run c.toml --db b.db");
    assert_eq!(folder.digest("a.db"), folder.digest("b.db"));

    folder.ok(&format!("{compare} --cost high=8 --db c.db"));
    assert_ne!(folder.digest("a.db"), folder.digest("c.db"));
    folder.run("merge a.db c.db -o m.db").said("differ in [cost]");
}

#[test]
fn stored_results_are_scored_by_new_costs_against_the_cheapest_guess() {
    for weight in ["", "--weight w"] {
        let folder = with_table(&["no", "yes"]);
        let compare = format!("compare t.csv {QUICK} {weight} --models 'nb[cut_point=none]'");
        let run = folder.json(&format!("{compare} --cost yes=10 --db with.db --json"));
        folder.ok(&format!("{compare} --db without.db"));
        let rescored = folder.json("report without.db --cost yes=10 --json");
        for model in ["nb[cut_point=none]", "majority"] {
            let [a, b] = [&run, &rescored].map(|report| ranked(report, model, "total_cost"));
            assert!((a - b).abs() < 1e-9, "{model} {weight}: {a} and {b}");
        }
        assert!(rescored["findings"].to_string().contains("run without these costs"));
    }
}

#[test]
fn a_sweep_stops_by_cost_whatever_its_unit() {
    let spared = |unit: f64| {
        let folder = Folder::with(&format!(
            "repetitions = 200\nmodels = ['nb', 'majority', 'bayes']\n\
             stop = {{ until = 'decided', margin = 0 }}\nsweep = [{{ points = 80 }}]\n\
             cost = {{ 0 = {{ 1 = {unit} }}, 1 = {} }}",
            2.0 * unit
        ));
        assert!(folder.ok("run c.toml").stdout.contains("Ranking by cost per row"));
        folder.json("status c.db --json")["spared"].as_u64().unwrap()
    };
    assert!(spared(1.0) > 0);
    assert_eq!(spared(1.0), spared(1024.0));
}

#[test]
fn mistakes_in_costs_are_named_before_anything_runs() {
    let folder = with_table(&["no", "yes"]);
    for (flags, cause) in [
        ("--cost yess=10", "--cost: there is no class `yess`; did you mean `yes`?"),
        ("--cost yess=10 --print-campaign", "did you mean `yes`?"),
        ("--cost yes=10 --cost YES=2", "names the class \"yes\" twice"),
        ("--cost yes=-1", "a cost must be from 0"),
        ("--cost yes=nan", "a cost must be from 0"),
        ("--cost yes", "such as yes=10"),
        ("--metric cost", "state them with --cost"),
        ("--models 'nb[cut_point=cost]'", "needs costs"),
        ("--models 'nb[cut_point=30]'", "from 0 to 1"),
        ("--models 'nb[class_weight={yess=2}]'", "did you mean `yes`?"),
        ("--models 'nb[class_weight={yes=0}]'", "the weight 0"),
    ] {
        folder.run(&format!("compare t.csv {flags}")).exited(2).said(cause);
    }
    folder
        .write("c.toml", "models = ['nb']\ndata = [{ path = 't.csv' }]\n[cost]\nyes = { noo = 3 }");
    folder.run("run c.toml").exited(2).said("c.toml:4:").said("did you mean `no`?");
    assert!(!folder.path("t.db").exists() && !folder.path("c.db").exists());
}

#[test]
fn the_findings_name_a_model_that_trails_by_its_threshold_and_none_that_ranks_rows_badly() {
    let folder = with_table(&["no", "yes"]);
    let models = "'logistic,logistic[class_weight=balanced],knn[n_neighbors=1]'";
    let said = folder.ok(&format!("compare t.csv {QUICK} --models {models}")).stdout;
    let finding = "\nlogistic trails logistic[class_weight=balanced] only because of its threshold";
    assert!(said.contains(finding), "{said}");

    folder.ok("report t.db --cost yes=10 -o page.html");
    let page = std::fs::read_to_string(folder.path("page.html")).unwrap();
    for title in ["Reliability on t", "Cost per row against the threshold", "most models get wrong"]
    {
        assert!(page.contains(title), "{title}");
    }
}
