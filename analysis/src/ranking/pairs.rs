//! Every model against every other, with Holm's correction over the whole family.
//!
//! A thousand models make half a million pairs. So a pair is small, knows its models by their places,
//! and is found from them without a search.

use serde::{Serialize, Serializer};

use crate::samples::{Basis, Samples};
use crate::stats::{self, Adjusted, LEVEL, MIN_PAIRS, SignedRanks};

#[derive(Clone, Debug)]
pub(crate) struct Pairs {
    /// The best mean first, each with that mean.
    models: Vec<(String, f64)>,
    /// The first model's pairs, then the second's with those after it, and so on.
    pairs: Vec<Pair>,
    /// For each pair; empty if there is not enough to tell.
    p_values: Vec<Adjusted>,
    /// For each pair; empty unless models were stopped early, and so share only some repetitions.
    shared: Vec<Option<stats::Estimate>>,
    /// How many each model has.
    values: u32,
}

/// As the model with the better mean sees it.
#[derive(Clone, Copy, Debug)]
struct Pair {
    wins: u32,
    losses: u32,
    outcome: Outcome,
}

/// What the test says of one model against another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Outcome {
    Beats,
    Level,
    Loses,
}

/// A pair in the JSON. `a` has the better mean, and the wins are its own.
#[derive(Serialize)]
struct NamedPair<'p> {
    a: &'p str,
    b: &'p str,
    wins: u32,
    ties: u32,
    losses: u32,
    /// The mean of a − b.
    difference: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    interval: Option<[f64; 2]>,
    p: Option<f64>,
    p_holm: Option<f64>,
    /// The one that the test favours, if the difference is significant.
    winner: Option<&'p str>,
}

impl Pairs {
    /// `samples` are in order of their means. No pair has a winner unless `any_differ`, which is the
    /// omnibus test's verdict.
    pub(crate) fn compare(samples: &Samples, any_differ: bool) -> Self {
        let (models, sign) = (&samples.models, samples.quantity.sign());
        let both = || places(models.len()).map(|[a, b]| (&models[a], &models[b]));
        let mut pairs = Vec::with_capacity(models.len() * models.len().saturating_sub(1) / 2);
        pairs.extend(both().map(|(a, b)| {
            let [above, below] = stats::count_signs(&a.values, &b.values);
            let (wins, losses) = if sign > 0.0 { (above, below) } else { (below, above) };
            Pair { wins, losses, outcome: Outcome::Level }
        }));

        let (enough, mut ranks) =
            (samples.len() >= units_needed(models.len()), SignedRanks::default());
        let tests = both().map(|(a, b)| match samples.basis {
            Basis::Units => {
                enough.then(|| ranks.test(stats::each_difference(&a.values, &b.values)))
            }
            _ => samples.t_test(a, b),
        });
        let tests: Vec<_> = tests.collect::<Option<_>>().unwrap_or_default();
        let p_values = stats::adjust(&tests);
        for ((pair, test), adjusted) in pairs.iter_mut().zip(&tests).zip(&p_values) {
            if any_differ && adjusted.p_holm < LEVEL {
                let is_ahead = sign * test.statistic > 0.0;
                pair.outcome = if is_ahead { Outcome::Beats } else { Outcome::Loses };
            }
        }
        let shared = match samples.basis {
            Basis::Stopped(_) => both().map(|(a, b)| samples.estimate_difference(a, b)).collect(),
            _ => Vec::new(),
        };
        let models = models.iter().map(|sample| (sample.name.to_owned(), sample.mean)).collect();
        Self { models, pairs, p_values, shared, values: samples.len() as u32 }
    }

    pub(crate) fn are_tested(&self) -> bool {
        !self.p_values.is_empty()
    }

    pub(crate) fn any_differ(&self) -> bool {
        self.pairs.iter().any(|pair| pair.outcome != Outcome::Level)
    }

    /// The p-value, if there is just one pair.
    pub(crate) fn only_p(&self) -> Option<f64> {
        self.p_values.first().filter(|_| self.pairs.len() == 1).map(|only| only.p)
    }

    /// Of the model at one place against that at another.
    pub(crate) fn outcome(&self, model: usize, rival: usize) -> Outcome {
        match self.between(model, rival).map(|pair| pair.outcome) {
            None | Some(Outcome::Level) => Outcome::Level,
            Some(outcome) if model < rival => outcome,
            Some(Outcome::Beats) => Outcome::Loses,
            Some(Outcome::Loses) => Outcome::Beats,
        }
    }

    /// The other models against which `model` has this outcome, the best first.
    pub(crate) fn rivals(&self, model: usize, outcome: Outcome) -> impl Iterator<Item = &String> {
        let is_wanted =
            move |&rival: &usize| rival != model && self.outcome(model, rival) == outcome;
        (0..self.models.len()).filter(is_wanted).map(|rival| &self.models[rival].0)
    }

    /// The model's wins, ties and losses against another.
    pub(crate) fn record(&self, model: usize, rival: usize) -> Option<[u32; 3]> {
        let &Pair { wins, losses, .. } = self.between(model, rival)?;
        let ties = self.values - wins - losses;
        Some(if model < rival { [wins, ties, losses] } else { [losses, ties, wins] })
    }

    fn between(&self, model: usize, rival: usize) -> Option<&Pair> {
        let (a, b) = (model.min(rival), model.max(rival));
        (a < b).then(|| &self.pairs[a * self.models.len() - a * (a + 1) / 2 + (b - a - 1)])
    }

    fn named(&self, index: usize, [a, b]: [usize; 2]) -> NamedPair<'_> {
        let [(a, mean_a), (b, mean_b)] = [&self.models[a], &self.models[b]];
        let Pair { wins, losses, outcome } = self.pairs[index];
        let (adjusted, shared) = (self.p_values.get(index), self.shared.get(index));
        let difference = match shared {
            Some(shared) => shared.map(|shared| shared.mean),
            None => Some(mean_a - mean_b),
        };
        NamedPair {
            a,
            b,
            wins,
            ties: self.values - wins - losses,
            losses,
            difference: difference.map(stats::snap),
            interval: shared.and_then(|&shared| shared?.interval),
            p: adjusted.map(|adjusted| adjusted.p),
            p_holm: adjusted.map(|adjusted| adjusted.p_holm),
            winner: match outcome {
                Outcome::Beats => Some(a),
                Outcome::Level => None,
                Outcome::Loses => Some(b),
            },
        }
    }
}

impl Serialize for Pairs {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let pairs = places(self.models.len()).enumerate();
        serializer.collect_seq(pairs.map(|(index, places)| self.named(index, places)))
    }
}

pub(super) fn places(models: usize) -> impl Iterator<Item = [usize; 2]> {
    (0..models).flat_map(move |a| (a + 1..models).map(move |b| [a, b]))
}

/// The fewest units on which a clean sweep (p = 2/2ⁿ) survives Holm's correction.
pub(super) fn units_needed(models: usize) -> usize {
    let twice_the_pairs = (models * models.saturating_sub(1)) as f64;
    MIN_PAIRS.max((twice_the_pairs / LEVEL).log2().floor() as usize + 1)
}
