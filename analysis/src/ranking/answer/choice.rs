//! Which model the tests favour, and how strongly.

use serde::Serialize;

use super::flaws::Flaws;
use crate::paired::Paired;
use crate::ranking::verdict::{Guessing, first_to_order_rows};
use crate::ranking::{Leaderboard, Outcome, RankedModel, Ranking};
use crate::table::{Role, Table};

/// A faster model is offered only if it saves this factor, from a time of so many seconds or more.
const WORTHWHILE: (f64, f64) = (3.0, 0.1);

/// How much a recommendation claims.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Strength {
    /// No model has a result, or the first is not shown to beat guessing.
    None,
    /// The lead changes with the data, or the tests favour another model than the first.
    Depends,
    /// There was no test, the run is unfinished, the design is flawed, or the model sometimes failed.
    Provisional,
    /// No model is shown to beat it, but some cannot be told from it.
    Shared,
    /// It beats every other.
    Clear,
}

/// The first of the models that anybody could use, which the optimal rule is not.
pub(super) struct Choice<'r> {
    pub(super) ranking: &'r Ranking,
    pub(super) table: &'r Table,
    /// What orders the models, if not their means.
    pub(super) board: Option<&'r Leaderboard>,
    pub(super) model: &'r RankedModel,
    pub(super) strength: Strength,
    pub(super) is_tested: bool,
    pub(super) guessing: Guessing,
    /// If it is not shown to beat guessing: the first of the others that is.
    pub(super) steadier: Option<&'r RankedModel>,
    /// If no model's labels are shown to beat guessing on a file: the first whose scores are.
    pub(super) promising: Option<&'r RankedModel>,
    pub(super) flaws: Flaws,
    /// The usable models that it cannot be told from, and those that beat it.
    pub(super) level: Vec<&'r String>,
    pub(super) ahead: Vec<&'r String>,
}

impl<'r> Choice<'r> {
    pub(super) fn of(ranking: &'r Ranking, paired: &Paired<'r>) -> Option<Self> {
        let (table, board) = (paired.table, ranking.deciding_board());
        let pairs = ranking.deciding_pairs();
        let is_usable =
            |name: &&String| table.model(name).is_some_and(|it| it.role != Role::Reference);
        let (place, by_mean) = pairs.names().enumerate().find_map(|(place, name)| {
            let by_mean = ranking.models.iter().position(|ranked| ranked.model == *name)?;
            is_usable(&name).then_some((place, by_mean))
        })?;
        let rivals = |outcome| pairs.rivals(place, outcome).filter(is_usable).collect();
        let guessing =
            |at| Guessing::of(paired, ranking.measure, &ranking.models, &ranking.pairs, at);
        let mut choice = Self {
            ranking,
            table,
            board,
            model: &ranking.models[by_mean],
            strength: Strength::None,
            is_tested: pairs.are_tested(),
            guessing: guessing(by_mean),
            steadier: None,
            promising: None,
            flaws: Flaws::None,
            level: rivals(Outcome::Level),
            ahead: rivals(Outcome::Loses),
        };
        choice.flaws = Flaws::of(&choice);
        choice.strength = choice.strength();
        if choice.strength == Strength::None {
            let has_skill = |&(at, ranked): &(usize, &RankedModel)| {
                ranked.role == Role::Candidate && guessing(at).is_beaten == Some(true)
            };
            choice.steadier = ranking.models.iter().enumerate().find(has_skill).map(|it| it.1);
            let may_be_threshold = choice.steadier.is_none()
                && !choice.guessing.has_skill
                && ranking.file.is_some()
                && !ranking.measure.needs_scores();
            if may_be_threshold {
                choice.promising = first_to_order_rows(paired, &ranking.models);
            }
        }
        Some(choice)
    }

    fn strength(&self) -> Strength {
        if self.guessing.is_beaten == Some(false) {
            Strength::None
        } else if self.ranking.conditions.reversal || !self.ahead.is_empty() {
            Strength::Depends
        } else if self.doubt().is_some() {
            Strength::Provisional
        } else if self.level.is_empty() {
            Strength::Clear
        } else {
            Strength::Shared
        }
    }

    /// The gravest reason to hold the result loosely, as a clause.
    pub(super) fn doubt(&self) -> Option<&'static str> {
        let doubts = [
            (self.table.run.pending > 0, "the run is unfinished"),
            (self.flaws == Flaws::Grave, "the comparison has flaws, which the warnings name"),
            (self.is_alone(), "it had no rival"),
            (!self.is_tested, "its lead could not be tested, and may be luck"),
            (self.model.tasks.failed > 0, "some of its results are lacking"),
        ];
        doubts.into_iter().find_map(|(holds, doubt)| holds.then_some(doubt))
    }

    /// Whether nothing was ranked beside it but yardsticks.
    pub(super) fn is_alone(&self) -> bool {
        self.candidates() == 1
    }

    pub(super) fn candidates(&self) -> usize {
        self.ranking.models.iter().filter(|ranked| ranked.role == Role::Candidate).count()
    }

    pub(super) fn recommended(&self) -> Option<&'r str> {
        let is_one = !matches!(self.strength, Strength::None | Strength::Depends);
        is_one.then(|| self.model.name())
    }

    /// The fastest rival that is much faster, with how many times. "Not shown to be worse" is weak
    /// evidence, so its mean must also lie in the chosen model's interval, and beat any baseline.
    pub(super) fn faster(&self) -> Option<(&'r RankedModel, f64)> {
        let Ranking { models, pairs, .. } = self.ranking;
        let seconds = self.model.seconds.filter(|&seconds| seconds >= WORTHWHILE.1)?;
        let [low, high] = self.model.interval()?;
        let baseline = models.iter().position(RankedModel::is_baseline);
        let is_close = |&(place, rival): &(usize, &RankedModel)| {
            self.level.contains(&&rival.model)
                && (low..=high).contains(&rival.mean())
                && rival.tasks.failed == 0
                && baseline.is_none_or(|baseline| pairs.outcome(place, baseline) == Outcome::Beats)
        };
        let close = models.iter().enumerate().filter(is_close);
        let factors = close.filter_map(|(_, rival)| Some((rival, seconds / rival.seconds?)));
        let factors = factors.filter(|&(_, factor)| factor >= WORTHWHILE.0 && factor.is_finite());
        factors.max_by(|a, b| a.1.total_cmp(&b.1))
    }
}
