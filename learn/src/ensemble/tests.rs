//! Blends against cases whose answer is known.

use super::*;
use crate::{Costs, Measure, Seed};

const ROWS: usize = 4000;

/// A class that depends on two causes, and the log-odds that each cause and both together give.
struct World {
    labels: Vec<u32>,
    causes: [Vec<f64>; 2],
    truth: Vec<f64>,
}

fn sigmoid(odds: f64) -> f64 {
    1.0 / (1.0 + libm::exp(-odds))
}

fn world(base: f64) -> World {
    let mut rng = Seed(1).rng();
    let causes = [(); 2].map(|()| Vec::from_iter((0..ROWS).map(|_| 5.0 * rng.unit() - 2.5)));
    let truth: Vec<_> = (0..ROWS).map(|row| base + causes[0][row] + causes[1][row]).collect();
    let labels = truth.iter().map(|&odds| u32::from(rng.unit() < sigmoid(odds))).collect();
    World { labels, causes, truth }
}

fn probabilities(odds: &[f64], factor: f64) -> Scores {
    let cell = |(row, class): (usize, usize)| sigmoid([-factor, factor][class] * odds[row]);
    Scores::Probabilities(Array2::from_shape_fn((odds.len(), 2), cell))
}

fn candidates<'a>(scores: &'a [Scores], labels: &'a [u32]) -> Candidates<'a> {
    Candidates {
        scores,
        labels,
        weights: None,
        prices: &[],
        goal: Goal::Measure(Measure::LOG_LOSS),
    }
}

fn halves() -> Vec<Split> {
    let part_of_row = Vec::from_iter((0..ROWS).map(|row| row % 2));
    vec![Split::of_fold(&part_of_row, 0), Split::of_fold(&part_of_row, 1)]
}

fn all_rows() -> Vec<usize> {
    (0..ROWS).collect()
}

fn log_loss(scores: Scores, labels: &[u32]) -> f64 {
    Measure::LOG_LOSS.of(&Prediction::highest(scores), labels).unwrap()
}

#[test]
fn two_models_that_know_different_things_are_blended_and_a_useless_one_is_not() {
    let World { labels, causes: [a, b], truth } = world(0.0);
    let scores = [probabilities(&a, 0.0), probabilities(&a, 1.0), probabilities(&b, 1.0)];
    let (blends, said) = candidates(&scores, &labels).cross_fit(&halves());
    for Blend { members, .. } in blends {
        assert!(members.len() == 2 && members.iter().all(|&(at, weight)| at > 0 && weight > 0.39));
    }
    let best = log_loss(probabilities(&truth, 1.0), &labels);
    assert!(log_loss(said.scores, &labels) < best + 0.01);
    assert!(log_loss(scores[1].clone(), &labels) > best + 0.1);
}

#[test]
fn overconfident_probabilities_and_bare_decisions_are_both_calibrated() {
    let World { labels, truth, .. } = world(-1.5);
    let best = log_loss(probabilities(&truth, 1.0), &labels);
    let decision = |(row, class): (usize, usize)| [-40.0, 40.0][class] * (truth[row] + 1.0);
    let decisions = Scores::Decisions(Array2::from_shape_fn((ROWS, 2), decision));
    for scores in [probabilities(&truth, 3.0), decisions] {
        let (_, said) = candidates(&[scores], &labels).cross_fit(&halves());
        assert!(log_loss(said.scores, &labels) < best + 0.003);
    }
}

#[test]
fn a_parts_own_labels_have_no_say_in_its_prediction() {
    let World { mut labels, causes: [a, b], .. } = world(0.0);
    let (scores, parts) = ([probabilities(&a, 1.0), probabilities(&b, 1.0)], &halves()[..1]);
    let before = candidates(&scores, &labels).cross_fit(parts);
    for &row in &parts[0].test {
        labels[row] = u32::from(a[row] > 0.0);
    }
    assert_eq!(candidates(&scores, &labels).cross_fit(parts), before);
}

#[test]
fn the_members_prices_never_pass_what_may_be_spent() {
    let World { labels, causes: [a, b], truth } = world(0.0);
    let scores = [probabilities(&a, 1.0), probabilities(&b, 1.0), probabilities(&truth, 1.0)];
    let members = |prices: &[f64]| {
        let blend = Candidates { prices, ..candidates(&scores, &labels) }.select(&all_rows());
        Vec::from_iter(blend.members.iter().map(|&(at, _)| at))
    };
    assert_eq!(members(&[0.5, 0.5, 1.0]), [2]);
    assert_eq!(members(&[0.5, 0.5, 1.1]).len(), 2);
    assert_eq!(members(&[0.6, 0.6, 1.1]).len(), 1);
}

#[test]
fn a_goal_moves_the_classes_and_not_the_probabilities() {
    let World { labels, truth, .. } = world(-3.0);
    let (scores, costs) = (
        [probabilities(&truth, 1.0)],
        Costs::from_fn(2, |truth, said| [[0.0, 1.0], [9.0, 0.0]][truth][said]),
    );
    let said = |goal| Candidates { goal, ..candidates(&scores, &labels) }.cross_fit(&halves()).1;
    let plain = said(Goal::Measure(Measure::ACCURACY));
    for measure in [Measure::BALANCED_ACCURACY, Measure::F1] {
        let aimed = said(Goal::Measure(measure));
        assert!(measure.of(&aimed, &labels).unwrap() > measure.of(&plain, &labels).unwrap() + 0.03);
        assert_eq!(aimed.scores, plain.scores);
    }
    let above_a_tenth = plain.scores.values().column(1).mapv(|p| u32::from(p > 0.1)).to_vec();
    assert_eq!(said(Goal::Costs(&costs)).labels, above_a_tenth);
}

#[test]
fn weights_count_and_thinning_keeps_every_row_of_a_rare_class() {
    let labels = Vec::from_iter((0..100_000).map(|row| u32::from(row % 1000 == 0)));
    let scores = [Scores::Probabilities(Array2::from_elem((labels.len(), 2), 0.5))];
    let (rows, weights) =
        (Vec::from_iter(0..labels.len()), labels.iter().map(|&it| 1.0 + f64::from(it)));
    let weights = Vec::from_iter(weights);
    let sample =
        Sample::new(&Candidates { weights: Some(&weights), ..candidates(&scores, &labels) }, &rows);
    assert_eq!((sample.rows.len(), sample.labels.iter().sum::<u32>()), (20_000, 100));
    assert!((sample.priors[1] - 0.002).abs() < 1e-4);
}

fn noise(models: usize) -> Vec<Scores> {
    let mut rng = Seed(2).rng();
    let model = |_| probabilities(&Vec::from_iter((0..ROWS).map(|_| rng.unit() - 0.5)), 1.0);
    (0..models).map(model).collect()
}

#[test]
fn a_lead_that_luck_could_give_selects_nothing() {
    let (World { labels, causes, .. }, mut scores) = (world(0.0), noise(8));
    let blend = candidates(&scores, &labels).select(&all_rows());
    assert_eq!((blend.basis, blend.members.len()), (Basis::NothingLearnt, 8));
    scores.push(probabilities(&causes[0], 1.0));
    let blend = candidates(&scores, &labels).select(&all_rows());
    assert_eq!((blend.basis, blend.members[0].0), (Basis::Selection, 8));
}

/// So many wholly independent ones can together look like a lead.
#[test]
fn a_blend_of_fifty_random_guessers_scores_as_one_does() {
    let World { labels, .. } = world(0.0);
    let (_, said) = candidates(&noise(50), &labels).cross_fit(&halves());
    assert!((Measure::ROC_AUC.of(&said, &labels).unwrap() - 0.5).abs() < 0.025);
}
