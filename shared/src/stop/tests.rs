//! The rule's decisions, on scores that are laid out by hand.

use std::sync::Arc;

use bakeoff_learn::{Measure, PipelineSpec};

use super::*;
use crate::{NamedModel, Quota};

pub(super) fn race(stop: Stop, models: usize, ceiling: u32) -> Race {
    let model = Arc::new(NamedModel::new("nb", PipelineSpec::builtin("nb").unwrap()));
    Race::new(stop, &vec![model; models], ceiling)
}

/// Each model has one score in all of its repetitions.
fn steady(scores: &[f64], repetitions: usize) -> Vec<Vec<Option<f64>>> {
    scores.iter().map(|&score| vec![Some(score); repetitions]).collect()
}

fn judge(scores: &[Vec<Option<f64>>]) -> Standing {
    race(Stop::when_decided(), scores.len(), 600).judge(scores)
}

#[test]
fn a_ceiling_cuts_the_last_round_short_and_moves_no_other() {
    let ends = |ceiling| Rounds { ceiling }.iter().map(|round| round.end).collect::<Vec<_>>();
    assert_eq!(ends(3), [3]);
    assert_eq!(ends(40), [10, 15, 20, 25, 31, 38, 40]);
    assert_eq!(ends(600)[..6], ends(40)[..6]);
    assert_eq!(ends(u32::MAX).last(), Some(&u32::MAX));
}

#[test]
fn the_ends_of_an_interval_are_where_the_p_value_is_its_level() {
    let unseen = Unseen::of(Measure::F1, None);
    for (shared, squares) in [(15, 0.0), (40, 0.3), (600, 2.0), (100_000, 1e4)] {
        let radius = Interval::sequential(shared, 0.0, squares, unseen, 0.01).radius;
        assert!((sequential_p(shared, radius, squares, unseen) - 0.01).abs() < 1e-8);
    }
    assert_eq!(Interval::sequential(5, 1.0, 0.0, unseen, 0.01).radius, f64::INFINITY);
}

#[test]
fn a_model_stops_sooner_the_further_it_trails() {
    let standing = judge(&steady(&[0.5, 0.9, 0.88], 600));
    let beaten = |at| Fate::Beaten { at, by: 1 };
    assert_eq!(standing.fates, [beaten(15), Fate::Standing, beaten(90)]);
    assert_eq!((standing.state, standing.repetitions), (CellState::Won, 90));
}

#[test]
fn the_lowest_wins_where_lower_is_better() {
    let race = race(Stop::when_decided().metric(Measure::LOG_LOSS), 2, 600);
    assert_eq!(race.judge(&steady(&[0.7, 0.3], 600)).left().collect::<Vec<_>>(), [1]);
}

#[test]
fn identical_models_are_the_same_once_a_rare_difference_would_have_shown() {
    let at = |margin| {
        let standing =
            race(Stop::when_decided().margin(margin), 2, 600).judge(&steady(&[0.8; 2], 600));
        (standing.state, standing.repetitions)
    };
    assert_eq!(at(0.05), (CellState::Same, 38));
    assert_eq!(at(0.01), (CellState::Same, 175));
    assert_eq!(at(0.0), (CellState::Undecided, 600));
}

#[test]
fn only_complete_rounds_count() {
    let (race, mut scores) = (race(Stop::when_decided(), 3, 600), steady(&[0.5, 0.9, 0.88], 600));
    let quotas = |scores: &[_]| race.quotas(&race.judge(scores));
    let at_the_end = quotas(&scores);
    assert_eq!(at_the_end, [15, 90, 90].map(Quota::Final));
    scores[0].truncate(15);
    assert_eq!(quotas(&scores), at_the_end);
    scores[2].truncate(89);
    assert_eq!(quotas(&scores), [Quota::Final(15), Quota::SoFar(90), Quota::SoFar(90)]);
    scores[1].truncate(9);
    assert_eq!(quotas(&scores), [Quota::SoFar(10); 3]);
}

#[test]
fn a_missing_score_counts_for_neither_model() {
    let mut scores = steady(&[0.9, 0.5], 600);
    scores[0].iter_mut().step_by(2).for_each(|score| *score = None);
    assert_eq!(judge(&scores).fates[1], Fate::Beaten { at: 25, by: 0 });
}

#[test]
fn a_model_with_no_score_in_the_first_round_holds_up_no_cell() {
    let mut scores = steady(&[0.9, 0.5, 1.0], 600);
    scores[2][..10].fill(None);
    let standing = judge(&scores);
    assert_eq!((standing.state, standing.fates[2]), (CellState::Won, Fate::Unscored { at: 10 }));
    assert_eq!(judge(&[vec![None; 10], vec![None; 10]]).state, CellState::Unscored);
}

#[test]
fn defeats_in_a_circle_leave_a_model_standing() {
    let pattern = [Some(1.0), Some(0.0), None];
    let scores = |model: usize| (0..600).map(|at| pattern[(at + model) % 3]).collect();
    assert_eq!(judge(&[0, 1, 2].map(scores)).left().count(), 1);
}
