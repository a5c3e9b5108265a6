//! What is refused, and how the user is told.

use bakeoff_shared::{Campaign, preset};

use crate::refusal;

/// Each case is the text after `head`, and words of the message. The fault is on the last line.
fn assert_refused(head: &str, cases: &[(&str, &str)]) {
    for (tail, expected) in cases {
        let text = format!("{head}\n{tail}");
        let message = refusal(&text);
        let place = format!("test.toml:{}: ", text.lines().count());
        assert!(message.starts_with(&place) && message.contains(expected), "{tail}\n{message}");
    }
}

#[test]
fn an_error_shows_the_line_the_cause_and_the_fix() {
    let expected = "\
test.toml:3: unknown key `alhpa`
 3 | alhpa = 0.5
   | ^^^^^
help: did you mean `alpha`?";
    assert_eq!(refusal("models = ['nb']\r\n[[sweep]]\r\nalhpa = 0.5\r\n"), expected);
}

#[test]
fn bad_top_level_keys_are_refused() {
    assert_refused(
        "sweep = [{}]",
        &[
            ("models = ['svm_rfb']", "did you mean `svm_rbf`?"),
            ("models = ['KNN']", "did you mean `knn`?"),
            ("models = ['xyz']", "use one of: "),
            ("models = []", "is empty"),
            ("models = ['nb', 'nb']", "listed twice"),
            ("models = [knn]", "straight quotes"),
            ("seed\u{a0}= 1", "no-break"),
            ("seed = 1\rname = 'x'", "line endings"),
            ("```", "remove the ```"),
            ("repetitions = 0", "from 1 to"),
            ("repetitions = '10'", "remove the quotes"),
            ("seed = -1", "from 0 to"),
            ("seed = 9223372036854775808", "from 0 to"),
            ("seed = 1\nseed = 2", "once"),
            ("name = '../x'", "slash"),
            ("task_timeout = '10'", "with its unit"),
            ("task_timeout = 0", "above zero"),
        ],
    );
    assert!(refusal("").contains("`models` is missing"));
    assert!(refusal("models = ['nb']").contains("add a [[sweep]]"));
}

#[test]
fn what_belongs_elsewhere_is_sent_there() {
    assert_refused(
        "models = ['knn']",
        &[
            ("noise = 1", "under a line [[sweep]]"),
            ("metric = 'f1'", "`bakeoff report --metric`"),
            ("[[sweep]]\nprotocol = 'kfold'", "under a line [evaluation]"),
            ("[evaluation]\ngroup = 'patient'", "under a line [[data]]"),
            ("[evaluation]\ntest_size = 0.2", "`test_fraction`"),
            ("[evaluation]\nstratify = True", "as true, false and"),
            ("[models.knn]", "[model.NAME]"),
            ("[model.knn]\nscale = 'robust'", "`steps.scale`"),
        ],
    );
    assert_refused("", &[("models = ['my.py:Mine']", "`python = \"my.py:Mine\"`")]);
}

#[test]
fn bad_sweeps_are_refused() {
    assert_refused(
        "models = ['nb']\n[[sweep]]",
        &[
            ("unbal = 1", "below 1"),
            ("alpha = [1, 0]", "above 0"),
            ("noise = nan", "finite"),
            ("noise = [0, inf]", "finite"),
            ("noise = []", "is empty"),
            ("noise = 'high'", "a number"),
            ("points = 10.5", "whole number"),
            ("points = [500, 10]\nunbal = [0, 0.99]", "no points"),
            ("noise = { from = 0, to = 1 }", "`steps` is missing"),
            ("noise = { from = 0, to = 1, steps = 1 }", "from 2 to"),
            ("noise = { from = 0, to = 1, steps = 3, log = true }", "log scale"),
            ("covariance_mean = [0, 50]", "not an axis"),
            ("covariance_mean = { uniform = [5, 1] }", "low <= high"),
            ("repetitions = 3", "top of the file"),
            ("name = 'a'\n[[sweep]]\nname = 'a'", "its own `name`"),
        ],
    );
}

#[test]
fn bad_models_are_refused() {
    assert_refused(
        "models = ['m']\n[[sweep]]\n[model.m]",
        &[
            ("base = 'gbtd'", "did you mean `gbdt`?"),
            ("base = 'rf'\nn_estimator = 5", "did you mean `n_estimators`?"),
            ("base = 'rf'\nn_estimators = { each = [5, 0] }", "not 0"),
            ("base = 'svm_rbf'\nC = { loguniform = [1, 2] }", "did you mean `log_uniform`?"),
            ("base = 'svm_rbf'\nC = { log_uniform = [0, 2] }", "above 0"),
            ("base = 'svm_rbf'\nC = { uniform = 2 }", "two numbers"),
            ("base = 'nb_tuned'\nsearch = { objective = 'F1' }", "did you mean `f1`?"),
            ("base = 'nb'\nsearch = { candidates = 5 }", "nothing to search"),
            ("base = 'nb'\npython = 'a.B'", "both"),
            ("python = 'my_file.py'", "my_file.py:MyModel"),
            ("python = 'absent.py:Model'", "cannot read absent.py"),
            ("base = 'nb'\n[model.other]", "add `base"),
            ("base = 'nb'\nsteps = { scale = 'minmax' }", "\"standard\" or"),
            ("base = 'nb'\nsteps = { scaling = 'none' }", "did you mean `scale`?"),
            ("base = 'nb'\nsteps = 'robust'", "steps = { scale"),
            ("base = 'nb'\nvar_smoothing = [[1]]", "a number, text"),
            ("base = 'svm_rbf_tuned'\nsearch.objective = 'ece'", "needs probabilities"),
            ("base = 'nb_tuned'\nsearch.objective = 'regret'", "true distribution"),
        ],
    );
}

#[test]
fn parts_that_cannot_go_together_are_refused() {
    assert_refused(
        "",
        &[
            ("sweep = [{}]\nevaluation.protocol = 'prequential'\nmodels = ['rf']", "one row at a"),
            ("evaluation.protocol = 'kfold'\nevaluation.test_points = 9", "hold-out"),
            ("evaluation.protocol = 'prequential'\nevaluation.importance = true", "held-out"),
            ("evaluation.protocol = 'k-fold'", "did you mean `kfold`?"),
            ("evaluation.test_fraction = 25", "0.25"),
            ("data = [{ path = 'a.csv' }]\nmodels = ['bayes']", "true distribution"),
            ("models = ['nb']\nevaluation.test_points = 9\ndata = [{ path = 'a.csv' }]", "fresh"),
            ("sweep = [{ classes = [2, 3] }]\nmodel.nb.cut_point = 'f1'\nmodels = ['nb']", "has 3"),
        ],
    );
}

#[test]
fn campaigns_past_the_limits_are_refused_without_being_expanded() {
    let axes = ["alpha", "unbal", "noise", "label_noise"]
        .map(|axis| format!("{axis} = {{ from = 0.1, to = 0.5, steps = 100000 }}\n"));
    let each = ('a'..='z').map(|key| format!("{key} = {{ each = [1, 2, 3, 4, 5, 6, 7] }}\n"));
    let each = format!("[model.m]\npython = 'a.B'\n{}", each.collect::<String>());
    for (tail, expected) in [
        (axes.concat().as_str(), "limit of 1000000000 tasks"),
        ("noise = { from = 0, to = 1, steps = 1e15 }", "from 2 to 100000"),
        ("points = [500, 10_000_000]\ndimensions = [2, 500]", "too large for memory"),
        ("dimensions = 500\n[evaluation]\ntest_points = 1e7", "lower `test_points`"),
        (&each, "more than 1000 models"),
        (&"# comment\n".repeat(200_000), "at most 1 MiB"),
    ] {
        let message = refusal(&format!("models = ['nb']\n[[sweep]]\n{tail}"));
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn many_long_sweeps_are_counted_before_any_is_expanded() {
    let sweeps = |count| {
        let sweep = |at| format!("[[sweep]]\nname='{at}'\nnoise={{from=0,to={at},steps=100000}}\n");
        format!("models = ['nb']\n{}", (1..=count).map(sweep).collect::<String>())
    };
    assert!(refusal(&sweeps(12_000)).contains("limit of 1000000000 tasks"));
    assert!(refusal(&sweeps(9_000)).contains("limit of 10000000 values"));
}

#[test]
fn a_damaged_text_is_read_or_refused_by_its_name_and_never_panics() {
    let text = preset("study-initial").unwrap();
    let damage = ["", "é", "-", "\"", "[", "}", "\n", "9e99", "\0"];
    for (at, patch) in (0..text.len()).zip(damage.iter().cycle()) {
        let damaged = format!("{}{patch}{}", &text[..at], &text[at + 1..]);
        if let Err(error) = Campaign::load(&damaged, "test.toml", "".as_ref()) {
            assert!(error.to_string().starts_with("test.toml:"), "{error}");
        }
    }
}
