//! One model's place in a ranking.

use std::collections::BTreeMap;

use serde::Serialize;

use super::leaderboard::Rating;
use crate::stats::{self, Estimate};
use crate::table::{Role, Tasks};

/// One model's place in a [`Ranking`](super::Ranking).
#[derive(Clone, Debug, Serialize)]
pub struct RankedModel {
    pub(crate) model: String,
    #[serde(flatten)]
    pub(super) score: Estimate,
    /// Of a ranking by cost on one file: over the rows that a repetition tests.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) total_cost: Option<f64>,
    pub(super) mean_rank: f64,
    /// The means of the measures that stand beside the ranked one.
    pub(super) also: BTreeMap<&'static str, Option<f64>>,
    /// The mean time of a task.
    pub(super) seconds: Option<f64>,
    /// The models were tested, and none beats this one.
    pub(super) best: bool,
    /// Its mean is better than the baseline's, and no other such model is both better and faster.
    pub(super) pareto: bool,
    #[serde(flatten)]
    pub(super) tasks: Tasks,
    /// Over several files.
    #[serde(flatten)]
    pub(super) rating: Option<Rating>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) full_name: Option<String>,
    #[serde(skip)]
    pub(super) role: Role,
}

impl RankedModel {
    /// Its name in the campaign.
    pub fn name(&self) -> &str {
        &self.model
    }

    /// What its learner is called in full, such as "random forest". Scores from elsewhere have none.
    pub fn full_name(&self) -> Option<&str> {
        self.full_name.as_deref()
    }

    /// Its mean over the independent units, or over the repetitions of a single file.
    pub fn mean(&self) -> f64 {
        self.score.mean
    }

    /// The 95% interval of its mean, where the design gives one.
    pub fn interval(&self) -> Option<[f64; 2]> {
        self.score.interval
    }

    /// The mean of its ranks among the models, where 1 is best.
    pub fn mean_rank(&self) -> f64 {
        self.mean_rank
    }

    /// Over several files, its Elo rating. The models' mean is 1000.
    pub fn elo(&self) -> Option<f64> {
        self.rating.map(|rating| rating.elo)
    }

    /// Over several files, the share of the other models that it beats on a file, with a tie as half.
    pub fn win_rate(&self) -> Option<f64> {
        self.rating.map(|rating| rating.win_rate)
    }

    /// Over several files, the mean share of its error that the best model of a file avoids.
    pub fn improvability(&self) -> Option<f64> {
        self.rating?.improvability
    }

    /// The mean time of one of its tasks, in seconds.
    pub fn seconds(&self) -> Option<f64> {
        self.seconds
    }

    /// Whether it only guesses the largest class.
    pub fn is_baseline(&self) -> bool {
        self.role == Role::Baseline
    }
}

/// What does no better than guessing is not on the front, however fast it is.
pub(super) fn mark_pareto_front(models: &mut [RankedModel], sign: f64) {
    let merit = |ranked: &RankedModel| stats::snap(sign * ranked.score.mean);
    let guessing = models.iter().find(|ranked| ranked.is_baseline()).map(merit);
    let place = |ranked: &RankedModel| {
        (Some(merit(ranked)) > guessing).then_some((merit(ranked), ranked.seconds?))
    };
    let places: Vec<(f64, f64)> = models.iter().filter_map(place).collect();
    for ranked in models {
        ranked.pareto = place(ranked).is_some_and(|own| {
            !places.iter().any(|&other| other != own && other.0 >= own.0 && other.1 <= own.1)
        });
    }
}
