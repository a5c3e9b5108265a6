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
/// those that failed. `order` numbers the trials as the last call sorted them, which spares this
/// one nearly all of the sorting.
pub(super) fn ranked<'a>(trials: &'a [Trial], order: &mut Vec<usize>) -> Vec<&'a Point> {
    let gains = |trial: usize| trials[trial].gains.as_deref().ok();
    for new in order.len()..trials.len() {
        let stays_before = |&old: &usize| match (gains(old), gains(new)) {
            (Some(old), Some(new)) => better_first(old, new).is_le(),
            (_, new) => new.is_none(),
        };
        order.insert(order.partition_point(stays_before), new);
    }
    // In this order a trial can be beaten only by an earlier one.
    let (mut best_gains, mut leaders, mut others) = (Vec::<&[f64]>::new(), Vec::new(), Vec::new());
    for &trial in order.iter() {
        let unbeaten = gains(trial).filter(|own| !best_gains.iter().any(|best| beats(best, own)));
        if let Some(own) = unbeaten
            && best_gains.last() != Some(&own)
        {
            best_gains.push(own);
        }
        if unbeaten.is_some() { &mut leaders } else { &mut others }.push(&trials[trial].point);
    }
    leaders.extend(others);
    leaders
}

fn better_first(a: &[f64], b: &[f64]) -> std::cmp::Ordering {
    b.partial_cmp(a).unwrap_or(std::cmp::Ordering::Equal)
}
