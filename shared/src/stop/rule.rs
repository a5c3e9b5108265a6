//! What the plan and the store need of a rule, whichever it is.

use std::ops::Range;

use bakeoff_learn::Measure;

use super::{Ladder, Race};
use crate::{Contest, Quota};

/// What decides, round by round, which tasks are spared.
#[derive(Clone, Debug, PartialEq)]
#[doc(hidden)]
pub enum Rule {
    Race(Race),
    Ladder(Ladder),
}

impl Rule {
    pub fn metric(&self) -> Measure {
        match self {
            Self::Race(race) => race.stop().metric,
            Self::Ladder(ladder) => ladder.metric(),
        }
    }

    /// How many repetitions each model is to have. `scores` is as for [`Race::judge`].
    pub fn quotas(&self, contest: &Contest, scores: &[Vec<Option<f64>>]) -> Vec<Quota> {
        match self {
            Self::Race(race) => race.quotas(&race.judge(scores)),
            Self::Ladder(ladder) => ladder.quotas(scores, contest.repetitions()),
        }
    }

    /// The repetitions that are judged together with this one.
    pub(crate) fn round_of(&self, contest: &Contest, repetition: u32) -> Option<Range<u32>> {
        match self {
            Self::Race(race) => race.rounds().iter().find(|round| round.contains(&repetition)),
            Self::Ladder(ladder) => Some(ladder.round_of(repetition, contest.repetitions())),
        }
    }
}
