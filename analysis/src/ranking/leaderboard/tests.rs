//! What a leaderboard says of rows whose answer is known. `tests/python` holds it to `bencheval`.

use bakeoff_shared::learn::Measure;
use bakeoff_shared::{Protocol, TaskRow};

use crate::Ranking;
use crate::chart::Palette;
use crate::page::Block;
use crate::testing::{failed, generated, on_file, table, with};

const FILES: [&str; 8] = ["a", "b", "c", "d", "e", "f", "g", "h"];

/// `steady` wins by a little on all files but the last, where `lucky` wins by a lot.
fn suite() -> Vec<TaskRow<'static>> {
    let rows = FILES.into_iter().enumerate().flat_map(|(at, file)| {
        let steady = if file == "h" { 0.2 } else { 0.9 };
        [("steady", steady), ("lucky", 0.88)].map(|(model, score)| on_file(file, at, model, score))
    });
    rows.collect()
}

fn rank(rows: Vec<TaskRow>, measure: Measure) -> Ranking {
    let mut table = table(Protocol::Holdout);
    for row in rows {
        table.add(&row);
    }
    Ranking::overall(&table, measure, None)
}

fn win_rates(ranking: &Ranking) -> Vec<(&str, f64)> {
    let models = ranking.leaderboard.iter().flat_map(|board| &board.models);
    models.map(|standing| (&*standing.model, standing.rating.win_rate)).collect()
}

#[test]
fn the_leaderboard_goes_by_wins_and_the_released_order_by_means() {
    let ranking = rank(suite(), Measure::F1);
    assert_eq!(win_rates(&ranking), [("steady", 0.875), ("lucky", 0.125)]);
    let lucky = &ranking.models()[0];
    assert_eq!(lucky.name(), "lucky");
    assert!((lucky.elo().unwrap() - (1000.0 - 200.0 * 7f64.log10())).abs() < 0.01);
    assert!((lucky.improvability().unwrap() - 7.0 / 8.0 * (1.0 - 0.1 / 0.12)).abs() < 1e-9);
    assert!(ranking.standings().starts_with("Leaderboard by F1, over 8 data sets"));
    assert_eq!(win_rates(&rank(suite(), Measure::LOG_LOSS))[0], ("lucky", 0.875));
}

#[test]
fn the_exception_is_to_the_first_of_the_leaderboard_and_not_to_the_best_mean() {
    let mut rows = Vec::new();
    for (dataset, file) in FILES.into_iter().cycle().take(10 * FILES.len()).enumerate() {
        let luck = if dataset / FILES.len() < 5 { 0.05 } else { -0.05 };
        let steady = if file == "h" { 0.1 } else { 0.81 } + luck;
        rows.extend([
            on_file(file, dataset, "steady", steady),
            on_file(file, dataset, "lucky", 0.8),
        ]);
    }
    let ranking = rank(rows, Measure::F1);
    assert_eq!(ranking.models()[0].name(), "lucky");
    let headline = ranking.conditions.headline.unwrap();
    assert!(
        headline.ends_with("lucky leads on h; steady, the first overall, is beaten there."),
        "{headline}"
    );
}

#[test]
fn a_failure_in_any_repetition_loses_its_file_and_takes_it_from_nobody() {
    let mut rows = suite();
    rows.extend([failed(on_file("a", 8, "steady", 0.0)), on_file("a", 8, "lucky", 0.1)]);
    rows.extend([failed(on_file("i", 9, "steady", 0.0)), on_file("i", 9, "lucky", 0.1)]);
    let ranking = rank(rows, Measure::F1);
    assert_eq!(win_rates(&ranking)[0], ("steady", 6.0 / 9.0));
    let board = ranking.leaderboard.as_ref().unwrap();
    assert_eq!(board.pairs.record(0, 1), Some([6, 0, 3]));
    assert_eq!(board.models[1].from_first.unwrap().n, 7);
    assert!(ranking.to_string().contains("every model that finished: steady on 2 data sets."));
    assert_eq!((ranking.datasets, ranking.datasets_left_out), (8, 2));
}

#[test]
fn models_that_always_fail_tie_for_last() {
    let mut rows = suite();
    for model in ["broken", "bust"] {
        rows.extend(
            FILES.iter().enumerate().map(|(at, file)| failed(on_file(file, at, model, 0.0))),
        );
    }
    let ranking = rank(rows, Measure::F1);
    let board = ranking.leaderboard.as_ref().unwrap();
    for standing in &board.models[2..] {
        assert_eq!((standing.mean_rank, standing.rating.improvability), (3.5, Some(1.0)));
    }
    assert!(board.findings[2].starts_with("On every data set, broken and all below it lose"));
}

#[test]
fn a_task_still_to_run_and_an_undefined_measure_are_no_losses() {
    let mut rows = suite();
    rows.push(on_file("i", 8, "lucky", 1.0));
    rows.push(failed(on_file("a", 0, "svm", 0.0)));
    rows.extend(FILES.iter().enumerate().skip(1).map(|(at, file)| {
        with(on_file(file, at, "svm", 0.5), |row| row.measures[Measure::F1] = None)
    }));
    let ranking = rank(rows, Measure::F1);
    assert_eq!(win_rates(&ranking), [("steady", 0.875), ("lucky", 0.125)]);
    assert!(ranking.to_string().contains("The leaderboard leaves out 1 data set"));
}

#[test]
fn the_order_of_the_rows_changes_nothing() {
    let json = |rows| serde_json::to_string(&rank(rows, Measure::F1).leaderboard).unwrap();
    assert_eq!(json(suite()), json(suite().into_iter().rev().collect()));
}

#[test]
fn sweeps_and_entries_of_one_file_have_none() {
    let rows = |row: fn(usize, &'static str) -> TaskRow<'static>| {
        (0..2).flat_map(|at| [row(at, "x"), row(at, "y")]).collect()
    };
    assert!(
        rank(rows(|at, model| generated(at, model, 0.5, &[])), Measure::F1).leaderboard.is_none()
    );
    let entries = rows(|at, model| on_file(["f1", "f2"][at], at, model, 0.5));
    assert!(rank(entries, Measure::F1).leaderboard.is_none());
}

#[test]
fn a_model_that_never_wins_is_named_below_the_elo_chart_and_not_in_it() {
    let hopeless =
        FILES.into_iter().enumerate().map(|(at, file)| on_file(file, at, "hopeless", 0.1));
    let ranking = rank(suite().into_iter().chain(hopeless).collect(), Measure::F1);
    let blocks = ranking.leaderboard.unwrap().blocks(&Palette::new([]));
    let Block::Figures(figures) = &blocks[1] else { panic!("the charts follow the table") };
    assert!(figures[0].reading.ends_with("hardly ever winning: hopeless."));
    let svg = figures[0].chart.svg();
    assert!(svg.contains("lucky") && !svg.contains("hopeless"));
}
