//! `[stop]`, and the order in which tasks go out.

use bakeoff_shared::learn::Measure;
use bakeoff_shared::{Campaign, CampaignSpec, CellState, Fate, Stop, SweepSpec};

use crate::{load, refusal, union};

const HEAD: &str = "repetitions = 50\nmodels = ['nb', 'knn']\nsweep = [{ noise = [0, 5] }]\n";
const STOP: &str = "[stop]\nuntil = 'decided'\n";

#[test]
fn a_stop_is_read_printed_and_stored_alike_and_is_no_part_of_an_id() {
    let stop = Stop::when_decided().metric(Measure::BRIER).margin(0.05);
    let read = load(&format!("{HEAD}{STOP}metric = 'brier'\nmargin = 0.05"));
    let spec = CampaignSpec::new("c").sweep(SweepSpec::new("s")).models(["nb", "knn"]).stop(stop);
    for campaign in [&read, &load(&spec.to_toml().unwrap()), &union(&[&read]).unwrap()] {
        assert_eq!(campaign.stop(), Some(stop));
    }
    assert_eq!(load(&format!("{HEAD}{STOP}")).stop(), Some(Stop::when_decided()));
    assert_eq!(crate::ids(&read), crate::ids(&load(HEAD)));
}

#[test]
fn a_stop_that_cannot_work_is_refused_at_its_line() {
    for (text, expected) in [
        (format!("{HEAD}[stop]"), "`until`"),
        (format!("{HEAD}[stop]\nuntil = 'decide'"), "did you mean `decided`?"),
        (format!("{HEAD}{STOP}metric = 'roc_au'"), "did you mean `roc_auc`?"),
        (format!("{HEAD}{STOP}margin = -0.1"), "at least 0"),
        (format!("{HEAD}{STOP}margin = 1"), "below 1 (one point in a hundred is 0.01)"),
        (format!("{HEAD}[stop]\nuntil = 'hopeless'\nmargin = 0.1"), "is only for"),
        (format!("{HEAD}{STOP}margin = nan"), "finite"),
        (format!("{HEAD}data = [{{ path = 'a.csv', target = 'y' }}]\n{STOP}"), "share their rows"),
        (format!("{}{STOP}", HEAD.replace("knn", "bayes")), "needs two models"),
        (format!("{HEAD}evaluation.bayes_error = false\n{STOP}metric = 'regret'"), "not measured"),
    ] {
        let (message, place) = (refusal(&text), format!("test.toml:{}: ", text.lines().count()));
        assert!(message.starts_with(&place) && message.contains(expected), "{message}");
    }
}

#[test]
fn a_ceiling_within_the_first_round_draws_a_warning() {
    let warnings = |ceiling| load(&(HEAD.replace("50", ceiling) + STOP)).warnings().concat();
    assert!(warnings("10").contains("can spare nothing"));
    assert_eq!(warnings("11"), "");
}

#[test]
fn the_optimal_rule_beats_nobody() {
    let campaign = load(&format!("{}{STOP}", HEAD.replace("'nb'", "'bayes', 'nb'")));
    let standing = campaign.race().unwrap().judge(&[1.0, 0.6, 0.2].map(|it| vec![Some(it); 50]));
    assert_eq!(standing.state, CellState::Won);
    assert_eq!(standing.fates[..2], [Fate::Reference, Fate::Standing]);
}

#[test]
fn campaigns_that_stop_are_joined_only_if_they_stop_alike() {
    let text = format!("{HEAD}{STOP}");
    let with = |from, to| union(&[&load(&text), &load(&text.replace(from, to))]);
    assert_eq!(with("{ ", "{ name = 'other', ").unwrap().plan().contests().count(), 4);
    assert_eq!(with("rep", "name = 'copy'\nrep").unwrap().plan().contests().count(), 2);
    for (from, to, expected) in [
        (STOP, "", "differ in [stop]"),
        ("50", "60", "`repetitions`"),
        ("knn", "tree", "`models`"),
        ("rep", "seed = 1\nrep", "the seed or the cells of `sweep`"),
    ] {
        assert!(with(from, to).unwrap_err().contains(expected), "{to}");
    }
}

/// Checks that the turns are a permutation of the positions.
fn repetitions_by_turn(campaign: &Campaign) -> Vec<u32> {
    let (plan, positions) = (campaign.plan(), campaign.plan().positions());
    let turns = plan.turns_of(&positions);
    assert_eq!(turns.len(), positions.len());
    let few = positions.iter().step_by(7).collect();
    assert_eq!(plan.turns_of(&few) | plan.turns_of(&(&positions - &few)), turns);
    let repetition = |turn| {
        let position = plan.position_of(turn);
        assert!(positions.contains(position) && plan.turn_of(position) == turn);
        plan.contest_at(position).split(position).0
    };
    turns.iter().map(repetition).collect()
}

#[test]
fn tasks_go_out_one_repetition_at_a_time_across_all_sources() {
    let short =
        load("repetitions = 3\nmodels = ['nb']\nsweep = [{ noise = [5, 9] }, { name = 'b' }]");
    for parts in [[&short, &load(HEAD)], [&load(HEAD), &short]] {
        assert!(repetitions_by_turn(&union(&parts).unwrap()).is_sorted());
    }
}

#[test]
fn on_a_large_map_no_cell_gets_ahead_by_more_than_a_sixteenth() {
    let sweep = "sweep = [{ noise = { from = 1, to = 2, steps = 300 } }]";
    let campaign =
        load(&format!("repetitions = 103\nmodels = ['nb', 'knn', 'tree', 'rf']\n{sweep}"));
    let (repetitions, mut furthest) = (repetitions_by_turn(&campaign), 0);
    assert!(!repetitions.is_sorted());
    for repetition in repetitions {
        furthest = furthest.max(repetition);
        assert!(furthest - repetition < (repetition / 16).max(1));
    }
}
