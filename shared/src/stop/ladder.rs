//! Stopping the hopeless models of a file, before they are tested on all of it.
//!
//! The first repetitions are *rungs*: one fold alone, each with four times the training rows of the
//! one before. After a rung, a model stops if enough of those listed before it did clearly better.
//! Models are listed from cheap to dear, so a cheap one is never lost to a dear one that there may be
//! no time to fit.

use std::ops::Range;

use bakeoff_learn::Measure;
use serde::{Deserialize, Serialize};

use crate::{Evaluation, Protocol, Quota};

const GROWTH: usize = 4;
const MOST_RUNGS: usize = 5;
/// Fewer rows of two equal classes say little about more.
const FEWEST_TRAINING_ROWS: f64 = 500.0;
/// A rung tests on as many rows as it trains on, or else on this many, where the fold has them.
const ENOUGH_TEST_ROWS: usize = 2_000;
/// A lead is clear at this many standard errors.
const CLEAR_LEAD: f64 = 1.0;

/// The most training rows that a task's one fold may have.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[doc(hidden)]
pub struct Rung(pub u32);

impl Rung {
    pub fn train_rows(self) -> usize {
        self.0 as usize
    }

    pub fn test_rows(self) -> usize {
        self.train_rows().max(ENOUGH_TEST_ROWS)
    }
}

/// A campaign's rungs, and what is decided after each.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[doc(hidden)]
pub struct Ladder {
    /// One that every model has, and that its calibration does not change.
    metric: Measure,
    cuts: Vec<Cut>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Cut {
    rung: Rung,
    /// The test rows, counted as so many of two equal classes.
    evidence: f64,
    /// How many models must beat one to stop it.
    quorum: usize,
}

impl Ladder {
    /// `classes` has the rows of each class, and `test_rows` those of a test file.
    pub(crate) fn new(classes: &[usize], test_rows: Option<usize>, design: &Evaluation) -> Self {
        let rows: usize = classes.iter().sum();
        let tested = test_rows.unwrap_or(match design.protocol {
            Protocol::Kfold => rows / design.folds,
            _ => (rows as f64 * design.test_fraction) as usize,
        });
        let largest = (classes.iter().max().map_or(0.0, |&it| it as f64) / rows as f64).max(0.5);
        let balance = 4.0 * largest * (1.0 - largest);

        let smaller = |&size: &usize| Some(size / GROWTH);
        let samples = std::iter::successors(smaller(&(rows - tested)), smaller)
            .take_while(|&size| size as f64 * balance >= FEWEST_TRAINING_ROWS);
        // Where the evaluation has only one fold, a rung of all its rows would save nothing.
        let whole = (design.protocol == Protocol::Kfold).then_some(rows);
        let sizes: Vec<_> = whole.into_iter().chain(samples).take(MOST_RUNGS).collect();
        let cut = |&size: &usize| {
            let rung = Rung(size as u32);
            // An ensemble gains from many members, but on many rows it can afford only a few.
            let quorum = match size {
                0..4_000 => 4,
                4_000..16_000 => 3,
                16_000..64_000 => 2,
                _ => 1,
            };
            Cut { rung, evidence: (rung.test_rows().min(tested) as f64 * balance).max(1.0), quorum }
        };
        let metric = if classes.len() == 2 { Measure::ROC_AUC } else { Measure::ACCURACY };
        Self { metric, cuts: sizes.iter().rev().map(cut).collect() }
    }

    pub fn metric(&self) -> Measure {
        self.metric
    }

    /// By repetition. Later repetitions are the campaign's own evaluation.
    pub fn rungs(&self) -> impl ExactSizeIterator<Item = Rung> {
        self.cuts.iter().map(|cut| cut.rung)
    }

    /// Each rung is a round, and so is all the rest.
    pub(crate) fn round_of(&self, repetition: u32, repetitions: u32) -> Range<u32> {
        let rungs = self.cuts.len() as u32;
        if repetition < rungs { repetition..repetition + 1 } else { rungs..repetitions }
    }

    /// `scores` is as for [`Race::judge`](crate::Race::judge).
    pub(crate) fn quotas(&self, scores: &[Vec<Option<f64>>], repetitions: u32) -> Vec<Quota> {
        let mut stopped = vec![None; scores.len()];
        let mut of_the_rest = Quota::Final(repetitions);
        for (rung, cut) in self.cuts.iter().enumerate() {
            let climbing: Vec<_> = (0..scores.len()).filter(|&it| stopped[it].is_none()).collect();
            if climbing.iter().any(|&model| scores[model].len() <= rung) {
                of_the_rest = Quota::SoFar(rung as u32 + 1);
                break;
            }
            for (place, &model) in climbing.iter().enumerate() {
                let cheaper = climbing[..place].iter().filter_map(|&it| scores[it][rung]);
                if cheaper.filter(|&it| cut.beats(it, scores[model][rung])).count() >= cut.quorum {
                    stopped[model] = Some(Quota::Final(rung as u32 + 1));
                }
            }
        }
        stopped.into_iter().map(|quota| quota.unwrap_or(of_the_rest)).collect()
    }
}

impl Cut {
    /// The standard error is that of a proportion, which an AUC's is close to.
    fn beats(&self, score: f64, other: Option<f64>) -> bool {
        let error = |other: f64| (other * (1.0 - other) / self.evidence).sqrt();
        other.is_none_or(|other| score - other > CLEAR_LEAD * error(other))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ladder(classes: &[usize], protocol: Protocol) -> Ladder {
        Ladder::new(classes, None, &Evaluation { protocol, ..Evaluation::default() })
    }

    fn sizes(classes: &[usize], protocol: Protocol) -> Vec<usize> {
        ladder(classes, protocol).rungs().map(Rung::train_rows).collect()
    }

    #[test]
    fn rungs_grow_fourfold_and_start_higher_where_a_class_is_rare() {
        assert_eq!(sizes(&[50, 50], Protocol::Kfold), [100]);
        assert_eq!(sizes(&[50, 50], Protocol::Holdout), [0; 0]);
        assert_eq!(sizes(&[20_000, 20_000], Protocol::Kfold), [500, 2_000, 8_000, 40_000]);
        assert_eq!(sizes(&[39_000, 1_000], Protocol::Kfold), [8_000, 40_000]);
    }

    #[test]
    fn a_model_stops_only_once_a_whole_rung_shows_that_cheaper_ones_are_clearly_better() {
        let ladder = ladder(&[500, 500], Protocol::Kfold);
        let first = [Some(0.5), Some(0.9), Some(0.9), Some(0.9), Some(0.9)];
        let mut scores: Vec<_> =
            first.into_iter().chain([Some(0.89), Some(0.7), None]).map(|it| vec![it]).collect();
        let (goes_on, stops) = (Quota::Final(4), Quota::Final(1));
        assert_eq!(ladder.quotas(&scores, 4), [&[goes_on; 6][..], &[stops; 2]].concat());
        scores[0].clear();
        assert_eq!(ladder.quotas(&scores, 4), [Quota::SoFar(1); 8]);
    }
}
