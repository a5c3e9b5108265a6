//! A task's scores as they are ranked, which are the stored ones except where those would mislead.

use std::borrow::Cow;
use std::sync::Arc;

use bakeoff_shared::learn::{Costs, Measure, MeasureValues};
use bakeoff_shared::{FoldRow, Status, TaskRow};

use crate::confusion::ConfusionMatrix;

pub(super) struct TaskScores<'r> {
    pub(super) measures: MeasureValues,
    pub(super) folds: Cow<'r, [FoldRow]>,
    counts: Option<ConfusionMatrix>,
}

impl<'r> TaskScores<'r> {
    pub(super) fn new(row: &'r TaskRow, counts: Option<ConfusionMatrix>) -> Self {
        let measures = if row.status == Status::Ok { row.measures } else { Default::default() };
        Self { measures, folds: Cow::Borrowed(&row.folds), counts }
    }

    /// The number of classes among the test rows.
    pub(super) fn classes(&self) -> Option<u32> {
        self.counts.as_ref().map(|counts| counts.present().count() as u32)
    }

    pub(super) fn forget(&mut self, measures: &[Measure]) {
        for &measure in measures {
            self.measures[measure] = None;
        }
    }

    /// Scores the baseline as naming the largest class in every fold, and says whether it did not.
    ///
    /// Where classes are about as large, a fold's training rows have most of the class that its test
    /// rows have least of. Pooled, such guesses score below chance (0, under leave-one-out), and
    /// noise would beat them.
    pub(super) fn guess_one_class(&mut self, costs: Option<&Arc<Costs>>) -> bool {
        // Weighted folds have no counts, as their scores do not follow from them.
        if self.folds.iter().any(|fold| fold.confusion.is_empty()) {
            return false;
        }
        let Some(counts) = self.counts.as_ref().filter(|counts| counts.names_several_classes())
        else {
            return false;
        };
        let class = counts.best_guess();
        let regret = self.measures[Measure::REGRET].zip(self.measures[Measure::ACCURACY]);
        let bayes_accuracy = regret.map(|(regret, accuracy)| regret + accuracy);
        self.measures = rescored(&self.measures, &counts.all_named(class), bayes_accuracy);
        for fold in self.folds.to_mut() {
            if let Some(counts) = ConfusionMatrix::new(fold.confusion.clone()) {
                let guessed = counts.costing(costs).all_named(class);
                fold.measures = rescored(&fold.measures, &guessed, None);
                fold.confusion = guessed.cells().to_vec();
            }
        }
        true
    }
}

fn rescored(
    stored: &MeasureValues,
    counts: &ConfusionMatrix,
    bayes_accuracy: Option<f64>,
) -> MeasureValues {
    let mut kept = *stored;
    for measure in Measure::all().filter(|measure| !measure.needs_scores()) {
        kept[measure] = None;
    }
    kept[Measure::COST] = counts.score(Measure::COST);
    kept.with_counts(counts.cells(), bayes_accuracy)
}
