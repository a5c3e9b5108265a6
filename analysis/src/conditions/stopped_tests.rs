//! The report of a campaign that stops when decided, held to that of the same draws run in full.

use std::path::Path;

use bakeoff_shared::learn::Measure;
use bakeoff_shared::{Axis, Campaign};
use serde_json::{Value, json};

use crate::table::Thinning;
use crate::testing::{Dice, generated, with};
use crate::{About, Contents, Ranking, Report, Table};

const MODELS: [&str; 4] = ["knn", "nb", "nb_tuned", "majority"];
const CEILING: usize = 300;

/// A cell's noise, its level, each model's gain on that but the baseline's, and their spread.
type Cell = (f64, f64, [f64; 3], f64);

/// Two easy cells that end soon, then a tie, and a hard one that runs to the ceiling.
const CELLS: [Cell; 4] = [
    (0.0, 0.85, [0.08, 0.0, 0.02], 0.01),
    (5.0, 0.80, [-0.08, 0.06, 0.0], 0.01),
    (10.0, 0.70, [-0.1, 0.0, 0.0], 0.002),
    (20.0, 0.60, [0.0, 0.0, -0.1], 0.06),
];

fn campaign(stop: &str) -> Campaign {
    let text = format!(
        "name = 'made_up'\nrepetitions = {CEILING}\nmodels = {MODELS:?}\n{stop}\n[[sweep]]\nname = 'sweep'"
    );
    Campaign::load(&text, "test", Path::new(".")).unwrap().campaign
}

fn stopping() -> Campaign {
    campaign("[stop]\nuntil = 'decided'")
}

/// Has the rows that the campaign's rule, if any, would have asked for.
fn table(campaign: &Campaign, cells: &[Cell], seed: u64, mut table: Table) -> Table {
    let mut dice = Dice::new(seed);
    for (cell, &(noise, level, gains, spread)) in cells.iter().enumerate() {
        let mut scores = vec![Vec::new(); MODELS.len()];
        for _ in 0..CEILING {
            let luck = level + 0.03 * dice.bell();
            let drawn = gains.map(|gain| luck + gain + spread * dice.bell());
            for (own, score) in scores.iter_mut().zip(drawn.into_iter().chain([0.5])) {
                own.push(Some(score));
            }
        }
        let standing = campaign.race().map(|race| race.judge(&scores));
        for (model, own) in scores.iter().enumerate() {
            let end =
                standing.as_ref().map(|it| it.fates[model].stopped_at().unwrap_or(it.repetitions));
            for (repetition, score) in (0..end.unwrap_or(u32::MAX)).zip(own.iter().flatten()) {
                let dataset = cell * CEILING + repetition as usize;
                let row = generated(dataset, MODELS[model], *score, &[(Axis::Noise, noise)]);
                table.add(&with(row, |row| {
                    (row.repetition, row.overlap) = (repetition, Some(1.0 - level))
                }));
            }
        }
    }
    table
}

fn empty(campaign: &Campaign, contents: Contents) -> Table {
    Table::of(campaign, Measure::BALANCED_ACCURACY, contents)
}

fn report(campaign: &Campaign) -> Report {
    let about =
        About { campaign, pending: 0, digest: String::new(), workers: Vec::new(), filter: None };
    Report::of(table(campaign, &CELLS, 1, empty(campaign, Contents::Everything)), &about)
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().unwrap().iter()
}

/// The stopped estimate is close to the full one, and its interval holds it.
#[track_caller]
fn assert_agrees(stopped: &Value, full: &Value, key: &str) {
    let [own, expected] = [stopped, full].map(|estimate| estimate[key].as_f64().unwrap());
    assert!((own - expected).abs() < 0.02, "{stopped} against {full}");
    if let Some([low, high]) = stopped["interval"].as_array().map(|ends| [&ends[0], &ends[1]]) {
        assert!((low.as_f64()..=high.as_f64()).contains(&Some(expected)), "{stopped}: {expected}");
    }
}

#[test]
fn every_section_agrees_with_the_full_run() {
    let [stopped, full] =
        [stopping(), campaign("")].map(|it| serde_json::to_value(report(&it)).unwrap());
    let both = |path: &str| {
        let [own, expected] = [&stopped, &full].map(|report| report.pointer(path).unwrap());
        assert_eq!(items(own).count(), items(expected).count(), "{path}");
        items(own).zip(items(expected))
    };
    for (own, expected) in both("/ranking/models") {
        assert_eq!(own["model"], expected["model"]);
        assert!(own["interval"].is_array() && own["ok"].as_u64() < Some(3 * CEILING as u64));
        assert_agrees(own, expected, "mean");
        assert_eq!(own["also"]["f1"], own["mean"]);
        assert!(
            (own["mean_rank"].as_f64().unwrap() - expected["mean_rank"].as_f64().unwrap()).abs()
                < 0.3
        );
    }
    assert_eq!(stopped["ranking"]["models"][3]["mean"], 0.5);
    for (own, expected) in both("/ranking/pairs") {
        assert_agrees(own, expected, "difference");
    }
    for model in MODELS {
        let [own, expected] = [&stopped, &full].map(|report| {
            let mut lines = items(&report["trends"][0]["series"]);
            &lines.find(|line| line["name"] == model).unwrap()["points"]
        });
        for (own, expected) in items(own).zip(items(expected)) {
            assert_agrees(own, expected, "mean");
        }
    }
    for (own, expected) in both("/tuning").chain(both("/distributions")) {
        assert_agrees(own, expected, "mean");
    }
    for (own, expected) in both("/overlap/histogram") {
        assert_eq!(own.as_u64().unwrap() * CEILING as u64, expected.as_u64().unwrap() * 10);
    }
    assert!(both("/degenerate").all(|(own, _)| own["tasks"] == 40));
}

#[test]
fn cells_are_won_practically_the_same_or_undecided() {
    let report = report(&stopping());
    let json = serde_json::to_value(report.ranking()).unwrap();
    let states: Value =
        items(&json["conditions"]["cells"]["verdicts"]).map(|it| it["state"].clone()).collect();
    assert_eq!(states, json!(["won", "won", "practically_the_same", "undecided"]));
    let counts = "Of 4 cells, knn wins 1 and nb wins 1; in 1 the best are practically the same \
        (within 0.01); 1 is undecided at the ceiling of 300 repetitions.";
    for text in [report.to_string(), report.html()] {
        assert!(
            text.contains(counts) && text.contains("knn wins at noise 0, and nb at 5."),
            "{text}"
        );
        assert!(text.contains("95% interval (sequential)") && !text.contains("Left out"), "{text}");
    }
}

#[test]
fn a_table_that_keeps_only_a_sample_gives_the_same_verdicts() {
    let campaign = &stopping();
    let [whole, thinned] = [usize::MAX, 40_000].map(|limit| {
        let mut empty = empty(campaign, Contents::Ranking);
        empty.thinning = Thinning::at(limit, limit);
        serde_json::to_value(Ranking::of(table(campaign, &CELLS, 1, empty))).unwrap()
    });
    assert!(thinned["approximated"].is_object() && thinned["datasets"] == 40);
    assert_eq!(thinned["conditions"]["cells"], whole["conditions"]["cells"]);
}

#[test]
fn stopping_creates_no_difference_between_equal_models_and_no_reversal() {
    let campaign = &stopping();
    let cells = [0.0, 5.0, 10.0].map(|noise| (noise, 0.7, [0.0; 3], 0.02));
    let misleads = |&seed: &u64| {
        let ranking =
            Ranking::of(table(campaign, &cells, seed, empty(campaign, Contents::Ranking)));
        ranking.level_with_leader().count() < 2 || ranking.conditions.reversal
    };
    assert!((0..60).filter(misleads).count() <= 3);
}
