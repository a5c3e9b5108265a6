//! Duels whose answer is known, and how often two models that differ by exactly the margin are called
//! practically the same. `--nocapture` prints the rates, and `BAKEOFF_TRIALS` sharpens them.

use bakeoff_shared::learn::Measure;
use bakeoff_shared::{Axis, Protocol, TaskRow};
use serde_json::{Value, json};

use super::*;
use crate::ranking::simulation::{PLAIN, Rule, Splitting, Study, trials};
use crate::testing::{Dice, failed, generated, on_file, table};
use crate::{Ranking, Table};

const MARGIN: f64 = 0.01;

fn ask(mut table: Table, measure: Measure, against: Option<&str>, margin: f64) -> Ranking {
    table.measure = measure;
    table.ask(Question { against: against.map(str::to_owned), margin: Some(margin) });
    Ranking::of(table)
}

fn table_of<'a>(rows: impl IntoIterator<Item = TaskRow<'a>>) -> Table {
    let mut table = table(Protocol::Holdout);
    for row in rows {
        table.add(&row);
    }
    table
}

fn rivals(ranking: &Ranking, key: &str) -> Value {
    let rivals = &serde_json::to_value(&ranking.against).unwrap()["rivals"];
    rivals.as_array().unwrap().iter().map(|duel| duel[key].clone()).collect()
}

/// `mine` is a hair above `twin` throughout, and above `other` only without noise.
fn sweep() -> Table {
    table_of((0..40).flat_map(|at| {
        let (noise, luck) = ((at % 2) as f64, at as f64 / 1e5);
        let others = [("best", 0.9), ("other", 0.65 + 0.1 * noise), ("twin", 0.699), ("poor", 0.5)];
        let scores = others.into_iter().chain([("mine", 0.7 + luck * (1.0 - 1.5 * noise))]);
        scores.map(move |(model, score)| generated(at, model, score, &[(Axis::Noise, noise)]))
    }))
}

#[test]
fn each_rival_gets_its_verdict_and_its_places() {
    let ranking = ask(sweep(), Measure::F1, Some("mine"), MARGIN);
    assert_eq!(rivals(&ranking, "model"), json!(["best", "other", "twin", "poor"]));
    let verdicts = rivals(&ranking, "verdict");
    assert_eq!(
        [&verdicts[0], &verdicts[2], &verdicts[3]],
        ["worse", "practically_the_same", "better"]
    );
    // A clean sweep of 40, corrected for four tests and not for ten.
    assert_eq!(rivals(&ranking, "p_holm")[0], 4.0 * 2.0 / 2f64.powi(40));
    let text = ranking.to_string();
    let places =
        "other, it is furthest ahead on noise 0 (+0.0502*), and furthest behind on noise 1";
    assert!(text.contains(places), "{text}");
    let by_loss = ask(sweep(), Measure::LOG_LOSS, Some("mine"), MARGIN).to_string();
    assert!(by_loss.contains("mine beats best; it loses to poor"), "{by_loss}");
}

#[test]
fn a_margin_alone_tests_every_pair() {
    let ranking = ask(sweep(), Measure::F1, None, MARGIN);
    assert_eq!(ranking.equivalence.as_ref().unwrap().pairs.len(), 10);
    assert!(ranking.to_string().contains("Practically the same, within 0.01: [mine, twin] ("));
}

#[test]
fn a_model_that_fails_where_its_twin_finishes_is_not_the_same() {
    let files: Vec<String> = ('a'..='z').map(String::from).collect();
    let duel = |fails: bool| {
        let rows = files.iter().enumerate().flat_map(|(at, file)| {
            let own = on_file(file, at, "mine", 0.8);
            [if fails && at == 0 { failed(own) } else { own }, on_file(file, at, "twin", 0.8)]
        });
        ask(table_of(rows), Measure::F1, Some("mine"), MARGIN)
    };
    assert_eq!(rivals(&duel(false), "verdict")[0], "practically_the_same");
    let ranking = duel(true);
    assert_eq!(rivals(&ranking, "verdict")[0], "undecided");
    assert!(ranking.to_string().contains("ahead nowhere, and furthest behind on a (failed)."));
}

fn is_same(ranking: &Ranking) -> bool {
    ranking.equivalence.iter().flat_map(|it| &it.pairs).any(|test| test.practically_the_same)
}

fn rate(trials: u64, ranking: impl Fn(u64) -> Ranking) -> f64 {
    (0..trials).filter(|&seed| is_same(&ranking(seed))).count() as f64 / trials as f64
}

fn at_most(trials: u64) -> f64 {
    LEVEL + 2.0 * (LEVEL * (1.0 - LEVEL) / trials as f64).sqrt()
}

/// Of a difference, in margins.
type Law = fn(&mut Dice) -> f64;

fn across_data_sets(datasets: usize, law: Law, trials: u64) -> f64 {
    rate(trials, |seed| {
        let mut dice = Dice::new(seed);
        let rows = (0..datasets).flat_map(|at| {
            [generated(at, "a", 0.5 + MARGIN * law(&mut dice), &[]), generated(at, "b", 0.5, &[])]
        });
        ask(table_of(rows), Measure::F1, None, MARGIN)
    })
}

#[test]
fn equivalence_holds_at_the_margin_across_data_sets() {
    let laws: [(&str, Law); 5] = [
        ("narrow", |dice| 1.0 + 0.3 * dice.bell()),
        ("wide", |dice| -1.0 + 2.0 * dice.bell()),
        ("skewed", |dice| -(1.0 - dice.unit()).ln()),
        ("a third differ", |dice| if dice.below(3) == 0 { 3.0 } else { 0.0 }),
        ("a fifth differ", |dice| if dice.below(5) == 0 { 5.0 } else { 0.0 }),
    ];
    for datasets in [15, 60] {
        for (name, law) in laws {
            let wrong = across_data_sets(datasets, law, trials());
            println!("{datasets} data sets, {name}: {wrong:.3}");
            assert!(wrong < at_most(trials()), "{datasets} data sets, {name}: {wrong}");
        }
        let found = across_data_sets(datasets, |dice| 0.5 * dice.bell(), trials() / 5);
        println!("{datasets} data sets, equal: {found:.3}");
        assert!(found > 0.8, "{datasets} data sets: {found}");
    }
}

#[test]
fn equivalence_holds_at_the_margin_on_one_file() {
    let studies = [
        ("folds", PLAIN),
        ("imbalance", Study { rows: 200, rarity: 5, learner: Rule::Means(Some(0.5)), ..PLAIN }),
        ("groups", Study { rows: 200, rows_per_group: 5, ..PLAIN }),
        ("hold-outs", Study { rows: 200, splitting: Splitting::HoldOuts(10), ..PLAIN }),
    ];
    for (name, study) in studies {
        let tables: Vec<Table> =
            (0..trials()).map(|seed| study.run(seed, [3.5, 1.0], false)).collect();
        let equals: Vec<Table> =
            (0..trials() / 5).map(|seed| study.run(seed, [3.5; 2], false)).collect();
        for measure in [Measure::BALANCED_ACCURACY, Measure::ROC_AUC] {
            let samples = |table| samples_of(table, measure);
            let gaps = tables.iter().map(samples).map(|it| it.models[0].mean - it.models[1].mean);
            // The true difference is the mean over all the files that could have been drawn.
            let margin = stats::mean(gaps).unwrap();
            let [wrong, found] = [&tables, &equals].map(|tables| {
                let tests =
                    tables.iter().map(|it| Equivalence::of(&samples(it), &[[0, 1]], margin));
                tests.filter(|it| it.pairs[0].practically_the_same).count() as f64
                    / tables.len() as f64
            });
            println!("{name}, {measure:?}, margin {margin:.3}: {wrong:.3}, equal: {found:.3}");
            assert!(
                wrong < at_most(trials()) && found > 0.8,
                "{name}, {measure:?}: {wrong}, {found}"
            );
        }
    }
}

fn samples_of(table: &Table, measure: Measure) -> Samples<'_> {
    Samples::of(&Paired::of_all_models(table, measure.into(), &table.all_datasets()))
}
