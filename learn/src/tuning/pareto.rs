//! Comparing trials on one objective or several. With one, all of this comes to "the first best".

use super::{Point, Trial};

type Member<'a> = (&'a Point, &'a [f64]);

fn beats(a: &[f64], b: &[f64]) -> bool {
    a != b && a.iter().zip(b).all(|(a, b)| a >= b)
}

fn succeeded(trials: &[Trial]) -> impl Iterator<Item = Member<'_>> {
    trials.iter().filter_map(|trial| Some((&trial.point, trial.gains.as_deref().ok()?)))
}

/// The trials that no other beats, in the order that they were tried.
pub(super) fn front(trials: &[Trial]) -> Vec<Member<'_>> {
    let is_beaten = |gains| succeeded(trials).any(|(_, other)| beats(other, gains));
    succeeded(trials).filter(|&(_, gains)| !is_beaten(gains)).collect()
}

/// The member nearest the ideal, once each objective is scaled to its range over the front. A tie
/// goes to the better on the earlier objective, and then to the first tried.
pub(super) fn compromise<'a>(front: &[Member<'a>]) -> Option<&'a Point> {
    let range = |objective: usize| {
        let gains = || front.iter().map(|(_, gains)| gains[objective]);
        (gains().fold(f64::INFINITY, f64::min), gains().fold(f64::NEG_INFINITY, f64::max))
    };
    let ranges: Vec<_> = (0..front.first()?.1.len()).map(range).collect();
    let distance = |gains: &[f64]| -> f64 {
        let varied = gains.iter().zip(&ranges).filter(|(_, (worst, best))| worst < best);
        varied.map(|(gain, (worst, best))| (best - gain) / (best - worst)).map(|d| d * d).sum()
    };
    let nearest = front.iter().min_by(|(_, a), (_, b)| {
        distance(a).total_cmp(&distance(b)).then_with(|| better_first(a, b))
    });
    nearest.map(|&(point, _)| point)
}

/// Every trial's point, best first: the front, then the rest by their objectives in turn, then
/// those that failed.
pub(super) fn ranked(trials: &[Trial]) -> Vec<&Point> {
    let mut members: Vec<_> = succeeded(trials).collect();
    members.sort_by(|(_, a), (_, b)| better_first(a, b));
    // In this order a trial can be beaten only by an earlier one.
    let (mut leaders, mut others) = (Vec::<Member>::new(), Vec::new());
    for member in members {
        let is_beaten = leaders.iter().any(|(_, leader)| beats(leader, member.1));
        if is_beaten { &mut others } else { &mut leaders }.push(member);
    }
    let failed = trials.iter().filter(|trial| trial.gains.is_err()).map(|trial| &trial.point);
    leaders.into_iter().chain(others).map(|(point, _)| point).chain(failed).collect()
}

fn better_first(a: &[f64], b: &[f64]) -> std::cmp::Ordering {
    b.partial_cmp(a).unwrap_or(std::cmp::Ordering::Equal)
}
