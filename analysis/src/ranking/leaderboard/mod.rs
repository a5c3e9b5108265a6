//! The models over several files, by how often they win. A mean over unlike data sets says little.

mod show;

#[cfg(test)]
mod tests;

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};
use serde::Serialize;

use super::{Pairs, Ranking};
use crate::quantity::Quantity;
use crate::samples::{Sample, Samples};
use crate::stats::{self, Estimate, Friedman, LEVEL, MIN_PAIRS};
use crate::table::Table;

pub(crate) const BOOTSTRAP_ROUNDS: usize = 200;

/// A fit's time grows with the cube of the models. With more than this, there is no bootstrap.
const MAX_BOOTSTRAPPED: usize = 100;

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Leaderboard {
    /// The files that it is over.
    pub(crate) datasets: usize,
    /// Those that are not finished, or where no model has a value.
    datasets_left_out: usize,
    /// The highest Elo first.
    pub(crate) models: Vec<Standing>,
    friedman: Option<Friedman>,
    /// In the order of `models`. Differences are over the files where both models finished.
    pub(super) pairs: Pairs,
    pub(crate) findings: Vec<String>,
    #[serde(skip)]
    quantity: Quantity,
    #[serde(skip)]
    failure_word: &'static str,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Standing {
    pub(crate) model: String,
    #[serde(flatten)]
    pub(crate) rating: Rating,
    pub(crate) mean_rank: f64,
    /// The files on which it failed.
    failed: usize,
    /// Its score less that of the first model, paired by file.
    from_first: Option<Estimate>,
    #[serde(skip)]
    full_name: Option<String>,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct Rating {
    pub(crate) elo: f64,
    pub(crate) elo_interval: Option<[f64; 2]>,
    /// The share of the other models that it beats on a file, with a tie as half.
    pub(super) win_rate: f64,
    /// The mean share of its error that the best model of a file does not make. `None` if the
    /// measure has no perfect score to take errors from.
    pub(super) improvability: Option<f64>,
}

impl Ranking {
    /// Returns the samples that further tests should see: the leaderboard's, if it covers every source.
    pub(super) fn add_leaderboard<'t>(
        &mut self,
        table: &'t Table,
        ranked: Samples<'t>,
    ) -> Samples<'t> {
        let Some((mut suite, left_out)) = Samples::of_suite(table, ranked.quantity) else {
            return ranked;
        };
        let board = Leaderboard::of(&mut suite, left_out, table);
        for model in &mut self.models {
            model.rating = board.rating_of(&model.model);
        }
        self.leaderboard = Some(board);
        self.pairs.add_intervals(&ranked);
        self.goes_by_wins = table.cells.iter().all(|cell| cell.is_file());
        if self.goes_by_wins { suite } else { ranked }
    }

    /// The leaderboard, if the answer goes by it.
    pub(super) fn deciding_board(&self) -> Option<&Leaderboard> {
        self.leaderboard.as_ref().filter(|_| self.goes_by_wins)
    }

    /// The tests that the answer goes by, with the models in its order.
    pub(super) fn deciding_pairs(&self) -> &Pairs {
        self.deciding_board().map_or(&self.pairs, |board| &board.pairs)
    }

    /// Whether just two models are compared.
    pub(crate) fn has_one_pair(&self) -> bool {
        self.leaderboard.as_ref().map_or(self.models.len(), |board| board.models.len()) == 2
    }
}

impl Leaderboard {
    /// Of [`Samples::of_suite`], which it puts in its own order.
    fn of(samples: &mut Samples, datasets_left_out: usize, table: &Table) -> Self {
        let (files, rivals) = (samples.len(), (samples.models.len() - 1) as f64);
        let totals = wins_over(&wins_by_file(samples), 0..files);
        let mut models: Vec<_> = samples.models.drain(..).zip(totals).collect();
        models.sort_by(|a, b| b.1.total_cmp(&a.1));
        let wins: Vec<f64>;
        (samples.models, wins) = models.into_iter().unzip();

        let strengths = stats::strengths(&wins, files, &vec![0.0; wins.len()]);
        let intervals = bootstrap(&wins_by_file(samples), &strengths);
        let (best, perfect) = (best_by_file(samples), perfect_score(samples, table.is_given));
        let standing = |(place, sample): (usize, &Sample)| Standing {
            model: sample.name.to_owned(),
            full_name: table.model(sample.name).and_then(|model| model.full_name.clone()),
            rating: Rating {
                elo: rounded(stats::elo(strengths[place])),
                elo_interval: intervals.get(place).copied(),
                win_rate: wins[place] / (rivals * files as f64),
                improvability: perfect
                    .and_then(|perfect| improvability(&sample.values, &best, perfect)),
            },
            mean_rank: 1.0 + rivals - wins[place] / files as f64,
            failed: sample.values.iter().filter(|value| value.is_infinite()).count(),
            from_first: samples
                .estimate_difference(sample, &samples.models[0])
                .filter(|_| place > 0),
        };
        let (friedman, mut pairs) = Pairs::after_omnibus(samples);
        pairs.add_intervals(samples);
        let mut board = Self {
            datasets: files,
            datasets_left_out,
            models: samples.models.iter().enumerate().map(standing).collect(),
            friedman,
            pairs,
            findings: Vec::new(),
            quantity: samples.quantity,
            failure_word: table.failure_word(),
        };
        board.findings = board.describe(table.is_given);
        board
    }

    pub(crate) fn is_tested(&self) -> bool {
        self.pairs.are_tested()
    }

    fn rating_of(&self, model: &str) -> Option<Rating> {
        self.models.iter().find(|standing| standing.model == model).map(|found| found.rating)
    }
}

/// For each file, how many of the others each model beats there, with a tie as half.
fn wins_by_file(samples: &Samples) -> Vec<Vec<f64>> {
    let sign = samples.quantity.sign();
    let of_file = |file: usize| {
        let merits: Vec<_> = samples.models.iter().map(|it| [sign * it.values[file]]).collect();
        stats::mean_ranks(&merits).iter().map(|rank| rank - 1.0).collect()
    };
    (0..samples.len()).map(of_file).collect()
}

fn wins_over(by_file: &[Vec<f64>], files: impl Iterator<Item = usize>) -> Vec<f64> {
    let mut totals = vec![0.0; by_file[0].len()];
    for file in files {
        for (total, wins) in totals.iter_mut().zip(&by_file[file]) {
            *total += wins;
        }
    }
    totals
}

/// The percentile interval of each model's Elo, over files that are drawn with replacement. Empty
/// for a few files, which may well all agree and so show no spread.
fn bootstrap(by_file: &[Vec<f64>], strengths: &[f64]) -> Vec<[f64; 2]> {
    let files = by_file.len();
    if files < MIN_PAIRS || strengths.len() > MAX_BOOTSTRAPPED {
        return Vec::new();
    }
    let (mut dice, mut ratings) = (ChaCha8Rng::seed_from_u64(0), vec![Vec::new(); strengths.len()]);
    for _ in 0..BOOTSTRAP_ROUNDS {
        let drawn = (0..files).map(|_| (dice.next_u64() % files as u64) as usize);
        let refitted = stats::strengths(&wins_over(by_file, drawn), files, strengths);
        for (own, strength) in ratings.iter_mut().zip(refitted) {
            own.push(stats::elo(strength));
        }
    }
    let interval = |mut own: Vec<f64>| {
        own.sort_unstable_by(f64::total_cmp);
        [LEVEL / 2.0, 1.0 - LEVEL / 2.0].map(|share| rounded(stats::quantile(&own, share)))
    };
    ratings.into_iter().map(interval).collect()
}

/// Further digits are the solver's noise, and would part models that have the same wins.
fn rounded(elo: f64) -> f64 {
    (elo * 100.0).round() / 100.0
}

fn best_by_file(samples: &Samples) -> Vec<f64> {
    let sign = samples.quantity.sign();
    let merits = |file| samples.models.iter().map(move |sample| sign * sample.values[file]);
    (0..samples.len()).map(|file| sign * merits(file).fold(f64::NEG_INFINITY, f64::max)).collect()
}

/// The better end of the measure's range. Scores from elsewhere may not say what they measure: they
/// are then taken for shares if all lie from 0 to 1, and for losses that end at 0 if none is negative.
fn perfect_score(samples: &Samples, is_given: bool) -> Option<f64> {
    let is_gain = samples.quantity.sign() > 0.0;
    let stated = samples.quantity.range()[usize::from(is_gain)];
    let (usual, most) = if is_gain { (1.0, 1.0) } else { (0.0, f64::MAX) };
    let mut values = samples.models.iter().flat_map(|sample| &sample.values);
    let is_usual =
        is_given && values.all(|value| value.is_infinite() || (0.0..=most).contains(value));
    if stated.is_finite() { Some(stated) } else { is_usual.then_some(usual) }
}

/// A failure has an infinite error, so all of it could be saved.
fn improvability(values: &[f64], best: &[f64], perfect: f64) -> Option<f64> {
    let error = |value: f64| stats::snap(perfect - value).abs();
    let share = |(&own, &best): (&f64, &f64)| match error(own) {
        0.0 => 0.0,
        own => 1.0 - error(best) / own,
    };
    stats::mean(values.iter().zip(best).map(share))
}
