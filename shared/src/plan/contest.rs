//! Which tasks may run, and which never will, once a rule has looked at a complete round. Nothing
//! here knows the rule.

use std::ops::Range;

use super::{Placed, Plan};
use crate::{Ladder, Race, Rule};

/// Tasks that are released and spared together: the repetitions × models of one cell.
#[derive(Clone, Copy, Debug, PartialEq)]
#[doc(hidden)]
pub struct Contest {
    first: u32,
    models: u32,
    repetitions: u32,
}

/// How many of its repetitions a model is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(hidden)]
pub enum Quota {
    /// The later ones wait for a decision.
    SoFar(u32),
    /// The later ones are spared.
    Final(u32),
}

/// A method that takes `quotas` takes one for each model.
impl Contest {
    pub fn positions(&self) -> Range<u32> {
        self.positions_of(0..self.repetitions)
    }

    fn positions_of(&self, Range { start, end }: Range<u32>) -> Range<u32> {
        self.first + start * self.models..self.first + end * self.models
    }

    pub fn models(&self) -> usize {
        self.models as usize
    }

    pub(crate) fn repetitions(&self) -> u32 {
        self.repetitions
    }

    /// The repetition and the model of one of its tasks.
    pub fn split(&self, position: u32) -> (u32, usize) {
        let offset = position - self.first;
        (offset / self.models, (offset % self.models) as usize)
    }

    /// The tasks that are wanted so far, finished or not, in ascending order.
    pub fn released(&self, quotas: &[Quota]) -> impl Iterator<Item = u32> {
        let count = |&(Quota::SoFar(count) | Quota::Final(count)): &Quota| count;
        let most = quotas.iter().map(count).max().unwrap_or(0);
        self.positions_of(0..most).filter(move |&position| {
            let (repetition, model) = self.split(position);
            repetition < count(&quotas[model])
        })
    }

    pub fn is_spared(&self, quotas: &[Quota], position: u32) -> bool {
        let (repetition, model) = self.split(position);
        matches!(quotas[model], Quota::Final(count) if repetition >= count)
    }

    /// How many tasks are spared by the decisions that came after `repetition` had run.
    pub fn spared_after(&self, quotas: &[Quota], repetition: u32) -> u64 {
        let spared = |quota: &Quota| match *quota {
            Quota::Final(count) if count > repetition => u64::from(self.repetitions - count),
            _ => 0,
        };
        quotas.iter().map(spared).sum()
    }
}

impl Placed {
    fn contest(&self, cell: u32) -> Contest {
        let (models, repetitions) = (self.block.model_count(), self.block.repetitions);
        Contest { first: self.position(cell * repetitions, 0), models, repetitions }
    }
}

#[doc(hidden)]
impl Plan {
    /// `None` if every task is to run.
    pub fn rule(&self) -> Option<&Rule> {
        self.rule.as_ref()
    }

    pub fn race(&self) -> Option<&Race> {
        if let Some(Rule::Race(race)) = &self.rule { Some(race) } else { None }
    }

    pub fn ladder(&self) -> Option<&Ladder> {
        if let Some(Rule::Ladder(ladder)) = &self.rule { Some(ladder) } else { None }
    }

    /// Each cell once.
    pub fn contests(&self) -> impl Iterator<Item = Contest> {
        let contests = self.blocks.iter().flat_map(|placed| {
            (0..placed.block.cells.count() as u32).map(|cell| placed.contest(cell))
        });
        contests.filter(|contest| self.positions.contains(contest.first))
    }

    pub fn contest_at(&self, position: u32) -> Contest {
        let (placed, dataset, _) = self.split(position);
        placed.contest(dataset / placed.block.repetitions)
    }

    /// The tasks that are judged together with this one, as far as they were released.
    pub fn round_at(&self, position: u32) -> Option<Range<u32>> {
        let rule = self.rule.as_ref()?;
        let contest = self.contest_at(position);
        let (repetition, _) = contest.split(position);
        Some(contest.positions_of(rule.round_of(&contest, repetition)?))
    }
}
