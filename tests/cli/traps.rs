//! Small ways in which a command could do something other than what its user meant.

use crate::harness::{Folder, TINY};

const CSV: &str = "x,x,shop,day,y\n1,5,a,1,no\n2,3,a,2,yes\n4,4,b,3,no\n3,9,b,4,yes\n7,1,c,5,no\n6,2,c,6,yes\n5,8,a,7,no\n8,7,d,8,yes\n";

#[test]
fn a_campaign_from_init_is_named_after_its_file() {
    let folder = Folder::new();
    folder.write("mine.toml", folder.ok("init").stdout);
    assert!(folder.ok("plan mine.toml").stdout.starts_with("campaign   mine\n"));
}

#[test]
fn a_name_that_promises_another_format_is_refused() {
    let folder = Folder::with(TINY);
    folder.ok("run c.toml");
    for command in [
        "report tiny.db -o x.pdf",
        "skew -o x.PDF",
        "export tiny.db -o x.xlsx",
        "predictions tiny.db -o x.xlsx",
    ] {
        folder.run(command).exited(2).said("does not write");
    }
    assert!(!folder.path("x.pdf").exists() && !folder.path("x.xlsx").exists());
}

#[test]
fn compare_speaks_of_flags_and_prints_a_campaign_with_the_same_tasks() {
    let folder = Folder::new();
    folder.write("a.csv", CSV);
    let refusal = folder.run("compare a.csv --folds 2 --models knm").exited(2).stderr;
    assert_eq!(refusal, "error: unknown model `knm`; did you mean `knn`?\n");
    folder
        .run("compare a.csv --protocol prequential --importance")
        .exited(2)
        .said("--importance needs held-out rows");

    let compare = "compare a.csv --folds 2 --drop day --models 'nb,logistic[C=0.1,scale=robust]'";
    folder.write("printed.toml", folder.ok(&format!("{compare} --print-campaign")).stdout);
    assert!(!folder.path("a.db").exists());
    folder.ok(compare);
    folder.ok("run printed.toml").said("15 tasks in a.db, all done already");
}

#[test]
fn a_later_row_of_a_group_that_has_trained_is_shown_as_unused() {
    let folder = Folder::with(
        "models = ['nb']\nevaluation.protocol = 'time_ordered'
         data = [{ path = 'a.csv', group = 'shop', order_by = 'day' }]",
    );
    folder.write("a.csv", CSV);
    let rows = folder.ok("dataset c.toml ''").stdout;
    let sides: Vec<_> = rows.lines().skip(6).map(|row| row.rsplit_once(',').unwrap().1).collect();
    assert_eq!(sides, ["train", "unused", "test"]);
}

#[test]
fn two_columns_of_one_name_each_keep_their_importance() {
    let folder = Folder::new();
    folder.write("a.csv", CSV);
    folder.ok("compare a.csv --folds 2 --drop shop,day --importance --models nb");
    let keys = "SELECT count(*) FROM json_each((SELECT importance FROM results LIMIT 1))";
    assert_eq!(folder.query::<u32>("a.db", keys), 2);
}

#[test]
fn an_error_text_cannot_command_the_terminal() {
    let folder = Folder::with(TINY);
    folder.ok("run c.toml");
    let fail = "UPDATE outcomes SET status = 'failed', error = char(27) || '[2J' || char(13, 155) || 'x' WHERE model = 'nb'";
    folder.open("tiny.db").execute_batch(fail).unwrap();
    for command in ["status", "run"] {
        let output = folder.run(&format!("{command} tiny.db"));
        let printed = output.stdout + &output.stderr;
        assert!(
            printed.contains("[2J") && !printed.contains(['\x1b', '\r', '\u{9b}']),
            "{printed}"
        );
    }
}

#[test]
fn an_error_of_sqlite_names_the_file_and_a_remedy() {
    let folder = Folder::with(TINY);
    folder.ok("run c.toml");
    let whole = std::fs::read(folder.path("tiny.db")).unwrap();
    folder.write("cut.db", &whole[..whole.len() / 2]);
    for command in
        ["status cut.db", "run cut.db", "export cut.db", "merge tiny.db cut.db -o new.db"]
    {
        folder.run(command).exited(1).said("cut.db: ").said("restore it from a copy");
    }
}
