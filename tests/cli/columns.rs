//! Dates, free text, weights and test files, from the file to the scores.

use crate::harness::Folder;

const ONE_SPLIT: &str = "--protocol holdout --repetitions 1";

/// An order is `late` if it was placed at a weekend, or if its note says that it is fragile.
fn orders(rows: std::ops::Range<usize>) -> String {
    let row = |n: usize| {
        // 1 January 2024 was a Monday.
        let (day, is_fragile) = (n * 11 % 28, n.is_multiple_of(5));
        let state = if day % 7 >= 5 || is_fragile { "late" } else { "prompt" };
        let kind = if is_fragile { "fragile" } else { "sturdy" };
        format!("{},2024-01-{:02},order {n} is {kind},{state}\n", n * 37 % 101, day + 1)
    };
    format!("size,placed,note,state\n{}", rows.map(row).collect::<String>())
}

/// The class follows `x` in the heavy third of the rows, and goes against it in the rest.
fn survey(heavy: u32) -> String {
    let row = |n: u32| {
        let (x, is_heavy) = (n % 2, n.is_multiple_of(3));
        let answer = if (x == 1) == is_heavy { "yes" } else { "no" };
        format!("{x},{},{answer}\n", if is_heavy { heavy } else { 1 })
    };
    format!("x,w,answer\n{}", (0..120).map(row).collect::<String>())
}

fn value(folder: &Folder, db: &str, column: &str, model: &str) -> f64 {
    folder.query(db, &format!("SELECT {column} FROM results WHERE model = '{model}'"))
}

#[test]
fn dates_and_text_reach_the_models_that_read_them_and_change_no_other_task() {
    let folder = Folder::new();
    folder.write("orders.csv", orders(0..400));
    let reader = "tree[dates=calendar,text=hash]";
    let compare = format!("compare orders.csv --models 'tree,{reader}' {ONE_SPLIT} --importance");
    let output = folder.ok(&compare).said("Dates     \"placed\"").said("Text      \"note\"");
    assert!(!output.said("reading the text: tree[").stderr.contains("identifier"));
    let of_reader = |column: &str| -> f64 {
        folder
            .query("orders.db", &format!("SELECT {column} FROM results WHERE model LIKE 'tree[%'"))
    };
    assert_eq!(of_reader("accuracy"), 1.0);
    assert!(of_reader("min(importance ->> 'placed', importance ->> 'note')") > 0.05);
    assert_eq!(of_reader("(SELECT count(*) FROM json_each(importance))"), 3.0);
    assert!(value(&folder, "orders.db", "accuracy", "tree") < 0.8);
    folder.ok("verify orders.db");

    folder.write("orders.csv", orders(0..400).replacen("2024-01-01", "2024-01-02", 1));
    folder.ok(&compare).said("2 kept, 1 added");
}

#[test]
fn weights_steer_the_fit_and_the_measures_and_the_counts_stay_counts() {
    let folder = Folder::new();
    folder.write("survey.csv", survey(8));
    let compare = "compare survey.csv --weight w --models logistic --repetitions 1 --folds 2";
    let ranking =
        folder.json(&format!("{compare} --json --metric accuracy"))["ranking"].to_string();
    // The model is right in the 40 heavy rows alone: 320 of a weight of 400.
    let of = |column| value(&folder, "survey.db", column, "logistic");
    assert_eq!([of("tp + tn"), of("n_test"), of("accuracy")], [40.0, 120.0, 0.8]);
    assert!(of("roc_auc") > 0.7);
    assert!(ranking.contains("0.8"), "{ranking}");
    folder.ok("verify survey.db");

    // A measure that is computed later, from predictions that are made again, is weighted too.
    let ece = "SELECT measures ->> 'ece' FROM outcomes WHERE model = 'logistic'";
    let stored: f64 = folder.query("survey.db", ece);
    let forget =
        "UPDATE outcomes SET measures = json_remove(measures, '$.ece'); DELETE FROM predictions";
    folder.open("survey.db").execute_batch(forget).unwrap();
    let mut results = bakeoff::Results::open(folder.path("survey.db")).unwrap();
    results.compute(bakeoff::Measure::ECE, &mut bakeoff::Control::new()).unwrap();
    let mut computed = Vec::new();
    let results = results.filtered("model = 'logistic'").unwrap();
    results.for_each_task(|task| computed.push(task.measures[bakeoff::Measure::ECE])).unwrap();
    assert_eq!(computed, [Some(stored)]);
    drop(results);

    folder.write("survey.csv", survey(9));
    folder.ok(compare).said("0 kept, 2 added");
}

#[test]
fn what_cannot_use_weights_says_so() {
    let folder = Folder::new();
    folder.write("survey.csv", survey(8));
    let compare = "compare survey.csv --weight w";
    folder.run(&format!("{compare} --models knn")).exited(2).said("`knn` cannot use row weights");
    folder
        .run(&format!("{compare} --protocol prequential --models nb"))
        .exited(2)
        .said("--weight needs");
    let output =
        folder.ok(&format!("{compare} --print-campaign")).said("cannot use --weight: `knn`");
    assert!(output.stdout.contains("weight = \"w\"") && !output.stdout.contains("knn"));
}

#[test]
fn a_test_file_is_the_one_split_and_predictions_have_its_row_numbers() {
    let folder = Folder::new();
    folder.write("orders.csv", orders(0..300));
    folder.write("later.csv", orders(300..340));
    let compare =
        "compare orders.csv --test later.csv --models 'nb,tree[dates=calendar,text=hash]'";
    folder.ok(compare).said("Rows      300").said("Test      40 rows");
    let sizes = "SELECT count(*) FROM results WHERE n_train = 300 AND n_test = 40";
    assert_eq!(folder.query::<u32>("orders.db", sizes), 3);
    assert_eq!(folder.query::<f64>("orders.db", "SELECT max(accuracy) FROM results"), 1.0);
    let predictions = folder.ok("predictions orders.db --model nb").stdout;
    let rows = predictions.lines().skip(1).map(|line| line.split(',').nth(4).unwrap().parse());
    assert_eq!(rows.collect::<Result<Vec<u32>, _>>().unwrap(), Vec::from_iter(1..=40));
    folder.ok("verify orders.db");
    folder.run(&format!("{compare} --protocol kfold")).exited(2).said("--test replaces a hold-out");

    // In a campaign, the path starts from the campaign's folder, and one split is not repeated.
    let campaign = folder.ok(&format!("{compare} --print-campaign")).stdout;
    std::fs::create_dir(folder.path("in")).unwrap();
    let campaign = campaign.replace("repetitions = 1", "repetitions = 4");
    let campaign = campaign.replace("orders.csv", "../orders.csv").replace("later", "../later");
    folder.write("in/c.toml", campaign);
    folder.ok("run in/c.toml --db c.db");
    assert_eq!(folder.digest("c.db"), folder.digest("orders.db"));
}

#[test]
fn weights_that_add_up_to_one_draw_a_warning_and_counts_do_not() {
    for (weight, is_warned) in [("0.025", true), ("25", false)] {
        let folder = Folder::new();
        let row = |at: u32| format!("{at},{weight},{}\n", at < 20);
        folder.write("t.csv", format!("x,w,y\n{}", String::from_iter((0..40).map(row))));
        let said = folder.ok("compare t.csv --weight w --models logistic --repetitions 1").stderr;
        assert_eq!(said.contains("each row weighs only about 1/40"), is_warned, "{said}");
        assert_eq!(said.contains("rescale the weights"), is_warned, "{said}");
    }
}
