//! Each fold's share in a task's score: the jackknife's pseudo-values (Tukey, 1958).
//!
//! A task's score θ pools its k folds, and the mean of the folds' own scores can be far from it:
//! under leave-one-out, that of balanced accuracy is plain accuracy. With θⱼ the score without fold j,
//! the fold's value is θ + (k − 1)(mean of the θⱼ − θⱼ). These values have the mean θ, and the spread
//! that θ has. Where θ is the mean of the folds' own scores, they are those scores.

use bakeoff_shared::FoldRow;
use bakeoff_shared::learn::{Measure, MeasureValues};

use crate::confusion::ConfusionMatrix;
use crate::stats::mean;

pub(crate) struct FoldValues {
    pub(crate) measure: Measure,
    pub(crate) values: Vec<f64>,
    /// The folds that bear on the measure: at least two.
    pub(crate) informative: usize,
}

impl FoldValues {
    /// For those of `measures` that have them.
    pub(crate) fn of_task(
        measures: impl Iterator<Item = Measure>,
        scores: &MeasureValues,
        folds: &[FoldRow],
    ) -> Vec<Self> {
        let pooled = Pooled::new(folds);
        let of_measure = |measure: Measure| {
            let (without, informative) = match &pooled {
                // A mean over rows, so each fold's own is its share.
                _ if measure == Measure::COST => {
                    let (without, defined) = averaged_without_each_fold(measure, folds);
                    (without, pooled.as_ref().map_or(defined, |pooled| pooled.with_minority))
                }
                Some(pooled) if !measure.needs_scores() => pooled.without_each_fold(measure)?,
                // With no counts, a fold's own score stands in, unless it is that of one class.
                None if !measure.needs_scores() && !folds.iter().all(has_two_classes) => {
                    return None;
                }
                _ => averaged_without_each_fold(measure, folds),
            };
            let (score, centre) = (scores[measure]?, mean(without.iter().copied())?);
            let value = |without: &f64| score + (folds.len() - 1) as f64 * (centre - without);
            let values = without.iter().map(value).collect();
            (informative > 1).then_some(Self { measure, values, informative })
        };
        measures.filter_map(of_measure).collect()
    }
}

struct Pooled {
    without: Vec<MeasureValues>,
    /// The folds that have a row outside the largest class.
    with_minority: usize,
}

impl Pooled {
    fn new(folds: &[FoldRow]) -> Option<Self> {
        let counts = || folds.iter().map(|fold| ConfusionMatrix::new(fold.confusion.clone()));
        let mut pooled = ConfusionMatrix::default();
        for fold in counts() {
            pooled.add(&fold?);
        }
        let largest = pooled.largest_class();
        let (mut without, mut with_minority) = (Vec::new(), 0);
        for fold in counts() {
            let fold = fold.filter(|fold| fold.cells().len() == pooled.cells().len())?;
            without.push(MeasureValues::default().with_counts(pooled.without(&fold).cells(), None));
            with_minority += usize::from(fold.size(largest) < fold.total());
        }
        Some(Self { without, with_minority })
    }

    fn without_each_fold(&self, measure: Measure) -> Option<(Vec<f64>, usize)> {
        let without = self.without.iter().map(|scores| scores[measure]).collect::<Option<_>>()?;
        Some((without, self.with_minority))
    }
}

/// For a score that is the mean over the folds where it is defined; and the number of those.
fn averaged_without_each_fold(measure: Measure, folds: &[FoldRow]) -> (Vec<f64>, usize) {
    let own = || folds.iter().map(|fold| fold.measures[measure]);
    let (sum, defined) = (own().flatten().sum::<f64>(), own().flatten().count());
    let without = own().map(|own| match own {
        Some(own) => (sum - own) / (defined as f64 - 1.0),
        None => sum / defined as f64,
    });
    (without.collect(), defined)
}

fn has_two_classes(fold: &FoldRow) -> bool {
    fold.measures[Measure::LABEL_AUC].is_some()
}
