//! What is recommended for rows whose answer is known.

use bakeoff_shared::learn::Measure;
use bakeoff_shared::{Axis, Protocol, TaskRow, Times};

use super::*;
use crate::table::{RunState, Table};
use crate::testing::{add_folds, counted, failed, generated, on_file, table, with};

fn filled<'a>(rows: impl IntoIterator<Item = TaskRow<'a>>) -> Table {
    let mut table = table(Protocol::Holdout);
    for row in rows {
        table.add(&row);
    }
    table
}

fn answer(table: &Table) -> Answer {
    *Ranking::overall(table, Measure::BALANCED_ACCURACY, None).answer.unwrap()
}

/// Twenty data sets, on which the models take turns to gain a hair on these scores.
fn sweep(scores: &[(&'static str, f64)]) -> Vec<TaskRow<'static>> {
    let rows = (0..20).flat_map(|dataset| {
        scores.iter().enumerate().map(move |(place, &(model, score))| {
            let hair = if (dataset + place) % 2 == 0 { 0.01 } else { -0.01 };
            generated(dataset, model, score + hair, &[])
        })
    });
    rows.collect()
}

#[track_caller]
fn assert_is(answer: &Answer, strength: Strength, model: Option<&str>, words: &str) {
    assert_eq!((answer.strength, answer.model.as_deref()), (strength, model), "{answer}");
    assert!(answer.to_string().contains(words), "{answer}");
}

#[test]
fn only_a_model_that_beats_every_other_is_simply_to_be_used() {
    let of = |scores| answer(&filled(sweep(scores)));
    assert_is(&of(&[("a", 0.9), ("b", 0.7)]), Strength::Clear, Some("a"), "Use a: ");
    assert_is(&of(&[("a", 0.9001), ("b", 0.9)]), Strength::Shared, Some("a"), "b may be as good");
    assert_is(&of(&[("a", 0.9), ("majority", 0.5)]), Strength::Provisional, Some("a"), "no rival");
    assert_is(&of(&[("a", 0.5001), ("majority", 0.5)]), Strength::None, None, "Do not rely");
    assert_is(&of(&[("a", 0.4), ("majority", 0.5)]), Strength::None, None, "none does better");
}

#[test]
fn data_sets_too_few_for_any_model_to_beat_guessing_do_not_condemn_them() {
    let models = ["a", "b", "c", "d", "e", "f", "g"].map(|model| (model, 0.9));
    let on = |datasets: usize| {
        let rows = sweep(&models).into_iter().take(datasets * models.len());
        answer(&filled(rows.map(|row| with(row, |row| row.confusion = Some("[[9,1],[1,9]]")))))
    };
    assert_eq!(on(8).strength, Strength::Provisional);
    assert!(
        !on(8).to_string().contains("guessing") && on(9).to_string().contains("beats guessing")
    );
}

#[test]
fn a_model_above_chance_that_does_not_beat_the_baseline_is_not_taken_for_noise() {
    let by_accuracy = |balanced_accuracy| {
        let rows = sweep(&[("a", 0.9001), ("majority", 0.9)]).into_iter().map(|mut row| {
            row.confusion = Some("[[88,2],[8,2]]");
            row.measures[Measure::BALANCED_ACCURACY] = Some(balanced_accuracy);
            row
        });
        *Ranking::overall(&filled(rows), Measure::ACCURACY, None).answer.unwrap()
    };
    assert_is(
        &by_accuracy(0.6),
        Strength::None,
        None,
        "better than chance, but its gain in accuracy",
    );
    assert!(!by_accuracy(0.5).to_string().contains("better than chance"));
}

#[test]
fn an_erratic_leader_does_not_hide_a_model_that_beats_guessing() {
    let erratic = (0..20).map(|at| generated(at, "erratic", [1.0, 0.4, 0.4][at % 3], &[]));
    let rows = sweep(&[("steady", 0.55), ("majority", 0.5)]).into_iter().chain(erratic);
    let rows = rows.map(|row| with(row, |row| row.confusion = Some("[[9,3],[4,9]]")));
    assert_is(&answer(&filled(rows)), Strength::None, None, "guessing, though steady is.");
}

#[test]
fn the_optimal_rule_is_never_recommended_and_lends_no_skill_to_the_next() {
    let of = |scores| answer(&filled(sweep(scores)));
    assert_is(
        &of(&[("bayes", 0.95), ("a", 0.8), ("b", 0.7)]),
        Strength::Clear,
        Some("a"),
        "yardstick",
    );
    let noise = of(&[("bayes", 0.95), ("a", 0.5001), ("majority", 0.5)]);
    assert_is(&noise, Strength::None, None, "a is not shown to beat guessing");
}

#[test]
fn an_unfinished_run_or_a_failure_makes_a_clear_lead_provisional() {
    let rows = || sweep(&[("a", 0.9), ("b", 0.7)]);
    let mut table = filled(rows());
    let database = Some("my run.db".into());
    table.set_run_state(RunState { pending: 3, database, ..RunState::default() });
    assert_is(&answer(&table), Strength::Provisional, Some("a"), "\n  bakeoff run 'my run.db'\n");

    let table = filled(rows().into_iter().chain([failed(generated(20, "a", 0.0, &[]))]));
    assert_is(&answer(&table), Strength::Provisional, Some("a"), "Of its 21 results, 1 failed.");
}

#[test]
fn a_lead_that_changes_recommends_no_one_model() {
    let rows = (0..40).flat_map(|dataset| {
        let (noise, lead) = [(0.0, 0.2), (9.0, -0.1)][dataset % 2];
        [("a", 0.7 + lead + dataset as f64 / 1e3), ("b", 0.7)]
            .map(|(model, score)| generated(dataset, model, score, &[(Axis::Noise, noise)]))
    });
    assert_is(&answer(&filled(rows)), Strength::Depends, None, "a leads at noise 0, and b at 9");
}

#[test]
fn over_files_the_model_that_wins_most_often_is_chosen_and_more_files_are_advised() {
    let files = ["a", "b", "c", "d", "e", "f", "g", "h"].into_iter().enumerate();
    let rows = files.flat_map(|(at, file)| {
        let lucky = if at < 2 { 0.99 } else { 0.69 };
        [on_file(file, at, "steady", 0.7), on_file(file, at, "lucky", lucky)]
    });
    let answer = answer(&filled(rows));
    assert_is(&answer, Strength::Shared, Some("steady"), "lucky has the better mean");
    assert!(answer.surer[0].starts_with("More data sets."), "{answer}");
}

#[test]
fn a_faster_model_is_offered_only_if_it_is_close() {
    let scores = [("slow", 0.9001), ("fast", 0.9), ("fastest", 0.7)];
    let timed = |row: TaskRow<'static>| {
        let train =
            1.0 / [1.0, 10.0, 100.0][scores.iter().position(|it| it.0 == row.model).unwrap()];
        with(row, |row| row.times = Some(Times { train, ..Times::default() }))
    };
    let answer = answer(&filled(sweep(&scores).into_iter().map(timed)));
    assert_is(
        &answer,
        Strength::Shared,
        Some("slow"),
        "fast scores 0.900 and was 10 times as fast",
    );
}

#[test]
fn repetitions_of_a_file_are_advised_only_while_they_would_help() {
    let advice = |folds: usize, repetitions: usize| {
        let mut table = table(Protocol::Kfold);
        for (repetition, (place, model)) in
            (0..repetitions).flat_map(|it| [(it, (0, "a")), (it, (1, "b"))])
        {
            let fold = |at: usize| counted([[18, 2, 2, 18], [16, 4, 4, 16]][(at + place) % 2]);
            let row = on_file("f", repetition, model, 0.0);
            add_folds(&mut table, row, (0..folds).map(fold).collect());
        }
        answer(&table).surer.join(" ")
    };
    // 1 − √((1/25 + 1/4) / (1/5 + 1/4))
    assert!(
        advice(5, 1).starts_with(
            "More repetitions: 5 in place of 1 would cut the uncertainty by about 20%"
        )
    );
    assert!(advice(3, 1).contains("9 in place of 1. It takes at least 2 to test"));
    for (folds, repetitions) in [(5, 5), (20, 1)] {
        assert!(advice(folds, repetitions).starts_with("More rows."), "{folds} folds");
    }
}
