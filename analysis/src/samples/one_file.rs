//! The samples of a single file, whose values share rows and so are not independent.

use bakeoff_shared::Protocol;
use bakeoff_shared::learn::Measure;

use super::{Basis, Design, FoldValues, Lack, Reach, RowError, Runs, Sample, Samples};
use crate::design::Groups;
use crate::paired::Paired;
use crate::stats::{Correction, MIN_RESAMPLES, mean};
use crate::table::{Detail, ModelResults, Role};

/// With more folds, every repetition trains on nearly the same rows, and so they count as one.
pub(crate) const MAX_FOLDS_WORTH_REPEATING: usize = 10;

pub(super) fn samples<'t>(paired: &Paired<'t>) -> Samples<'t> {
    let file = OneFile::new(paired);
    let (table, repetitions) = (paired.table, paired.datasets.len());
    let folds: Option<Vec<_>> = paired.models.iter().map(|model| file.folds(model)).collect();
    let fold_count = folds.iter().flatten().flatten().next().map(|folds| folds.values.len());
    let of_tasks = mean(paired.datasets.iter().filter_map(|&d| table.datasets[d].test_ratio));
    let test_ratio = match fold_count {
        // Given folds need not train on all the rows that they do not test.
        Some(k) if table.given_splits.contains_key(file.source) => of_tasks.map(|r| r / k as f64),
        Some(k) => Some(1.0 / (k - 1) as f64),
        None => of_tasks,
    };
    let protocol = table.protocol_of(file.source);
    let design = match test_ratio.filter(|_| !protocol.is_ordered()) {
        Some(test_ratio) => Design::Resampled { test_ratio },
        None if table.is_given => Design::Given,
        None => Design::Ordered,
    };
    let basis = match (design, folds.as_deref().zip(fold_count)) {
        (Design::Given, _) => Basis::Lacking(Lack::Folds),
        _ if !file.is_split_one_way() => Basis::Lacking(Lack::OneWayToSplit),
        _ if table.is_one_pass(file.source, repetitions) => Basis::TestRows(file.test_rows()),
        _ if table.is_on_rung() => Basis::Lacking(Lack::FullTest),
        (Design::Resampled { test_ratio }, Some((folds, k))) => file.of_folds(folds, k, test_ratio),
        (Design::Resampled { test_ratio }, None) if protocol != Protocol::Kfold => {
            file.of_hold_outs(test_ratio)
        }
        _ => Basis::Lacking(Lack::Folds),
    };

    let sample = |(index, &model): (usize, &&'t ModelResults)| {
        let of_tasks = || paired.datasets.iter().filter_map(|&d| model.value(paired.quantity, d));
        let values = match &folds {
            Some(folds) => folds[index].iter().flat_map(|task| &task.values).copied().collect(),
            None => of_tasks().collect(),
        };
        let mean = mean(of_tasks())?;
        Some(Sample {
            name: &model.name,
            mean,
            to_chance: file.to_chance(model, mean).unwrap_or(0.0),
            values,
            runs: Runs::default(),
            reach: file.reach(model, design, basis),
            row_error: file.row_error(model).filter(|_| matches!(basis, Basis::TestRows(_))),
        })
    };
    let models = paired.models.iter().enumerate().filter_map(sample).collect();
    Samples { quantity: paired.quantity, design, basis, models }
}

struct OneFile<'p, 't> {
    paired: &'p Paired<'t>,
    /// The file's entries in the campaign.
    sources: Vec<&'t str>,
    /// The first of them.
    source: &'t str,
    /// Of the entry with the fewest.
    groups: Option<Groups>,
}

impl<'p, 't> OneFile<'p, 't> {
    fn new(paired: &'p Paired<'t>) -> Self {
        let sources = paired.table.sources_of(&paired.datasets);
        let groups = sources.iter().filter_map(|&source| paired.table.designs.get(source)?.groups);
        let source = sources.first().copied().unwrap_or_default();
        Self { groups: groups.min_by_key(|groups| groups.with_minority), paired, source, sources }
    }

    fn is_split_one_way(&self) -> bool {
        let folds = |source| self.paired.table.given_splits.get(source).map(|count| count.folds);
        self.sources.iter().all(|&other| folds(other) == folds(self.source))
    }

    /// For each repetition; `None` unless all have them.
    fn folds(&self, model: &'t ModelResults) -> Option<Vec<&'t FoldValues>> {
        let measure = self.paired.quantity.measure()?;
        let of_task = |dataset| model.folds.get(dataset)?.iter().find(|of| of.measure == measure);
        self.paired.datasets.iter().map(of_task).collect()
    }

    fn details(&self, model: &'t ModelResults) -> impl Iterator<Item = &'t Detail> {
        let details = self.sources.iter().filter_map(|&source| model.details.get(source));
        details.filter(|detail| detail.repetitions > 0)
    }

    /// In one repetition.
    fn test_rows(&self) -> Option<u64> {
        let details = self.details(self.paired.models.first()?);
        details.map(|detail| detail.confusion.total() / detail.repetitions).min()
    }

    fn of_folds(&self, folds: &[Vec<&FoldValues>], k: usize, test_ratio: f64) -> Basis {
        let repetitions = self.paired.datasets.len();
        let counted = if k > MAX_FOLDS_WORTH_REPEATING { 1 } else { repetitions };
        let of_model = |tasks: &Vec<&FoldValues>| {
            tasks.iter().map(|task| task.informative).sum::<usize>() * counted / repetitions
        };
        let informative = folds.iter().map(of_model).min().unwrap_or(0);
        self.of_resamples(k * counted, informative, test_ratio, 1.0)
    }

    fn of_hold_outs(&self, test_ratio: f64) -> Basis {
        let repetitions = self.paired.datasets.len();
        self.of_resamples(repetitions, repetitions, test_ratio, test_ratio / (1.0 + test_ratio))
    }

    /// However often rows are dealt again, they are no more cases than they were. So groups bound the
    /// distinct resamples, and the cases outside the largest class bound the degrees of freedom.
    /// `tested` is the share of the rows that one repetition tests.
    fn of_resamples(&self, distinct: usize, informative: usize, ratio: f64, tested: f64) -> Basis {
        let details = self.paired.models.iter().take(1).flat_map(|model| self.details(model));
        let rows = |detail: &Detail| {
            (detail.confusion.minority() as f64 / detail.repetitions as f64 / tested).round() as u64
        };
        let (cases, lack): (_, fn(u64) -> Lack) = match self.groups {
            Some(groups) => (groups.with_minority as u64, Lack::MinorityGroups),
            None => (details.map(rows).min().unwrap_or(u64::MAX), Lack::MinorityRows),
        };
        if cases < MIN_RESAMPLES as u64 {
            return Basis::Lacking(lack(cases));
        }
        Basis::Resamples(Correction {
            test_ratio: ratio,
            most_values: self.groups.map_or(distinct, |groups| distinct.min(groups.all)),
            most_freedom: informative.min(cases as usize).saturating_sub(1),
        })
    }

    /// Resamples of one file lean away from each other: what a model learns by luck from its training
    /// rows is the reverse of what its test rows have. So noise scores below chance, and steadily.
    fn to_chance(&self, model: &'t ModelResults, score: f64) -> Option<f64> {
        let measure = self.paired.quantity.measure().filter(|_| model.role != Role::Baseline)?;
        if measure == Measure::ROC_AUC {
            return Some((0.5 - score).max(0.0));
        } else if self.paired.table.has_weights {
            return None;
        }
        let lifts = self.details(model).filter_map(|Detail { confusion, .. }| {
            let lift = confusion.shuffled().score(measure)? - confusion.score(measure)?;
            Some(if self.paired.quantity.sign() * lift > 0.0 { lift } else { 0.0 })
        });
        mean(lifts)
    }

    /// The baseline has none: it guesses by rule, and no row could have gone another way.
    fn reach(&self, model: &'t ModelResults, design: Design, basis: Basis) -> Reach<'t> {
        let measure = self.paired.quantity.measure().filter(|_| model.role != Role::Baseline);
        let protocol = self.paired.table.protocol_of(self.source);
        let times_tested = |detail: &Detail| match (protocol, design, basis) {
            // In keeping with the corrected variance, r hold-outs are worth 1/(1/r + ratio) of one.
            (Protocol::Holdout, Design::Resampled { test_ratio }, Basis::Resamples(_)) => {
                1 + (detail.repetitions as f64 * test_ratio).round() as u64
            }
            _ => detail.repetitions,
        };
        let entries = self.details(model).map(|detail| (&detail.confusion, times_tested(detail)));
        measure.map_or_else(Reach::default, |measure| Reach::new(measure, entries))
    }

    /// The larger of the errors from counts and from blocks. Counts cannot see groups.
    fn row_error(&self, model: &'t ModelResults) -> Option<RowError> {
        let (paired, measure) = (self.paired, self.paired.quantity.measure()?);
        if !paired.table.is_one_pass(self.source, paired.datasets.len()) {
            return None;
        }
        let blocks = paired.datasets.iter().map(|d| model.block_variances.get(d)?.error(measure));
        let of_blocks = blocks.collect::<Option<Vec<_>>>().and_then(RowError::largest);
        if self.groups.is_some() && of_blocks.is_none() {
            return None;
        }
        let of_counts = self.details(model).filter_map(|detail| {
            RowError::of_counts(measure, &detail.confusion, detail.repetitions)
        });
        RowError::largest(of_counts.chain(of_blocks))
    }
}
