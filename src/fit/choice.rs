//! What was chosen and why: as data, as JSON, and in words.

use std::fmt;

use indicatif::HumanCount;
use serde::Serialize;

use super::Expectation;
use crate::{Basis, FittedModel, Measure};

/// The account of a model that [`Results::fit`](crate::Results::fit) made.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Choice {
    pub metric: Measure,
    /// The value of `metric` on new rows, unless the model was never tested or has none.
    pub expected: Option<f64>,
    /// `metric` first, and then some usual ones.
    pub expectations: Vec<Expectation>,
    /// The heaviest first.
    pub members: Vec<MemberShare>,
    /// `None` for more than two classes, and where the most probable class is named.
    pub threshold: Option<ClassThreshold>,
    pub rows: usize,
    /// The training rows of each fold that the expectations come from.
    pub tested_with: Option<u64>,
    /// `None` if the model was named.
    pub search: Option<CandidateSearch>,
}

/// A member of the model, and its share of the model's answer.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct MemberShare {
    pub model: String,
    pub weight: f64,
}

/// The class is named wherever it is more probable than this.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ClassThreshold {
    pub class: String,
    pub probability: f64,
}

/// The comparison of candidates that a choice rests on.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct CandidateSearch {
    pub basis: Basis,
    pub candidates: usize,
    /// Those that were tested alike, and chosen among.
    pub compared: usize,
    /// Those that had not been tested so when time ran out. The rest had stopped or failed.
    pub unreached: usize,
    /// Of the compared ones, those that there was no time to fit on all rows.
    pub too_slow: Vec<String>,
    /// In each fold.
    pub train_rows: u64,
    pub folds: usize,
    pub repetitions: usize,
    /// Whether time ran out before the campaign's own evaluation.
    pub is_on_rung: bool,
}

impl Choice {
    pub(super) fn new(
        model: &FittedModel,
        metric: Measure,
        expectations: Vec<Expectation>,
        tested_with: Option<u64>,
        search: Option<CandidateSearch>,
    ) -> Self {
        let recipe = model.recipe();
        let threshold = recipe.rule.as_ref().and_then(|rule| rule.probability_threshold());
        Self {
            metric,
            expected: expectations.first().filter(|it| it.metric == metric).map(|it| it.expected),
            expectations,
            members: (recipe.members.iter())
                .map(|it| MemberShare { model: it.model.name.clone(), weight: it.weight })
                .collect(),
            threshold: (model.classes().last().cloned().zip(threshold))
                .map(|(class, probability)| ClassThreshold { class, probability }),
            rows: recipe.training.as_ref().map_or(0, |training| training.rows),
            tested_with,
            search,
        }
    }

    fn write_members(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let rows = HumanCount(self.rows as u64);
        match (&self.members[..], self.search.as_ref().map(|search| search.basis)) {
            ([only], None) => writeln!(f, "Fitted {} on all {rows} rows.", only.model),
            ([only], Some(_)) => {
                writeln!(f, "Chose {}, and fitted it on all {rows} rows.", only.model)
            }
            (members, Some(Basis::Average | Basis::NothingLearnt)) => {
                writeln!(
                    f,
                    "Averaged {} models, and fitted them on all {rows} rows.",
                    members.len()
                )
            }
            (members, _) => {
                let count = members.len();
                writeln!(
                    f,
                    "Chose an ensemble of {count} models, and fitted it on all {rows} rows:"
                )?;
                members
                    .iter()
                    .try_for_each(|it| writeln!(f, "  {:3.0}%  {}", 100.0 * it.weight, it.model))
            }
        }
    }

    fn may_be_guessing(&self) -> bool {
        let auc = self.expectations.iter().find(|it| it.metric == Measure::ROC_AUC);
        auc.and_then(|it| it.interval).is_some_and(|[low, _]| low <= 0.5)
    }

    fn write_expectations(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.expectations.is_empty() {
            return writeln!(f, "It has not been tested, so what to expect of it is unknown.");
        }
        writeln!(f, "Expect on new rows like these, with a 95% interval:")?;
        let width = self.expectations.iter().map(|it| it.metric.label().len()).max().unwrap_or(0);
        for Expectation { metric, expected, interval } in &self.expectations {
            write!(f, "  {:width$}  {expected:.3}", metric.label())?;
            if let Some([low, high]) = interval {
                write!(f, "  ({low:.3} to {high:.3})")?;
            }
            writeln!(f)?;
        }
        if self.may_be_guessing() {
            writeln!(
                f,
                "Guessing has a ROC AUC of 0.5, and this model is not shown to do better."
            )?;
        }
        if self.search.is_some() {
            writeln!(f, "These come from rows that had no part in training or choosing.")?;
        } else {
            writeln!(f, "These come from rows that had no part in training.")?;
            writeln!(f, "If you picked it for its lead on those rows, expect a little less.")?;
        }
        if self.tested_with.is_some_and(|rows| rows < self.rows as u64 / 2) {
            writeln!(f, "They are for far fewer training rows, so the model may well do better.")?;
        }
        Ok(())
    }
}

impl fmt::Display for Choice {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.write_members(f)?;
        if let Some(ClassThreshold { class, probability }) = &self.threshold {
            let metric = self.metric.label();
            writeln!(
                f,
                "For the best {metric}, it says {class:?} where that has a probability above {probability:.3}."
            )?;
        }
        if let Some(search) = &self.search {
            let why = match search.basis {
                Basis::Average => "Why: the signal is too weak to choose among",
                Basis::NothingLearnt => {
                    "Do not rely on it: nothing clearly better than a guess came of"
                }
                _ => "Why: no other mix gave truer probabilities, among",
            };
            write!(f, "\n{why} {search}")?;
        }
        writeln!(f)?;
        self.write_expectations(f)
    }
}

impl CandidateSearch {
    /// Whether more time could have given another choice.
    pub fn is_cut_short(&self) -> bool {
        self.is_on_rung || self.unreached > 0 || !self.too_slow.is_empty()
    }
}

impl fmt::Display for CandidateSearch {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { compared, unreached, folds, repetitions, .. } = *self;
        let splits = match (folds, repetitions) {
            (1, 1) => "one split".to_owned(),
            (1, _) => format!("{repetitions} splits"),
            (_, 1) => format!("{folds} folds"),
            _ => format!("{repetitions} × {folds} folds"),
        };
        let candidates = if compared == 1 { "candidate" } else { "candidates" };
        let rows = HumanCount(self.train_rows);
        writeln!(f, "{compared} {candidates}, on {splits} with {rows} training rows.")?;
        if let dropped @ 1.. = self.candidates - compared - unreached {
            let were = if dropped == 1 { "was" } else { "were" };
            writeln!(
                f,
                "{dropped} more {were} hopeless, had failed, or {were} tested on other rows."
            )?;
        }
        if !self.too_slow.is_empty() {
            writeln!(
                f,
                "There was no time to fit these on all rows: {}.",
                self.too_slow.join(", ")
            )?;
        }
        if self.is_on_rung || unreached > 0 {
            writeln!(f, "Time ran out before every candidate was tested in full.")?;
        }
        Ok(())
    }
}
