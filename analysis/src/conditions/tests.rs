//! What the findings say of conditions whose winners are known, and how often they invent a reversal.

use bakeoff_shared::learn::Measure;
use bakeoff_shared::{Axis, Protocol, TaskRow};

use crate::testing::{Dice, generated, on_file, with};
use crate::{Contents, Ranking, Table};

/// How far the first model is ahead, at some noise and imbalance.
type Lead = fn([f64; 2]) -> f64;

const MODELS: [&str; 4] = ["rf", "logistic", "knn", "nb"];

fn rank<'a>(measure: Measure, rows: impl IntoIterator<Item = TaskRow<'a>>) -> Ranking {
    let mut table = Table::unbounded(Protocol::Holdout, measure, Contents::Ranking);
    for row in rows {
        table.add(&row);
    }
    Ranking::of(table)
}

/// A sweep over noise and imbalance. `gain` gives a model's score in a cell, beyond the draw's own.
fn sweep(
    [noises, unbals]: [&[f64]; 2],
    models: usize,
    repetitions: usize,
    dice: &mut Dice,
    gain: impl Fn(&mut Dice, usize, [f64; 2]) -> f64,
) -> Vec<TaskRow<'static>> {
    let cells = noises.iter().flat_map(|&noise| unbals.iter().map(move |&unbal| [noise, unbal]));
    let mut rows = Vec::new();
    for (dataset, cell) in cells.flat_map(|cell| vec![cell; repetitions]).enumerate() {
        let (luck, axes) =
            (0.6 + 0.05 * dice.bell(), [(Axis::Noise, cell[0]), (Axis::Unbal, cell[1])]);
        for (model, name) in MODELS[..models].iter().enumerate() {
            rows.push(generated(dataset, name, luck + gain(dice, model, cell), &axes));
        }
    }
    rows
}

/// Two models, of which the first is ahead by `lead`.
fn duel(grid: [&[f64]; 2], lead: Lead) -> Vec<TaskRow<'static>> {
    sweep(grid, 2, 20, &mut Dice::new(1), |dice, model, cell| {
        0.01 * dice.bell() + if model == 0 { lead(cell) } else { 0.0 }
    })
}

const LINE: [&[f64]; 2] = [&[0.0, 5.0, 10.0, 20.0], &[0.0]];
const PLANE: [&[f64]; 2] = [&[0.0, 5.0, 10.0, 20.0], &[0.0, 0.3, 0.6]];

fn crossing([noise, _]: [f64; 2]) -> f64 {
    if noise <= 5.0 { 0.05 } else { -0.05 }
}

#[test]
fn a_reversal_that_the_ranking_hides_comes_first() {
    let ranking = rank(Measure::F1, duel(LINE, crossing));
    let findings = ranking.findings();
    assert_eq!(
        findings[0],
        "The ranking hides a reversal: rf leads up to noise 5, and logistic from 10; the lead \
         changes between them."
    );
    assert!(findings[1].contains("no two models can be told apart"), "{ranking}");
    assert!(ranking.to_string().contains("noise  best\n0      rf\n5      rf\n10     logistic\n"));

    let by_loss = rank(Measure::BRIER, duel(LINE, crossing)).findings();
    assert!(by_loss[0].contains("logistic leads up to noise 5, and rf from 10"), "{by_loss:?}");
}

#[test]
fn a_lead_that_holds_or_fades_is_no_reversal() {
    for (lead, expected) in [
        ((|_| 0.05) as Lead, "rf leads at every noise."),
        (
            |cell| crossing(cell).max(0.0),
            "rf leads up to noise 5; elsewhere no model is shown to lead.",
        ),
        (|_| 0.0, "The lead is not shown to change with noise."),
    ] {
        let conditions = rank(Measure::F1, duel(LINE, lead)).conditions;
        assert_eq!((conditions.headline, &*conditions.findings[0]), (None, expected));
    }
}

#[test]
fn of_several_axes_the_one_that_matters_is_named() {
    let ranking = rank(Measure::F1, duel(PLANE, crossing));
    let expected = "averaged over unbal, rf leads up to noise 5, and logistic from 10;";
    assert!(ranking.findings()[0].contains(expected), "{ranking}");
    assert!(ranking.conditions.findings.is_empty(), "{ranking}");
    assert!(ranking.method().unwrap().contains("Where models lead is tested"), "{ranking}");
}

#[test]
fn a_reversal_in_one_corner_is_found_though_no_axis_shows_it() {
    let corner = |[noise, unbal]: [f64; 2]| if noise >= 10.0 && unbal > 0.5 { -0.05 } else { 0.05 };
    let headline = rank(Measure::F1, duel(PLANE, corner)).findings().remove(0);
    assert!(headline.contains("logistic at unbal 0.6 with noise from 10;"), "{headline}");
}

#[test]
fn sweeps_are_kept_apart_and_compared() {
    let of_sweep = |(source, lead): (&'static str, Lead)| {
        duel(LINE, lead).into_iter().map(move |row| {
            with(row, |row| (row.source, row.dataset.0[15]) = (source, source.len() as u8))
        })
    };
    let sweeps: [(_, Lead); 3] = [("a", |_| 0.05), ("bb", |_| -0.05), ("ccc", crossing)];
    let text = rank(Measure::F1, sweeps.into_iter().flat_map(of_sweep)).to_string();
    assert!(
        text.contains("rf leads on the a sweep, and logistic on the bb sweep; the lead"),
        "{text}"
    );
    assert!(
        text.contains("In the ccc sweep, rf leads up to noise 5, and logistic from 10"),
        "{text}"
    );
}

#[test]
fn files_are_conditions_and_take_their_own_test() {
    let mut dice = Dice::new(1);
    let files = [("iris", 0.1), ("sonar", -0.1), ("tiny", 0.004), ("wine", 0.1)];
    let tasks = files.into_iter().flat_map(|file| [file; 30]).enumerate();
    let rows = tasks.flat_map(|(dataset, (file, lead))| {
        [("rf", lead), ("logistic", 0.0)]
            .map(|(model, lead)| on_file(file, dataset, model, 0.7 + lead + 0.005 * dice.bell()))
    });
    let headline = rank(Measure::F1, rows).findings().remove(0);
    assert!(headline.contains("rf leads on iris and wine, and logistic on sonar;"), "{headline}");
}

#[test]
fn the_lead_does_not_change_while_a_third_model_is_never_beaten() {
    let rows = sweep(LINE, 3, 20, &mut Dice::new(1), |dice, model, cell| match model {
        0 => 0.01 * dice.bell() + crossing(cell).min(0.0),
        1 => 0.01 * dice.bell() - crossing(cell).max(0.0),
        _ => 0.01 * dice.bell() - 0.002,
    });
    let ranking = rank(Measure::F1, rows);
    assert!(!ranking.conditions.reversal && ranking.conditions.headline.is_none(), "{ranking}");
}

#[test]
fn too_few_data_sets_give_no_word_and_no_map() {
    let rows = sweep(LINE, 2, 5, &mut Dice::new(1), |_, model, cell| model as f64 * crossing(cell));
    let conditions = rank(Measure::F1, rows).conditions;
    assert!(conditions.findings.is_empty() && !conditions.has_maps());
}

/// In each design one model is at least as good as the others everywhere. `--nocapture` prints the
/// rates, and `BAKEOFF_TRIALS` sharpens them.
#[test]
fn false_reversals_are_rare() {
    type Gain = fn(&mut Dice, usize, [f64; 2]) -> f64;
    let equal: Gain = |dice, _, _| 0.02 * dice.bell();
    let ahead_in_part: Gain = |dice, model, cell| {
        0.02 * dice.bell() + if model == 0 { crossing(cell).max(0.0) } else { 0.0 }
    };
    let discrete: Gain = |dice, model, cell| {
        0.008 * dice.below(3) as f64 + if model == 0 { crossing(cell).max(0.0) } else { 0.0 }
    };
    // The first model's gains are rare and large, so that it mostly trails where it is level.
    let skewed: Gain = |dice, model, cell| match model {
        0 => -0.02 * (1.0 - dice.unit()).ln() - 0.02 + crossing(cell).max(0.0),
        _ => 0.02 * dice.bell(),
    };
    let trials = std::env::var("BAKEOFF_TRIALS").map_or(100, |text| text.parse().unwrap());
    for (name, gain) in [
        ("equal", equal),
        ("ahead in part", ahead_in_part),
        ("discrete", discrete),
        ("skewed", skewed),
    ] {
        for (grid, models) in [(LINE, 2), (PLANE, 2), (PLANE, 4)] {
            let is_false = |&seed: &u64| {
                let rows = sweep(grid, models, 12, &mut Dice::new(seed), gain);
                rank(Measure::F1, rows).conditions.reversal
            };
            let rate = (0..trials).filter(is_false).count() as f64 / trials as f64;
            println!("{name}, {} cells, {models} models: {rate}", grid[0].len() * grid[1].len());
            assert!(rate <= 0.05 + 2.0 * (0.05 * 0.95 / trials as f64).sqrt(), "{name}: {rate}");
        }
    }
}
