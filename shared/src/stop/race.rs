//! The rule that decides one cell: successive elimination on simultaneous intervals.

use std::sync::Arc;

use bakeoff_learn::{Direction, LearnerSpec};

use super::interval::Differences;
use super::{Interval, Rounds, Stop, Unseen};
use crate::{NamedModel, Quota};

/// The chance that any interval of a cell ever misses its mean.
const ALPHA: f64 = 0.05;
/// A lone pair is held to the level of three, which leaves it room for skew.
const FEWEST_PAIRS: usize = 3;

/// A campaign's [`Stop`], with the models and the ceiling that it applies to.
#[derive(Clone, Debug, PartialEq)]
#[doc(hidden)]
pub struct Race {
    stop: Stop,
    unseen: Unseen,
    rounds: Rounds,
    /// Of each model, before the first round.
    fates: Vec<Fate>,
}

/// A cell after its last complete round.
#[derive(Clone, Debug, PartialEq)]
#[doc(hidden)]
pub struct Standing {
    pub state: CellState,
    pub repetitions: u32,
    /// In the order of the campaign's models.
    pub fates: Vec<Fate>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(hidden)]
pub enum CellState {
    Running,
    /// One model is left.
    Won,
    /// Those left are within the margin of each other.
    Same,
    /// Neither, at the ceiling.
    Undecided,
    /// No model has a score.
    Unscored,
}

/// What has become of one model in one cell. `at` counts repetitions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(hidden)]
pub enum Fate {
    Standing,
    Beaten {
        at: u32,
        by: usize,
    },
    /// It has no score in the whole first round.
    Unscored {
        at: u32,
    },
    /// `bayes`, which nobody could choose. It runs for as long as the cell does.
    Reference,
}

/// Two models that are both standing.
struct Pair {
    models: [usize; 2],
    differences: Differences,
}

impl Race {
    pub fn new(stop: Stop, models: &[Arc<NamedModel>], ceiling: u32) -> Self {
        let fate = |model: &Arc<NamedModel>| match model.pipeline.learner {
            LearnerSpec::Bayes => Fate::Reference,
            _ => Fate::Standing,
        };
        let unseen =
            Unseen::of(stop.metric, models.first().and_then(|it| it.pipeline.costs.as_ref()));
        Self { stop, unseen, rounds: Rounds { ceiling }, fates: models.iter().map(fate).collect() }
    }

    pub fn stop(&self) -> Stop {
        self.stop
    }

    pub fn ceiling(&self) -> u32 {
        self.rounds.ceiling
    }

    /// The repetitions that every model runs in every cell.
    pub fn first_round(&self) -> u32 {
        self.rounds.iter().next().map_or(0, |round| round.end)
    }

    pub(crate) fn rounds(&self) -> Rounds {
        self.rounds
    }

    /// The two-sided level of each interval, by Bonferroni's correction.
    fn alpha_per_pair(&self) -> f64 {
        let contestants = self.fates.iter().filter(|&&fate| fate == Fate::Standing).count();
        ALPHA / FEWEST_PAIRS.max(contestants * contestants.saturating_sub(1) / 2) as f64
    }

    /// The interval of the mean of `a − b`, on the repetitions in which both have a score.
    pub fn interval(&self, a: &[Option<f64>], b: &[Option<f64>]) -> Interval {
        let mut differences = Differences::default();
        differences.extend(a, b);
        differences.interval(self.unseen, self.alpha_per_pair())
    }

    /// Replays a cell's complete rounds. `scores` has each model's values of the metric, up to its
    /// first repetition that is not finished, with `None` where a task failed or the metric is
    /// undefined. Scores that the rule would not have asked for make no difference.
    pub fn judge(&self, scores: &[Vec<Option<f64>>]) -> Standing {
        let mut cell =
            Standing { state: CellState::Running, repetitions: 0, fates: self.fates.clone() };
        let (mut pairs, alpha) = (cell.pairs(), self.alpha_per_pair());
        for round in self.rounds.iter() {
            let (start, end) = (round.start as usize, round.end as usize);
            let is_complete = |(fate, scores): (&Fate, &Vec<_>)| {
                fate.stopped_at().is_some() || scores.len() >= end
            };
            if cell.state != CellState::Running || !cell.fates.iter().zip(scores).all(is_complete) {
                break;
            }
            cell.repetitions = round.end;
            for (fate, scores) in cell.fates.iter_mut().zip(scores) {
                if *fate == Fate::Standing && scores[..end].iter().all(Option::is_none) {
                    *fate = Fate::Unscored { at: round.end };
                }
            }
            pairs.retain(|pair| cell.are_standing(pair.models));
            let look = |Pair { models: [a, b], differences }: &mut Pair| {
                differences.extend(&scores[*a][start..end], &scores[*b][start..end]);
                ([*a, *b], differences.interval(self.unseen, alpha))
            };
            let intervals: Vec<_> = pairs.iter_mut().map(look).collect();
            self.drop_the_beaten(&mut cell, &intervals);
            cell.state = self.state(&cell, &intervals);
        }
        cell
    }

    /// The clearest defeat comes first, and only a model that still stands can beat another. So one
    /// is always left, even if missing scores make the defeats go round in a circle.
    fn drop_the_beaten(&self, cell: &mut Standing, intervals: &[([usize; 2], Interval)]) {
        let defeat = |&([a, b], interval): &([usize; 2], Interval)| {
            let is_a_ahead =
                (interval.mean > 0.0) == (self.stop.metric.direction() == Direction::Higher);
            let least_lead = interval.mean.abs() - interval.radius;
            (least_lead > 0.0).then_some((least_lead, if is_a_ahead { [a, b] } else { [b, a] }))
        };
        let mut defeats: Vec<_> = intervals.iter().filter_map(defeat).collect();
        defeats.sort_by(|(a, _), (b, _)| b.total_cmp(a));
        for (_, [winner, loser]) in defeats {
            if cell.are_standing([winner, loser]) {
                cell.fates[loser] = Fate::Beaten { at: cell.repetitions, by: winner };
            }
        }
    }

    fn state(&self, cell: &Standing, intervals: &[([usize; 2], Interval)]) -> CellState {
        let mut open = intervals.iter().filter(|(models, _)| cell.are_standing(*models));
        match cell.left().count() {
            0 => CellState::Unscored,
            1 => CellState::Won,
            _ if open.all(|(_, it)| it.mean.abs() + it.radius < self.stop.margin) => {
                CellState::Same
            }
            _ if cell.repetitions == self.ceiling() => CellState::Undecided,
            _ => CellState::Running,
        }
    }

    /// How many repetitions each model of a cell is to have.
    pub fn quotas(&self, cell: &Standing) -> Vec<Quota> {
        let next = self.rounds.iter().find(|round| round.start == cell.repetitions);
        let of_the_rest = match next.filter(|_| cell.state == CellState::Running) {
            Some(round) => Quota::SoFar(round.end),
            None => Quota::Final(cell.repetitions),
        };
        cell.fates.iter().map(|fate| fate.stopped_at().map_or(of_the_rest, Quota::Final)).collect()
    }
}

impl Standing {
    /// The models that are still standing.
    pub fn left(&self) -> impl Iterator<Item = usize> {
        (0..self.fates.len()).filter(|&model| self.fates[model] == Fate::Standing)
    }

    fn are_standing(&self, models: [usize; 2]) -> bool {
        models.iter().all(|&model| self.fates[model] == Fate::Standing)
    }

    fn pairs(&self) -> Vec<Pair> {
        let with_later = |a| self.left().filter(move |&b| a < b).map(move |b| [a, b]);
        let pair = |models| Pair { models, differences: Differences::default() };
        self.left().flat_map(with_later).map(pair).collect()
    }
}

impl Fate {
    /// After how many repetitions the model left the race.
    pub fn stopped_at(self) -> Option<u32> {
        match self {
            Self::Beaten { at, .. } | Self::Unscored { at } => Some(at),
            Self::Standing | Self::Reference => None,
        }
    }
}
