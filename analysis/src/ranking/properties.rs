//! On random tables, the sentence, the table, the diagram, the JSON and the typed results all say
//! what the pairwise tests say.

use std::collections::BTreeSet;

use bakeoff_shared::{Protocol, Times};
use serde_json::Value;

use super::*;
use crate::chart::Palette;
use crate::page::Block;
use crate::testing::{Dice, generated, on_file, table, with};

const NAMES: [&str; 7] = ["majority", "m1", "m2", "m3", "m4", "m5", "m6"];

/// Some models are steady and some erratic, so that being alike is not transitive. Some have rare
/// large gains, so that the best mean need not be the best rank.
fn random_ranking(seed: u64) -> Ranking {
    let (mut dice, mut table) = (Dice::new(seed), table(Protocol::Holdout));
    let (datasets, is_file) = (4 + dice.below(40), dice.below(4) == 0);
    for name in &NAMES[dice.below(2)..3 + dice.below(5)] {
        let (level, spread) = (0.5 + 0.1 * dice.unit(), [0.002, 0.02, 0.15][dice.below(3)]);
        let (windfall, train) = ([0.0, 0.0, 0.4][dice.below(3)], dice.unit());
        for dataset in 0..datasets {
            let gain = if dice.below(8) == 0 { windfall } else { 0.0 };
            let score = ((level + spread * dice.bell() + gain) * 200.0).round() / 200.0;
            let row = match is_file {
                true => on_file("file", dataset, name, score.clamp(0.0, 1.0)),
                false => generated(dataset, name, score.clamp(0.0, 1.0), &[]),
            };
            table.add(&with(row, |row| {
                row.times = Some(Times { train, ..Times::default() });
                row.confusion = Some("[[9,3],[4,9]]");
            }));
        }
    }
    Ranking::overall(&table, [Measure::BALANCED_ACCURACY, Measure::BRIER][dice.below(2)], None)
}

/// The models named between `start` and the end of that clause.
fn named_after<'a>(text: &'a str, start: &str) -> BTreeSet<&'a str> {
    let rest = text.split_once(start).map_or("", |(_, rest)| rest);
    let clause =
        [";", ", and", ".\n"].iter().fold(rest, |clause, end| clause.split(end).next().unwrap());
    clause.split([' ', ',']).filter(|word| NAMES.contains(word)).collect()
}

fn strings(list: &Value) -> BTreeSet<&str> {
    list.as_array().unwrap().iter().map(|name| name.as_str().unwrap()).collect()
}

fn bars(ranking: &Ranking) -> Vec<BTreeSet<String>> {
    let blocks = ranking.blocks(&Palette::new(NAMES.map(String::from)));
    let figures = blocks.iter().flat_map(|block| match block {
        Block::Figures(figures) => &figures[..],
        _ => &[],
    });
    let charts: Vec<String> = figures.map(|figure| figure.chart.svg()).collect();
    let titles = charts.iter().flat_map(|svg| svg.split("<g><title>").skip(1));
    titles
        .map(|bar| bar.split('<').next().unwrap().split(", ").map(String::from).collect())
        .collect()
}

/// Returns whether the leader is beaten, and whether a bar passes over a model.
fn check(ranking: &Ranking) -> [bool; 2] {
    let (json, text) = (serde_json::to_value(ranking).unwrap(), ranking.to_string());
    let pairs = json["pairs"].as_array().unwrap();
    let names: Vec<&str> = ranking.models().iter().map(RankedModel::name).collect();
    let leader = names[0];

    let lines =
        text.lines().skip_while(|line| !line.starts_with("Ranking by")).skip(3).take(names.len());
    for (line, ranked) in lines.zip(json["models"].as_array().unwrap()) {
        let mean = format!("{:.3}", ranked["mean"].as_f64().unwrap());
        assert!(line.split_whitespace().take(2).eq([ranked["model"].as_str().unwrap(), &mean]));
    }
    let sign = Quantity::from(ranking.measure).sign();
    assert!(ranking.models.is_sorted_by(|a, b| sign * (a.mean() - b.mean()) > -1e-9));
    assert!(ranking.verdict().starts_with(&format!("{leader} has the best mean")));
    assert_eq!(json["verdict"]["leader"], leader);

    let rivals = |outcome: &dyn Fn(&Value) -> bool| -> BTreeSet<&str> {
        let own = pairs.iter().filter(|pair| pair["a"] == leader && outcome(pair));
        own.map(|pair| pair["b"].as_str().unwrap()).collect()
    };
    let level = rivals(&|pair| pair["winner"].is_null());
    let ahead = rivals(&|pair| pair["winner"] == pair["b"]);
    let beaten = rivals(&|pair| pair["winner"] == leader);
    assert_eq!(strings(&json["verdict"]["level_with_leader"]), level);
    assert_eq!(ranking.level_with_leader().map(RankedModel::name).collect::<BTreeSet<_>>(), level);
    assert_eq!(strings(&json["verdict"]["ahead_of_leader"]), ahead);
    assert_eq!(named_after(&text, "loses by rank to "), ahead);
    assert_eq!(text.contains("beats every other model"), beaten.len() == names.len() - 1);
    let any_differ = pairs.iter().any(|pair| !pair["winner"].is_null());
    assert_eq!(text.contains("no two models can be told apart"), ranking.tested && !any_differ);
    if any_differ {
        assert_eq!(named_after(&text, "cannot be told from "), level);
        assert_eq!(
            text.contains("it beats the rest"),
            (2..names.len() - 1).contains(&beaten.len())
        );
        assert_eq!(text.contains("it beats only "), beaten.len() == 1 && names.len() > 2);
    }

    assert_eq!(
        text.contains(&format!("{leader} beats guessing")),
        json["verdict"]["beats_guessing"] == true
    );
    if ranking.tested && names.contains(&"majority") && ranking.beats_guessing() == Some(true) {
        assert!(beaten.contains("majority"));
    }
    assert!(!named_after(&text, "faster and better on average: ").contains("majority"));
    assert!(ranking.models.iter().all(|ranked| !(ranked.is_baseline() && ranked.pareto)));

    let answer = serde_json::to_value(&ranking.answer).unwrap();
    let is_safe = ranking.beats_guessing() != Some(false) && ahead.is_empty();
    assert_eq!(answer["model"].as_str(), is_safe.then_some(leader));
    let has_rival = names.iter().filter(|&&name| name != "majority").count() > 1;
    let is_proven = is_safe && has_rival && beaten.len() == names.len() - 1;
    assert_eq!([answer["strength"] == "clear", text.contains("\n  Use ")], [is_proven; 2]);

    let (bars, groups) = (bars(ranking), json["groups"].as_array().unwrap());
    assert_eq!(bars.len(), groups.len());
    for pair in pairs {
        let both = ["a", "b"].map(|side| pair[side].as_str().unwrap());
        let alike = ranking.tested && pair["winner"].is_null();
        assert_eq!(bars.iter().any(|bar| both.iter().all(|&name| bar.contains(name))), alike);
        assert_eq!(groups.iter().any(|group| strings(group).is_superset(&both.into())), alike);
    }
    let order: Vec<&str> =
        by_mean_rank(&ranking.models).into_iter().map(|place| names[place]).collect();
    let is_a_run = |bar: &BTreeSet<String>| {
        order.windows(bar.len()).any(|run| run.iter().all(|&name| bar.contains(name)))
    };
    [!ahead.is_empty(), !bars.iter().all(is_a_run)]
}

#[test]
fn every_view_of_a_ranking_agrees_with_its_tests() {
    let mut hard_cases = [0; 2];
    for seed in 0..400 {
        let ranking = random_ranking(seed);
        println!("seed {seed}\n{ranking}");
        for (count, occurred) in hard_cases.iter_mut().zip(check(&ranking)) {
            *count += u32::from(occurred);
        }
    }
    assert!(hard_cases.iter().all(|&count| count > 0), "{hard_cases:?}");
}
