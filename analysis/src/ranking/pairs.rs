//! Every model against every other, with Holm's correction over the whole family.

use std::collections::HashSet;

use serde::Serialize;

use super::Standing;
use crate::paired::{Design, Paired, Samples};
use crate::stats::{self, LEVEL, MIN_PAIRS, MIN_RESAMPLES, Test};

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

/// No pair has a winner unless `any_differ`, which is the omnibus test's verdict.
pub(super) fn compare(paired: &Paired, samples: &Samples, any_differ: bool) -> Vec<Pair> {
    let (models, sign) = (&paired.models, paired.measure.sign());
    let family = models.len() * models.len().saturating_sub(1) / 2;
    let (mut pairs, mut tests) = (Vec::with_capacity(family), Vec::with_capacity(family));
    for (a, b) in (0..models.len()).flat_map(|a| (a + 1..models.len()).map(move |b| (a, b))) {
        let differences = stats::differences(&samples.columns[a], &samples.columns[b]);
        let wins = differences.iter().filter(|&difference| sign * difference > 0.0).count();
        let losses = differences.iter().filter(|&difference| sign * difference < 0.0).count();
        tests.push(test(samples.design, &differences, family));
        pairs.push(Pair {
            a: models[a].name.clone(),
            b: models[b].name.clone(),
            wins,
            ties: differences.len() - wins - losses,
            losses,
            difference: stats::mean(differences),
            p: None,
            p_holm: None,
            winner: None,
        });
    }
    let tests: Vec<Test> = tests.into_iter().collect::<Option<_>>().unwrap_or_default();
    let adjusted = stats::holm(&tests.iter().map(|test| test.p).collect::<Vec<_>>());
    for ((pair, test), p_holm) in pairs.iter_mut().zip(tests).zip(adjusted) {
        let favoured = if sign * test.statistic > 0.0 { &pair.a } else { &pair.b };
        pair.winner = (any_differ && p_holm < LEVEL).then(|| favoured.clone());
        (pair.p, pair.p_holm) = (Some(test.p), Some(p_holm));
    }
    pairs
}

fn test(design: Design, differences: &[f64], family: usize) -> Option<Test> {
    let enough = differences.len() >= samples_needed(design, family)?;
    match design {
        Design::Independent => enough.then(|| stats::wilcoxon(differences)),
        Design::Resampled { .. } | Design::Ordered => design.t_test(differences),
    }
}

/// Across data sets, the fewest on which a clean sweep (p = 2/2ⁿ) survives Holm's correction.
pub(super) fn samples_needed(design: Design, family: usize) -> Option<usize> {
    match design {
        Design::Independent => {
            (MIN_PAIRS..).find(|&n| 2.0 * family as f64 / 2f64.powi(n as i32) < LEVEL)
        }
        Design::Resampled { .. } => Some(MIN_RESAMPLES),
        Design::Ordered => None,
    }
}

/// The longest runs of two or more neighbours in `order` among which no pair has a winner.
pub(super) fn groups(order: &[&Standing], pairs: &[Pair]) -> Vec<Vec<String>> {
    let decided = pairs.iter().filter(|pair| pair.winner.is_some());
    let differ: HashSet<_> =
        decided.flat_map(|pair| [(&pair.a, &pair.b), (&pair.b, &pair.a)]).collect();
    let (mut groups, mut end) = (Vec::new(), 0);
    for start in 0..order.len() {
        let previous_end = end;
        while let Some(next) = order.get(end)
            && order[start..end]
                .iter()
                .all(|member| !differ.contains(&(&member.model, &next.model)))
        {
            end += 1;
        }
        if end > previous_end && end - start > 1 {
            groups.push(order[start..end].iter().map(|member| member.model.clone()).collect());
        }
    }
    groups
}
