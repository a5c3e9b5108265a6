//! What the terminal opens with, and the commands that it suggests.

use std::fmt::Write;

use bakeoff_shared::learn::Seed;

use crate::harness::Folder;

/// One row in four has left. With `signal`, that is those whose `x` is far from zero.
fn with_file(rows: usize, signal: f64) -> Folder {
    let (folder, mut text) = (Folder::new(), "shop,size,x,left\n".to_owned());
    for row in 0..rows {
        let noise = (Seed(3).nth(row).0 >> 11) as f64 / (1u64 << 53) as f64;
        let (shift, left) = match row % 8 {
            0 => (signal, "yes"),
            4 => (-signal, "yes"),
            _ => (0.0, "no"),
        };
        writeln!(text, "s{},{},{},{left}", row / 20, 1 + row % 3, noise + shift).unwrap();
    }
    folder.write("d.csv", text);
    folder
}

/// Runs the command that `text` suggests.
#[track_caller]
fn follow(folder: &Folder, text: &str) {
    let command = text.lines().find_map(|line| line.strip_prefix("  bakeoff "));
    folder.ok(command.unwrap_or_else(|| panic!("no command in:\n{text}")));
}

#[test]
fn a_comparison_opens_with_the_question_and_its_answer_and_names_a_command_that_works() {
    let folder = with_file(400, 2.0);
    let flags = "--group shop --weight size --db 'my d.db' --models 'logistic,tree[max_depth=3]'";
    let text = folder.ok(&format!("compare d.csv {flags}")).stdout;
    let opening = "\
Data      d, with 400 rows and 1 feature
Target    left
Classes   no (75.0%) and yes (25.0%)
Protocol  each model was scored by stratified 5-fold cross-validation, in 5 repetitions
Groups    20 groups by shop, each kept on one side of every split
Weights   by size, in fitting and in every score
Metric    balanced accuracy: ";
    assert!(text.starts_with(opening), "{text}");
    assert!(text.contains("Recommendation\n  Use tree[max_depth=3] (decision tree): "), "{text}");
    let (answer, note) = text.split_once("\nMethod: ").unwrap();
    assert!(
        note.contains("Nadeau-Bengio") && !answer.contains("Nadeau") && !answer.contains("Holm")
    );
    follow(&folder, &text);
    assert!(folder.path("my d.model").exists());
}

#[test]
fn on_noise_no_model_is_recommended_and_none_is_offered_for_fitting() {
    let folder = with_file(200, 0.0);
    let text = folder.ok("compare d.csv --drop shop --models nb,knn").stdout;
    assert!(text.contains("Do not rely on any") && !text.contains("bakeoff fit"), "{text}");
    assert!(text.contains("More rows, above all with class yes."), "{text}");
    let answer = &folder.json("report d.db --json")["answer"];
    assert!(answer["model"].is_null() && answer["strength"] == "none", "{answer}");
}

#[test]
fn a_search_says_who_stopped_early_and_never_passes_off_a_rung_as_its_protocol() {
    let folder = with_file(400, 2.0);
    folder.write(
        "c.toml",
        "name = 's'\nrepetitions = 2\nmodels = ['nb', 'qda', 'tree', 'knn', 'logistic']\n\
         evaluation = { protocol = 'kfold', stratify = true }\nstop = { until = 'hopeless' }\n\
         [[data]]\npath = 'd.csv'\ndrop = ['shop', 'size']",
    );
    let text = folder.ok("run c.toml").stdout;
    let stopped =
        "1 candidate stopped early, as cheaper ones did better in a short trial: logistic.";
    assert!(text.contains(stopped) && text.contains("only the highest level"), "{text}");
    assert!(text.contains("5-fold cross-validation"), "{text}");
    follow(&folder, &text);

    folder
        .open("s.db")
        .execute("DELETE FROM outcomes WHERE repetition > 0 OR model = 'logistic'", [])
        .unwrap();
    let report = folder.json("report s.db --json");
    let text = folder.ok("report s.db").stdout;
    for said in [&text, report["methods"].as_str().unwrap()] {
        assert!(said.contains("one split, with 320 rows to train on and 80 to test"), "{said}");
        assert!(said.contains("did not get this far in the time: logistic."), "{said}");
        assert!(!said.contains("cross-validation") && !said.contains("stopped early"), "{said}");
    }
    assert_eq!(report["answer"]["strength"], "provisional");
    follow(&folder, &text);
}
