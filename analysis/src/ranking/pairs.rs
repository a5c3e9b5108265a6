//! Every model against every other, with Holm's correction over the whole family.
//!
//! A thousand models make half a million pairs. So a pair is small, knows its models by their places,
//! and is found from them without a search.

use serde::{Serialize, Serializer};

use crate::samples::{Basis, Design, Samples};
use crate::stats::{self, Adjusted, Friedman, LEVEL, MIN_PAIRS, SignedRanks};
use crate::words::p_clause;

/// With more models, the pairs of a suite go without intervals, which are slow to find.
const MAX_WITH_INTERVALS: usize = 100;

#[derive(Clone, Debug)]
pub(crate) struct Pairs {
    /// The best mean first, each with that mean.
    models: Vec<(String, f64)>,
    /// The first model's pairs, then the second's with those after it, and so on.
    pairs: Vec<Pair>,
    /// For each pair; empty if there is not enough to tell.
    p_values: Vec<Adjusted>,
    /// For each pair, over the values that both have. Empty except for a suite, or models that were
    /// stopped early.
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
    p: Option<f64>,
    p_holm: Option<f64>,
    /// The one that the test favours, if the difference is significant.
    winner: Option<&'p str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    interval: Option<[f64; 2]>,
}

impl Pairs {
    /// Friedman's test, where it applies, and the pairs that it lets differ.
    pub(super) fn after_omnibus(samples: &Samples) -> (Option<Friedman>, Self) {
        let columns: Vec<&[f64]> = samples.models.iter().map(|sample| &sample.values[..]).collect();
        let has_omnibus = samples.design == Design::Independent
            && columns.len() > 2
            && samples.len() >= MIN_PAIRS;
        let friedman = has_omnibus.then(|| stats::friedman(&columns)).flatten();
        (friedman, Self::compare(samples, friedman.is_none_or(|test| test.p < LEVEL)))
    }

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

    /// Adds the interval of each paired difference. `samples` are those that were compared.
    pub(super) fn add_intervals(&mut self, samples: &Samples) {
        let models = &samples.models;
        if models.len() <= MAX_WITH_INTERVALS {
            let estimate = |[a, b]: [usize; 2]| samples.estimate_difference(&models[a], &models[b]);
            self.shared = places(models.len()).map(estimate).collect();
        }
    }

    pub(crate) fn are_tested(&self) -> bool {
        !self.p_values.is_empty()
    }

    pub(crate) fn any_differ(&self) -> bool {
        self.pairs.iter().any(|pair| pair.outcome != Outcome::Level)
    }

    /// How the pairs were tested, in words.
    pub(super) fn method(&self, design: Design, friedman: Option<Friedman>) -> String {
        let test = design.test_name();
        match (friedman, &self.p_values[..]) {
            (_, [only]) => format!("{test}, {}", p_clause(only.p)),
            (Some(omnibus), _) => format!(
                "Friedman {}, then {test}s with Holm's correction, at 5%",
                p_clause(omnibus.p)
            ),
            (None, _) => format!("{test}s with Holm's correction, at 5%"),
        }
    }

    /// In the order that gives them their places.
    pub(super) fn names(&self) -> impl Iterator<Item = &String> {
        self.models.iter().map(|(name, _)| name)
    }

    pub(super) fn p_holm(&self, model: usize, rival: usize) -> Option<f64> {
        Some(self.p_values.get(self.index(model, rival)?)?.p_holm)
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
        Some(&self.pairs[self.index(model, rival)?])
    }

    fn index(&self, model: usize, rival: usize) -> Option<usize> {
        let (a, b) = (model.min(rival), model.max(rival));
        (a < b).then(|| a * self.models.len() - a * (a + 1) / 2 + (b - a - 1))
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

/// The fewest units on which every pair of this many models can be tested.
pub(super) fn units_needed(models: usize) -> usize {
    units_for(models * models.saturating_sub(1) / 2)
}

/// The fewest units on which a clean sweep (p = 2/2ⁿ) survives Holm's correction over these tests.
pub(super) fn units_for(tests: usize) -> usize {
    MIN_PAIRS.max((2.0 * tests as f64 / LEVEL).log2().floor() as usize + 1)
}
