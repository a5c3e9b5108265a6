//! Which edits make a new task, and which do not.

use std::collections::BTreeSet;

use crate::{ids, load, tasks};

const PLAIN: &str = "models = ['nb']\nsweep = [{}]";

/// A failure here means that every stored result would be run again.
#[test]
fn ids_never_change() {
    let intricate = "seed = 7\nmodels = ['m']
        evaluation = { protocol = 'kfold', folds = 3, stratify = true, overlap = false }
        sweep = [{ name = 's', alpha = 0.01, points = 100, covariance_mean = { uniform = [1, 2] } }]
        [model.m]\npython = 'a.B'\na = 'none'\nb = [true, 2, 2.5, 'x']\nc = { log_uniform = [1, 2] }
        cut_point = 'f1'\nsearch = { method = 'tpe', candidates = 9, objective = ['f1', 'mcc'] }";
    let found = [PLAIN, intricate, "models = ['gbdt_tuned']\nsweep = [{}]"].map(|text| {
        let (task, _) = tasks(&load(text)).remove(0);
        format!("{} {}", task.dataset, task.id)
    });
    let pinned = [
        "10f9a81a2005953e2bbc462129380f91 4db96c6e91cb794007e68c1429b517c9",
        "b6621a1da02099184e6fe19cbbe6aeb6 ba4adaed8eb96d1dfe2de7504f5239c3",
        "10f9a81a2005953e2bbc462129380f91 76447c526a7d1ea5f3b30efe2299b112",
    ];
    assert_eq!(found, pinned);
}

#[test]
fn defaults_spellings_and_unused_settings_leave_a_task_as_it_is() {
    for text in [
        "name = 'other'\nseed = 42\ntask_timeout = 5\nmodels = 'nb'\n[sweep]",
        "models = ['nb']\n[[sweep]]\nalpha = [1.0]\npoints = 5e2\nnoise = -0.0\nclusters = 1",
        "models = ['nb']\n[[sweep]]\ncovariance_mean = { uniform = [0, 50] }",
        "models = ['nb']\n[[sweep]]\n[evaluation]\nprotocol = 'holdout'\nfolds = 10",
        "models = ['nb']\n[[sweep]]\n[model.nb]\nvar_smoothing = 1e-9",
        "models = ['nb']\n[[sweep]]\n[keep]\npredictions = true\n[evaluation]\nbayes_error = false",
    ] {
        assert_eq!(ids(&load(text)), ids(&load(PLAIN)), "{text}");
    }
}

#[test]
fn every_setting_that_affects_a_row_makes_a_new_task() {
    let in_sweep = [
        "name = 'b'",
        "alpha = 0.5",
        "unbal = 0.5",
        "noise = 0.5",
        "label_noise = 0.5",
        "points = 3",
        "dimensions = 3",
        "classes = 3",
        "clusters = 3",
        "irrelevant = 3",
        "tail_df = 3",
        "covariance_columns = 3",
        "covariance_mean = 3",
        "covariance_variance = 3",
    ];
    let beside = [
        "",
        "seed = 1",
        "evaluation.protocol = 'kfold'",
        "evaluation = { protocol = 'kfold', folds = 3 }",
        "evaluation.protocol = 'time_ordered'",
        "evaluation.test_fraction = 0.5",
        "evaluation.stratify = true",
        "evaluation.overlap = false",
        "evaluation.test_points = 3",
        "evaluation.importance = true",
        "model.nb.cut_point = 'f1'",
        "model.nb.var_smoothing = 0.1",
        "model.nb.var_smoothing = [0.1, 1]",
        "model.nb.var_smoothing = { uniform = [0.1, 1] }",
        "model.nb.var_smoothing = { log_uniform = [0.1, 1] }",
        "model.nb.base = 'nb_tuned'",
        "model.nb.steps.scale = 'standard'",
        "model.nb.steps.scale = ['standard', 'none']",
        "model.nb = { base = 'nb_tuned', search.objective = 'g_mean' }",
        "model.nb = { base = 'nb_tuned', search.method = 'tpe' }",
        "model.nb = { base = 'nb_tuned', search.candidates = 3 }",
        "model.nb = { base = 'nb_tuned', search.folds = 3 }",
        "model.nb = { base = 'nb_tuned', search.objective = 'f1' }",
    ];
    let in_sweep = in_sweep.map(|line| format!("models = ['nb']\n[[sweep]]\n{line}"));
    let beside = beside.map(|line| format!("{PLAIN}\n{line}"));
    let mut seen = BTreeSet::new();
    for text in in_sweep.iter().chain(&beside) {
        assert!(seen.insert(ids(&load(text))), "{text}");
    }
}

#[test]
fn a_data_set_does_not_depend_on_the_model_or_the_evaluation() {
    let other = load("models = ['knn']\nsweep = [{}]\nevaluation.protocol = 'kfold'");
    assert_eq!(tasks(&other)[0].0.dataset, tasks(&load(PLAIN))[0].0.dataset);
}

#[test]
fn growing_and_reordering_a_campaign_keeps_its_tasks() {
    let small =
        load("models = ['nb', 'knn']\nsweep = [{ name = 'a', noise = [0, 5] }, { name = 'b' }]");
    let grown = load(
        "repetitions = 2\nmodels = ['rf', 'knn', 'nb']
         sweep = [{ name = 'b', alpha = [0.1, 1] }, { name = 'a', noise = [5, 2, 0] }]",
    );
    assert_eq!((ids(&small).len(), ids(&grown).len()), (6, 30));
    for (task, address) in tasks(&small) {
        let position = grown.plan().locate(&address, task.id).unwrap();
        assert_eq!(grown.plan().task(position), Some((task, address)));
    }
}

#[test]
fn an_accent_is_the_same_however_it_is_encoded() {
    let named = |name| ids(&load(&format!("models = ['nb']\nsweep.name = '{name}'")));
    assert_eq!(named("caf\u{e9}"), named("cafe\u{301}"));
}
