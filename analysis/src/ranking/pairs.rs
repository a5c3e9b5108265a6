//! Every model against every other, with Holm's correction over the whole family.

use std::collections::HashMap;

use serde::Serialize;

use crate::samples::{Basis, Sample, Samples};
use crate::stats::{self, Adjusted, LEVEL, MIN_PAIRS, Test};

/// `a` has the better mean, and the wins are its own.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Pair {
    pub(crate) a: String,
    pub(crate) b: String,
    pub(crate) wins: usize,
    pub(crate) ties: usize,
    pub(crate) losses: usize,
    /// The mean of a − b.
    pub(crate) difference: Option<f64>,
    pub(crate) p: Option<f64>,
    pub(crate) p_holm: Option<f64>,
    /// The one that the test favours, if the difference is significant.
    pub(crate) winner: Option<String>,
}

impl Pair {
    pub(crate) fn loser(&self) -> Option<&String> {
        self.winner.as_ref().map(|winner| if *winner == self.a { &self.b } else { &self.a })
    }
}

/// `samples` are in order of their means. No pair has a winner unless `any_differ`, which is the
/// omnibus test's verdict.
pub(crate) fn compare(samples: &Samples, any_differ: bool) -> Vec<Pair> {
    let (models, sign) = (&samples.models, samples.quantity.sign());
    let enough = samples.len() >= units_needed(models.len());
    let (mut pairs, mut tests) = (Vec::new(), Vec::new());
    for (place, a) in models.iter().enumerate() {
        for b in &models[place + 1..] {
            let differences = stats::differences(&a.values, &b.values);
            tests.push(match samples.basis {
                Basis::Units => enough.then(|| stats::wilcoxon(&differences)),
                Basis::Resamples(_) | Basis::TestRows(_) | Basis::Lacking(_) => {
                    samples.t_test(a, b)
                }
            });
            pairs.push(untested(a, b, &differences, sign));
        }
    }
    let tests: Vec<Test> = tests.into_iter().collect::<Option<_>>().unwrap_or_default();
    for ((pair, test), Adjusted { p, p_holm }) in
        pairs.iter_mut().zip(&tests).zip(stats::adjust(&tests))
    {
        let favoured = if sign * test.statistic > 0.0 { &pair.a } else { &pair.b };
        pair.winner = (any_differ && p_holm < LEVEL).then(|| favoured.clone());
        (pair.p, pair.p_holm) = (Some(p), Some(p_holm));
    }
    pairs
}

fn untested(a: &Sample, b: &Sample, differences: &[f64], sign: f64) -> Pair {
    let wins = differences.iter().filter(|&difference| sign * difference > 0.0).count();
    let losses = differences.iter().filter(|&difference| sign * difference < 0.0).count();
    Pair {
        a: a.name.to_owned(),
        b: b.name.to_owned(),
        wins,
        ties: differences.len() - wins - losses,
        losses,
        difference: Some(stats::snap(a.mean - b.mean)),
        p: None,
        p_holm: None,
        winner: None,
    }
}

/// The fewest units on which a clean sweep (p = 2/2ⁿ) survives Holm's correction.
pub(super) fn units_needed(models: usize) -> usize {
    let twice_the_pairs = (models * models.saturating_sub(1)) as f64;
    MIN_PAIRS.max((twice_the_pairs / LEVEL).log2().floor() as usize + 1)
}

/// Groups of places in `models`, such that two share a group exactly when their pair has no winner.
/// No group can take another member.
pub(super) fn groups(models: &[&str], pairs: &[Pair]) -> Vec<Vec<usize>> {
    let place: HashMap<&str, usize> = models.iter().copied().zip(0..).collect();
    let mut differ = vec![vec![false; models.len()]; models.len()];
    for pair in pairs.iter().filter(|pair| pair.winner.is_some()) {
        if let (Some(&a), Some(&b)) = (place.get(&*pair.a), place.get(&*pair.b)) {
            (differ[a][b], differ[b][a]) = (true, true);
        }
    }
    let (mut settled, mut groups) = (differ.clone(), Vec::new());
    for (a, b) in (0..models.len()).flat_map(|a| (a + 1..models.len()).map(move |b| (a, b))) {
        if settled[a][b] {
            continue;
        }
        let mut group = vec![a, b];
        for other in (0..models.len()).filter(|other| ![a, b].contains(other)) {
            if group.iter().all(|&member| !differ[member][other]) {
                group.push(other);
            }
        }
        group.sort_unstable();
        for &member in &group {
            for &other in &group {
                settled[member][other] = true;
            }
        }
        groups.push(group);
    }
    groups
}
